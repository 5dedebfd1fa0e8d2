"""Checkpoints, with the API server alone. tests/cli/test_resume.py has the real processes."""

import asyncio
import errno
import json
import os
import shutil
from contextlib import asynccontextmanager
from unittest.mock import Mock

import pytest
from structlog.testing import capture_logs

from apiserver.server import ApiServer
from apiserver.simulation import checkpoints, snapshot
from apiserver.simulation.recovery import Recovery
from cli.cluster.saved import where_the_work_is
from miniplane.protocol import ROUTES
from miniplane.saved_files import CHECKPOINTS, EARLIER_RUN, read_tally
from tests.support.harness import PATIENCE, path


class Run:
    def __init__(self, http, recovery):
        self.http, self.folder, self.said = http, recovery.folder, " ".join(recovery.notices)

    async def create(self, name):
        reply = await self.http.post(path("secrets"), json={"metadata": {"name": name}})
        return int((await reply.json())["metadata"]["resourceVersion"])

    async def names(self):
        listed = await (await self.http.get(path("secrets"))).json()
        return [each["metadata"]["name"] for each in listed["items"]]

    async def until_saved(self):
        await until(lambda: (tally := read_tally(self.folder)).saved_edits == tally.edits)

    def as_after_a_crash(self):
        """A copy of the folder as it is at this moment."""
        return shutil.copytree(self.folder, self.folder.with_name(f"{self.folder.name}-crashed"))


async def until(holds):
    async with asyncio.timeout(PATIENCE):
        while not holds():
            await asyncio.sleep(0.002)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cluster").mkdir()
    return tmp_path / "cluster"


@pytest.fixture
def start(aiohttp_client, monkeypatch):
    monkeypatch.setattr(checkpoints, "DELAY", 0)

    @asynccontextmanager
    async def start(folder, run, resume=False, paused=True, saved=None):
        recovery = Recovery(folder, run, resume)
        server = ApiServer(paused=paused, saved=saved, recovery=recovery)
        running = asyncio.create_task(server.run())
        try:
            yield Run(await aiohttp_client(server.application([], read_only=False)), recovery)
        finally:
            running.cancel()
            await asyncio.wait([running])
            assert running.cancelled()

    return start


async def test_a_killed_server_comes_back_and_counts_what_was_lost(start, folder, monkeypatch):
    async with start(folder, "a", paused=False) as first:
        await first.http.post(f"{ROUTES}/pause")
        await first.create("kept")
        await first.until_saved()
        monkeypatch.setattr(checkpoints, "DELAY", PATIENCE)
        await first.http.post(f"{ROUTES}/step", json={"count": 3})
        lost_version = [await first.create(name) for name in ("lost", "lost-too")][-1]
        crashed = first.as_after_a_crash()
    async with start(crashed, "a", paused=False) as second:
        assert await second.names() == ["kept"]
        assert "Lost: 2 edits and 3 simulated seconds." in second.said
        assert (await (await second.http.get(path("simulations", "cluster"))).json())["paused"]
        # A client that saw the lost writes must list again, and not miss the new ones in silence.
        assert await second.create("new") > lost_version
        watch = f"{path('secrets')}?watch=true&resourceVersion={lost_version}"
        assert (await (await second.http.get(watch)).json())["object"]["code"] == 410
    assert {each.stat().st_mode & 0o777 for each in crashed.iterdir()} == {0o600}


async def test_a_new_run_leaves_old_work_alone_until_it_has_its_own(start, folder):
    async with start(folder, "a") as first:
        await first.create("old")
    assert where_the_work_is(folder, "a").startswith(f"your work is kept in {folder}")
    for _ in ("started", "killed, and started again"):
        async with start(folder, "b") as second:
            await second.http.post(f"{ROUTES}/step")
            assert await second.names() == []
    assert "Your earlier work is kept" in where_the_work_is(folder, "b")
    async with start(folder, "c", resume=True) as third:
        assert await third.names() == ["old"] and "No edit was lost" in third.said
    async with start(folder, "d") as fourth:
        await fourth.create("new")
    async with start(folder, "e", resume=True) as fifth:
        assert await fifth.names() == ["new"]
    assert ApiServer(saved=folder / EARLIER_RUN).cluster.store.get(("secrets", "default", "old"))


async def test_opening_a_file_leaves_old_work_alone_too(start, folder, tmp_path):
    handout = tmp_path / "handout.json"
    handout.write_text(json.dumps(snapshot.save(ApiServer().cluster)))
    async with start(folder, "a", saved=handout):
        pass
    assert (folder / CHECKPOINTS[0]).exists()  # there was nothing to push aside
    async with start(folder, "b") as mine:
        await mine.create("mine")
    for run in ("c", "d"):
        async with start(folder, run, saved=handout):
            pass
    async with start(folder, "e", resume=True) as resumed:
        assert await resumed.names() == ["mine"]


async def test_the_last_checkpoint_is_kept_when_nobody_reads_the_log(start, folder, monkeypatch):
    async with start(folder, "a") as first:
        await first.create("old")
    closed = Mock(side_effect=BrokenPipeError)
    monkeypatch.setattr(checkpoints, "log", Mock(warning=closed, error=closed))
    async with start(folder, "b") as second:
        await second.create("new")
    async with start(folder, "c", resume=True) as third:
        assert await third.names() == ["new"]


async def test_a_resumed_run_that_wrote_no_checkpoint_counts_its_losses(start, folder, monkeypatch):
    monkeypatch.setattr(checkpoints, "DELAY", PATIENCE)
    async with start(folder, "a") as first:
        await first.create("kept")
    async with start(folder, "b", resume=True) as second:
        await second.create("lost")
        crashed = second.as_after_a_crash()
    async with start(crashed, "c", resume=True) as third:
        assert await third.names() == ["kept"] and "Lost: 1 edit." in third.said


async def test_a_server_that_can_use_no_checkpoint_says_that_it_is_new(start, folder):
    (folder / CHECKPOINTS[0]).write_text("{")
    async with start(folder, "a", resume=True) as run:
        assert "is damaged" in run.said and "this is a new cluster" in run.said


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-100], lambda text: text.replace('"second"', '"sec0nd"')]
)
async def test_a_damaged_checkpoint_is_named_and_the_one_before_is_used(start, folder, damage):
    async with start(folder, "a") as first:
        for name in ("first", "second"):
            await first.create(name)
            await first.until_saved()
        crashed = first.as_after_a_crash()
    latest = crashed / CHECKPOINTS[0]
    latest.write_text(damage(latest.read_text()))
    async with start(crashed, "b", resume=True) as second:
        assert await second.names() == ["first"]
        assert f"{latest} is damaged" in second.said and "Lost: 1 edit." in second.said


async def test_a_full_disk_keeps_the_last_checkpoint_and_is_reported(start, folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with start(folder, "a") as run:
        await run.create("first")
        await run.until_saved()
        with capture_logs() as logs, monkeypatch.context() as disk:
            disk.setattr(os, "fsync", full)
            await run.create("second")
            await until(lambda: logs)
            assert "No space left" in logs[0]["reason"]
            assert "could not be saved" in where_the_work_is(folder, "a")
            assert '"first"' in (folder / CHECKPOINTS[0]).read_text()
        await run.until_saved()
        assert '"second"' in (folder / CHECKPOINTS[0]).read_text()


@pytest.mark.parametrize("writing", [0, 0.6, 1, 1.5])
def test_any_change_is_kept_within_five_seconds_even_if_writing_is_slow(writing):
    assert writing + checkpoints.DELAY + checkpoints.further_delay(writing) + writing <= 5
