"""What comes next for one Pod: a pure function of the Pod, its surroundings and the time.

Its counterpart is the kubelet's SyncPod. Nothing is remembered between calls. Every timer is read
off the Pod's own timestamps, so a kubelet that restarts carries on where the last one stopped.
"""

from kubelet import containers, load, runs
from kubelet.conditions import conditions, initialized_at, since_true
from kubelet.config import mount_problem
from kubelet.plan import Plan, World
from kubelet.reports import next_report
from kubelet.runs import Run
from miniplane import timings
from miniplane.models import Container, ContainerStatus, Pod
from miniplane.models.pod import Address

Statuses = dict[str, ContainerStatus]

_TOO_LATE = "Pod was active on the node longer than the specified deadline"


def decide(pod: Pod, world: World) -> Plan:
    plan = Plan(pod, world)
    if world.refusal:
        _refuse(plan, *world.refusal)
    elif not pod.finished:
        _take_on(plan)
        statuses = _last_statuses(plan)
        running = _watch_running(plan, statuses)
        phase = _end_if_over(plan, statuses, running) or _start_what_is_due(plan, statuses, running)
        _sum_up(plan, statuses, phase)
        plan.report = next_report(plan, statuses, running)
    # With a grace of 0 the deletion is confirmed already, and only a finalizer holds the Pod.
    unconfirmed = pod.deleting and pod.metadata.deletion_grace_period_seconds != 0
    plan.remove = unconfirmed and plan.status.phase in ("Succeeded", "Failed")
    return plan


def _refuse(plan: Plan, reason: str, message: str) -> None:
    plan.status = plan.status.replace(
        phase="Failed", reason=reason, message=f"Pod was rejected: {message}", start_time=plan.now
    )
    plan.warn(reason, message)
    plan.because(f"refused the Pod: {message}")


def _take_on(plan: Plan) -> None:
    if plan.status.start_time is None:
        address = plan.world.host_ip
        plan.status = plan.status.replace(
            start_time=plan.now, host_ip=address, host_ips=[Address(ip=address)]
        )
        if not plan.pod.deleting:
            plan.because("the Pod is bound to this node, so its containers are being created")


def _last_statuses(plan: Plan) -> Statuses:
    known = {
        s.name: s for s in plan.status.init_container_statuses + plan.status.container_statuses
    }
    return {c.name: known.get(c.name) or containers.unborn(plan, c) for c in _all_containers(plan)}


def _watch_running(plan: Plan, statuses: Statuses) -> dict[str, Run]:
    """See what has become of the containers that were running."""
    running = {
        each.name: runs.resume(plan, each, statuses[each.name])
        for each in _all_containers(plan)
        if statuses[each.name].state.running
    }
    out_of_memory = load.oom_victims(plan, list(running.values()))
    for name, run in running.items():
        statuses[name] = containers.watch(plan, run, statuses[name], out_of_memory.get(name))
    return running


def _end_if_over(plan: Plan, statuses: Statuses, running: dict[str, Run]) -> str | None:
    """If the Pod's life is over, stop what still runs and give its final phase."""
    spec = plan.pod.spec
    ended = {
        c.name: containers.final_exit(plan, c, statuses[c.name]) for c in _all_containers(plan)
    }
    deadline = spec.active_deadline_seconds
    failed = False
    if plan.pod.deleting and _has_shut_down(plan, statuses):
        plan.because("the Pod was deleted, and its containers have stopped")
    elif any(ended[each.name] for each in spec.init_containers):
        plan.because("an init container failed, and restartPolicy is Never")
    elif all(ended[each.name] is not None for each in spec.containers):
        plan.because(f"restartPolicy {spec.restart_policy} restarts nothing, so the Pod is over")
    elif deadline and plan.due((plan.status.start_time or 0) + deadline):
        failed = True
        plan.status = plan.status.replace(reason="DeadlineExceeded", message=_TOO_LATE)
        plan.tell("DeadlineExceeded", _TOO_LATE)
        plan.because(f"its activeDeadlineSeconds of {deadline} have passed")
    else:
        return None
    for each in _all_containers(plan):
        statuses[each.name] = containers.end(plan, each, statuses[each.name], running)
    exits = [statuses[each.name].state.terminated for each in spec.containers]
    succeeded = not failed and all(each and each.exit_code == 0 for each in exits)
    return "Succeeded" if succeeded else "Failed"


def _has_shut_down(plan: Plan, statuses: Statuses) -> bool:
    meta = plan.pod.metadata
    alive = [each for each in _all_containers(plan) if statuses[each.name].state.running]
    grace = meta.deletion_grace_period_seconds or 0
    takes = timings.DEFAULT_SHUTDOWN if grace == timings.DEFAULT_GRACE else grace
    done = not alive or plan.due((meta.deletion_timestamp or 0) - grace + takes)
    if plan.status.observed_generation != meta.generation:  # a deletion raises the generation
        for each in alive:
            plan.tell("Killing", f"Stopping container {each.name}", each)
        if not done:
            plan.because(f"the Pod was deleted, and its containers take {takes}s to stop")
    return done


def _start_what_is_due(plan: Plan, statuses: Statuses, running: dict[str, Run]) -> str:
    """Start init containers one by one, then the others together. Gives the Pod's phase."""
    spec = plan.pod.spec

    def attend(container: Container, turn: int | None) -> None:
        if container.name not in running:
            status = statuses[container.name]
            statuses[container.name] = containers.revive(plan, container, status, turn, running)

    if not plan.pod.deleting and (sandbox := _make_sandbox(plan, statuses)):
        turn: int | None = sandbox
        for each in spec.init_containers:
            attend(each, turn)
            turn = turn and containers.next_turn(plan, each, statuses[each.name])
        initialized = initialized_at(plan, statuses)
        for each in spec.containers:
            attend(each, initialized and max(sandbox, initialized + timings.CONTAINER_START))
    all_have_run = all(statuses[each.name].container_id for each in spec.containers)
    return "Running" if all_have_run else "Pending"


def _make_sandbox(plan: Plan, statuses: Statuses) -> int | None:
    """Volumes and an address come before any container. Gives the time that they were ready."""
    if plan.status.pod_ip:
        return since_true(plan, "PodReadyToStartContainers")
    problem = mount_problem(plan.pod, plan.world.config)
    if problem and not any(containers.waits_for(each) == problem for each in statuses.values()):
        plan.warn("FailedMount", problem)
        plan.because(f"a volume is missing: {problem}")
    statuses.update({c.name: containers.unborn(plan, c, problem) for c in _all_containers(plan)})
    if problem or not plan.due((plan.status.start_time or 0) + timings.CONTAINER_START):
        return None
    address = plan.world.host_ip if plan.pod.spec.host_network else plan.world.free_ip
    plan.status = plan.status.replace(pod_ip=address, pod_ips=[Address(ip=address)])
    return plan.now


def _sum_up(plan: Plan, statuses: Statuses, phase: str) -> None:
    spec = plan.pod.spec
    plan.status = plan.status.replace(
        phase=phase,
        conditions=conditions(plan, statuses, phase),
        init_container_statuses=[statuses[each.name] for each in spec.init_containers],
        container_statuses=[statuses[name] for name in sorted(c.name for c in spec.containers)],
        observed_generation=plan.pod.metadata.generation,
    )


def _all_containers(plan: Plan) -> list[Container]:
    return plan.pod.spec.init_containers + plan.pod.spec.containers
