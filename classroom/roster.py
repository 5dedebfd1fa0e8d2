"""Reads the list of those who should be in the class."""

import csv
import io
import json
import re
from pathlib import Path

from labs.report import name_key
from miniplane.api.errors import SetupError
from miniplane.files import read_file

_MAX_BYTES = 1 << 20
# The best comes first: beside `name`, a column `student` holds a number.
_HEADINGS = ("full name", "student name", "name", "student")
# A comment, a Markdown fence, or the line that tells Excel the separator.
_REMARK = re.compile(r"\s*(#(?!\d)|```|sep=)")

Rows = list[list[str]]


def read_roster(path: Path) -> list[str]:
    """A name on each line, or a CSV with a column for the name."""
    data = read_file(path, _MAX_BYTES)
    if len(data) > _MAX_BYTES:
        raise SetupError(f"{path} is over 1 MiB, so it is not a list of names")
    try:
        rows, place = _table(data.decode(json.detect_encoding(data)), path)
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8, or CSV UTF-8") from None
    except csv.Error as error:
        raise SetupError(f"{path} cannot be read as CSV: {error}") from None
    cells = (row[place] for row in _without_remarks(rows) if len(row) > place)
    names = {name_key(cell): " ".join(cell.split()) for cell in cells}
    if not (found := [name for key, name in names.items() if key not in ("", *_HEADINGS)]):
        raise SetupError(f"{path} has no names in it")
    return found


def _table(text: str, path: Path) -> tuple[Rows, int]:
    """The rows below the header, if there is one, and the place of the name in each."""
    readings = {
        mark: list(csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True))
        for mark in ",;\t"
    }
    for rows in readings.values():
        top, place = _header(rows)
        if top and len(rows[top - 1]) > 1:
            return rows[top:], place
    # It has one column, so a comma is a part of a name.
    is_csv = path.suffix.lower() in (".csv", ".tsv")
    lines = [", ".join(row) for row in readings[","]] if is_csv else text.splitlines()
    rows = [[line] for line in lines]
    top, _ = _header(rows)
    if is_csv and not top:
        for reading in map(_without_remarks, readings.values()):
            if sum(len(row) > 1 for row in reading) * 2 > len(reading):
                advice = "call the one with the whole name `name`"
                raise SetupError(f"{path} has several columns: {advice}")
    return rows[top:], 0


def _header(rows: Rows) -> tuple[int, int]:
    """How many rows a title and the header take, and the name's column. Both are 0 without one."""
    top = place = 0
    wanted: tuple[str, ...] = _HEADINGS
    for number, row in enumerate(rows, 1):
        keys = [name_key(cell) for cell in row]
        if heading := next((each for each in wanted if each in keys), None):
            top, place = number, keys.index(heading)
            # A header's second row must have a better heading: "Student" may be somebody's role.
            wanted = wanted[: wanted.index(heading)]
        elif top:
            break
    return top, place


def _without_remarks(rows: Rows) -> Rows:
    return [row for row in rows if any(row) and not _REMARK.match(row[0])]
