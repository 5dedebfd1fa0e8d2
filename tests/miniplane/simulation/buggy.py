"""Reconcilers with the mistakes that students make. Each ConfigMap's `mistake` picks one."""

import asyncio
import os
import time
from contextlib import suppress
from itertools import count

import miniplane
from miniplane.models import ConfigMap, Container, ObjectMeta, Pod, PodSpec


def setup(component):
    client, notes = component.client, component.informer(ConfigMap, labels="mistake")

    async def raises(note):
        return note.data["colour"]

    async def polls(note):
        while not await client.get(ConfigMap, "ready"):
            await asyncio.sleep(0.5)

    async def polls_without_rest(note):
        while not await client.get(ConfigMap, "ready"):
            pass

    async def guesses_names(note):
        for number in count():
            await client.get(ConfigMap, f"guess-{number}")

    async def spins(note):
        while not notes.get("default/ready"):
            pass

    async def sleeps(note):
        time.sleep(1000)

    async def will_not_end(note):
        while True:
            with suppress(BaseException):
                await asyncio.sleep(0.5)

    async def copies(note):
        for _ in range(2):
            meta = ObjectMeta(generate_name="copy-", labels=note.labels)
            await client.create(ConfigMap(metadata=meta))

    async def makes_pods(note):
        await copies(note)
        spec = PodSpec(containers=[Container(name="app", image="nginx")])
        await client.create(Pod(metadata=ObjectMeta(generate_name="copy-"), spec=spec))

    async def exits(note):
        os._exit(1)

    async def counts(note):
        await client.patch(note, {"data": {"count": str(int(note.data.get("count", 0)) + 1)}})

    async def takes_long(note):
        """This is no mistake. It is silent for longer than the API server waits for anybody."""
        for _ in range(5):
            end = time.monotonic() + 1
            while time.monotonic() < end:
                pass
            await client.get(ConfigMap, note.name)
        await client.delete(note)

    mistakes = locals()

    async def reconcile(key):
        if note := notes.get(key):
            await mistakes[note.labels["mistake"]](note)

    async def poll_on_start():
        while await client.get(ConfigMap, "hangs-on-start"):
            await asyncio.sleep(0.1)

    def keys(note):
        if note.name == "hangs-in-a-callback":
            time.sleep(1000)
        if note.labels["mistake"] == "raises_in_keys":
            return note.data["owner"]
        return [note.key]

    component.on_start(poll_on_start)
    component.loop("my-loop", reconcile).watch(notes, keys)


if __name__ == "__main__":
    miniplane.run("buggy", setup)
