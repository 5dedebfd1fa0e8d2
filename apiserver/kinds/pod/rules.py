"""Pod: its subresources, its columns, and how long it gets to stop."""

from apiserver.json_paths import dig, selectable
from apiserver.kind import Kind, Subresource, its_spec
from apiserver.kinds.container_output import redact_pod
from apiserver.kinds.pod.binding import handle_binding
from apiserver.kinds.pod.connections import CONNECTIONS
from apiserver.kinds.pod.defaults import default, prepare_for_create
from apiserver.kinds.pod.ephemeral import EPHEMERAL_CONTAINERS, only_add_by_subresource
from apiserver.kinds.pod.eviction import handle_eviction
from apiserver.kinds.pod.log import handle_log
from apiserver.kinds.pod.summary import summarize
from apiserver.kinds.pod.updates import validate_update
from apiserver.kinds.pod.validation import validate
from apiserver.printing.tables import NONE, Cells, Printer, age_of, name_of, wide
from apiserver.subresources.status import STATUS
from miniplane.models import Pod
from miniplane.protocol import Json
from miniplane.timestamps import format_age


def _grace_period(pod: Json, asked: int | None) -> int:
    """Only a Pod that may be running somewhere needs time to stop."""
    idle = not pod["spec"].get("nodeName") or pod["status"].get("phase") in ("Succeeded", "Failed")
    if idle and not pod["metadata"].get("deletionGracePeriodSeconds"):
        return 0
    grace: int = pod["spec"]["terminationGracePeriodSeconds"] if asked is None else asked
    return 1 if grace < 0 else grace


def _keep_qos_class(old: Json, new: Json) -> None:
    if "qosClass" in old["status"]:
        new["status"]["qosClass"] = old["status"]["qosClass"]


def _cells(pod: Json, now: int) -> Cells:
    summary = summarize(pod)
    restarts = str(summary.restarts)
    if summary.restarts and summary.last_restart:
        restarts += f" ({format_age(now - summary.last_restart)} ago)"
    return [
        name_of(pod),
        f"{summary.ready}/{summary.total}",
        summary.status,
        restarts,
        age_of(pod, now),
        dig(pod, "status.podIP", "") or NONE,
        dig(pod, "spec.nodeName", "") or NONE,
        dig(pod, "status.nominatedNodeName", "") or NONE,
        NONE,
    ]


_WIDE = wide("IP", "Node", "Nominated Node", "Readiness Gates")

PODS = Kind(
    Pod,
    short_names=("po",),
    categories=("all",),
    subresources={
        "status": STATUS,
        "binding": Subresource({"create": handle_binding}, kind="Binding"),
        "eviction": Subresource({"create": handle_eviction}, "policy/v1", "Eviction"),
        "log": Subresource({"get": handle_log}),
        "ephemeralcontainers": EPHEMERAL_CONTAINERS,
        **CONNECTIONS,
    },
    printer=Printer(["Name", "Ready", "Status", "Restarts", "Age", *_WIDE], _cells),
    selectable={
        **selectable("spec.nodeName", "spec.restartPolicy", "spec.schedulerName"),
        **selectable("spec.serviceAccountName", "status.phase", "status.podIP"),
        **selectable("status.nominatedNodeName"),
        **selectable("spec.hostNetwork", absent="false"),
    },
    default=default,
    prepare_for_create=prepare_for_create,
    prepare_for_status_update=_keep_qos_class,
    desired_state=its_spec,
    validate=validate,
    validate_update=validate_update,
    admit=only_add_by_subresource,
    redact=redact_pod,
    grace_period=_grace_period,
    returns_deleted_object=True,
)
