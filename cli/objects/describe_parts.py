"""The parts of `describe` that several kinds share."""

import json
import shlex
import textwrap
from typing import Any

from cli.objects.query import selector_text
from cli.output.text import Painted, Text, bold, passage, say, status, table
from miniplane.manifests.writer import as_yaml
from miniplane.protocol import Json

_LABEL_WIDTH = 19


def fields(values: dict[str, Any], indent: str = "") -> None:
    """`Name: value` lines. A list takes a line for each item, and what is empty is left out."""
    for name, value in values.items():
        items = value if isinstance(value, list) else [] if value in (None, "") else [value]
        for index, item in enumerate(items):
            label = "" if index else f"{indent}{name}: "
            say(label.ljust(_LABEL_WIDTH), item if isinstance(item, Painted) else _text(item))


def tree(sections: Json) -> None:
    """Fields of any shape. Below each heading they are spelled as in a manifest."""
    for key, value in sections.items():
        title = key[:1].upper() + key[1:]
        if value and isinstance(value, dict | list):
            say(bold(f"{title}:"))
            passage(textwrap.indent(as_yaml(value), "  "))
        else:
            fields({title: "<none>" if value in ({}, []) else value})


def pairs(mapping: Json) -> list[str]:
    return [f"{key}={_text(value)}" for key, value in sorted(mapping.items())]


def placement(spec: Json) -> None:
    scheduler = spec.get("schedulerName")
    fields(
        {
            "Scheduler": None if scheduler == "default-scheduler" else scheduler,
            "Priority Class": spec.get("priorityClassName"),
            "Priority": spec.get("priority") or None,
            "Node-Selectors": pairs(spec.get("nodeSelector", {})),
            "Affinity": pairs(spec.get("affinity", {})),
            "Topology Spread": list(map(_spread, spec.get("topologySpreadConstraints", []))),
            "Tolerations": [_toleration(each) for each in spec.get("tolerations", [])],
            "Scheduling Gates": [each["name"] for each in spec.get("schedulingGates", [])],
        }
    )


def containers(spec: Json, state: Json) -> None:
    headings = {
        "initContainer": "Init Containers:",
        "container": "Containers:",
        "ephemeralContainer": "Ephemeral Containers:",
    }
    for key, heading in headings.items():
        by_name = {each["name"]: each for each in state.get(f"{key}Statuses", [])}
        if spec.get(f"{key}s"):
            say(bold(heading))
        for container in spec.get(f"{key}s", []):
            say(f"  {container['name']}:")
            _container(container, by_name.get(container["name"], {}))


def conditions(state: Json, *, messages: bool = False) -> None:
    if found := state.get("conditions"):
        say(bold("Conditions:"))
        keys = ["type", "status", "reason", *["message"] * messages]
        rows = [[each.get(key, "") for key in keys] for each in found]
        table([key.upper() for key in keys], rows, indent="  ")


def _container(container: Json, report: Json) -> None:
    resources = container.get("resources", {})
    probes = {
        f"{name.title()}": "delay={}s period={}s failures={}".format(
            probe.get("initialDelaySeconds", 0), probe["periodSeconds"], probe["failureThreshold"]
        )
        for name in ("startup", "readiness", "liveness")
        if (probe := container.get(f"{name}Probe"))
    }
    fields(
        {
            "Image": container.get("image"),
            "Command": shlex.join([*container.get("command", []), *container.get("args", [])]),
            "State": _state(report.get("state", {})),
            "Last State": _state(report.get("lastState", {})),
            "Ready": str(report["ready"]) if "ready" in report else None,
            "Restart Count": report.get("restartCount"),
            "Requests": ", ".join(pairs(resources.get("requests", {}))) or "<none>",
            "Limits": ", ".join(pairs(resources.get("limits", {}))) or "<none>",
            **probes,
            "Environment": [
                f"{each['name']}={_text(each.get('valueFrom') or each.get('value', ''))}"
                for each in container.get("env", [])
            ],
        },
        indent="    ",
    )


def _state(state: Json) -> list[Text]:
    for name, detail in state.items():
        reason = f": {detail['reason']}" if detail.get("reason") else ""
        code = f", exit code {detail['exitCode']}" if "exitCode" in detail else ""
        style = status(detail.get("reason") or name.title()).style
        return [
            Painted(name.title() + reason + code, style),
            *filter(None, [detail.get("message")]),
        ]
    return []


def _spread(constraint: Json) -> str:
    pods = selector_text(constraint.get("labelSelector", {})) or "<none>"
    rule = "{topologyKey}: {whenUnsatisfiable} above a skew of {maxSkew}".format_map(constraint)
    return f"{rule}, for {pods}"


def _toleration(toleration: Json) -> str:
    text = toleration.get("key") or "(every taint)"
    for key, form in (("value", "={}"), ("effect", ":{}"), ("tolerationSeconds", " for {}s")):
        text += form.format(toleration[key]) if key in toleration else ""
    return str(text)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
