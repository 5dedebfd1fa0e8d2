"""The processes of the control plane: list them, stop one, start it again."""

from contextlib import suppress

import click

from cli import context
from cli.cluster.locks import API_SERVER, last_holder
from cli.cluster.readiness import wait_for_ready
from cli.output.formats import print_as
from cli.output.text import Painted, Text, actor, dim, note, say, status, table
from cli.simulation.faults import show_fault
from miniplane.api.errors import ApiError, SetupError, Unreachable
from miniplane.protocol import Json

_KEYS_SHOWN = 8


@click.command()
@click.option("-o", "--output", type=click.Choice(["wide", "json"]), help="wide shows watches.")
def components(output: str | None) -> None:
    """List each component and, while the cluster is paused, the keys that wait for its turn."""
    found = context.ask("components")
    if output == "json":
        print_as("json", found)
        return
    last = "WATCHES" if output else "WAITING FOR ITS TURN" * context.is_paused(context.client())
    rows: list[list[Text]] = []
    for each in found:
        first, *rest = (each["watches"] if output else _waiting(each)) or [dim("-" if last else "")]
        rows.append([actor(each["name"]), status(each["state"]), str(each["pid"] or "-"), first])
        rows += [["", "", "", item] for item in rest]
    table(["NAME", "STATE", "PID", last], rows)
    for each in found:
        if each.get("faults"):
            say()
            say(actor(each["name"]))
        for fault in each.get("faults", []):
            show_fault(fault, indent=2)


def _waiting(component: Json) -> list[Text]:
    keys: list[Text] = component["queue"][:_KEYS_SHOWN]
    if more := component["queued"] - len(keys):
        keys.append(dim(f"... and {more} more"))
    return keys


@click.command()
@click.argument("name")
def stop(name: str) -> None:
    """Stop controllers, scheduler or kubelet/NODE. It drops its caches, and does nothing."""
    name = component_named(name)
    reply = context.command("stop", name=name)
    say(actor(name), " stopped. ", dim(f"`miniplane start {name}` brings it back."))
    warn_of_skipped(reply, expected="stopped")


@click.command()
@click.argument("name")
def start(name: str) -> None:
    """Start a stopped component. It lists everything again, and catches up."""
    name = component_named(name)
    reply = context.command("start", name=name)
    say(actor(name), " started.")
    warn_of_skipped(reply, expected="stopped")


@click.command()
@click.argument("name")
def restart(name: str) -> None:
    """Replace a component's process with a new one, which loads the code as it is now."""
    if name == "apiserver":
        _restart_api_server()
    else:
        name = component_named(name)
        try:
            context.command("restart", name=name)
        except ApiError as error:
            *traceback, last_line = str(error).splitlines()
            for line in traceback:
                note(line)
            raise SetupError(last_line) from None
        if any(c["name"] == name and c["state"] == "stopped" for c in context.ask("components")):
            say(actor(name), f" restarted, and is still stopped. Run `miniplane start {name}`.")
            return
    say(actor(name), " restarted. ", dim("It runs the code as it is now."))


def _restart_api_server() -> None:
    from cli.cluster.restart import REQUEST_FILE

    if folder := context.folder_of_up():
        before = last_holder(folder, API_SERVER)
        (folder / REQUEST_FILE).touch()
    else:
        before = next(c["pid"] for c in context.ask("components") if c["name"] == "apiserver")
        with suppress(Unreachable):  # it may end before its own answer is out
            context.command("restart", name="apiserver")

    def is_back(ready: dict[str, int]) -> bool:
        return ready.get("apiserver") not in (None, before)

    if not is_back(wait_for_ready(context.client(), is_back)):
        raise SetupError("apiserver has not come back: the terminal of `miniplane up` says why")


def component_named(word: str) -> str:
    """A kubelet can also be named by its node."""
    names: list[str] = [each["component"] for each in context.own_objects("components")]
    for name in (word, f"kubelet/{word}"):
        if name in names:
            return name
    choices = ", ".join(name for name in names if name != "apiserver")
    raise SetupError(f'there is no component "{word}": choose from {choices}')


def warn_of_skipped(reply: Json, expected: str = "") -> None:
    by_state: dict[str, list[str]] = {}
    for each in reply.get("skipped", []):
        by_state.setdefault(each["state"], []).append(each["name"])
    for state, names in by_state.items():
        if state != expected:
            they_are = "they are" if len(names) > 1 else "it is"
            note(Painted(f"Skipped {', '.join(names)}: {they_are} {state}.", "yellow"))
        if state == "unresponsive":
            note(dim("Its process is frozen, or its code hangs. Its log may name the line."))
