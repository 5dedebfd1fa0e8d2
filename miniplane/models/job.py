"""The Job: Pods that run until enough of them have succeeded."""

from typing import Annotated

from pydantic import Field

from miniplane.models.base import ALWAYS_SENT, MAY_BE_NULL, Int32, Int64, Model, Time
from miniplane.models.merging import AS_SET, Merging
from miniplane.models.meta import Condition, LabelSelector, Resource, find_condition
from miniplane.models.pod import PodTemplate

BUILT_IN_MANAGER = "kubernetes.io/job-controller"


class OnExitCodes(Model):
    """Matches a Pod by the exit code of a container that failed."""

    container_name: Annotated[str | None, "Which container. By default, any."] = None
    operator: Annotated[str, "In or NotIn.", ALWAYS_SENT] = ""
    values: Annotated[list[Int32], "Exit codes, in rising order.", AS_SET] = []


class OnPodCondition(Model):
    """Matches a Pod that has this condition."""

    type: Annotated[str, "Such as DisruptionTarget.", ALWAYS_SENT] = ""
    status: Annotated[str, "True, False or Unknown."] = "True"


class PodFailureRule(Model):
    """What to do about the failed Pods that match."""

    action: Annotated[str, "FailJob, FailIndex, Ignore or Count.", ALWAYS_SENT] = ""
    on_exit_codes: Annotated[OnExitCodes | None, "Match by exit code."] = None
    on_pod_conditions: Annotated[list[OnPodCondition], "Or match by any of these."] = []


class PodFailurePolicy(Model):
    """Which failures are worth a retry."""

    rules: Annotated[list[PodFailureRule], "The first one that matches decides.", MAY_BE_NULL] = []


class SuccessRule(Model):
    """Which indexes must succeed."""

    succeeded_indexes: Annotated[str | None, "Such as 0,2-3. By default, any."] = None
    succeeded_count: Annotated[Int32 | None, "How many of those. By default, all."] = None


class SuccessPolicy(Model):
    """Lets an Indexed Job succeed before all its indexes have."""

    rules: Annotated[list[SuccessRule], "It is enough that one of them is met."] = []


class JobSpec(Model):
    """The work to do. A Job gets defaults for these fields, but a CronJob's template does not."""

    template: Annotated[
        PodTemplate, "What a Pod is made from. Its restartPolicy must be Never or OnFailure."
    ] = Field(default_factory=PodTemplate)
    completions: Annotated[
        Int32 | None, "How many Pods must succeed. Without it, one success ends the work."
    ] = None
    parallelism: Annotated[Int32 | None, "How many Pods may run at once. By default 1."] = None
    completion_mode: Annotated[
        str | None, "NonIndexed; or Indexed, which gives each Pod a JOB_COMPLETION_INDEX."
    ] = None
    backoff_limit: Annotated[Int32 | None, "How many retries there are. By default 6."] = None
    backoff_limit_per_index: Annotated[Int32 | None, "How many retries each index has."] = None
    max_failed_indexes: Annotated[Int32 | None, "The Job stops once more have failed."] = None
    active_deadline_seconds: Annotated[Int64 | None, "It fails after running this long."] = None
    ttl_seconds_after_finished: Annotated[
        Int32 | None, "It is deleted, with its Pods, this long after it has finished."
    ] = None
    suspend: Annotated[bool | None, "While true it has no Pods, and no deadline."] = None
    pod_failure_policy: Annotated[PodFailurePolicy | None, "Which failures count."] = None
    success_policy: Annotated[SuccessPolicy | None, "Which successes are enough."] = None
    pod_replacement_policy: Annotated[
        str | None, "When a deleted Pod is replaced: TerminatingOrFailed, or only once Failed."
    ] = None
    selector: Annotated[LabelSelector | None, "Which Pods count. The API server sets it."] = None
    manual_selector: Annotated[bool | None, "True if you set the selector yourself."] = None
    managed_by: Annotated[str | None, "Another controller, which runs it in place of ours."] = None

    @property
    def indexed(self) -> bool:
        return self.completion_mode == "Indexed"


class UncountedPods(Model):
    """The UIDs of Pods that have ended, and whose finalizer is being taken off."""

    succeeded: Annotated[list[str], "These will be added to status.succeeded.", AS_SET] = []
    failed: Annotated[list[str], "These will be added to status.failed.", AS_SET] = []


class JobStatus(Model):
    """What the Job controller has counted."""

    active: Annotated[Int32, "Pods that are Pending or Running."] = 0
    ready: Annotated[Int32 | None, "Those that are Ready."] = None
    terminating: Annotated[Int32 | None, "Pods that were deleted, and have not yet stopped."] = None
    succeeded: Annotated[Int32, "Pods that have succeeded, even if they are gone now."] = 0
    failed: Annotated[Int32, "Pods that have failed, even if they are gone now."] = 0
    completed_indexes: Annotated[str, "The indexes that have succeeded, such as 0,2-3."] = ""
    failed_indexes: Annotated[str | None, "The indexes that have no retry left."] = None
    uncounted_terminated_pods: Annotated[
        UncountedPods | None, "Pods that are being counted. This makes each count only once."
    ] = None
    start_time: Annotated[Time | None, "When it was started, or last resumed."] = None
    completion_time: Annotated[Time | None, "When it became Complete."] = None
    conditions: Annotated[
        list[Condition],
        "Suspended; SuccessCriteriaMet and then Complete; or FailureTarget and then Failed.",
        Merging("atomic", ("type",)),
    ] = []

    def condition(self, *types: str) -> Condition | None:
        """The first of these conditions that is true."""
        found = (find_condition(self.conditions, type_) for type_ in types)
        return next((each for each in found if each and each.status == "True"), None)


class Job(Resource):
    """Runs Pods until enough of them have succeeded, or too many have failed."""

    api_version = "batch/v1"
    kind = "Job"
    plural = "jobs"

    spec: Annotated[JobSpec, "What is wanted."] = Field(default_factory=JobSpec)
    status: Annotated[JobStatus, "What there is."] = Field(default_factory=JobStatus)

    @property
    def end(self) -> Condition | None:
        """Complete or Failed, once it has finished."""
        return self.status.condition("Complete", "Failed")


def wanted_active(spec: JobSpec, *, active: int, succeeded: int) -> int:
    """How many Pods a Job that is not over should have running now."""
    parallelism = 0 if spec.suspend else spec.parallelism or 0
    if spec.completions is not None:
        return max(min(parallelism, spec.completions - succeeded), 0)
    # The Pods share a queue of work. One success means that it is empty, so no more are started.
    return min(parallelism, active) if succeeded else parallelism
