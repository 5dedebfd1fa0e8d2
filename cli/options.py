"""Options that several commands share."""

import math
from pathlib import Path
from typing import Any

import click


class _Speed(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        speed = super().convert(value, param, ctx)
        return self.fail("nan is not a speed", param, ctx) if math.isnan(speed) else speed


FILE = click.Path(dir_okay=False, path_type=Path)
PORT = click.IntRange(0, 65535)
SPEED = _Speed(0.1, 1000)
# Each node's kubelet is a process, so there is a limit.
MAX_NODES = 50
POLICIES = ("first-fit", "least-allocated")

# For commands on objects.
namespace = click.option(
    "-n",
    "--namespace",
    metavar="NAME",
    default=lambda: click.get_current_context().meta.get("namespace"),
    help="By default, the namespace of the kubeconfig's context, or `default`.",
)
all_namespaces = click.option("-A", "--all-namespaces", is_flag=True, help="In every namespace.")
selector = click.option(
    "-l", "--selector", metavar="SELECTOR", help="Only those with these labels, as in app=web."
)

# For `up`, and the components that it hands them to.
folder = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the kubeconfig, checkpoints and lab progress are kept.  [default: ~/.miniplane]",
)
paused = click.option("--paused", is_flag=True, help="Start with the clock stopped.")
speed = click.option("--speed", type=SPEED, metavar="X", help="Ticks a second.  [default: 1]")
seed = click.option("--seed", default=0, metavar="N", help="Decides generated names and UIDs.")
saved = click.option("--from", "saved", type=FILE, help="Start from a file of `miniplane save`.")
resume = click.option("--resume", is_flag=True, help="Carry on from the folder's last checkpoint.")
allow_host = click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name to answer to."
)
node_size = click.option(
    "--node-size", nargs=3, metavar="CPU MEMORY PODS", help="A node's size.  [default: 2 2Gi 110]"
)
catalogs = click.option(
    "--catalog", "catalogs", type=FILE, multiple=True, help="More images, for the catalog."
)
scheduler_policy = click.option(
    "--scheduler-policy",
    type=click.Choice(POLICIES),
    help="How to choose among the nodes that fit.  [default: first-fit]",
)
log_format = click.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    default="text",
    envvar="MINIPLANE_LOG_FORMAT",
    help="Lines for people, or for programs.",
)
