"""The `miniplane` command. A subcommand is imported when it is called, so each starts quickly."""

import io
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from miniplane.api.errors import ApiError, SetupError, Unreachable
from miniplane.terminal import printable

# For each heading of --help: a command, its module, and what it is for.
_COMMANDS = {
    "Run a cluster": [
        ("up", "cluster.up", "Run a whole cluster, until Ctrl-C."),
        ("components", "cluster.components", "List the processes of the control plane."),
        ("stop", "cluster.components", "Stop one of them."),
        ("start", "cluster.components", "Start it again."),
        ("restart", "cluster.components", "Replace its process, to load code that you edited."),
        ("kubeconfig", "reference", "Print a kubeconfig, for kubectl."),
    ],
    "Work with objects, as kubectl does": [
        ("apply", "objects.apply", "Create or change objects from manifests."),
        ("get", "objects.get", "List objects, or watch them."),
        ("describe", "objects.describe", "Show an object in detail, with its events."),
        ("delete", "objects.delete", "Delete objects."),
        ("scale", "objects.edit", "Set the number of replicas."),
        ("set", "objects.edit", "Change a container's image."),
        ("rollout", "objects.edit", "Undo a rollout."),
        ("label", "objects.edit", "Add and remove labels."),
        ("taint", "objects.edit", "Add and remove a node's taints."),
        ("patch", "objects.edit", "Change any field."),
        ("logs", "objects.container_logs", "Print a container's log."),
        ("exec", "objects.exec", "Run a command in a container."),
        ("top", "objects.top", "Show what Pods and nodes use."),
    ],
    "See through it": [
        ("why", "simulation.why", "Explain how an object came to be as it is."),
        ("trace", "simulation.trace", "Follow every write, and who was told."),
        ("request", "simulation.network", "Follow one request through the cluster."),
        ("traffic", "simulation.network", "Send a stream of requests, and see who answers."),
        ("load", "simulation.load", "Make containers use CPU and memory, or fail probes."),
    ],
    "Control time": [
        ("pause", "simulation.clock", "Stop the clock."),
        ("step", "simulation.clock", "Advance one second, and show who did what."),
        ("resume", "simulation.clock", "Let the clock run."),
        ("speed", "simulation.clock", "Make the clock faster or slower."),
        ("history", "simulation.clock", "List the moments that you can go back to."),
        ("rewind", "simulation.clock", "Go back."),
        ("forward", "simulation.clock", "Undo a rewind."),
        ("save", "simulation.clock", "Write the cluster to a file, for `up --from`."),
    ],
    "Learn": [
        ("lab", "lab.commands", "Take lessons that are graded from the cluster."),
        ("class", "classroom.instructor", "Teach: see who is stuck, hand out labs, get grades."),
        ("examples", "reference", "List the example manifests, or print one."),
        ("images", "images", "List the images that can be pulled, or add some."),
    ],
    "Run one component, as `up` does": [
        ("apiserver", "cluster.processes", "The API server, with the store and the dashboard."),
        ("controllers", "cluster.processes", "The controllers."),
        ("scheduler", "cluster.processes", "The scheduler."),
        ("kubelet", "cluster.processes", "One node's kubelet."),
    ],
}
_MODULES = {name: module for rows in _COMMANDS.values() for name, module, _ in rows}
_LEFT_TO_KUBECTL = """annotate api-resources attach auth cluster-info cordon cp create debug diff
    drain edit events explain expose port-forward replace run uncordon wait"""
_ADVICE = {
    "down": "press Ctrl-C in the terminal where `miniplane up` runs",
    "version": "try `miniplane --version`",
}


class _Miniplane(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        defined = vars(import_module(f"cli.{_MODULES[cmd_name]}")).values()
        command = next(c for c in defined if isinstance(c, click.Command) and c.name == cmd_name)
        if cmd_name not in ("up", "apiserver", "class"):
            _accept_cluster_options(command)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            raise click.UsageError(_no_such_command(args[0]), ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, rows in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(11), purpose) for name, _, purpose in rows])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (SetupError, ApiError, Unreachable, OSError, UnicodeError) as error:
            if isinstance(error, BrokenPipeError):  # click ends quietly
                raise
            from cli.context import explain

            message = explain(error) if isinstance(error, Unreachable) else str(error)
            # `lab check` keeps 1 for "not yet".
            _fail(message, 2 if ctx.invoked_subcommand == "lab" else 1)

    def main(self, *args: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            sys.exit(super().main(*args, **{**options, "standalone_mode": False}))
        except click.Abort:
            sys.exit(130)
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message())
        except click.ClickException as error:
            message = " ".join(error.format_message().split())
            if isinstance(error, click.UsageError) and error.ctx:
                message = f"{message.removesuffix('.')} (see `{error.ctx.command_path} --help`)"
            _fail(message, error.exit_code)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"error: {printable(' '.join(message.splitlines()))}", err=True)
    sys.exit(status)


def _no_such_command(name: str) -> str:
    from difflib import get_close_matches

    if name in _LEFT_TO_KUBECTL.split():
        return f"`{name}` is left to the real kubectl, which works here: `up` prints how to call it"
    if name in _ADVICE:
        return f'there is no command "{name}": {_ADVICE[name]}'
    near = get_close_matches(name, _MODULES, n=1)
    return f'there is no command "{name}"' + (f": did you mean `{near[0]}`?" if near else "")


def _remember(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        ctx.meta[str(option.name)] = value


def _global(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, expose_value=False, callback=_remember, **settings)


def _accept_cluster_options(command: click.Command) -> None:
    """kubectl users put these after the command as often as before it."""
    taken = {option.name for option in command.params}
    command.params += [
        _global(f"--{name}", hidden=True) for name in ("server", "kubeconfig") if name not in taken
    ]
    for subcommand in getattr(command, "commands", {}).values():
        _accept_cluster_options(subcommand)


@click.group(
    "miniplane",
    cls=_Miniplane,
    params=[
        _global("--server", metavar="URL", help="The API server. Also MINIPLANE_SERVER."),
        _global("--kubeconfig", metavar="FILE", help="Names it too. Also MINIPLANE_KUBECONFIG."),
        _global("-n", "--namespace", hidden=True),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="miniplane", message="miniplane %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """A Kubernetes control plane that you can see through.

    Start with `miniplane up`. The other commands find that cluster by themselves, and never read
    ~/.kube/config.
    """
    if os.environ.get("NO_COLOR"):
        ctx.color = False
