"""A manifest means what it means to kubectl, and a file of version 1 what it always meant."""

import json
import random

import pytest

from cli.cluster.nodes import read_cluster_file
from labs.lab_file import read_lab
from miniplane.manifests.reader import ManifestError, read_yaml
from miniplane.manifests.writer import as_yaml
from tests.cli.helpers import cli, invoke
from tests.labs.terminal import SAMPLES
from tests.support.harness import program, run

# What is written, and the JSON that kubectl sends for it.
READ_AS = {
    "[y, Y, yes, On, TRUE]": "[true, true, true, true, true]",
    "[n, N, NO, off, False]": "[false, false, false, false, false]",
    "[~, null, NULL, {a: }]": '[null, null, null, {"a": null}]',
    "[yEs, nULL, 'y', \"1\", !!str 7, ! 7]": '["yEs", "nULL", "y", "1", "7", "7"]',
    "[08, 0644, 0o7, 0XF, 0b11, -0b11, 0b-1, 1__0, 1_]": "[8, 420, 7, 15, 3, -3, -1, 10, 1]",
    "[1e3, 3.0, 1., .5, .5_0, -0.0, 1234e56]": "[1000, 3, 1, 0.5, 0.5, 0, 1.234e+59]",
    "[_1, ._5, 1e999, 0x1p3, 1.2.3]": '["_1", "._5", "1e999", "0x1p3", "1.2.3"]',
    "[2026-01-31, '12:30', 0x1ffffffffffffffff]": '["2026-01-31", "12:30", "0x1ffffffffffffffff"]',
    "[9223372036854775807, 9223372036854775808]": "[9223372036854775807, 9223372036854776000]",
    "[!!int '1', !!float 1, !!bool y, !!binary aGk=]": '[1, 1, true, "hi"]',
    "{on: a, n: b, 'y': c}": '{"true": "a", "false": "b", "y": "c"}',
    "{0x10: a, 1.10: b, 1e6: c, .inf: d}": '{"16": "a", "1.1": "b", "1e+06": "c", ".inf": "d"}',
    "{3.14159265358979: a, 1e-5: b}": '{"3.1415927": "a", "1e-05": "b"}',
    "[&a y, {*a : 1}]": '[true, {"true": 1}]',
    "[{a: 1, <<: {a: 2}}, {<<: {a: 2}, a: 1}]": '[{"a": 2}, {"a": 1}]',
    "[{<<: [{a: 1}, {a: 2}]}, {'<<': 1}]": '[{"a": 1}, {"<<": 1}]',
}
REFUSED = [".inf", "-.INF", ".nan", "{~: a}", "{18446744073709551615: a}", "!!int a", "!!int 1.0"]
PIECES = [
    *"0017" * 8,
    *"89....__+-eExXoObBaFyYnN~",
    "0x",
    "0b",
    "e1",
    "e-2",
    "on",
    "inf",
    "99999999999",
]


def ours(text):
    return read_yaml(f"v: {text}".encode(), "f").body["v"]


def kubectls(text, **options):
    manifest = f"apiVersion: example.com/v1\nkind: Words\nmetadata: {{name: a}}\nv: {text}\n"
    command = [program("kubectl"), "--kubeconfig=/dev/null", "label", "--local", "-f-", "-ojson"]
    return run([*command, "a=b"], stdin=manifest, **options)


def spelled(value):
    """In Python, True equals 1 and 3.0 equals 3. Their JSON differs."""
    return json.dumps(value, sort_keys=True)


@pytest.mark.parametrize("text", READ_AS)
def test_a_word_means_what_it_means_to_kubectl(text):
    assert spelled(ours(text)) == spelled(json.loads(READ_AS[text]))


@pytest.mark.parametrize("text", [*REFUSED, "{y: 1, on: 2}"])
def test_what_has_no_meaning_is_refused_with_advice(text):
    with pytest.raises(ManifestError, match=r"put it in quotes|remove the tag"):
        ours(text)


def test_a_very_long_number_is_text():
    assert ours("9" * 100_000) == "9" * 100_000


def test_real_kubectl_agrees_with_the_tables():
    answers = json.loads(kubectls(f"[{', '.join(READ_AS)}]").stdout)["v"]
    assert list(map(spelled, answers)) == [spelled(json.loads(each)) for each in READ_AS.values()]
    assert [text for text in REFUSED if kubectls(text, check=False).returncode == 0] == []


def test_real_kubectl_agrees_on_random_words_as_values_and_as_keys():
    chance = random.Random(0)
    words = {"".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(6000)}
    words = sorted(words - {"-", "~", ".inf", "+.inf", "-.inf"})
    # The tables cover a key that is too large for Go's integers.
    items = [*words, *(f"{{{word}: 1}}" for word in words if "9" * 22 not in word or "." in word)]
    items = [item for item in items if not ("0x" in item.lower() and len(item) > 20)]
    text = "".join(f"\n- {item}" for item in items)
    answers = zip(items, ours(text), json.loads(kubectls(text).stdout)["v"], strict=True)
    assert [each for each in answers if spelled(each[1]) != spelled(each[2])] == []
    assert sum(not isinstance(each, str | dict) for each in ours(text)) > 300
    # What `get -o yaml` prints is still text when kubectl reads it.
    assert json.loads(kubectls("\n" + as_yaml(words)).stdout)["v"] == words


def config_map(rest):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n{rest}\n"


@pytest.mark.parametrize("server", ["cluster", "real"])
@pytest.mark.parametrize(
    ("rest", "advice"),
    [
        ("data: {CONFIRM: y}", 'y is true in YAML: write "y"'),
        ("  labels: {commit: 1234e56}", '1234e56 is a number in YAML: write "1234e56"'),
        ("  annotations: {month: 08}", '08 is a number in YAML: write "08"'),
    ],
)
def test_a_refusal_says_which_value_to_quote(request, server, rest, advice):
    flags = ["--kubeconfig", request.getfixturevalue(server).kubeconfig]
    message = invoke(*flags, "apply", "-f", "-", stdin=config_map(rest), status=1).stderr
    assert message.startswith("error: stdin, line 5: ") and advice in message


def test_a_key_that_yaml_renames_draws_a_warning(cluster):
    result = cli(cluster, "apply -f -", stdin=config_map("data: {on: a, n: b, 80: c}"))
    assert cluster.get("configmaps", "a")["data"] == {"true": "a", "false": "b", "80": "c"}
    first, _ = result.stderr.splitlines()
    assert 'line 5: YAML reads the key on as "true": to keep it, write "on"' in first


def test_a_whole_number_may_be_written_with_a_point(cluster):
    spec = "{terminationGracePeriodSeconds: 3.0, containers: [{name: c, image: nginx}]}"
    cli(cluster, "apply -f -", stdin=config_map(f"spec: {spec}").replace("ConfigMap", "Pod"))
    assert cluster.get("pods", "a")["spec"]["terminationGracePeriodSeconds"] == 3


@pytest.mark.parametrize("tool", ["miniplane", "kubectl"])
def test_a_key_with_no_value_is_left_out_but_an_annotation_is_empty(request, tool):
    server, name = request.getfixturevalue("cluster" if tool == "miniplane" else "real"), "blank"

    def apply(rest):
        text = config_map(rest).replace("name: a", f"name: {name}")
        if tool == "kubectl":
            program("kubectl", oldest="1.33")
        (server.cli if tool == "miniplane" else server.kubectl)("apply", "-f", "-", stdin=text)
        found = server.get("configmaps", name)
        metadata = found["metadata"]
        return metadata["annotations"]["note"], metadata.get("labels"), found.get("data")

    assert apply("  annotations: {note: }\n  labels: {k: }\ndata: {k: }") == ("", None, None)
    assert apply("  annotations: {note: a}\ndata: {k: a, j: a}") == (
        "a",
        None,
        {"k": "a", "j": "a"},
    )
    assert apply("  annotations: {note: }\ndata: {k: , j: a}") == ("", None, {"j": "a"})


def test_a_lab_of_version_1_keeps_its_meaning():
    text = (SAMPLES / "lab-v1.yaml").read_text()
    text = text.replace("[It keeps running, It is evicted]", "[y, n, 1e3, 08, 3.0]")
    text = text.replace("{spec.unschedulable: true}", "{on: y, n: .inf, 1e3: on, <<: {n: 1}}", 1)
    lab = read_lab(text.encode(), "f").lab
    assert lab.questions[0].choose == ["y", "n", "1e3", "08", "3.0"]
    assert lab.tasks[0].checks[0].where == {"on": "y", "n": ".inf", "1e3": True}


def test_a_cluster_file_of_version_1_keeps_its_meaning(tmp_path):
    (tmp_path / "f").write_text("version: 1\nnodes: [{name: n, cpu: 1e3, labels: {on: y, n: 08}}]")
    [node] = read_cluster_file(tmp_path / "f")
    assert (node.name, node.cpu, node.labels) == ("n", "1e3", {"on": "y", "n": "08"})


def test_a_catalog_of_version_1_keeps_its_meaning(tmp_path):
    (tmp_path / "f").write_text("version: 1\nimages: [{names: [n], tags: [y, 1e3, 08]}]")
    assert "tags: y, 1e3, 08" in invoke("images", "--catalog", tmp_path / "f").stdout
