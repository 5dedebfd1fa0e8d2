"""One container's life: waiting, running, terminated, and round again after a back-off.

Its counterpart is the kubelet's kuberuntime manager.
"""

import hashlib
import re

from kubelet import probes, runs
from kubelet.plan import Plan
from kubelet.pulls import pull_problem
from kubelet.runs import Run
from miniplane import timings
from miniplane.models import (
    Container,
    ContainerState,
    ContainerStatus,
    Running,
    Terminated,
    Waiting,
)

KILLED = 137
NOT_STARTED = 128


def unborn(plan: Plan, container: Container, message: str = "") -> ContainerStatus:
    reason = "PodInitializing" if plan.pod.spec.init_containers else "ContainerCreating"
    state = ContainerState(waiting=Waiting(reason=reason, message=message))
    return ContainerStatus(name=container.name, image=container.image, state=state, started=False)


def watch(plan: Plan, run: Run, status: ContainerStatus, oom: str | None) -> ContainerStatus:
    """What has become of a running container."""
    container, process, name = run.container, run.process, status.name
    if oom:
        plan.because(f"container {name} was OOM-killed: {oom}")
        return _exited(plan, run, status, KILLED, reason="OOMKilled")
    if process.lifetime is not None and plan.due(run.started + process.lifetime):
        plan.because(f"container {name} exited with code {process.exit_code}")
        return _exited(plan, run, status, process.exit_code, at=run.started + process.lifetime)
    if status.image != container.image and not plan.pod.deleting:
        plan.tell("Killing", f"Container {name} definition changed, will be restarted", container)
        plan.because(f"the image of container {name} changed to {container.image}")
        return _wait(container, _stopped(plan, run, status), "ContainerCreating")
    if plan.is_init(container) and not plan.is_sidecar(container):
        return status
    status, failed = probes.check(plan, run, status)
    if failed:
        again = plan.pod.spec.restart_policy != "Never" or plan.is_sidecar(container)
        news = f"Container {name} failed {failed} probe"
        plan.tell("Killing", f"{news}, will be restarted" if again else news, container)
        plan.because(f"container {name} was stopped, because its {failed} probe kept failing")
        return _stopped(plan, run, status, news)
    return status


def revive(
    plan: Plan,
    container: Container,
    status: ContainerStatus,
    turn: int | None,
    running: dict[str, Run],
) -> ContainerStatus:
    """Start a container that does not run, if it should and its time has come."""
    if ended := status.state.terminated:
        # The exit stays in view for a second, before the wait takes its place.
        if not _restarts(plan, container, ended) or not plan.due((ended.finished_at or 0) + 1):
            return status
        status = _back_off(plan, container, status, ended)
    if status.image != container.image:  # a new image owes nothing for the old one's failures
        plan.because(f"the image of container {container.name} changed to {container.image}")
        status = _wait(container, status, "ContainerCreating")
    if last := status.last_state.terminated:
        announced = re.match(r"back-off (\d{1,9})s", waits_for(status))
        delay = int(announced[1]) if announced else timings.CONTAINER_START
        turn = (last.finished_at or 0) + delay
    if turn is None or not plan.due(turn):
        return status
    if problem := pull_problem(plan, container, status, turn):
        return _wait(container, status, problem.reason, problem.message)
    run = runs.begin(plan, container)
    if missing := run.environment.problem:
        if waits_for(status) != missing:
            plan.warn("Failed", f"Error: {missing}", container)
            plan.because(f"container {container.name} cannot start: {missing}")
        return _wait(container, status, "CreateContainerConfigError", missing)
    status = _created(plan, container, status)
    if error := runs.start_problem(run):
        plan.warn("Failed", f"Error: {error}", container)
        plan.because(f"container {container.name} cannot start: {error}")
        return _exited(plan, run, status, NOT_STARTED, reason="StartError", message=error)
    running[container.name] = run
    return _started(plan, run, status)


def end(
    plan: Plan, container: Container, status: ContainerStatus, running: dict[str, Run]
) -> ContainerStatus:
    """The container's last status, in a Pod whose life is over."""
    if status.state.running:
        if not plan.pod.deleting:  # a deletion has said so already
            plan.tell("Killing", f"Stopping container {container.name}", container)
        return _stopped(plan, running[container.name], status)
    if status.state.waiting and status.last_state.terminated:
        return status.replace(state=status.last_state, last_state=ContainerState())
    if status.state.waiting and plan.pod.deleting:
        never_ran = Terminated(exit_code=KILLED, reason="ContainerStatusUnknown")
        return status.replace(state=ContainerState(terminated=never_ran))
    return status


def final_exit(plan: Plan, container: Container, status: ContainerStatus) -> int | None:
    """The exit code of a container that will not run again."""
    ended = status.state.terminated
    return ended.exit_code if ended and not _restarts(plan, container, ended) else None


def next_turn(plan: Plan, init: Container, status: ContainerStatus) -> int | None:
    """When the container after this init container may start, if that is known yet."""
    running, ended = status.state.running, status.state.terminated
    if plan.is_sidecar(init) and running and status.started:
        return (running.started_at or 0) + timings.CONTAINER_START
    if ended and final_exit(plan, init, status) == 0:
        return (ended.finished_at or 0) + timings.CONTAINER_START
    return None


def waits_for(status: ContainerStatus) -> str:
    return status.state.waiting.message if status.state.waiting else ""


def _restarts(plan: Plan, container: Container, ended: Terminated) -> bool:
    policy = plan.pod.spec.restart_policy
    if plan.is_sidecar(container) or (policy == "Always" and not plan.is_init(container)):
        return True
    # A stop for a failed probe leaves a message. It is a failure, whatever the exit code.
    return policy != "Never" and (ended.exit_code != 0 or bool(ended.message))


def _back_off(
    plan: Plan, container: Container, status: ContainerStatus, ended: Terminated
) -> ContainerStatus:
    """Wait twice as long as last time, which is the gap between the last two runs."""
    started, before = ended.started_at or 0, status.last_state.terminated
    delay = timings.FIRST_BACKOFF
    if before and (ended.finished_at or 0) - started < timings.BACKOFF_RESET:
        delay = min(max(2 * (started - (before.finished_at or 0)), delay), timings.LONGEST_BACKOFF)
    name, pod = container.name, f"{plan.pod.name}_{plan.pod.namespace}({plan.pod.uid})"
    plan.warn("BackOff", f"Back-off restarting failed container {name} in pod {pod}", container)
    plan.because(f"container {name} ended, and is restarted after a back-off of {delay}s")
    message = f"back-off {delay}s restarting failed container={name} pod={pod}"
    waiting = Waiting(reason="CrashLoopBackOff", message=message)
    return status.replace(state=ContainerState(waiting=waiting), last_state=status.state)


def _wait(
    container: Container, status: ContainerStatus, reason: str, message: str = ""
) -> ContainerStatus:
    return status.replace(
        image=container.image,
        state=ContainerState(waiting=Waiting(reason=reason, message=message)),
        last_state=status.state if status.state.terminated else status.last_state,
    )


def _created(plan: Plan, container: Container, status: ContainerStatus) -> ContainerStatus:
    name, image = container.name, container.image
    restarts = status.restart_count + bool(status.last_state.terminated)
    if container.image_pull_policy == "Always":
        plan.tell("Pulling", f'Pulling image "{image}"', container)
        plan.tell("Pulled", f'Successfully pulled image "{image}" from the catalog', container)
    else:
        plan.tell("Pulled", f'Container image "{image}" already present on machine', container)
    plan.tell("Created", f"Created container: {name}", container)
    identity = hashlib.sha256(f"{plan.pod.uid} {name} {restarts}".encode()).hexdigest()
    return status.replace(
        container_id=f"miniplane://{identity[:16]}",
        image_id=f"miniplane://{image}",
        restart_count=restarts,
    )


def _started(plan: Plan, run: Run, status: ContainerStatus) -> ContainerStatus:
    container, name, restarts = run.container, status.name, status.restart_count
    plan.tell("Started", f"Started container {name}", container)
    plan.because(
        f"restarted container {name} in the same Pod (restart {restarts})"
        if restarts
        else f"started container {name} from image {container.image}"
    )
    if not run.process.recognised:
        plan.because(f"`logs -c {name}` names a command that is not simulated, so it never ends")
    plan.due(plan.now + 1)
    return status.replace(
        state=ContainerState(running=Running(started_at=plan.now)),
        started=container.startup_probe is None,
    )


def _stopped(plan: Plan, run: Run, status: ContainerStatus, message: str = "") -> ContainerStatus:
    """A server obeys SIGTERM and exits 0. A bare command, as process 1, has to be killed."""
    return _exited(plan, run, status, 0 if run.process.obeys_sigterm else KILLED, message=message)


def _exited(
    plan: Plan,
    run: Run,
    status: ContainerStatus,
    code: int,
    *,
    reason: str = "",
    message: str = "",
    at: int | None = None,
) -> ContainerStatus:
    ended = Terminated(
        exit_code=code,
        reason=reason or ("Error" if code else "Completed"),
        message=message,
        started_at=run.started,
        finished_at=at or plan.now,
        container_id=status.container_id,
    )
    did_its_job = code == 0 and plan.is_init(run.container) and not plan.is_sidecar(run.container)
    return status.replace(state=ContainerState(terminated=ended), started=False, ready=did_its_job)
