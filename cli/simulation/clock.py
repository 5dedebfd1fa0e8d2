"""The commands that control the cluster's time."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path

import click

from cli import context, options
from cli.cluster.components import component_named, warn_of_skipped
from cli.output.text import Painted, Text, actor, bold, dim, note, say, say_lines, table, wrapped
from cli.simulation import cause_text
from cli.simulation.faults import show_fault
from miniplane.files import write_atomically
from miniplane.protocol import Json
from miniplane.words import counted

_count = click.argument("count", type=click.IntRange(1), default=1, metavar="[N]")
# At most this many of the writes that woke a component are shown.
_MOST_SEEN = 6
# So many writes of a loop that runs away are enough to show what it does.
_MOST_OF_A_RUNAWAY = 3
_WHILE_STOPPED = {
    "controllers": "no Pod is created or replaced",
    "scheduler": "new Pods get no node",
    "kubelet": "its node is down",
}


@click.command()
def pause() -> None:
    """Stop the clock. You can still make changes, but no component reacts until its turn."""
    reply = context.command("pause")
    say(f"Paused at {reply['tick']}s. ", dim("`miniplane step` advances one second."))
    for each in context.own_objects("components"):
        for fault in each.get("faults", []):
            if fault["type"] == "Stuck":
                say("  ", actor(each["component"]))
                show_fault(fault, indent=4)


@click.command()
def resume() -> None:
    """Let the clock run, and the components react at once."""
    reply = context.command("resume")
    say(f"Running from {reply['tick']}s, at speed {reply['speed']:g}.")
    _name_the_stopped(reply)


@click.command()
@click.argument("factor", type=options.SPEED, required=False, metavar="[X]")
def speed(factor: float | None) -> None:
    """Set the simulated seconds in each real one, from 0.1 to 1000. With no X, show it."""
    now = (
        context.command("speed", speed=factor) if factor else context.own_objects("simulations")[0]
    )
    say(f"Speed {now.get('speed', 1):g}", ", once you resume." if now["paused"] else ".")


@click.command()
@click.argument("count", type=click.IntRange(1, 10_000), required=False, metavar="[N]")
@click.option("--turn", metavar="NAME", help="Give only this component its turn, with no tick.")
def step(count: int | None, turn: str | None) -> None:
    """Pause, then N times: advance one second, and give each component its turn."""
    if count and turn:
        raise click.UsageError("--turn is one turn, so it takes no N")
    asked = {"turn": component_named(turn)} if turn else {"count": count or 1}
    reply = context.command("step", **asked)
    left_out = _shorten_runaways(reply["turns"])
    skipped = {each["name"] for each in reply["skipped"]}
    for tick, group in groupby(reply["turns"], key=lambda each: each["tick"]):
        turns = list(group)
        # When there are many steps, only the components that did something are shown.
        shown = turns if (count or 1) == 1 else list(filter(_has_news, turns))
        if shown:
            say(bold(f"At {tick}s"))
        for each in shown:
            _show_turn(each, is_skipped=each["component"] in skipped)
    for which, writes in left_out.items():
        say(dim(f"... and {counted(writes, 'more write')} {which}: see `miniplane trace`."))
    if reply.get("omitted"):
        say(dim(f"... and {counted(reply['omitted'], 'more write')}: see `miniplane trace`."))
    if (count or 1) > 1 or not reply["turns"]:
        quiet = not any(map(_has_news, reply["turns"]))
        say(bold(f"Now at {reply['tick']}s."), " Nothing happened." * quiet)
    warn_of_skipped(reply)
    for each in reply["turns"]:
        if any(fault["type"] == "Stuck" for fault in each.get("faults", [])):
            rest = ", and it missed the later steps" * (each["tick"] < reply["tick"])
            warning = f"The turn of {each['component']} was cut short at {each['tick']}s{rest}."
            note(Painted(f"{warning} The next `step` tries again.", "yellow"))


def _shorten_runaways(turns: list[Json]) -> Counter[str]:
    """Take the Events out of the turns, and most writes of a runaway loop. Counts the latter.

    What others then write to the objects that it created is taken out too.
    """
    runaways: dict[str, set[str]] = {}
    seen: Counter[tuple[str, str]] = Counter()
    left_out: Counter[str] = Counter()
    unshown_objects: set[str] = set()
    for turn in turns:
        name, kept = turn["component"], []
        if "faults" in turn:  # A turn has these only if they have changed.
            runaways[name] = {each["loop"] for each in turn["faults"] if each["type"] != "Raised"}
        for write in _writes(turn):
            is_runaway = write["loop"] in runaways.get(name, ())
            seen[name, write["loop"]] += is_runaway
            if is_runaway and seen[name, write["loop"]] > _MOST_OF_A_RUNAWAY:
                left_out[f"by {write['loop']}"] += 1
                if write["verb"] == "create":
                    unshown_objects.add(write["uid"])
            elif write["uid"] in unshown_objects:
                left_out["to the objects that it created"] += 1
            else:
                kept.append(write)
        turn["hasWritten"] = bool(_writes(turn))
        turn["saw"], turn["wrote"] = _seen_by(turn, kept), kept
    return left_out


def _seen_by(turn: Json, writes: list[Json]) -> list[Json]:
    """The writes of others that woke the component to make these writes."""
    own = {write["version"] for write in turn["wrote"]}
    triggers = {write["trigger"] for write in writes} - own
    return [write for write in turn["saw"] if write["version"] in triggers]


def _has_news(turn: Json) -> bool:
    return bool(turn["wrote"] or turn.get("faults"))


def _writes(turn: Json) -> list[Json]:
    return [write for write in turn["wrote"] if not cause_text.is_kind(write, "Event")]


def _show_turn(turn: Json, *, is_skipped: bool) -> None:
    writes, seen = turn["wrote"], turn["saw"]
    is_busy = turn["hasWritten"] or _has_news(turn)
    outcome = "did not finish: its own log may say why" if is_skipped else "changed nothing"
    say("  ", actor(turn["component"]), dim("" if is_busy else f"  {outcome}"))
    # A reconciler sees no change: a change only queues a key. And a list shows only the result.
    missed = {write["trigger"] for write in writes if write.get("listed")}
    for write in seen[:_MOST_SEEN]:
        subject = cause_text.subject(write)
        if write["version"] in missed:
            say(dim(f"    listed   {subject} when it started, and got only the current state"))
        else:
            done = cause_text.verb(write).replace("deleting", "marked for deletion")
            say(dim(f"    woken by {subject}, {done} by {cause_text.who(write).text}"))
    if len(seen) > _MOST_SEEN:
        say(dim(f"    and      {len(seen) - _MOST_SEEN} more"))
    for write in writes:
        say_lines(cause_text.with_reason(["    ", *cause_text.what(write)], write, indent=13))
    for fault in turn.get("faults", []):
        show_fault(fault, indent=4)


@click.command()
@click.option(
    "--all", "all_", is_flag=True, help="Every entry, not only those near the current one."
)
def history(all_: bool) -> None:
    """List the moments that `rewind` and `forward` move between."""
    known = context.ask("history")
    present = [entry["id"] for entry in known["entries"]].index(known["present"])
    rows: list[list[Text]] = []
    for distance, entry in enumerate(known["entries"], -present):
        if all_ or abs(distance) <= 20:
            way = f"rewind {-distance}" if distance < 0 else f"forward {distance}"
            cells = [f"{entry['tick']}s", str(entry["writes"]), entry["label"] or entry["type"]]
            style = "dim" if distance > 0 else "" if distance else "bold"
            painted = [Painted(cell, style) for cell in cells]
            rows.append([dim(way) if distance else bold("> now"), *painted])
    table(["TO GO THERE", "TIME", "WRITES", "JUST AFTER"], rows)
    if hidden := len(known["entries"]) - len(rows):
        say(dim(f"... and {hidden} more: add --all."))


@click.command()
@_count
def rewind(count: int) -> None:
    """Go back N entries of `history`, and pause. Acting there drops the future."""
    _move("rewind", count, "`miniplane forward` returns, until you change something.")


@click.command()
@_count
def forward(count: int) -> None:
    """Go forward N entries of `history`, after a rewind."""
    _move("forward", count, "")


def _move(direction: str, count: int, advice: str) -> None:
    reply = context.command(direction, count=count)
    labels = {
        each["id"]: each["label"] or each["type"] for each in context.ask("history")["entries"]
    }
    say(f"Paused at {reply['tick']}s, just after: ", bold(labels.get(reply["entry"], "")))
    if advice:
        say(dim(advice))
    _name_the_stopped(reply)


def _name_the_stopped(reply: Json) -> None:
    """Without this, the cluster would look broken for no reason."""
    for name in (each["name"] for each in reply["skipped"] if each["state"] == "stopped"):
        effect = _WHILE_STOPPED.get(name.partition("/")[0], "it does nothing")
        warning = f"The component {name} is stopped, so {effect}. Run `miniplane start {name}`."
        say_lines(wrapped(Painted(warning, "yellow"), 0))


@click.command()
@click.argument("file", type=options.FILE)
def save(file: Path) -> None:
    """Write the whole cluster to FILE, Secrets included. `miniplane up --from FILE` runs it."""
    saved = context.ask("save")
    write_atomically(file, json.dumps(saved, indent=1) + "\n")
    say(f"Saved {counted(len(saved['objects']), 'object')} to {file}.")
    say(dim(f"Run it with `miniplane up --from {file}`."))
