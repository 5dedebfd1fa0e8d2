"""The work that is timed. It speaks plain HTTP, and cannot tell which control plane it has."""

import asyncio
import json
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import aiohttp

from miniplane.connection import Connection
from miniplane.protocol import MERGE_PATCH
from tests.harness import deployment, path


class Driver:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session

    async def first_pods(self) -> None:
        async with self._bindings("first") as bound:
            await self._call("POST", path("deployments"), deployment("first"))
            await _count(bound, 2)

    async def scale_by_one(self, times: int = 41) -> float:
        """The median of the seconds from a scale until the new Pod is bound."""
        await self._call("POST", path("deployments"), deployment("single", 0))
        seconds = []
        async with self._bindings("single") as bound:
            for replicas in range(1, times + 1):
                await asyncio.sleep(0.23)  # each meets a quiet cluster, at another phase of a tick
                began = time.perf_counter()
                await self._scale("single", replicas)
                await _count(bound, 1)
                seconds.append(time.perf_counter() - began)
        return statistics.median(seconds)

    async def burst(self, replicas: int, watchers: int = 0) -> float:
        """The seconds from one scale until every Pod is bound."""
        await self._call("POST", path("deployments"), deployment("burst", 0))
        async with AsyncExitStack() as stack:
            bound = await stack.enter_async_context(self._bindings("burst"))
            streams = [await stack.enter_async_context(self._watch()) for _ in range(watchers)]
            # Each must see every Pod: a watcher that was cut off fails the run.
            watching = asyncio.gather(*(_count(each, replicas) for each in streams))
            await asyncio.sleep(1)
            began = time.perf_counter()
            await self._scale("burst", replicas)
            await _count(bound, replicas)
            await watching
            return time.perf_counter() - began

    def _bindings(self, app: str) -> Any:
        """To this watch, a Pod is ADDED when it is bound."""
        return self._watch(labelSelector=f"app={app}", fieldSelector="spec.nodeName!=")

    @asynccontextmanager
    async def _watch(self, **selectors: str) -> AsyncIterator[aiohttp.StreamReader]:
        listed = await self._call("GET", path("pods") + "?limit=1")
        query = {"watch": "true", "resourceVersion": listed["metadata"]["resourceVersion"]}
        async with self._session.get(path("pods"), params=query | selectors) as response:
            yield response.content

    async def _scale(self, name: str, replicas: int) -> None:
        target = path("deployments", name, "scale")
        await self._call("PATCH", target, {"spec": {"replicas": replicas}})

    async def _call(self, method: str, target: str, body: object = None) -> Any:
        headers = {"Content-Type": MERGE_PATCH if method == "PATCH" else "application/json"}
        data = json.dumps(body) if body else None
        async with self._session.request(method, target, data=data, headers=headers) as response:
            return await response.json()


async def _count(watch: aiohttp.StreamReader, additions: int) -> None:
    marker, tail = b'{"type":"ADDED"', b""
    while additions > 0:
        chunk = await watch.readany()
        if not chunk:
            raise RuntimeError("a watch ended early")
        additions -= (tail + chunk).count(marker)
        tail = (tail + chunk)[1 - len(marker) :]


@asynccontextmanager
async def driving(connection: Connection) -> AsyncIterator[Driver]:
    async with aiohttp.ClientSession(
        connection.server,
        headers=connection.headers,
        connector=aiohttp.TCPConnector(ssl=connection.tls or True, limit=0),
        timeout=aiohttp.ClientTimeout(total=600),
        raise_for_status=True,
    ) as session:
        yield Driver(session)
