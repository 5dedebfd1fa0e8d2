"""Gives a folder to one process at a time, and tells others which process that is."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from miniplane.api.errors import SetupError

# The lock file of each process that may use a folder.
UP, API_SERVER, BOARD = "up.lock", "checkpoint.lock", "board.lock"
_HOLDERS = {UP: "a cluster", API_SERVER: "an API server", BOARD: "a board"}
# A lock file begins with its holder's PID.
_PID_BYTES = 20

if sys.platform == "win32":
    import msvcrt

    def _lock(file: IO[bytes]) -> None:
        file.seek(_PID_BYTES)  # nobody else can read a locked byte
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: IO[bytes]) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def lock_folder(folder: Path, name: str) -> IO[bytes]:
    """No other process can take the same lock while this file is open. A crash also closes it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / name).open("a+b", buffering=0)
    except OSError as error:
        raise SetupError(f"cannot use {folder} ({error.strerror}): choose another --dir") from error
    try:
        _lock(file)
    except OSError:
        file.close()
        pid = last_holder(folder, name)
        process = f", as process {pid} (if it is frozen, run `kill -9 {pid}`)" if pid else ""
        raise SetupError(
            f"{_HOLDERS[name]} is already running in {folder}{process}: use it, end it with"
            " Ctrl-C, or start another with its own --dir and --port"
        ) from None
    with suppress(OSError):  # the lock also works on a full disk
        file.truncate(0)
        file.write(b"%d" % os.getpid())
    return file


def is_locked(folder: Path, name: str) -> bool:
    try:
        with (folder / name).open("rb") as file:
            _lock(file)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


def last_holder(folder: Path, name: str) -> int | None:
    with suppress(OSError, ValueError), (folder / name).open("rb", buffering=0) as file:
        return int(file.read(_PID_BYTES))
    return None
