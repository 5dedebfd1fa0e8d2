"""The class's folder. It holds everything, so a board that starts again carries on."""

import secrets
import shlex
from functools import cached_property
from pathlib import Path

from classroom.board.handouts import Handouts
from classroom.board.seats import Seats
from labs.report import Report
from miniplane.api.connection import default_folder
from miniplane.files import write_atomically

# Students copy the code from a projector, so it has no characters that look alike.
_CODE_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def usual_folder() -> Path:
    return default_folder() / "class"


class ClassFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.seats = Seats(path)
        self.handouts = Handouts(path)

    @cached_property
    def join_code(self) -> str:
        halves = ("".join(secrets.choice(_CODE_CHARACTERS) for _ in range(4)) for _ in range(2))
        return self._kept("join-code", "-".join(halves)).lower()

    @cached_property
    def instructor_key(self) -> str:
        return self._kept("instructor-key", secrets.token_urlsafe(24))

    @property
    def open_command(self) -> str:
        where = "" if self.path == usual_folder() else f" --dir {shlex.quote(str(self.path))}"
        return f"miniplane class open{where}"

    def reports(self) -> dict[str, Report]:
        return {f"students/{seat.id}.json": seat.report for seat in self.seats.all()}

    def roster(self) -> list[str]:
        file = self.path / "roster.txt"
        lines = file.read_text("utf-8-sig", "replace").splitlines() if file.exists() else []
        return [line for line in lines if line.strip()]

    def set_roster(self, names: list[str]) -> None:
        write_atomically(self.path / "roster.txt", "".join(f"{name}\n" for name in names))

    def _kept(self, name: str, new: str) -> str:
        file = self.path / name
        if file.exists() and (old := file.read_text("utf-8-sig").strip()):
            return old
        write_atomically(file, f"{new}\n")
        return new
