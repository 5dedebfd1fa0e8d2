"""A TCP proxy on loopback between one component and the API server, which misbehaves on demand."""

import asyncio
import re
import threading
from contextlib import suppress

_WRITE = re.compile(rb"(POST|PUT|PATCH|DELETE) /api")
_WATCH = re.compile(rb"GET \S*watch=true")


class Proxy:
    def __init__(self, upstream_port):
        # Seconds by which each piece of a watch is held back.
        self.lag = 0
        # Of the writes that succeed, every nth loses its reply.
        self.drop_every = 0
        self._upstream_port = upstream_port
        self._successes = 0
        # The first line of each open watch's request, by its connection.
        self._watches = {}
        self._stalled = b""
        self._to_expire = 0
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            asyncio.start_server(self._serve, "127.0.0.1", 0)
        )
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    def stall(self, plural=""):
        """Hold back every watch or, so that the caches disagree, that of one kind."""
        self._stalled = f"{plural}?".encode()
        self._loop.call_soon_threadsafe(self._flowing.clear)

    def cut(self, expire=False):
        """Break every watch. With `expire`, each gets a 410 when it tries to resume."""

        def cut():
            self._to_expire = len(self._watches) if expire else 0
            for writer in self._watches:
                writer.transport.abort()

        self._loop.call_soon_threadsafe(cut)

    def heal(self):
        self.lag = self.drop_every = 0
        self._loop.call_soon_threadsafe(self._flowing.set)

    async def _serve(self, from_client, to_client):
        with suppress(OSError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._upstream_port)
            state = {"writing": False}
            pumps = [
                asyncio.create_task(self._requests(from_client, to_server, to_client, state)),
                asyncio.create_task(self._replies(from_server, to_client, state)),
            ]
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            for pump in pumps:
                pump.cancel()
            await asyncio.gather(*pumps, return_exceptions=True)
            to_server.close()
        self._watches.pop(to_client, None)
        to_client.close()

    async def _requests(self, from_client, to_server, to_client, state):
        while data := await from_client.read(1 << 16):
            if _WRITE.match(data):
                state["writing"] = True
            if _WATCH.match(data):
                self._watches[to_client] = data.splitlines()[0]
                if self._to_expire:
                    self._to_expire -= 1
                    data = re.sub(rb"resourceVersion=\d+", b"resourceVersion=999999999", data)
            to_server.write(data)

    async def _replies(self, from_server, to_client, state):
        while data := await from_server.read(1 << 16):
            if to_client in self._watches:
                if self._stalled in self._watches[to_client]:
                    await self._flowing.wait()
                await asyncio.sleep(self.lag)
            if state["writing"] and data.startswith(b"HTTP/1.1 20"):
                self._successes += 1
                if self.drop_every and self._successes % self.drop_every == 0:
                    return
            state["writing"] = False
            to_client.write(data)
