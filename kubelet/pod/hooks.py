"""The postStart hook. A container is not Running until it has ended.

The preStop hook is a part of stopping a container, so the runtime performs it.
"""

from kubelet.pod import statuses
from kubelet.pod.plan import Plan
from miniplane.models import Container


def post_start(plan: Plan, container: Container) -> bool:
    """Whether the container's hook has passed, or it has none."""
    name, hook = container.name, container.lifecycle and container.lifecycle.post_start
    if not hook:
        return True
    if plan.sandbox.is_stopping(name):
        return False
    outcome = plan.sandbox.perform(container, "postStart", hook)
    if outcome and outcome.result == "passed":
        return True
    if not statuses.is_in_post_start(plan.containers[name]):
        plan.because(
            f"container {name} has started, and is not Running until its postStart hook ends"
        )
        statuses.waiting(plan, container, statuses.creating_reason(plan.pod), statuses.POST_START)
    if outcome:
        plan.record("FailedPostStartHook", "PostStartHook failed", container, warning=True)
        plan.record("Killing", "FailedPostStartHook", container)
        output = outcome.message or "exit code not 0"
        plan.because(f"the postStart hook of container {name} failed: {output}")
        deadline = plan.now + plan.pod.spec.termination_grace_period_seconds
        plan.sandbox.stop(container, plan.now, deadline, f"Container {name} failed postStart hook")
    return False
