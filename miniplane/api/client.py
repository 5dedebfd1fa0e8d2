"""One typed, asynchronous client for every kind. Its counterpart is client-go's clientset."""

import builtins
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any, Self, TypeVar
from urllib.parse import quote, urlencode

import aiohttp
import structlog
from pydantic_core import from_json, to_json
from yarl import URL

from miniplane import protocol
from miniplane.api.connection import Connection, find_cluster
from miniplane.api.errors import ApiError, Restarted, Unreachable
from miniplane.api.identity import component_headers
from miniplane.api.retry import follow_retry_after
from miniplane.models import Pod, Resource
from miniplane.protocol import Json, resource_path
from miniplane.simulation.causes import current_work, excused

R = TypeVar("R", bound=Resource)
log = structlog.get_logger()

_REQUEST_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=15)
# A watch has no end, but a silent one is dead: our server sends a bookmark within 10 seconds,
# and a real one every minute.
_OUR_WATCH_TIMEOUT = _REQUEST_TIMEOUT
_REAL_WATCH_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=150)


class Client:
    """Use it with `async with`. Each write takes `why`: one plain sentence for the log of causes.

    A refusal raises `ApiError`; a request that gets no answer raises `Unreachable`.
    """

    def __init__(self, connection: Connection | None = None, *, component: str = "") -> None:
        self._connection = connection or find_cluster()
        self._component = component
        # Our API server's current boot, once it has answered. A real one names none.
        self.boot: str | None = None

    async def __aenter__(self) -> Self:
        headers = {**self._connection.headers, "User-Agent": "miniplane"}
        if self._component:
            headers |= component_headers(self._component)
        self._session = aiohttp.ClientSession(
            headers=[*headers.items(), *self._connection.impersonation],
            middlewares=[follow_retry_after],
            connector=aiohttp.TCPConnector(ssl=self._connection.tls or True, limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept-Encoding",),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(self, kind: type[R], name: str, namespace: str = "default") -> R | None:
        """The object as the API server has it now, or None if there is none."""
        try:
            return kind.from_wire(await self._request("GET", _path(kind, namespace, name)))
        except ApiError as error:
            if error.code == 404:
                return None
            raise

    async def list(
        self, kind: type[R], namespace: str | None = None, *, labels: str = "", fields: str = ""
    ) -> tuple[list[R], int]:
        """The matching objects, and the version to watch them from."""
        items, version = await self.list_json(kind, namespace, labels=labels, fields=fields)
        return [kind.from_wire(item) for item in items], version

    async def list_json(
        self,
        kind: type[R],
        namespace: str | None = None,
        *,
        labels: str = "",
        fields: str = "",
        **more_query: str,
    ) -> tuple[builtins.list[Json], int]:
        query = {"labelSelector": labels, "fieldSelector": fields, **more_query}
        reply = await self._request("GET", _path(kind, namespace), query)
        return reply["items"], int(reply["metadata"]["resourceVersion"])

    async def watch(
        self,
        kind: type[R],
        namespace: str | None = None,
        *,
        after: int,
        labels: str = "",
        fields: str = "",
    ) -> AsyncIterator[tuple[str, R | None, int]]:
        """Each change after a version, as (type, object, version). A BOOKMARK has no object."""
        events = self.watch_json(kind, namespace, after=after, labels=labels, fields=fields)
        async with aclosing(events):
            async for type_, wire, version in events:
                yield type_, None if type_ == "BOOKMARK" else kind.from_wire(wire), version

    async def watch_json(
        self,
        kind: type[R],
        namespace: str | None = None,
        *,
        after: int,
        labels: str = "",
        fields: str = "",
        **more_query: str,
    ) -> AsyncGenerator[tuple[str, Json, int], None]:
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": str(after),
            "labelSelector": labels,
            "fieldSelector": fields,
            **more_query,
        }
        timeout = _OUR_WATCH_TIMEOUT if self.boot else _REAL_WATCH_TIMEOUT
        async with self._open("GET", _path(kind, namespace), query, timeout=timeout) as response:
            if response.status >= 300:
                raise ApiError.from_reply(response.status, await response.read())
            unfinished = b""
            # Split by hand: aiohttp's own line reader refuses a long line.
            async for chunk in response.content.iter_any():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                for event in map(from_json, lines):
                    type_, wire = event["type"], event["object"]
                    if type_ == "ERROR":
                        raise ApiError.from_status(wire)
                    yield type_, wire, int(wire["metadata"]["resourceVersion"])

    async def create(self, obj: R, *, why: str = "") -> R:
        path = _path(type(obj), obj.namespace or "default")
        return obj.from_wire(await self._write("POST", obj, path, obj.to_wire(), why))

    async def replace(self, obj: R, *, subresource: str = "", why: str = "") -> R:
        """Write the whole object, or its `status`. It gets 409 if someone else wrote first."""
        path = _path_of(obj, subresource)
        return obj.from_wire(await self._write("PUT", obj, path, obj.to_wire(), why))

    async def patch(
        self, obj: R, patch: Json, *, subresource: str = "", unchanged: bool = False, why: str = ""
    ) -> R:
        """Merge these fields into the object: None removes one, and a list is replaced whole.

        With `unchanged`, it gets 409 if the object was written since it was read.
        """
        if unchanged:
            version = {"resourceVersion": obj.metadata.resource_version}
            patch = {**patch, "metadata": {**patch.get("metadata", {}), **version}}
        path = _path_of(obj, subresource)
        return obj.from_wire(await self._write("PATCH", obj, path, patch, why))

    async def delete(
        self,
        obj: Resource,
        *,
        grace: int | None = None,
        propagation: str | None = None,
        unchanged: bool = False,
        why: str = "",
    ) -> None:
        """Delete this object, never a later one with its name. It is no error if it is gone.

        With `unchanged`, it gets 409 if the object was written since it was read.
        """
        preconditions = {
            "uid": obj.uid or None,
            "resourceVersion": obj.metadata.resource_version if unchanged else None,
        }
        options = {
            "preconditions": preconditions,
            "gracePeriodSeconds": grace,
            "propagationPolicy": propagation,
        }
        try:
            await self._write("DELETE", obj, _path_of(obj), options, why)
        except ApiError as error:
            if error.code != 404:
                raise

    async def bind(
        self, pod: Pod, node: str, *, annotations: Mapping[str, str] | None = None, why: str = ""
    ) -> None:
        """Place a Pod on a node. That cannot be changed. A second binding gets 409."""
        binding = {
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"name": pod.name, "uid": pod.uid, "annotations": annotations},
            "target": {"kind": "Node", "name": node},
        }
        await self._write("POST", pod, _path_of(pod, "binding"), binding, why)

    async def request(self, method: str, path: str, body: Json | None = None) -> Any:
        """Any other call, in plain JSON."""
        return await self._request(method, path, body=body)

    async def _request(
        self, method: str, path: str, query: Json | None = None, body: Json | None = None
    ) -> Any:
        with excused(method, path):
            async with self._open(method, path, query, body) as response:
                return await _decoded(response)

    async def _write(self, method: str, obj: Resource, path: str, body: Json, why: str) -> Any:
        headers = {protocol.WHY_HEADER: quote(why[:500], safe=" ,:/()=", errors="replace")}
        work = current_work.get()
        if work is None:
            async with self._open(method, path, None, body, headers) as response:
                return await _decoded(response)
        headers[protocol.LOOP_HEADER] = work.loop
        headers[protocol.TRIGGER_HEADER] = str(work.trigger.version)
        work.writes += 1
        resource = obj.resource_name()

        def wrote(version: str) -> None:
            work.written[resource] = max(work.written.get(resource, 0), int(version))

        try:
            with excused(method, path):
                async with self._open(method, path, None, body, headers) as response:
                    wrote(response.headers.get(protocol.VERSION_HEADER, "0"))
                    reply = await _decoded(response)
        except (Unreachable, ApiError) as error:
            if not isinstance(error, ApiError) or error.code >= 500:
                work.in_doubt.add(resource)
            raise
        wrote(reply.get("metadata", {}).get("resourceVersion", "0"))
        log.debug("wrote", method=method, path=path, why=why)
        return reply

    @asynccontextmanager
    async def _open(
        self,
        method: str,
        path: str,
        query: Json | None = None,
        body: Json | None = None,
        headers: dict[str, str] | None = None,
        timeout: aiohttp.ClientTimeout = _REQUEST_TIMEOUT,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = headers or {}
        headers["Content-Type"] = protocol.MERGE_PATCH if method == "PATCH" else protocol.JSON
        if self._component and self.boot:
            # The server then refuses a request that is based on objects from before its restart.
            headers[protocol.BOOT_HEADER] = self.boot
        target = self._connection.server + _with_query(quote(path), query)
        data = None if body is None else to_json(body)
        try:
            async with self._session.request(
                method,
                URL(target, encoded=True),
                data=data,
                headers=headers,
                timeout=timeout,
                server_hostname=self._connection.tls_server_name,
            ) as response:
                self._note_boot(response.headers.get(protocol.BOOT_HEADER))
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unreachable(f"{self._connection.server}: {error or 'timed out'}") from error

    @asynccontextmanager
    async def websocket(
        self, path: str, most_bytes: int
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        """Only our API server has any, and it refuses one from before its restart."""
        url, headers = self._connection.server + path, {protocol.BOOT_HEADER: self.boot or ""}
        try:
            socket = await self._session.ws_connect(url, headers=headers, max_msg_size=most_bytes)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unreachable(f"{self._connection.server}: {error or 'timed out'}") from error
        try:
            yield socket
        finally:
            await socket.close()

    def _note_boot(self, boot: str | None) -> None:
        if self._component and self.boot and boot and boot != self.boot:
            raise Restarted
        self.boot = boot or self.boot


async def _decoded(response: aiohttp.ClientResponse) -> Any:
    content = await response.read()
    if response.status >= 300:
        raise ApiError.from_reply(response.status, content)
    return from_json(content)


def _with_query(path: str, query: Json | None) -> str:
    given = query and urlencode({key: value for key, value in query.items() if value})
    return f"{path}?{given}" if given else path


def _path(kind: type[Resource], namespace: str | None, *rest: str) -> str:
    scope = namespace if kind.namespaced else None
    return resource_path(kind.api_version, kind.plural, scope, *rest)


def _path_of(obj: Resource, subresource: str = "") -> str:
    return _path(type(obj), obj.namespace or "default", obj.name, subresource)
