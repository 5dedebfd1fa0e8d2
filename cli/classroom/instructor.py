"""`miniplane class`: the board, and the instructor's commands. They all work on one folder."""

import os
import socket
import sys
from pathlib import Path

import click

from classroom import ADDRESS_VARIABLE
from classroom.board.folder import ClassFolder, usual_folder
from classroom.gradebook import gradebook as make_gradebook
from classroom.messages import FILE_BYTES
from classroom.roster import read_roster
from cli import options
from cli.cluster import host as machine
from cli.cluster.locks import BOARD, lock_folder
from cli.output.text import Painted, bold, complain, dim, note, say
from labs.copies import find_copies
from labs.report import long_csv, read_exports
from miniplane.api.errors import SetupError
from miniplane.files import read_file, write_atomically
from miniplane.words import counted

_folder = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the class is kept.  [default: ~/.miniplane/class]",
)
_roster = click.option(
    "--roster", type=options.FILE, help="Everyone's names, to see who has handed in nothing."
)


@click.group("class", invoke_without_command=True)
@_folder
@click.option(
    "--host", default=machine.EVERY_ADDRESS, show_default=True, help="The address to listen on."
)
@click.option("--port", type=options.PORT, metavar="N", default=8070, help="8070; 0 picks one.")
@_roster
@click.pass_context
def class_(
    ctx: click.Context, folder: Path | None, host: str, port: int, roster: Path | None
) -> None:
    """Serve the instructor's board until Ctrl-C. Students join it with `miniplane lab join`."""
    ctx.meta["class_folder"] = folder
    if ctx.invoked_subcommand:
        if roster:
            raise click.UsageError("--roster is for the board, or comes after `gradebook`")
        return
    path = _path(folder)
    with lock_folder(path, BOARD), machine.listen(host, port) as listener:
        kept = ClassFolder(path)
        if roster:
            names = read_roster(roster)
            kept.set_roster(names)
            # In a list with no header, only the instructor can tell a title from a name.
            say(f"The roster has {counted(len(names), 'name')}, from {names[0]} to {names[-1]}.")
        for problem in kept.seats.problems:
            complain(problem)
        _serve(kept, listener, host)


def _serve(kept: ClassFolder, listener: socket.socket, host: str) -> None:
    from aiohttp import web

    from classroom.board.server import application

    url, port = machine.own_url(listener), listener.getsockname()[1]
    everywhere = [f"http://{each}:{port}" for each in machine.network_addresses()]
    origins = everywhere if host in (machine.EVERY_ADDRESS, "::") else [url]
    addresses = [f"{origin}/join/{kept.join_code}" for origin in origins]

    def banner(_: str) -> None:
        say(bold("The board is up."), dim(f" Ctrl-C ends it. The class is kept in {kept.path}."))
        say()
        say("Students join with:")
        for address in addresses:
            say("  miniplane lab join ", Painted(address, "bright_blue"), ' --student "YOUR NAME"')
        say()
        say("Your board. This link holds your key, so keep it off the projector:")
        say("  ", Painted(f"{url}/#{kept.instructor_key}", "bright_blue"))

    web.run_app(
        application(kept, addresses),
        sock=listener,
        print=banner,
        access_log=None,
        auto_decompress=False,
        keepalive_timeout=15,
        shutdown_timeout=0.5,
    )


@class_.command("hand-out")
@click.argument("what", metavar="FILE|LAB")
@_folder
def hand_out(what: str, folder: Path | None) -> None:
    """Give every student a lab file, a saved cluster, or the name of a lab of the course."""
    handouts = _existing(folder).handouts
    if "." in what or "/" in what or Path(what).is_file():
        handout = handouts.add_file(what, read_file(Path(what), FILE_BYTES))
    else:
        handout = handouts.add_course_lab(what)
    how = {
        "lab": f", without its solution. The students' edition is {handouts.folder / handout.file}",
        "cluster": ", with everything that is in it, Secrets included",
        "course": "",
    }
    say(f"Handed out {handout.name}{how[handout.kind]}.")


@class_.command("open")
@click.argument("words", nargs=-1, required=True, metavar="STUDENT")
@_folder
@click.option("--port", type=options.PORT, metavar="N", default=0, help="By default, a free one.")
@click.pass_context
def open_(ctx: click.Context, words: tuple[str, ...], folder: Path | None, port: int) -> None:
    """Run the cluster that a student sent when they asked for help, paused, beside your own."""
    from cli.cluster.up import up

    kept, name = _existing(folder), " ".join(words)
    asked = [seat for seat in kept.seats.all() if seat.help]
    seat = next((each for each in asked if each.id == name), kept.seats.with_name(name))
    if not seat or not seat.help:
        others = ", ".join(each.student for each in asked) or "nobody"
        raise SetupError(f"nobody called {name!r} has asked for help. These have: {others}")
    say(bold(seat.student), f" asked: {seat.help.message}" if seat.help.message else " asked.")
    say("This is a copy of their cluster, without Secrets' values. They see nothing that you do.")
    os.environ.pop(ADDRESS_VARIABLE, None)  # this copy must not join a class
    place, saved = kept.path / "opened" / seat.id, kept.seats.cluster_file(seat)
    ctx.invoke(up, folder=place, saved=saved, port=port, paused=True)


@class_.command()
@click.argument(
    "exports", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@_folder
@_roster
@click.option("--long", is_flag=True, help="A row for each student and lab instead.")
@click.option("-o", "--output", type=options.FILE, help="Write to this file.")
def gradebook(
    exports: Path | None, folder: Path | None, roster: Path | None, long: bool, output: Path | None
) -> None:
    """Print a CSV with a row for each student: of the board, or of a folder of EXPORTS.

    Results are self-reported: a student can edit them.
    """
    if exports:
        (reports, problems), names = read_exports(exports), []
    else:
        kept = _existing(folder)
        reports, problems, names = kept.reports(), kept.seats.problems, kept.roster()
    names = read_roster(roster) if roster else names
    text = long_csv(reports) if long else make_gradebook(reports, names)
    if output:
        # Without this byte order mark, Excel takes UTF-8 for a legacy encoding and garbles names.
        write_atomically(output, f"\ufeff{text}")
        note(f"Wrote {output}.")
    else:
        click.echo(text, nl=False)
    for copies in find_copies(reports):
        note(Painted("warning: ", "yellow"), str(copies))
    for problem in problems:
        complain(problem)
    sys.exit(1 if problems else 0)


def _path(folder: Path | None) -> Path:
    """`--dir` may come before or after the subcommand."""
    given = folder or click.get_current_context().meta["class_folder"]
    return Path(given or usual_folder()).absolute()


def _existing(folder: Path | None) -> ClassFolder:
    path = _path(folder)
    if not (path / BOARD).exists():
        raise SetupError(f"{path} holds no class: run `miniplane class` first, or give its --dir")
    return ClassFolder(path)
