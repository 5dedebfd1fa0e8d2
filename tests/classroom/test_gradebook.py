"""The gradebook, the roster, and exports that are copies."""

import csv
import json

import pytest
from click.testing import CliRunner

from classroom.roster import read_roster
from cli.main import main
from labs.copies import find_copies
from labs.report import Report
from miniplane.api.errors import SetupError
from tests.classroom.helpers import result


def export(student, *labs, exported="2026-12-25T13:00:00Z"):
    return Report(student=student, exported=exported, labs=list(labs))


def passes(*seconds):
    return [result(f"lab-{n}", at=f"2026-12-25T12:00:{s:02}Z") for n, s in enumerate(seconds)]


def merge(folder, exports, *command):
    folder.mkdir()
    for number, each in enumerate(exports):
        (folder / f"{number:02}.json").write_text(json.dumps(each.model_dump()))
    done = CliRunner().invoke(main, list(map(str, [*command, folder])), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return list(csv.DictReader(done.stdout.splitlines())), done.stderr


def test_each_student_has_one_row_with_totals(tmp_path):
    (tmp_path / "names").write_text("ada\nGrace\n")
    exports = [
        export("Ada", result("a", points=2, hints=3), result("b"), result("c", "new")),
        export("=Alan", result("a", "new"), result("b", "started", solution_seen=True)),
        export("Idle", result("a", "new")),
    ]
    rows, _ = merge(tmp_path / "in", exports, "class", "gradebook", "--roster", tmp_path / "names")
    columns = ("student", "handed_in", "labs_passed", "points", "out_of", "hints", "b", "a points")
    assert [tuple(row[each] for each in columns) for row in rows] == [
        ("'=Alan", "yes", "0", "0", "4", "0", "started", ""),
        ("Ada", "yes", "2", "3", "4", "3", "passed", "2"),
        ("Grace", "nothing", "0", "0", "4", "0", "", ""),
        ("Idle", "nothing", "0", "0", "4", "0", "", ""),
    ]
    assert "c" not in rows[0]


@pytest.mark.parametrize("command", [("lab", "report"), ("class", "gradebook")])
def test_28_exports_that_differ_only_in_the_name_are_flagged(tmp_path, command):
    exports = [export(f"Copy {number}", *passes(1)) for number in range(28)]
    exports += [export("Ada", *passes(2)), export("Alan", *passes(3))]
    rows, warnings = merge(tmp_path / "in", exports, *command)
    assert len(rows) == 30
    assert "these 28 look like copies" in warnings and "27.json" in warnings
    assert "28.json" not in warnings
    if "same_as" in rows[0]:
        assert [row["student"] for row in rows if not row["same_as"]] == ["Ada", "Alan"]


@pytest.mark.parametrize(
    ("one", "other", "flagged"),
    [
        (export("A", *passes(1, 2)), export("B", *passes(1, 2), exported="later"), True),
        (export("A", *passes(1, 2, 3)), export("B", *passes(1, 2, 3, 4)), True),
        (export("A", *passes(1, 2, 3)), export("B", *passes(1, 5, 6)), False),
        (export("A", *passes(1, 2)), export("a", *passes(1, 2)), False),
        (export("A", result("a", "new")), export("B", result("a", "new")), False),
        (export("A", *passes(1), exported=""), export("B", *passes(1), exported=""), False),
    ],
    ids=["exported again", "carried on", "chance", "handed in twice", "empty", "on the board"],
)
def test_what_counts_as_a_copy(one, other, flagged):
    assert bool(find_copies({"one": one, "other": other})) == flagged


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "Lovelace, Ada\r\n\r\n Zoë  Q \r\nZOË Q", "utf-16"),
        ("a.csv", 'id,Name\n1,"Lovelace, Ada"\n2,Zoë Q\n3,\n', "utf-8-sig"),
        ("a.csv", "Student;id\nLovelace, Ada;1\nZoë Q;2\n", "utf-8"),
        ("a.csv", '"Lovelace, Ada"\nZoë Q\n', "utf-8"),
        ("a.csv", "name\nLovelace, Ada\nZoë Q\n", "utf-8"),
        ("a.txt", "```\n# Exported: today\nLovelace, Ada\nZoë Q\n```\n", "utf-8"),
        ("a.txt", "Term 1\n\nName\nLovelace, Ada\nZoë Q\n", "utf-8"),
        ("a.txt", "name\tid\nLovelace, Ada\t1\nZoë Q\t2\n", "utf-16"),
        ("a.csv", "sep=;\nTerm 1, group B\n#;name\n1;Lovelace, Ada\n2;Zoë Q\n", "utf-8"),
        ("a.csv", 'Student,\nid,Name\n1,"Lovelace,\nAda"\n2,Zoë Q\n# May 1, 2026\n', "utf-8"),
        ("a.csv", "name;role\nLovelace, Ada;Student\nZoë Q;TA\n", "utf-8"),
        ("a.csv", "Student;role\nLovelace, Ada;Student\nZoë Q;Student\n", "utf-8"),
        ("a.csv", 'student, name\n1, "Lovelace, Ada"\nstudent, name\n2, Zoë Q\n', "utf-8"),
    ],
)
def test_a_roster_is_read_as_people_save_it(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert [each.lower() for each in read_roster(tmp_path / name)] == ["lovelace, ada", "zoë q"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"Zo\xeb\n", "save it as UTF-8"),
        (b"first,last\nA,B\n", "`name`"),
        (b"Term 1\nfirst;last\nA;B\n", "`name`"),
        (b"", "no names"),
        (b"id,name\n1,\n", "no names"),
    ],
)
def test_an_unclear_roster_is_refused(tmp_path, content, advice):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(SetupError, match=advice):
        read_roster(tmp_path / "a.csv")
