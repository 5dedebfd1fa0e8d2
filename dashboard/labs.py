"""Serves the course under /dashboard/labs/, to the page and to `miniplane lab`."""

from pathlib import Path

from aiohttp import web

from miniplane.blocking import BlockingClient


def mount(app: web.Application, client: BlockingClient, folder: Path, *, read_only: bool) -> None:
    """Add the routes. The shared listener gets none: a student's progress is their own."""
