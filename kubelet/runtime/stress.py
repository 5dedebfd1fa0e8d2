"""The load that `stress` would make. It knows the classic tool's options, and vish/stress's."""

import re
from contextlib import suppress

from kubelet.runtime.process import Burst
from kubelet.runtime.shell import Forever, Shell
from miniplane.quantity import amount, format_amount

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_SHORT = {"c": "cpu", "cpus": "cpu", "m": "vm", "t": "timeout", "i": "io"}
_SWITCHES = {"vm-keep", "v", "verbose", "q", "quiet", "logtostderr"}
_OPTIONS = {"cpu", "vm", "vm-bytes", "vm-hang", "timeout", "io"}
_OPTIONS |= {"mem-total", "mem-alloc-size", "mem-alloc-sleep"}


def stress(shell: Shell, args: list[str]) -> int | None:
    options = _options(args)
    load = _load(options) if options and options.keys() <= _OPTIONS else None
    length = duration(options.get("timeout", "0"))
    if load is None or length is None:
        return None
    cpu, memory = load
    shell.write(f"stress (simulated): {cpu}m of CPU, {format_amount('memory', memory)} of memory\n")
    last = (shell.clock + length) // 1000 if length else None
    shell.process.bursts.append(Burst(shell.clock // 1000, last, cpu, memory))
    if not length:
        raise Forever
    shell.clock += length
    return 0


def duration(text: str) -> int | None:
    """Milliseconds, from 30, 0.5, 10s, 5m, 1h or 2d."""
    parts = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})([smhd]?)", text)
    return round(float(parts[1]) * _SECONDS[parts[2]] * 1000) if parts else None


def _options(args: list[str]) -> dict[str, str]:
    options, rest = {}, iter(args)
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        if name not in _SWITCHES:
            options[_SHORT.get(name, name)] = value if equals else next(rest, "")
    return options


def _load(options: dict[str, str]) -> tuple[int, int] | None:
    counts = [options.get("cpu", "0"), options.get("vm", "0")]
    size = re.fullmatch(r"([0-9]{1,12})([bkmg]?)b?", options.get("vm-bytes", "256M").lower())
    if size and all(re.fullmatch(r"[0-9]{1,4}", count) for count in counts):
        spinning, allocating = map(int, counts)
        each = int(size[1]) * 1024 ** "bkmg".index(size[2] or "b")
        # A worker that allocates also spins, unless it is told to hang.
        spinning += 0 if "vm-hang" in options else allocating
        with suppress(ValueError):
            total = max(amount("memory", options.get("mem-total", "0")), 0)
            return spinning * 1000, allocating * each + total
    return None
