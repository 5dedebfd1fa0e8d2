"""The PodReport, from which the API server answers `logs` and `top`.

It has no counterpart: a real API server calls the kubelet for these, and ours calls nobody.
"""

from collections.abc import Mapping

from kubelet.load import Use, usage
from kubelet.plan import Plan
from kubelet.runs import Run, last_report
from miniplane.models import ContainerStatus, ObjectMeta
from miniplane.models.simulation import ContainerReport, LogLine, PodReport

LOG_TAIL = 100


def next_report(
    plan: Plan, statuses: Mapping[str, ContainerStatus], runs: Mapping[str, Run]
) -> PodReport | None:
    """The new report, or None if the stored one is still right."""
    pod, old = plan.pod, plan.world.report
    uses = usage(plan, [run for name, run in runs.items() if statuses[name].state.running])
    entries = [
        _entry(plan, status, runs.get(name), uses.get(name, Use()))
        for name, status in statuses.items()
        if status.container_id
    ]
    if not entries or (old and old.pod_uid == pod.uid and old.containers == entries):
        return None
    meta = old.metadata if old else ObjectMeta(name=pod.name, namespace=pod.namespace)
    return PodReport(
        metadata=meta, pod_uid=pod.uid, node_name=pod.spec.node_name, containers=entries
    )


def _entry(plan: Plan, status: ContainerStatus, run: Run | None, use: Use) -> ContainerReport:
    entry = last_report(plan, status.name)
    if entry.run != status.restart_count:
        entry = ContainerReport(name=status.name, run=status.restart_count, previous_log=entry.log)
    if run:
        entry = _with_new_lines(plan, entry, run, status)
        if run.process.has_a_future and (kept := _worth_keeping(run, entry)):
            entry = entry.replace(environment=kept)
    return entry.replace(**use._asdict())


def _with_new_lines(
    plan: Plan, entry: ContainerReport, run: Run, status: ContainerStatus
) -> ContainerReport:
    known = entry.lines_dropped + len(entry.log)
    printed = run.process.count_lines(plan.now - run.started)
    if status.state.running and (second := run.process.second_of_line(printed)) is not None:
        plan.due(run.started + second)
    if printed <= known:
        return entry
    news = run.process.read(max(known, printed - LOG_TAIL), printed)
    log = entry.log + [LogLine(time=run.started + second, text=text) for second, text in news]
    return entry.replace(log=log[-LOG_TAIL:], lines_dropped=max(printed - LOG_TAIL, 0))


def _worth_keeping(run: Run, entry: ContainerReport) -> dict[str, str]:
    """Variables whose source may change. A Secret's is kept only if this log gives it away."""
    variables = run.environment
    return {
        name: variables.values[name]
        for name, is_secret in variables.borrowed.items()
        if not is_secret or any(variables.values[name] in line.text for line in entry.log)
    }
