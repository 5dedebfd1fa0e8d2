"""One run of a container: its image, its environment, and what its command will do."""

import re
from typing import NamedTuple

from kubelet.catalog import Image
from kubelet.environment import Environment, environment, expand_references
from kubelet.plan import Plan
from kubelet.runtime.commands import recognise
from kubelet.runtime.process import Process
from miniplane.models import Container, ContainerStatus
from miniplane.models.simulation import ContainerReport

# For a container that still runs after its image was taken out of the catalog.
_FORGOTTEN = Image(names=["forgotten"], server="forgotten")


class Run(NamedTuple):
    container: Container
    image: Image
    started: int
    environment: Environment
    process: Process


def begin(plan: Plan, container: Container) -> Run:
    return _run(plan, container, container.image, plan.now, {})


def resume(plan: Plan, container: Container, status: ContainerStatus) -> Run:
    """Work a run out again. It keeps the variables that it began with, as a real process does."""
    started = (status.state.running and status.state.running.started_at) or plan.now
    report = last_report(plan, container.name)
    kept = report.environment if report.run == status.restart_count else {}
    return _run(plan, container, status.image, started, kept)


def start_problem(run: Run) -> str | None:
    """The first word names a program. No shell splits it, so `["sleep 5"]` names none."""
    bare_shell = run.image.command == ["sh"] and not run.image.entrypoint
    words = run.container.command or (run.container.args if bare_shell else [])
    if not words or not re.search(r"\s|[\u201c\u201d]|^-c$", words[0]):
        return None
    where = "no such file or directory" if "/" in words[0] else "executable file not found in $PATH"
    advice = 'Name the program first, and give each word its own item: ["sh", "-c", "sleep 5"]'
    return f'exec: "{" ".join(words[0].split())[:80]}": {where}. {advice}'


def last_report(plan: Plan, name: str) -> ContainerReport:
    report = plan.world.report
    entries = report.containers if report and report.pod_uid == plan.pod.uid else []
    return next((each for each in entries if each.name == name), None) or ContainerReport(name=name)


def _run(plan: Plan, container: Container, named: str, started: int, kept: dict[str, str]) -> Run:
    image = plan.world.catalog.find(named) or _FORGOTTEN
    variables = environment(plan, container, kept)
    command = [expand_references(word, variables.values) for word in container.command]
    args = [expand_references(word, variables.values) for word in container.args]
    # `command` replaces the image's entrypoint and drops its arguments; `args` replaces those.
    words = command + args if command else image.entrypoint + (args or image.command)
    process = recognise(words, image, variables.values, started, stdin=container.stdin)
    return Run(container, image, started, variables, process)
