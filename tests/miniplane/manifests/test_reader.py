import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli.output.formats import print_as
from miniplane.manifests.reader import MAX_BYTES, Document, ManifestError, read_manifests, read_yaml
from miniplane.terminal import printable
from tests.support.harness import EXAMPLES

CLEAN = """\
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    app.kubernetes.io/name: café
spec:
  containers:
  - name: first
    image: nginx
  - name: second
    image: nginx
"""
BODY = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "web", "labels": {"app.kubernetes.io/name": "café"}},
    "spec": {
        "containers": [{"name": "first", "image": "nginx"}, {"name": "second", "image": "nginx"}]
    },
}
ANCHORED = CLEAN.replace("- name: first", "- &one\n    name: first").replace(
    "name: second\n    image: nginx", "<<: *one\n    name: second"
)
SAVED = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "powershell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "empty documents": f"---\n# nothing\n---\n{CLEAN}...\n---\n\n---".encode(),
    "directive": f"%YAML 1.2\n---\n{CLEAN}".encode(),
    "anchors": ANCHORED.encode(),
    "json with tabs": json.dumps(BODY, indent="\t").encode(),
    "list": json.dumps({"apiVersion": "v1", "kind": "List", "items": [BODY]}).encode(),
}
BOMB = "a0: &a0 [lol, lol]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)
LADDER = "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99))


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    assert [each.body for each in read_manifests(SAVED[name], "f")] == [BODY]


def test_json_objects_may_follow_each_other_and_hold_emoji():
    bodies = [{"a": "\N{GRINNING FACE}"}, {"b": 2}]
    text = "\n".join(json.dumps(body, indent=2) for body in bodies)
    assert [each.body for each in read_manifests(text.encode(), "f")] == bodies


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("kind", 4),
        ("spec.containers[1].image", 14),
        ("spec.containers[1].resources.limits", 13),
        ("metadata.labels.app.kubernetes.io/name", 8),
        ("metadata.labels[app.kubernetes.io/name]", 8),
        ("status", 3),
    ],
)
def test_a_field_knows_its_line_in_the_whole_file(path, line):
    _, document = read_manifests(f"a: 1\n---\n{CLEAN}".encode(), "f")
    assert document.line_of(path) == line


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a:\n\tb: 1\n", 2, "tab"),
        ("a:\n  b: 1\n\tc: 1\n", 3, "tab"),
        ("a: 1\nb: 2\na: 3\n", 3, '"a" is repeated: it is also on line 1'),
        ("kind: Pod\nspec: {}\nkind: Service\n", 3, "put a line with --- before it"),
        ("a:\n  b: 1\n c: 2\n", 3, "indentation"),
        ("a: 1\n  b: 2\n", 2, "indentation"),
        ("a:\n    b: 1\n  c: 2\n", 2, "indentation of this line does not fit line 3"),
        ("a:\n    b: 1\n  c: 2\nd:\n    e: 1\n", 3, "does not fit the lines above"),
        ("a:\nb: 1\n  c: 2\n", 2, "indentation"),
        (" a: 1\nb: 2\n", 1, "indentation"),
        ("a:\n  x: 1\n  b:\n  x: 2\n", 3, '"b" has nothing under it'),
        ("name: a\ncreationTimestamp: null\nname: b\n", 3, '"name" is repeated: it is also'),
        ("a:\n  b 1\n\n  c: 2\n", 2, "a colon and a space"),
        ("a: |\n  text\nb: echo c: d\n", 3, "quote text"),
        ("a: 1\nb:2\nc: 3\n", 2, "a colon and a space"),
        ('a: 1\nb: "open\nc: 3\n', 2, "never closed"),
        ("a: 1\nb: {{ .Values.name }}\n", 2, "template"),
        ("a: 1\nb: \x1b\n", 2, "control character"),
        ("a: &a [*a]\n", 1, "&a"),
        ("a: !!python/object/apply:print [1]\n", 1, "not supported"),
        ("a:\n\xa0\xa0b: 1\n", 2, "no-break space"),
        ("a:\xa01\nb: 1\n", 1, "no-break space"),
        ("a: 1\nb:\xa01\nc: 1\n", 2, "no-break space"),
        ("```yaml\na: 1\n```\n", 1, "Markdown"),
        ('// mine\n{"a": 1}\n', 1, "no // comments"),
        ("just some words\n", 1, "expected an object"),
        pytest.param("[" * 100_000, 1, "64 levels", id="nesting"),
        pytest.param(LADDER, 65, "64 levels", id="nesting by aliases"),
        pytest.param(BOMB, 7, "aliases expand", id="alias bomb"),
        pytest.param("#" * (MAX_BYTES + 1), 1, "4 MiB", id="size"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, line, cause):
    [error] = read_manifests(text.encode(), "f.yaml")
    assert (error.source, error.line) == ("f.yaml", line)
    assert cause in error.message


@pytest.mark.parametrize("spaces", [1, 2, 4])
def test_any_line_of_a_manifest_that_is_indented_too_far_gets_the_blame(spaces):
    lines = (EXAMPLES / "checkout.yaml").read_text().splitlines(keepends=True)
    blamed = {}
    for index, line in enumerate(lines):
        text = "".join([*lines[:index], " " * spaces, line, *lines[index + 1 :]])
        [result] = read_manifests(text.encode(), "f")
        if isinstance(result, ManifestError):
            blamed[index + 1] = result.line
    assert len(blamed) > 15
    assert list(blamed.values()) == list(blamed)


def test_another_encoding_is_refused_and_not_guessed():
    [error] = read_manifests(CLEAN.encode("cp1252"), "f")
    assert (error.line, "UTF-8" in error.message) == (6, True)


def test_a_broken_document_spoils_no_other():
    first, broken, last = read_manifests(b"a: 1\n---\nb: [\n---\nc: 3\n", "f")
    assert (first.body, broken.line, last.body, last.line) == ({"a": 1}, 3, {"c": 3}, 5)


@pytest.mark.parametrize(("text", "cause"), [(b"# no\n", "empty"), (b"a\n---\nb", "only one")])
def test_read_yaml_wants_exactly_one_document(text, cause):
    with pytest.raises(ManifestError, match=cause):
        read_yaml(text, "f")


PIECES = [*"a1 \n\t:-[]{},'\"|>#?%!\\é\0", "&a ", "*a", "<<: ", ": ", "- ", "---\n", "!!int "]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_json_or_a_message(text):
    for each in read_manifests(text.encode(), "f"):
        assert 1 <= each.line <= text.count("\n") + 2
        if isinstance(each, Document):
            assert json.loads(json.dumps(each.body, allow_nan=False)) == each.body


@pytest.mark.parametrize("format_", ["yaml", "json"])
def test_what_get_prints_is_harmless_and_reads_back_the_same(format_, capsys):
    texts = ["\x1b[2J", "\u202e\x85\xa0", "two\nlines\n", "a\tb ", "no", "1e3", "0o7", "é", ""]
    print_as(format_, {"texts": texts, "number": 7})
    printed = capsys.readouterr().out
    assert printable(printed) == printed
    assert read_yaml(printed.encode(), "f").body == {"texts": texts, "number": 7}


def test_printable_spells_out_control_characters():
    assert printable("é\x1b]0;x\x07\r\x9b\u202e\n") == "é\\x1b]0;x\\x07\\r\\x9b\\u202e\n"
