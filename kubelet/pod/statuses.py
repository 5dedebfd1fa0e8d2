"""Makes the status of a container, for each state that it can be in."""

import hashlib

from kubelet.pod.plan import Plan
from miniplane.models import Container, ContainerState, ContainerStatus, Pod, Terminated, Waiting

NOT_STARTED = 128
POST_START = "its postStart hook has not ended"
# The largest number that `restartCount` can hold.
_MOST_RESTARTS = 2**31 - 1


def all_containers(pod: Pod) -> list[Container]:
    return pod.spec.all_containers


def is_sidecar(pod: Pod, container: Container) -> bool:
    return container.restart_policy == "Always" and container in pod.spec.init_containers


def must_complete(pod: Pod, container: Container) -> bool:
    """Whether it is an ordinary init container, which must exit with 0 before the next starts."""
    return container.restart_policy != "Always" and container in pod.spec.init_containers


def last_reported(pod: Pod) -> dict[str, ContainerStatus]:
    known = {status.name: status for status in pod.status.all_statuses}
    return {c.name: known.get(c.name) or not_created(pod, c) for c in all_containers(pod)}


def running(plan: Plan) -> list[Container]:
    """The containers that have been started, and are not known to have exited."""
    started = {
        n
        for n, status in plan.containers.items()
        if status.state.running or is_in_post_start(status)
    }
    return [each for each in all_containers(plan.pod) if each.name in started]


def is_in_post_start(status: ContainerStatus) -> bool:
    return waiting_message(status) == POST_START


def live_phase(plan: Plan) -> str:
    """A Pod is Running once each of its containers has run, whatever they do later."""
    statuses = [plan.containers[each.name] for each in plan.pod.spec.containers]
    is_new = (each.state.waiting and not each.last_state.terminated for each in statuses)
    return "Pending" if any(is_new) else "Running"


def waiting_message(status: ContainerStatus) -> str:
    return status.state.waiting.message if status.state.waiting else ""


def creating_reason(pod: Pod) -> str:
    return "PodInitializing" if pod.spec.init_containers else "ContainerCreating"


def not_created(pod: Pod, container: Container, message: str = "") -> ContainerStatus:
    state = ContainerState(waiting=Waiting(reason=creating_reason(pod), message=message))
    return ContainerStatus(name=container.name, image=container.image, state=state, started=False)


def hold_back(plan: Plan, reason: str, problem: str, why: str) -> None:
    """Show why no container of the Pod can be created. An empty problem takes that away again."""
    reported = last_reported(plan.pod).values()
    if problem and problem not in map(waiting_message, reported):
        plan.record(reason, problem, warning=True)
        plan.because(why)
    for each in all_containers(plan.pod):
        plan.containers[each.name] = not_created(plan.pod, each, problem)


def record_warnings(plan: Plan, container: Container) -> None:
    for reason, message in plan.sandbox.take_warnings(container.name):
        plan.record(reason, message, container, warning=True)
        plan.because(f"container {container.name}: {message}")


def waiting(plan: Plan, container: Container, reason: str, message: str = "") -> None:
    status = plan.containers[container.name]
    plan.containers[container.name] = status.replace(
        image=container.image,
        state=ContainerState(waiting=Waiting(reason=reason, message=message)),
        last_state=status.state if status.state.terminated else status.last_state,
    )


def created(plan: Plan, container: Container) -> ContainerStatus:
    name, image, status = container.name, container.image, plan.containers[container.name]
    if container.image_pull_policy == "Always":
        plan.record("Pulling", f'Pulling image "{image}"', container)
        plan.record("Pulled", f'Successfully pulled image "{image}" from the catalog', container)
    else:
        plan.record("Pulled", f'Container image "{image}" already present on machine', container)
    plan.record("Created", f"Created container: {name}", container)
    restarts = min(status.restart_count + bool(status.last_state.terminated), _MOST_RESTARTS)
    identity = hashlib.sha256(f"{plan.pod.uid} {name} {restarts}".encode()).hexdigest()
    plan.containers[name] = status.replace(
        container_id=f"miniplane://{identity[:16]}",
        image_id=f"miniplane://{image}",
        restart_count=restarts,
    )
    return plan.containers[name]


def failed_to_start(plan: Plan, container: Container, error: str) -> None:
    plan.record("Failed", f"Error: {error}", container, warning=True)
    ended = Terminated(
        exit_code=NOT_STARTED,
        reason="StartError",
        message=error,
        started_at=plan.now,
        finished_at=plan.now,
    )
    terminated(plan, container, ended, f"container {container.name} cannot start: {error}")
    plan.due(plan.now + 1)


def terminated(plan: Plan, container: Container, ended: Terminated, why: str) -> None:
    status = plan.containers[container.name]
    ended = ended.replace(container_id=status.container_id)
    if why:
        plan.because(why)
    plan.containers[container.name] = status.replace(
        state=ContainerState(terminated=ended),
        started=False,
        ready=ended.exit_code == 0 and must_complete(plan.pod, container),
    )
