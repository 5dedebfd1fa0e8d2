"""The `miniplane` command: the one place that wires the rooms together and starts processes."""
