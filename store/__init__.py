"""Versioned objects in memory, and the bounded log of their changes."""

from store.store import Change, Conflict, Expired, Key, Store, stamped, version_of

__all__ = ["Change", "Conflict", "Expired", "Key", "Store", "stamped", "version_of"]
