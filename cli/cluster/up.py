"""`miniplane up`: its options. The work is in `launch.py`."""

import signal
from contextlib import suppress
from typing import Any

import click

from cli import options
from cli.cluster.child import prepared
from cli.cluster.signals import ending_signals, handling


@click.command()
@options.folder
@click.option("--port", type=options.PORT, metavar="N", default=8080, help="8080; 0 picks one.")
@click.option(
    "--nodes", type=click.IntRange(0, options.MAX_NODES), metavar="N", help="[default: 2]"
)
@options.node_size
@click.option("--cluster", type=options.FILE, help="A file of unequal nodes, labels and taints.")
@options.catalogs
@options.scheduler_policy
@click.option(
    "--without",
    type=click.Choice(["scheduler", "controllers"]),
    multiple=True,
    help="Leave it out, to bring your own.",
)
@options.paused
@options.speed
@options.seed
@options.saved
@options.resume
@click.option("--share", is_flag=True, help="Let others on your network follow, read-only.")
@click.option("--share-port", type=options.PORT, metavar="N", help="[default: --port + 1]")
@options.allow_host
@options.log_format
def up(**chosen: Any) -> None:
    """Run a cluster until Ctrl-C: the API server, controllers, scheduler and kubelets."""
    # Until the supervisor takes these signals over, each ends `up` at once, as Ctrl-C does.
    interruptible = handling(signal.default_int_handler, ending_signals())
    with suppress(KeyboardInterrupt), interruptible, prepared():
        from cli.cluster.launch import launch  # only now, while the fork server does its imports

        launch(**chosen)
