"""How a command reaches its cluster."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from cli.cluster.locks import UP, is_locked
from cli.output.text import dim, note
from miniplane.api.blocking import BlockingClient
from miniplane.api.connection import Connection, find_cluster
from miniplane.api.errors import ApiError, Frozen, SetupError, Unreachable
from miniplane.protocol import GROUP, ROUTES, Json, resource_path


def connection() -> Connection:
    given = click.get_current_context().meta
    if given.get("server") and given.get("kubeconfig"):
        raise click.UsageError("give --server or --kubeconfig, not both")
    return find_cluster(given.get("server"), given.get("kubeconfig"))


def folder_of_up() -> Path | None:
    """The folder of this cluster's `up`, if that runs now and we have its own kubeconfig."""
    file = connection().kubeconfig
    is_running = file and file.name == "kubeconfig" and is_locked(file.parent, UP)
    return file.parent if file and is_running else None


def explain(error: Unreachable) -> str:
    """While `up` runs, it would be wrong to advise another one."""
    with suppress(SetupError):  # `up` has just ended, and taken its kubeconfig away
        if error.__cause__ and folder_of_up():  # without a cause, the server did answer
            if isinstance(error, Frozen):
                return f"{error}. `miniplane restart apiserver` replaces it"
            return (
                "the API server has ended, and `up` is starting it again: try again in a moment."
                " If this lasts, the terminal of `up` says why"
            )
    return str(error)


def client() -> BlockingClient:
    return BlockingClient(connection())


def command(verb: str, /, **arguments: Any) -> Any:
    """Give the simulation a command. Arguments that are None are left out."""
    with own_routes() as api:
        given = {key: value for key, value in arguments.items() if value is not None}
        return api.send("POST", f"{ROUTES}/{verb}", given).body


def ask(question: str, **query: str | int | None) -> Any:
    with own_routes() as api:
        return api.get(f"{ROUTES}/{question}", query)


def causes(**query: str | int | None) -> list[Json]:
    with own_routes() as api:
        return [json.loads(line) for line in api.lines(f"{ROUTES}/causes", query) if line]


def own_objects(plural: str, namespace: str | None = None) -> list[Json]:
    """The objects of one of miniplane's own kinds."""
    with own_routes() as api:
        return list(api.get(resource_path(f"{GROUP}/v1", plural, namespace))["items"])


def simulation(api: BlockingClient) -> Json | None:
    """The cluster's clock, or None on a real API server."""
    try:
        return dict(api.get(resource_path(f"{GROUP}/v1", "simulations", None, "cluster")))
    except ApiError as error:
        if error.code in (403, 404):
            return None
        raise


def is_paused(api: BlockingClient) -> bool:
    return bool((simulation(api) or {}).get("paused"))


def remind_if_paused(api: BlockingClient) -> None:
    """Somebody at a terminal may wonder why their change has no effect."""
    if sys.stderr.isatty() and is_paused(api):
        note(dim("The cluster is paused: nothing reacts until `miniplane step` or `resume`."))


@contextmanager
def own_routes() -> Iterator[BlockingClient]:
    api = client()
    try:
        yield api
    except ApiError as error:
        if error.code in (403, 404) and simulation(api) is None:
            name = click.get_current_context().info_name
            raise SetupError(
                f"`{name}` needs miniplane's own API server, and {api.connection.server} is not"
                " one: run `miniplane up` to get one"
            ) from error
        raise
