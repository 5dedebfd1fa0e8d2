"""The docs' links lead somewhere, and their lists are complete."""

import re

import pytest

from apiserver.kinds.built_in import BUILT_IN
from tests.support.harness import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """Each link within the repository, as a file and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in set(links(page)):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


def test_the_readme_links_to_every_page():
    assert set(PAGES) <= {file for file, _ in links(README)}


def test_the_api_page_lists_every_kind_under_its_group():
    rows = [line for line in prose(ROOT / "docs/api.md").splitlines() if line.startswith("| `")]
    for kind in BUILT_IN:
        model = kind.model
        row = rf"\|[^|]*`{model.api_version}`[^|]*\|[^|]*\b{model.kind}\b"
        assert any(re.match(row, each) for each in rows), model.kind
