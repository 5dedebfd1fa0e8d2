"""What exists only because real clients expect it. You can skip all of this on a first reading."""
