"""The only door to the store. Start at rest.py; compat/ is for real clients, and can be skipped."""
