"""UIDs and name suffixes. They look random, but the same commands always give the same ones.

Each is hashed from the seed, the kind, the name or its prefix, and a counter for that name, so
the order of unrelated writes cannot change it.
"""

import hashlib
import uuid

# No vowels, so that no suffix spells a word.
_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_SUFFIX_LENGTH = 5
_LONGEST_PREFIX = 58


def uid_for(seed: int, counter: str, count: int) -> str:
    digest = hashlib.sha256(f"{seed} {counter} {count}".encode()).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))


def generated_name(prefix: str, uid: str) -> str:
    digits = hashlib.sha256(uid.encode()).digest()[:_SUFFIX_LENGTH]
    return prefix[:_LONGEST_PREFIX] + "".join(_ALPHABET[d % len(_ALPHABET)] for d in digits)
