"""Writes the cluster to its folder shortly after each change. Its counterpart is etcd's disk.

A run is one `up`, however often its API server is started again. It leaves the checkpoints of an
earlier run alone until it has something of its own to keep. recovery.py reads them.
"""

import asyncio
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import structlog
from pydantic_core import to_json

from apiserver.cluster import Commit
from apiserver.simulation import snapshot
from apiserver.simulation.clock import ClusterClock
from apiserver.simulation.cluster import SimulatedCluster
from miniplane.api.errors import SetupError
from miniplane.files import write_atomically
from miniplane.protocol import Json
from miniplane.saved_files import CHECKPOINTS, EARLIER_RUN, TALLY, Tally, existing_checkpoints

log = structlog.get_logger()

# The real seconds from an edit to the checkpoint that holds it. Other changes wait longer.
DELAY = 2.0


def further_delay(writing: float) -> float:
    """A change can wait for a write that has begun, for both delays, and for its own write."""
    return max(DELAY - 2 * writing, 0)


class Checkpoints:
    def __init__(
        self,
        cluster: SimulatedCluster,
        clock: ClusterClock,
        folder: Path,
        tally: Tally,
        *,
        from_file: bool,
    ) -> None:
        self._cluster, self._clock, self._folder, self._tally = cluster, clock, folder, tally
        # A file that is only opened must not push earlier work aside. It can be opened again.
        is_resumed = tally.saved_edits is not None
        self._keeps_at_once = is_resumed or (from_file and not existing_checkpoints(folder))
        self._changed = asyncio.Event()
        self._counted = (cluster.boot, cluster.history.present.id)
        # A stored object never changes, so its checksum is kept under its resourceVersion.
        self._checksums: dict[str, int] = {}
        # A thread may still be writing when the last checkpoint is due.
        self._writing = threading.Lock()
        self._written_version = 0
        self._is_failing = False
        cluster.observers.append(self._observe)
        self._write_tally()
        if self._keeps_at_once:
            self._changed.set()

    async def keep(self) -> None:
        """Runs for as long as the server does. A thread does the slow part."""
        writing = 0.0
        try:
            while True:
                await self._changed.wait()
                await asyncio.sleep(DELAY)
                if self._tally.edits == self._tally.saved_edits:
                    await asyncio.sleep(further_delay(writing))
                self._changed.clear()
                if self._cluster.on_trial:  # its end is a change too
                    continue
                began = time.monotonic()
                await asyncio.to_thread(self._write, *self._take(final=False))
                writing = time.monotonic() - began
                self._write_tally()
                if self._is_failing:
                    self._changed.set()
        finally:
            if self._has_work and not self._cluster.on_trial:
                self._write(*self._take(final=True))
                self._write_tally()

    @property
    def _has_work(self) -> bool:
        return self._keeps_at_once or self._tally.edits > 0

    def _observe(self, _: Commit) -> None:
        cluster = self._cluster
        entry = cluster.history.present
        if cluster.on_trial:
            return
        if (cluster.boot, entry.id) != self._counted:
            # A rewind and a reset count as edits. They both begin a new boot.
            self._tally.edits += entry.type == "edit" or cluster.boot != self._counted[0]
            self._counted = (cluster.boot, entry.id)
            self._write_tally()
        if self._has_work:
            self._changed.set()

    def _write_tally(self) -> None:
        self._tally.tick = self._cluster.tick
        with suppress(OSError):  # if the disk is full, the next checkpoint says so
            file = os.open(self._folder / TALLY, os.O_WRONLY | os.O_CREAT, 0o600)
            try:
                os.write(file, self._tally.encoded())
            finally:
                os.close(file)

    def _take(self, *, final: bool) -> tuple[snapshot.Checkpoint, Iterator[bytes]]:
        """Collect the state now. It is encoded later, piece by piece."""
        about = snapshot.Checkpoint(
            run=self._tally.run,
            edits=self._tally.edits,
            resource_version=self._cluster.store.version,
            paused=self._clock.paused,
            speed=self._clock.speed,
            final=final,
        )
        head, objects = snapshot.contents(self._cluster)
        head["checkpoint"] = about.model_dump(by_alias=True)
        return about, self._encode(head, self._cluster.history.encoded_transcript(), objects)

    def _encode(self, head: Json, transcript: bytes, objects: list[Json]) -> Iterator[bytes]:
        known, checksums = self._checksums, {}
        yield b'%s,\n"transcript":%s,\n"objects":[' % (to_json(head)[:-1], transcript)
        for index, obj in enumerate(objects):
            version = obj["metadata"]["resourceVersion"]
            checksums[version] = known.get(version) or snapshot.checksum_of(obj)
            yield (b",\n" if index else b"\n") + to_json(obj)
        yield b'],\n"checksum":%d}\n' % sum(checksums.values())
        self._checksums = checksums

    def _write(self, about: snapshot.Checkpoint, pieces: Iterator[bytes]) -> None:
        with self._writing:
            if about.resource_version < self._written_version:
                return
            try:
                self._replace_files(pieces)
            except (SetupError, OSError) as error:
                if not self._is_failing:
                    log.error("the cluster is not being saved", reason=str(error))
                self._is_failing = True
                return
            if self._is_failing:
                log.warning("the cluster is being saved again")
            self._is_failing = False
            self._tally.saved_edits, self._written_version = about.edits, about.resource_version

    def _replace_files(self, pieces: Iterator[bytes]) -> None:
        """No old checkpoint is touched until the new one is whole on the disk."""
        latest, before = (self._folder / name for name in CHECKPOINTS)
        new = self._folder / ".checkpoint.new"
        for draft in self._folder.glob(f".{new.name}.*.tmp"):  # left by a crash
            draft.unlink()
        write_atomically(new, pieces)
        old = existing_checkpoints(self._folder)
        kept = None
        if old and self._tally.saved_edits is None:
            kept = old[0].replace(self._folder / EARLIER_RUN)
            before.unlink(missing_ok=True)
        elif latest in old:
            latest.replace(before)
        new.replace(latest)
        if kept:
            with suppress(OSError):  # the terminal has closed
                log.warning(f"`--resume` now means this cluster. The earlier one is in {kept}")
