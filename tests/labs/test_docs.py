"""The commands in the README and in the pages for teachers are run, in order."""

import re
import shlex
from pathlib import Path

import pytest

from cli.main import main
from labs.lab_file import course
from miniplane.api.discovery import kinds_called
from miniplane.manifests.reader import read_manifests
from tests.support.harness import EXAMPLES, ROOT


def commands(page, since=""):
    text = (ROOT / page).read_text()
    blocks = re.findall(r"```sh\n(.*?)```", text[text.index(since) :], re.DOTALL)
    found = re.findall(r"^(?:miniplane|kubectl|mkdir) .*", "".join(blocks), re.MULTILINE)
    assert found
    return found


def follow(page, terminal, since=""):
    """Returns each command with its output. The cluster stands in for `miniplane up`."""
    transcript = []
    for line in commands(page, since):
        _, verb, *flags = shlex.split(line, comments=True)
        if verb == "up":
            main.get_command(None, "up").make_context("up", flags)
        else:
            transcript.append((line, terminal.type(line)))
    return transcript


def test_the_readme(terminal, cluster):
    Path("examples").symlink_to(EXAMPLES)
    cluster.command("resume")
    assert follow("README.md", terminal)


@pytest.mark.slow
def test_the_teaching_guide(terminal, cluster):
    guide = (ROOT / "docs/teaching.md").read_text()
    Path("cordon.yaml").write_text(re.search(r"```yaml\n(.*?)```", guide, re.DOTALL)[1])
    transcript = follow("docs/teaching.md", terminal, since="## A 90-minute lab")

    def outputs(command):
        return [output for line, output in transcript if line == command]

    assert "cordon.yaml works" in outputs("miniplane lab test cordon.yaml")[0]
    labs = [file.lab for file in course().values() if file.lab.tasks]
    assert f"has {len(labs)} labs" in guide
    plan = guide[guide.index("| 0 to 15") : guide.index("A student begins")]
    assert set(re.findall("`(.*?)`", plan)) <= course().keys()


def test_collecting_results_without_a_board(terminal):
    follow("docs/classroom.md", terminal, since="## Collect results")
    assert "Ada Lovelace,ada.json" in Path("class.csv").read_text()


def test_the_plan_for_six_weeks_has_each_lab_once():
    guide = (ROOT / "docs/teaching.md").read_text()
    plan = guide[guide.index("| week |") : guide.index("For students who do not program")]
    names = re.findall("`(.*?)`", plan)
    assert sorted(names) == sorted(course())
    parts = [
        list(dict.fromkeys(course()[name].lab.part for name in it)) for it in (names, course())
    ]
    assert parts[0] == parts[1]


@pytest.mark.slow
def test_a_real_api_server_accepts_the_labs_manifests(real):
    files = [each for file in course().values() for each in file.lab.files.items()]
    manifests = [text for name, text in files if name.endswith(".yaml")]
    assert manifests
    for text in manifests:
        for document in read_manifests(text.encode(), "lab"):
            if document.body["kind"] == "Website":  # The student defines this kind.
                continue
            kind = kinds_called(real.client, document.body["kind"])[0]
            collection = kind.path("default" if kind.namespaced else None)
            query = {"dryRun": "All", "fieldValidation": "Strict"}
            assert not real.client.send("POST", collection, document.body, query=query).warnings


@pytest.mark.slow
def test_the_page_for_a_real_cluster(terminal, real):
    real.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "labs"}})
    terminal.kubectl = lambda *words, stdin: real.kubectl("--namespace=labs", *words, stdin=stdin)
    for line in commands("docs/labs-on-a-real-cluster.md"):
        if " exec " not in line:  # that needs a node
            terminal.type(line)
    assert "deployment.apps/checkout configured" in terminal.screen
    assert real.list("deployments", "labs") == real.list("pods", "labs") == []
