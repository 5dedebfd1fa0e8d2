"""PodReport: a kubelet's report on the Pod of the same name. It lasts as long as that Pod."""

from apiserver.cluster import Cluster, Commit
from apiserver.json_paths import dig, dig_objects, selectable
from apiserver.kind import Kind
from apiserver.kinds.container_output import SOME_ASSUMPTION
from apiserver.printing.tables import Cells, Printer, name_of
from apiserver.request import HOUSEKEEPING, Request
from miniplane.models import Pod
from miniplane.models.simulation import PodReport
from miniplane.protocol import Json
from miniplane.quantity import format_amount


def _require_pod(cluster: Cluster, request: Request, old: Json | None, new: Json | None) -> None:
    """A report that came after its Pod had gone would never be removed."""
    if new and not old and (pods := cluster.kinds.find(Pod.api_version, Pod.plural)):
        cluster.find(pods, request.namespace, new["metadata"]["name"])


def _go_with_the_pod(cluster: Cluster, commit: Commit) -> None:
    change = commit.change
    if commit.kind.model is Pod and change.new is None:
        report = cluster.store.get(change.key._replace(collection=POD_REPORTS.resource))
        if report:
            cluster.write(POD_REPORTS, report, None, HOUSEKEEPING)


def _redact(report: Json) -> Json:
    """A container can print a Secret, and has it in its variables, files and commands."""
    hidden: Json = {"log": [], "previousLog": [], "environment": {}}
    containers = [
        each | hidden | {"assumptions": [SOME_ASSUMPTION] if each.get("assumptions") else []}
        for each in report.get("containers", [])
    ]
    return {**report, "containers": containers, "state": "", "blocks": {}}


def _cells(body: Json, now: int) -> Cells:
    def total(field: str) -> int:
        return sum(dig(each, field, 0) for each in dig_objects(body, "containers"))

    return [
        name_of(body),
        dig(body, "nodeName", ""),
        format_amount("cpu", total("cpu")),
        format_amount("cpu", total("cpuWanted")),
        format_amount("memory", total("memory")),
    ]


POD_REPORTS: Kind = Kind(
    PodReport,
    printer=Printer(["Name", "Node", "CPU", "CPU Wanted", "Memory"], _cells),
    selectable=selectable("nodeName"),
    admit=_require_pod,
    observe=_go_with_the_pod,
    redact=_redact,
    secret_paths=("containers", "state", "blocks"),
    quiet=True,
)
