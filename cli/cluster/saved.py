"""What `up` reads from a saved cluster or a checkpoint. The API server reads the rest."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from cli import options
from cli.cluster.nodes import NodePlan, TaintPlan
from cli.options import MAX_NODES
from miniplane.api.connection import default_folder
from miniplane.api.errors import SetupError
from miniplane.files import read_file, write_atomically
from miniplane.protocol import KUBELET_ANNOTATION, Json
from miniplane.quantity import parse_quantity
from miniplane.saved_files import EARLIER_RUN, FORMAT, VERSION, existing_checkpoints, read_tally

MAX_BYTES = 2 * 2**30
_KUBELET = "kubelet/"


@dataclass(frozen=True)
class Saved:
    plans: list[NodePlan]
    # For each node, the text of each of its kubelet's catalogs.
    catalogs: dict[str, list[str]]
    scheduler_policy: str
    # Every component that it had, whether running or stopped.
    components: set[str]


def read_saved(path: Path) -> Saved:
    size = path.stat().st_size if path.is_file() else 0
    if size > MAX_BYTES:
        raise SetupError(f"{path} is over the limit of {MAX_BYTES >> 30} GiB")
    try:
        content = json.loads(read_file(path, size))
        if content["format"] != FORMAT:
            raise ValueError
        if content["version"] > VERSION:
            raise SetupError(f"{path} was saved by a newer miniplane: upgrade to read it")
        saved = _understand(content)
        mistakes = [f"Node {p.name}: {text}" for p in saved.plans for _, text in p.mistakes()]
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise SetupError(
            f"{path} is damaged, or is not a file from `miniplane save`: it is not JSON at {place}"
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SetupError(f"{path} is damaged, or is not a file from `miniplane save`") from None
    if mistakes:
        raise SetupError(f"{path} is damaged: {mistakes[0]}")
    if len(saved.plans) > MAX_NODES:
        raise SetupError(f"{path} has more than the {MAX_NODES} kubelets that `up` can run")
    return saved


def read_checkpoint(folder: Path) -> Saved:
    """The latest one that can be read. The API server names one that it passes over."""
    problems = []
    for path in existing_checkpoints(folder):
        try:
            return read_saved(path)
        except SetupError as error:
            problems.append(str(error))
    nothing = f"there is nothing to resume in {folder}: run `miniplane up` without --resume"
    lines = problems or [nothing]
    if (earlier := folder / EARLIER_RUN).exists():
        lines.append(f"`--from {shlex.quote(str(earlier))}` opens the cluster that was here before")
    raise SetupError("; ".join(lines))


def _understand(content: Json) -> Saved:
    components, stopped = content.get("components", {}), content.get("stopped", [])
    nodes = {obj["metadata"]["name"]: obj for obj in content["objects"] if obj["kind"] == "Node"}
    kubelets = {
        name.removeprefix(_KUBELET): settings
        for name, settings in components.items()
        if name.startswith(_KUBELET)
    }
    plans = {name: _plan_from_settings(name, settings) for name, settings in kubelets.items()}
    for name, node in nodes.items():
        if KUBELET_ANNOTATION not in node["metadata"].get("annotations", {}):
            plans.pop(name, None)  # no kubelet takes over a Node that somebody else made
        elif name not in plans and (content["version"] == 1 or _KUBELET + name in stopped):
            plans |= {plan.name: plan for plan in _plan_from_node(node)}
    catalogs = {name: list(map(str, each.get("catalogs", []))) for name, each in kubelets.items()}
    policy = components.get("scheduler", {}).get("policy", options.POLICIES[0])
    if policy not in options.POLICIES:
        raise ValueError
    return Saved([plans[name] for name in sorted(plans)], catalogs, policy, {*components, *stopped})


def kubelet_settings(plan: NodePlan, catalogs: tuple[Path, ...]) -> Json:
    """What a kubelet reports, so that it can be started again on another computer."""
    files = [path.read_bytes() for path in catalogs]
    return {
        "size": [plan.cpu, plan.memory, plan.pods],
        "labels": plan.labels,
        "taints": [taint._asdict() for taint in plan.taints],
        "resources": plan.resources,
        "catalogs": list(dict.fromkeys(data.decode(json.detect_encoding(data)) for data in files)),
    }


def _plan_from_settings(name: str, settings: Json) -> NodePlan:
    cpu, memory, pods = settings["size"]
    taints = [TaintPlan(**taint) for taint in settings["taints"]]
    return NodePlan(name, cpu, memory, pods, settings["labels"], taints, settings["resources"])


def _plan_from_node(node: Json) -> list[NodePlan]:
    """For a file without settings. Labels and taints are left out: a user may have set them."""
    capacity = node.get("status", {}).get("capacity", {})
    if not {"cpu", "memory", "pods"} <= capacity.keys():
        return []  # a user wrote this Node, and copied the annotation
    size = capacity["cpu"], capacity["memory"], str(parse_quantity(capacity["pods"]))
    resources = {name: amount for name, amount in capacity.items() if "/" in name}
    return [NodePlan(node["metadata"]["name"], *size, resources=resources)]


def unpack_catalogs(saved: Saved, folder: Path) -> dict[str, list[Path]]:
    """A kubelet reads a catalog from a file. Returns the files of each node."""
    files: dict[str, Path] = {}
    for text in (text for texts in saved.catalogs.values() for text in texts):
        if text not in files:
            files[text] = folder / f"saved-catalog-{len(files) + 1}.yaml"
            write_atomically(files[text], text)
    return {node: [files[text] for text in texts] for node, texts in saved.catalogs.items()}


def resume_command(folder: Path) -> str:
    where = "" if folder == default_folder() else f" --dir {shlex.quote(str(folder))}"
    return f"`miniplane up --resume{where}`"


def where_the_work_is(folder: Path, run: str) -> str:
    """What to tell the user once the run has ended."""
    tally, files = read_tally(folder), existing_checkpoints(folder)
    kept = f"is kept in {files[0]}: {resume_command(folder)} carries on from it" if files else ""
    if not tally or tally.run != run or tally.edits != (tally.saved_edits or 0):
        return f"your last edits could not be saved in {folder}" + (kept and f". Older work {kept}")
    if tally.saved_edits is None:
        return "you changed nothing" + (kept and f". Your earlier work {kept}")
    return f"your work {kept}" if kept else f"the checkpoints have been removed from {folder}"
