"""Startup, liveness and readiness probes. Its counterpart is the kubelet's prober.

Each probe is made at fixed times after its container starts. The kubelet counts the passes and
the failures in a row, and acts when a count reaches the probe's threshold.
"""

from kubelet.pod import statuses
from kubelet.pod.plan import Plan
from kubelet.runtime.services import Outcome
from miniplane import timings
from miniplane.models import Container, Probe


def check(plan: Plan, container: Container) -> None:
    """Bring `started` and `ready` up to date, and stop the container if a probe demands it."""
    name = container.name
    if statuses.must_complete(plan.pod, container):
        return
    if container.startup_probe and not plan.containers[name].started:
        if not _is_healthy(plan, container, "startup", container.startup_probe):
            return
        plan.because(f"container {name} passed its startup probe")
        plan.containers[name] = plan.containers[name].replace(started=True)
    if container.liveness_probe and not plan.pod.deleting and not plan.sandbox.is_stopping(name):
        _is_healthy(plan, container, "liveness", container.liveness_probe)
    if not plan.sandbox.exit_of(name):
        _check_readiness(plan, container)


def is_ready_at_once(plan: Plan, container: Container) -> bool:
    """`kubectl run -i` attaches when its Pod is Ready, and a short command has only one second."""
    has_no_probe = not (container.startup_probe or container.readiness_probe)
    return bool(container.stdin_once) and has_no_probe and container in plan.pod.spec.containers


def _check_readiness(plan: Plan, container: Container) -> None:
    name, status = container.name, plan.containers[container.name]
    if not container.readiness_probe:
        if not status.ready and plan.due(_started_at(plan, name) + timings.CONTAINER_READY):
            plan.because(f"container {name} is up and has no readiness probe, so it is ready")
            plan.containers[name] = status.replace(ready=True)
        return
    ready = _verdict(plan, container, "readiness", container.readiness_probe)
    if ready is not None and ready != status.ready:
        result = "passed" if ready else "keeps failing"
        plan.because(f"the readiness probe of container {name} {result}")
        plan.containers[name] = status.replace(ready=ready)


def _is_healthy(plan: Plan, container: Container, kind: str, probe: Probe) -> bool:
    """For a startup or liveness probe. If it keeps failing, the container is stopped."""
    name, pod = container.name, plan.pod
    if plan.sandbox.is_stopping(name):
        return False
    verdict = _verdict(plan, container, kind, probe)
    if verdict is False and not pod.deleting:
        again = pod.spec.restart_policy != "Never" or statuses.is_sidecar(pod, container)
        message = f"Container {name} failed {kind} probe"
        plan.record("Killing", f"{message}, will be restarted" if again else message, container)
        plan.because(f"container {name} was stopped, because its {kind} probe kept failing")
        grace = probe.termination_grace_period_seconds or pod.spec.termination_grace_period_seconds
        plan.sandbox.stop(container, plan.now, plan.now + grace, message)
    return bool(verdict)


def _verdict(plan: Plan, container: Container, kind: str, probe: Probe) -> bool | None:
    """Make the probe if it is due. Returns None while neither threshold has been reached."""
    state, period = plan.sandbox.probe_state(container.name, kind), max(probe.period_seconds, 1)
    if state.first_check is None:
        first = _started_at(plan, container.name) + max(
            probe.initial_delay_seconds, timings.CONTAINER_READY
        )
        if not plan.due(first):
            return None
        state.first_check, state.in_progress = plan.now, True
    latest = plan.now - (plan.now - state.first_check) % period
    plan.due(latest + period)
    if state.in_progress or latest > plan.world.last_look:
        outcome = plan.sandbox.perform(container, kind, probe)
        state.in_progress = outcome is None
        if outcome and outcome.result == "passed":
            state.passes, state.failures = min(state.passes + 1, probe.success_threshold), 0
        elif outcome:
            _record_failure(plan, container, kind, outcome)
            if outcome.result == "failed":
                state.passes, state.failures = 0, min(state.failures + 1, probe.failure_threshold)
    if state.failures >= max(probe.failure_threshold, 1):
        return False
    return True if state.passes >= max(probe.success_threshold, 1) else None


def _record_failure(plan: Plan, container: Container, kind: str, outcome: Outcome) -> None:
    how = "failed" if outcome.result == "failed" else "errored and resulted in unknown state"
    message = f"{kind.capitalize()} probe {how}: {outcome.message}"
    plan.record("Unhealthy", message, container, warning=True)


def _started_at(plan: Plan, name: str) -> int:
    running = plan.containers[name].state.running
    return (running and running.started_at) or plan.now
