"""Exports, and their merge into a CSV."""

import csv
import json
from pathlib import Path

import pytest

from tests.labs.terminal import SAMPLES

SAMPLE = json.loads((SAMPLES / "report-v1.json").read_text())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def hand_in(path, encoding="utf-8", **changes):
    path.write_text(json.dumps({**SAMPLE, **changes}, ensure_ascii=False), encoding=encoding)


def merged():
    with Path("class.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_exports_merge_into_a_row_for_each_student_and_lab(terminal, folder):
    terminal.lab("start", "lifecycle-checkpoint")
    terminal.lab("report", "--student", "Zoë", "-o", folder / "z.json")
    hand_in(folder / "from-powershell.json", encoding="utf-16")
    terminal.lab("report", folder, "-o", "class.csv")
    rows = [row for row in merged() if row["state"] != "new"]
    assert [(row["student"], row["lab"], row["state"], row["points"]) for row in rows] == [
        ("Ada Lovelace", "two-writers", "passed", "1"),
        ("Ada Lovelace", "cordon", "started", ""),
        ("Zoë", "lifecycle-checkpoint", "started", ""),
    ]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t@SUM(A1)", "'@SUM(A1)"),
        ("-2", "'-2"),
        ("Ali\u200creza", "Ali\u200creza"),
        ("x;=1+1", "x,=1+1"),
        ('"Al",\r\n=1', '"Al", =1'),
        ("\x1b[2J", "\\x1b[2J"),
    ],
)
def test_a_name_stays_text_in_a_spreadsheet(terminal, folder, name, cell):
    hand_in(folder / "+1.json", student=name)
    terminal.lab("report", folder, "-o", "class.csv")
    assert {(row["student"], row["file"]) for row in merged()} == {(cell, "'+1.json")}


def test_an_export_is_not_written_as_a_csv(terminal):
    assert "an export is JSON" in terminal.lab("report", "-o", "mine.csv", status=2)


def test_bad_files_are_named_and_the_rest_are_merged(terminal, folder):
    hand_in(folder / "ada.json")
    hand_in(folder / "ada (1).json")
    hand_in(folder / "newer.json", version=2)
    hand_in(folder / "edited.json", labs=[{"name": "x"}])
    (folder / "essay.pdf").write_bytes(b"%PDF\xff\xfe\x00")
    (folder / ".DS_Store").write_bytes(b"\0")
    said = terminal.lab("report", folder, "-o", "class.csv", status=1)
    for problem in ("newer.json has version 2", "edited.json is damaged", "essay.pdf", "both name"):
        assert problem in said
    assert "DS_Store" not in said
    assert {row["file"] for row in merged()} == {"ada.json", "ada (1).json"}
