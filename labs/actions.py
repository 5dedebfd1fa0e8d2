"""Does what a lab's `setup`, `solution`, `wrong` and `try` say, as a user of the API would."""

import json
import shlex
from dataclasses import replace

from labs import matching
from labs.format import Action
from labs.lab_file import LabFile
from labs.patterns import ObjectPattern, split
from miniplane.api.blocking import BlockingClient
from miniplane.api.discovery import UnknownKind
from miniplane.api.errors import ApiError, SetupError
from miniplane.manifests.apply import apply
from miniplane.manifests.reader import Document, ManifestError, read_manifests
from miniplane.manifests.scalars import VERSION_1
from miniplane.protocol import MERGE_PATCH, ROUTES, STRATEGIC_PATCH, Json


class _Impossible(Exception):
    """The lab asks for something that is not there."""


class ActionFailed(SetupError):
    """Its text names the line for the lab's author. `reason` is for a student."""

    def __init__(self, file: LabFile, path: str, action: Action, reason: str) -> None:
        super().__init__(*file.mistake(path, reason).args)
        self.reason = f"{as_tried(action)} But {reason}"


class Performer:
    def __init__(self, client: BlockingClient, file: LabFile) -> None:
        self._client, self._file = client, file
        self._watched_to: dict[str, str] = {}

    def perform(self, actions: list[Action], path: str) -> None:
        """Raises ActionFailed, with the line of the action at `path` that went wrong."""
        for index, action in enumerate(actions):
            here = f"{path}[{index}]"
            try:
                self._do(self._client_for(action), action, here)
            except (ApiError, ManifestError, UnknownKind, _Impossible) as error:
                refusal = error if isinstance(error, ApiError) else error.__cause__
                if not (isinstance(refusal, ApiError) and refusal.code == action.refused):
                    raise ActionFailed(self._file, here, action, _reason(action, error)) from None
            else:
                if action.refused:
                    reason = "it was accepted, and not refused"
                    raise ActionFailed(self._file, here, action, reason)

    def _client_for(self, action: Action) -> BlockingClient:
        user = (("Impersonate-User", action.as_),) if action.as_ else ()
        return BlockingClient(replace(self._client.connection, impersonation=user), action.by)

    def _do(self, client: BlockingClient, action: Action, path: str) -> None:
        match action.form:
            case "apply":
                for document in self._manifests(action.apply):
                    apply(client, document)
            case "patch" | "delete" | "bind" | "evict" | "exec":
                # The user of `as` may lack the right to list.
                for where, obj in _find(self._client, getattr(action, action.form), action):
                    self._do_to_object(client, action, where, obj)
            case "get":
                kind = ObjectPattern.resolve(self._client, action.get or "").kind
                name = split(action.get or "")[1]
                client.get(kind.path(action.namespace, "" if name == "*" else name))
            case "request":
                source = {"namespace": action.namespace, "host": action.host}
                if action.from_:
                    source |= self._sender(action.from_, action)
                client.command("request", url=action.request, **source)
            case "traffic":
                pace = {"rate": action.rate} if action.rate else {"stop": True}
                client.command("traffic", url=action.traffic, namespace=action.namespace, **pace)
            case "watch":
                self._watch(client, action, path)
            case "load":
                client.send("POST", f"{ROUTES}/load", action.load, why=action.why)
            case "step":
                client.command("step", count=action.step)
            case _:
                which = {"name": action.stop or action.start}
                client.send("POST", f"{ROUTES}/{action.form}", which, why=action.why)

    def _do_to_object(self, client: BlockingClient, action: Action, path: str, obj: Json) -> None:
        meta, why = obj["metadata"], action.why
        match action.form:
            case "patch":
                _patch(client, path, action, meta["resourceVersion"])
            case "delete":
                client.send("DELETE", path, {"propagationPolicy": "Background"}, why=why)
            case "bind":
                client.send("POST", f"{path}/binding", _binding(meta["name"], action.to), why=why)
            case "evict":
                eviction = {"apiVersion": "policy/v1", "kind": "Eviction"}
                body = {**eviction, "metadata": {"name": meta["name"]}}
                client.send("POST", f"{path}/eviction", body, why=why)
            case "exec":
                from labs.commands import run_in_container  # aiohttp is slow to import

                container = action.container or obj["spec"]["containers"][0]["name"]
                words = (
                    ["sh", "-c", action.command]
                    if isinstance(action.command, str)
                    else action.command
                )
                try:
                    code, output = run_in_container(client, path, container, words)
                except SetupError as error:
                    raise _Impossible(str(error)) from None
                result = matching.flatten(("exitCode", code), ("output", output))
                if not all(
                    matching.holds(it, result.get(key, [])) for key, it in action.expect.items()
                ):
                    lines = ", ".join(f"`{line}`" for line in output[:300].splitlines() if line)
                    said = f"printed {lines or 'nothing'}"
                    raise _Impossible(f"in {meta['name']} it {said}, and exited with {code}")

    def _sender(self, target: str, action: Action) -> dict[str, str]:
        """The first Pod that matches and is not on its way out."""
        for _, pod in _find(self._client, target, action):
            meta = pod["metadata"]
            here = (
                "namespace" not in action.model_fields_set or meta["namespace"] == action.namespace
            )
            if here and "deletionTimestamp" not in meta:
                return {"namespace": meta["namespace"], "pod": meta["name"]}
        raise _Impossible(f"at this point, no running Pod matches `{target}`")

    def _manifests(self, given: str | Json) -> list[Document]:
        if isinstance(given, dict):
            found = read_manifests(json.dumps(given).encode(), "the manifest")
        elif given in self._file.lab.files:
            found = read_manifests(self._file.lab.files[given].encode(), given, VERSION_1)
        else:
            raise _Impossible(f"there is no {given} under `files`")
        for each in found:
            if isinstance(each, ManifestError):
                raise each
        return [each for each in found if isinstance(each, Document)]

    def _watch(self, client: BlockingClient, action: Action, path: str) -> None:
        """Hold a watch during some actions. A later watch of the kind resumes where this ended."""
        collection = ObjectPattern.resolve(client, action.watch or "").collection
        since = self._watched_to.get(collection)
        query = {"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": since}
        events = client.lines(collection, query)
        next(events, None)  # the watch is open from its first event until this function returns
        self.perform(action.during, f"{path}.during")
        self._watched_to[collection] = client.get(collection)["metadata"]["resourceVersion"]


def in_words(action: Action) -> str:
    """The action as a line of a solution."""
    return _sentence(action, _deed(action), "is")


def as_tried(action: Action) -> str:
    """The action as a line of a trial. Nobody types it, so a remark can stand for a manifest."""
    match action.apply:
        case {"kind": kind, "metadata": {"name": name}} if action.why:
            return _sentence(action, f"Apply the {kind} `{name}`", "must be")
    return _sentence(action, _deed(action), "must be")


def _sentence(action: Action, deed: str, verb: str) -> str:
    user = f" as `{action.as_}`" if action.as_ else ""
    outcome = f", which {verb} refused with {action.refused}" if action.refused else ""
    meanwhile = "".join(f" Meanwhile: {in_words(each)}" for each in action.during)
    return f"{deed}{user}{outcome}. {action.why}".strip() + meanwhile


def _deed(action: Action) -> str:
    match action.form:
        case "apply" if isinstance(action.apply, dict):
            words = f"Apply `{json.dumps(action.apply)}`"
        case "get" if "/" not in (action.get or ""):
            words = f"List every `{action.get}`"
        case "patch":
            words = f"Patch {_subject(action)} with `{json.dumps(action.with_)}`"
            words += " and its current resourceVersion" * action.with_version
            words += f", through its {action.subresource} subresource" * bool(action.subresource)
        case "exec":
            line = action.command if isinstance(action.command, str) else shlex.join(action.command)
            words = f"Run `{line}` in {_subject(action)}"
        case "request":
            words = f"Send a request to `{action.request}`"
            words += f" from `{action.from_}`" if action.from_ else ""
            words += " from a Pod" * (not action.from_ and action.namespace != "default")
        case "traffic" if action.rate:
            words = f"Send {action.rate} requests a second to `{action.traffic}`"
        case "traffic":
            words = f"Stop the traffic to `{action.traffic}`"
        case "bind":
            words = f"Bind {_subject(action)} to {action.to}"
        case "load":
            words = f"Set the load to `{json.dumps(action.load)}`"
        case "step":
            words = "Take a step" if action.step == 1 else f"Take {action.step} steps"
        case form:
            words = f"{form.capitalize()} {_subject(action)}"
    return words + f" in the namespace `{action.namespace}`" * (action.namespace != "default")


def _find(client: BlockingClient, target: str, action: Action) -> list[tuple[str, Json]]:
    """Each object that the action is for, with its path."""
    pattern = ObjectPattern.resolve(client, target)
    found = [
        (pattern.path(obj), obj)
        for obj in pattern.fetch(client)
        if matching.meets(matching.flatten(("", obj)), action.where)
    ]
    if not found:
        raise _Impossible(f"at this point, nothing matches {_subject(action, target)}")
    return found[:1] if action.first else found


def _patch(client: BlockingClient, path: str, action: Action, version: str) -> None:
    body, path = action.with_, f"{path}/{action.subresource}".rstrip("/")
    if action.with_version:
        body = {**body, "metadata": {**body.get("metadata", {}), "resourceVersion": version}}
    try:
        client.send("PATCH", path, body, content_type=STRATEGIC_PATCH, why=action.why)
    except ApiError as error:
        if error.code != 415:  # 415 means a custom kind, which takes no strategic merge patch
            raise
        client.send("PATCH", path, body, content_type=MERGE_PATCH, why=action.why)


def _subject(action: Action, target: str = "") -> str:
    conditions = [f"`{path}` is {matching.in_words(each)}" for path, each in action.where.items()]
    which = f" whose {' and '.join(conditions)}" if conditions else ""
    return f"{'one ' * action.first}`{target or getattr(action, action.form)}`{which}"


def _binding(pod: str, node: str) -> Json:
    target = {"kind": "Node", "name": node}
    return {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": pod}, "target": target}


def _reason(action: Action, error: Exception) -> str:
    if isinstance(error, ManifestError) and isinstance(action.apply, dict):
        return error.message
    return str(error)
