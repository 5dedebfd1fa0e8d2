"""Puts a reconciler's faults into words, for `step` and `components`."""

from cli.output.text import Painted, dim, say_lines, wrapped
from miniplane.protocol import Json
from miniplane.words import counted


def show_fault(fault: Json, indent: int) -> None:
    others = f" and {counted(fault['otherKeys'], 'more key')}" if fault["otherKeys"] else ""
    who = f"{fault['loop']}, reconciling" if fault["loop"] else "a callback, told of"
    what = f"{who} {fault['key']}{others}, {fault['message']}"
    say_lines(wrapped(Painted(what, "red"), indent))
    if fault["line"]:
        say_lines(wrapped(f"at {fault['line']}", indent + 2))
    say_lines(wrapped(dim(fault["advice"]), indent + 2))
