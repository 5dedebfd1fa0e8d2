"""The dashboard's own routes, without a browser."""

import json
from http.client import HTTPConnection

from tests.support.definitions import an_object, definition, version
from tests.support.harness import EXAMPLES

POD = """\
apiVersion: v1
kind: Pod
metadata: {{name: {name}}}
spec:
  containers: [{{name: app, image: nginx}}]
  {setting}
"""


def ask(cluster, method, path, body=None):
    link = HTTPConnection(cluster.url.removeprefix("http://"))
    link.request(method, path, body, dict.fromkeys(("Content-Type", "Accept"), "application/yaml"))
    with link.getresponse() as response:
        content = response.read()
    link.close()
    return response, content


def apply(cluster, text):
    return json.loads(ask(cluster, "POST", "/dashboard/apply", text.encode())[1])


def test_the_page_may_load_nothing_inline_or_from_outside(cluster):
    policy = ask(cluster, "GET", "/")[0].headers["Content-Security-Policy"]
    sources = {word for directive in policy.split(";") for word in directive.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", "'script'"}


def test_the_presets_are_the_examples(cluster):
    presets = {each["name"]: each["text"] for each in cluster.client.get("/dashboard/examples")}
    assert presets == {file.name: file.read_text() for file in EXAMPLES.glob("*.yaml")}


def test_good_documents_apply_and_each_problem_has_its_line(cluster):
    inert = POD.format(name="inert", setting="hostPID: true")
    wrong = POD.format(name="wrong", setting="restartPolicy: Sometimes")
    notes = apply(cluster, f"{inert}---\n{wrong}")
    levels = [(note["level"], note["line"]) for note in notes]
    assert levels == [("applied", 1), ("warning", 6), ("error", 13)]
    assert [each["metadata"]["name"] for each in cluster.list("pods")] == ["inert"]
    assert cluster.causes(kind="Pod")[-1]["actor"] == "dashboard"


def test_a_text_without_an_object_is_not_taken_for_a_success(cluster):
    assert [note["level"] for note in apply(cluster, "# only a comment\n")] == ["error"]


def test_a_file_in_a_config_map_is_shown_line_by_line(cluster):
    cluster.create({"kind": "ConfigMap", "metadata": {"name": "site"}, "data": {"a": "b\nc\n"}})
    shown = ask(cluster, "GET", "/api/v1/namespaces/default/configmaps/site")[1]
    assert b"a: |\n    b\n    c\n" in shown


def test_a_custom_object_gets_a_note_for_an_unknown_field_and_for_a_wrong_type(cluster):
    typed = version(spec=an_object(size={"type": "integer"}))
    apply(cluster, json.dumps(definition("notes.test", typed)))
    head = "apiVersion: notes.test/v1\nkind: Widget\nmetadata: {name: a}\n"
    notes = apply(cluster, f"{head}spec:\n  colur: red\n  size: big\n")
    assert [(note["level"], note["line"]) for note in notes] == [("error", 5), ("error", 6)]
