"""The signals that end `up`: Ctrl-C, `kill`, and a terminal that closes."""

import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any


def ending_signals() -> list[int]:
    hang_up = getattr(signal, "SIGHUP", None)  # Windows lacks it, and `nohup` ignores it
    is_heard = hang_up and signal.getsignal(hang_up) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([hang_up] if hang_up and is_heard else [])]


@contextmanager
def handling(handler: Any, numbers: Iterable[int]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
