"""Replies that stay open. A reader that falls too far behind is cut off, and slows nobody."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from aiohttp import web

from apiserver import limits
from miniplane.protocol import JSON

# Real seconds. In a burst, people's tools get their lines in batches.
_BATCHING = 0.02


class Feed:
    """What waits to be sent to one reader."""

    def __init__(self, request: web.Request, *, urgent: bool = False, lazy: bool = False) -> None:
        """An urgent feed never waits to make a batch. A lazy one always does."""
        self._request = request
        self._urgent, self._lazy = urgent, lazy
        self._lines: list[bytes] = []
        self._unsent = 0
        self._news = asyncio.Event()
        self._ended = False

    def push(self, line: bytes) -> None:
        if self._ended:
            return
        self._lines.append(line)
        self._unsent += len(line)
        self._news.set()
        if self._unsent > limits.UNSENT_WATCH_BYTES:
            self._lines.clear()
            self.end()
            if self._request.transport:
                self._request.transport.abort()

    def end(self) -> None:
        self._ended = True
        self._news.set()

    async def batches(self, first: Iterator[bytes] | None = None) -> AsyncIterator[bytes]:
        for line in first or ():
            yield line
        while self._lines or not self._ended:
            await self._news.wait()
            if self._lazy and not self._ended:
                await asyncio.sleep(_BATCHING)
            batch, self._lines, self._unsent = b"".join(self._lines), [], 0
            if not self._ended:
                self._news.clear()
            if batch:
                yield batch
            if not self._urgent and not self._lazy and not self._ended:
                await asyncio.sleep(_BATCHING)


async def stream(
    request: web.Request, batches: AsyncIterator[bytes], content_type: str = JSON
) -> web.StreamResponse:
    # A browser allows only six connections to a host, but any number of WebSockets.
    if request.headers.get("Upgrade", "").lower() == "websocket":
        return await _over_websocket(request, batches)
    response = web.StreamResponse(headers={"Content-Type": content_type})
    with suppress(ConnectionError):
        await response.prepare(request)
        async for batch in batches:
            await response.write(batch)
    return response


async def _over_websocket(
    request: web.Request, batches: AsyncIterator[bytes]
) -> web.StreamResponse:
    socket = web.WebSocketResponse(compress=False, max_msg_size=1024)
    await socket.prepare(request)

    async def send() -> None:
        with suppress(ConnectionError):
            async for batch in batches:
                await socket.send_str(batch.decode())
            await socket.close()

    sending = asyncio.create_task(send())
    try:
        async for _ in socket:  # it says nothing, but this is how we learn that it has left
            pass
    finally:
        sending.cancel()
    return socket
