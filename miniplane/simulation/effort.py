"""What one call of a reconciler is waiting for. That tells a slow call from one that is stuck."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from miniplane.api.errors import ApiError

# How many requests of one call may be repeats or be refused. However it varies its URLs, a call
# that never ends runs out of objects that exist, or else it creates them.
MOST_FRUITLESS = 2_000
# How many objects one call may create in one place. This is the limit of `replicas`.
MOST_CREATES = 10_000


class Stuck(BaseException):
    """Ends a reconciler that would never end. `except Exception` does not catch it."""


@dataclass
class Effort:
    # True while a step or a pause waits for this call.
    is_awaited: bool = False
    # How many excused waits are open now, and how many times one has begun or ended.
    open_waits: int = 0
    moves: int = 0
    requests: Counter[tuple[str, str]] = field(default_factory=Counter)
    fruitless: int = 0
    has_created: bool = False

    def count_request(self, method: str, path: str) -> None:
        creates = method == "POST" and not path.endswith(("/binding", "/eviction"))
        self.has_created |= creates
        # A read is known by its last word, because a list succeeds in any made-up namespace.
        request = method, path.rpartition("/")[2] if method == "GET" else path
        if self.fruitless < MOST_FRUITLESS:
            self.fruitless += not creates and request in self.requests
            self.requests[request] += 1
        elif self.is_awaited:
            raise Stuck(
                f"sent {MOST_FRUITLESS:,} requests in one call that were repeats or were refused,"
                f" and then {method} {path}"
            )
        if self.is_awaited and self.requests[request] > MOST_CREATES:
            raise Stuck(f"sent {method} {path} {MOST_CREATES:,} times in one call")

    @contextmanager
    def excused(self) -> Iterator[None]:
        self.open_waits += 1
        self.moves += 1
        try:
            yield
        except ApiError:
            self.fruitless += 1
            raise
        finally:
            self.open_waits -= 1
            self.moves += 1
