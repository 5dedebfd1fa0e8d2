"""miniplane's own kinds, for what Kubernetes has no object for. A real API server lacks them."""

from typing import Annotated

from pydantic import Field

from miniplane.models.base import ALWAYS_SENT, Int32, Model, Quantity, Time
from miniplane.models.meta import Resource
from miniplane.protocol import GROUP

# There is one Simulation, one Load and at most one AddedImages. Each has this name.
THE_CLUSTER = "cluster"


class Simulation(Resource):
    """The cluster's clock, and what it asks of the components. Each of them watches it."""

    api_version = f"{GROUP}/v1"
    kind = "Simulation"
    plural = "simulations"
    namespaced = False

    now: Annotated[Time, "Cluster time."] = 0
    tick: Annotated[int, "Simulated seconds since the cluster began.", ALWAYS_SENT] = 0
    paused: Annotated[bool, "While true, components work only in their turn.", ALWAYS_SENT] = False
    speed: Annotated[float, "Ticks in each real second."] = 1.0
    stopped: Annotated[list[str], "The components that `miniplane stop` has stopped."] = []
    question: Annotated[int, "Counts the times that components were asked to answer."] = 0
    asked: Annotated[list[str], "Who is to answer the present question."] = []
    turn: Annotated[str, "Who is to work its queue before it answers."] = ""
    latest: Annotated[
        dict[str, int], "While paused: for each resource, the version that caches must reach."
    ] = {}


class Fault(Model):
    """Something that has gone wrong in a reconciler."""

    type: Annotated[
        str, "Raised; Restless, if a key never comes to rest; or Stuck, if its loop was cut short."
    ] = ""
    loop: Annotated[str, "The control loop. It is empty for an informer's callback."] = ""
    key: Annotated[str, "The key that was being reconciled."] = ""
    other_keys: Annotated[int, "How many more keys fail in the same place."] = 0
    message: Annotated[str, "What the reconciler did."] = ""
    line: Annotated[str, "The file, number and text of the line, if one is to blame."] = ""
    advice: Annotated[str, "The likely mistake."] = ""


class ComponentReport(Resource):
    """What the API server knows of one process of the control plane."""

    api_version = f"{GROUP}/v1"
    kind = "Component"
    plural = "components"
    namespaced = False

    component: Annotated[str, "Its name, such as scheduler or kubelet/worker-01."] = ""
    pid: Annotated[int | None, "Its process, while it lives."] = None
    state: Annotated[str, "starting, running, stopped, unresponsive or dead."] = ""
    watches: Annotated[list[str], "The watches that it holds open."] = []
    queue: Annotated[list[str], "While paused: the first keys that wait for its turn."] = []
    queued: Annotated[int, "While paused: how many keys wait in all."] = 0
    faults: Annotated[list[Fault], "What is going wrong in its reconcilers."] = []


class LoadRule(Model):
    """What the containers of some Pods are made to do. An unset field leaves that part alone."""

    selector: Annotated[str, "A label selector; empty means every Pod."] = ""
    cpu: Annotated[Quantity | None, "The CPU that each container tries to use."] = None
    memory: Annotated[Quantity | None, "The memory that each container tries to use."] = None
    failing_probes: Annotated[
        list[str] | None, "Which of readiness, liveness and startup fail."
    ] = None
    since: Annotated[Time, "When the rule was set."] = 0


class Load(Resource):
    """The synthetic load, as `miniplane load` sets it."""

    api_version = f"{GROUP}/v1"
    kind = "Load"
    plural = "loads"
    namespaced = False

    rules: Annotated[list[LoadRule], "Oldest first. A later rule wins, field by field."] = []


class AddedImages(Resource):
    """The names that `miniplane images add` has added to the image catalog."""

    api_version = f"{GROUP}/v1"
    kind = "AddedImages"
    plural = "addedimages"
    namespaced = False

    patterns: Annotated[list[str], "Names of images, in which * matches any text."] = []


class LogLine(Model):
    """One line of a container's output."""

    time: Annotated[Time, "When it was printed."] = 0
    text: Annotated[str, "The line."] = ""


class ContainerReport(Model):
    """What one container uses, and has printed."""

    name: Annotated[str, "The container's name."] = ""
    cpu: Annotated[int, "Millicores in use; 0 unless it runs."] = 0
    cpu_wanted: Annotated[int, "Millicores that it would use unthrottled."] = 0
    memory: Annotated[int, "Bytes in use; 0 unless it runs."] = 0
    run: Annotated[Int32, "The restart count of the run that `log` belongs to."] = 0
    log: Annotated[list[LogLine], "The last lines of its latest run."] = []
    environment: Annotated[
        dict[str, str], "Only in a cluster that miniplane 0.1 saved: its variables at its start."
    ] = {}
    lines_dropped: Annotated[int, "How many earlier lines of that run are not in `log`."] = 0
    previous_log: Annotated[list[LogLine], "The last lines of the run before."] = []
    assumptions: Annotated[list[str], "What is assumed about programs that are not simulated."] = []


class PodReport(Resource):
    """A kubelet's report on the Pod of the same name: the source of `logs` and `top`."""

    api_version = f"{GROUP}/v1"
    kind = "PodReport"
    plural = "podreports"

    pod_uid: Annotated[str, "The Pod's UID.", Field(alias="podUID")] = ""
    node_name: Annotated[str, "The Pod's node."] = ""
    containers: Annotated[list[ContainerReport], "One for each container that has run."] = []
    state: Annotated[str, "Its processes and files, as compressed JSON."] = ""
    blocks: Annotated[dict[str, str], "The parts of that which seldom change."] = {}


class DiskReport(Resource):
    """The files on one simulated disk. A NodeReport and a VolumeReport have this form."""

    api_version = f"{GROUP}/v1"
    namespaced = False

    node_name: Annotated[str, "The node that wrote last."] = ""
    state: Annotated[str, "Its files: JSON, compressed with zlib, in base64."] = ""
    blocks: Annotated[dict[str, str], "The full blocks of its files, in base64."] = {}


class NodeReport(DiskReport):
    """The files that Pods keep on the node of the same name, in hostPath volumes."""

    kind = "NodeReport"
    plural = "nodereports"
