"""`miniplane lab`: the course in the terminal."""

import click


@click.group()
def lab() -> None:
    """Take the course: labs that are graded from the cluster."""
