"""Which Pods a Job that is not over should create or delete, and when."""

from itertools import islice

from controllers.job.indexes import FAILURES, IGNORED_FAILURES, INDEX, earlier_failures, index_of
from controllers.job.tally import Tally
from controllers.job.tracking import TRACKING
from controllers.replicaset.deletion_order import in_deletion_order
from controllers.shared.new_pods import MOST_AT_ONCE, pod_from
from controllers.shared.pods import has_failed
from miniplane import timings
from miniplane.models import Container, Pod
from miniplane.models.container import EnvSource, EnvVar, FieldRef
from miniplane.models.job import Job, wanted_active

_INDEX_VARIABLE = "JOB_COMPLETION_INDEX"


def pods_to_create(job: Job, tally: Tally) -> list[int | None]:
    """The index of each new Pod, or None for each if the Job has no indexes."""
    waited_for = tally.terminating if job.spec.pod_replacement_policy == "Failed" else []
    busy = [*tally.active, *waited_for]
    wanted = wanted_active(job.spec, active=len(tally.active), succeeded=tally.succeeded)
    count = max(min(wanted - len(busy), MOST_AT_ONCE), 0)
    if not job.spec.indexed:
        return [None] * count
    taken = {index_of(job, pod) for pod in busy}
    free = (i for i in range(job.spec.completions or 0) if tally.is_open(i) and i not in taken)
    return list(islice(free, count))


def surplus_pods(job: Job, tally: Tally) -> list[Pod]:
    """Those that have come least far go first."""
    kept, taken = [], set[int | None]()
    for pod in reversed(in_deletion_order(tally.active, [], now=0)):
        index = index_of(job, pod)
        if not job.spec.indexed or (index is not None and index not in taken):
            kept.append(pod.uid)
            taken.add(index)
    wanted = wanted_active(job.spec, active=len(tally.active), succeeded=tally.succeeded)
    staying = set(kept[:wanted])
    return [pod for pod in tally.active if pod.uid not in staying]


def retry_at(job: Job, tally: Tally, index: int | None) -> int:
    """The earliest time for a new Pod. Each failure in a row makes the wait longer."""
    if job.spec.backoff_limit_per_index is not None:
        last = None if index is None else tally.latest.get(index)
        if not last or not has_failed(last):
            return 0
        return _ended_at(last) + timings.backoff(sum(earlier_failures(last)) + 1)
    successes = (_ended_at(pod) for pod in tally.pods if pod.status.phase == "Succeeded")
    last_success = max(successes, default=0)
    failures = [
        end for pod in tally.pods if has_failed(pod) and (end := _ended_at(pod)) > last_success
    ]
    return max(failures) + timings.backoff(len(failures)) if failures else 0


def _ended_at(pod: Pod) -> int:
    ends = (each.state.terminated for each in pod.status.all_statuses)
    return max([pod.metadata.creation_timestamp or 0, *(it.finished_at or 0 for it in ends if it)])


def new_pod(job: Job, tally: Tally, index: int | None) -> Pod:
    template = job.spec.template
    finalizers = list(dict.fromkeys([*template.metadata.finalizers, TRACKING]))
    pod = pod_from(template, job, finalizers=finalizers)
    if index is None:
        return pod
    ending, marks = f"-{index}-", {INDEX: str(index)}
    metadata = pod.metadata.replace(
        generate_name=job.name[: 58 - len(ending)] + ending,  # A longer one would lose its index.
        labels=pod.labels | marks,
        annotations=pod.metadata.annotations | marks | _failure_counts(job, tally, index),
    )
    spec = template.spec.replace(
        hostname=f"{job.name}-{index}",
        containers=[_with_index(each) for each in template.spec.containers],
        init_containers=[_with_index(each) for each in template.spec.init_containers],
    )
    return Pod(metadata=metadata, spec=spec)


def _failure_counts(job: Job, tally: Tally, index: int) -> dict[str, str]:
    if job.spec.backoff_limit_per_index is None:
        return {}
    last = tally.latest.get(index)
    counted, ignored = earlier_failures(last) if last else (0, 0)
    if last and (failure := tally.failures.get(last.uid)):
        counted += failure.action != "Ignore"
        ignored += failure.action == "Ignore"
    return {FAILURES: str(counted)} | ({IGNORED_FAILURES: str(ignored)} if ignored else {})


def _with_index(container: Container) -> Container:
    if any(each.name == _INDEX_VARIABLE for each in container.env):
        return container
    source = EnvSource(field_ref=FieldRef(field_path=f"metadata.labels['{INDEX}']"))
    return container.replace(env=[*container.env, EnvVar(name=_INDEX_VARIABLE, value_from=source)])
