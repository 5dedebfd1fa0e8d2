"""Kubernetes' quantities: 500m, 0.5, 256Mi, 1G, 1e3. They are exact decimals, never floats."""

import math
import re
from fractions import Fraction
from functools import lru_cache

MAX_EXPONENT = 30
MAX_LENGTH = 32

_BINARY = {"Ki": 1, "Mi": 2, "Gi": 3, "Ti": 4, "Pi": 5, "Ei": 6}
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_SUFFIX_OF = {exponent: suffix for suffix, exponent in _DECIMAL.items()}
_QUANTITY = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))([eE][+-]?\d+|[KMGTPE]i|[numkMGTPE]?)", re.ASCII)


@lru_cache(maxsize=1024)
def parse_quantity(text: str) -> Fraction:
    """The exact value: cores for CPU, bytes for memory. Raises ValueError on anything else."""
    number, suffix = _split(text)
    if suffix in _BINARY:
        return Fraction(number) * (1 << 10 * _BINARY[suffix])
    exponent = _DECIMAL[suffix] if suffix in _DECIMAL else int(suffix[1:])
    if abs(exponent) > MAX_EXPONENT:
        raise ValueError(f"{text!r} has an exponent beyond the limit of {MAX_EXPONENT}")
    return Fraction(number) * Fraction(10) ** exponent


@lru_cache(maxsize=1024)
def amount(resource: str, text: str) -> int:
    """A quantity in the whole units that a resource is counted in: millicores, bytes or pieces."""
    return math.ceil(parse_quantity(text) * (1000 if resource == "cpu" else 1))


def format_amount(resource: str, value: int) -> str:
    """The reverse of `amount`, for people to read: 1500m, 256Mi, 3."""
    if resource == "cpu":
        return f"{value}m"
    return _binary(value) if resource in ("memory", "ephemeral-storage") else str(value)


@lru_cache(maxsize=1024)
def canonical(text: str) -> str:
    """The spelling that an API server returns: 0.5 is 500m, and 1024Mi is 1Gi."""
    value, (_, suffix) = parse_quantity(text), _split(text)
    if abs(value) > 2**63 - 1:
        raise ValueError(f"{text!r} is beyond the largest quantity, 2^63 - 1")
    if value == 0:
        return "0"
    if suffix in _BINARY and value.denominator == 1 and abs(value) >= 1024:
        return _binary(int(value))
    digits, exponent = math.ceil(abs(value) * 10**9), -9
    while digits % 1000 == 0 and exponent < 18:
        digits, exponent = digits // 1000, exponent + 3
    sign = "-" if value < 0 else ""
    if exponent and suffix not in _BINARY and suffix not in _DECIMAL:
        return f"{sign}{digits}e{exponent}"
    return f"{sign}{digits}{_SUFFIX_OF[exponent]}"


def _split(text: str) -> tuple[str, str]:
    match = _QUANTITY.fullmatch(text) if len(text) <= MAX_LENGTH else None
    if not match:
        raise ValueError(f"{text[:MAX_LENGTH]!r} is not a quantity such as 500m, 2, 256Mi or 1Gi")
    return match[1], match[2]


def _binary(value: int) -> str:
    for suffix, power in reversed(_BINARY.items()):
        if value and value % 1024**power == 0:
            return f"{value // 1024**power}{suffix}"
    return str(value)
