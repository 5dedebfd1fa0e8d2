"""Writes reports. It sends only what has changed, so a large file costs little to keep."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial

import structlog

from miniplane.api.client import Client
from miniplane.api.errors import ApiError
from miniplane.models import ObjectMeta
from miniplane.models.simulation import DiskReport, PodReport
from miniplane.protocol import Json

log = structlog.get_logger()

Report = PodReport | DiskReport
# Sends a patch in another way, as when the change is a user's edit.
SendPatch = Callable[[Report, Json], Awaitable[object]]
_WHY = "its containers' use, output or files changed"


class ReportWriter:
    def __init__(self, client: Client) -> None:
        self._client = client
        # What the API server has. A report is missing here while that is not certain.
        self.stored: dict[str, Report] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def remember(self, report: Report) -> None:
        meta = ObjectMeta(name=report.name, namespace=report.namespace)
        self.stored[report.key] = report.replace(metadata=meta)

    def forget(self, key: str) -> None:
        self.stored.pop(key, None)
        self._locks.pop(key, None)

    async def write(self, report: Report, send_patch: SendPatch | None = None) -> bool:
        """Returns whether the report had changed."""
        send_patch = send_patch or partial(self._client.patch, why=_WHY)
        async with self._locks[report.key]:
            if not patch_between(self.stored.get(report.key), report):
                return False
            try:
                await self._send(report, send_patch)
            except ApiError as error:
                if error.code in (404, 409):
                    raise
                # A cluster that is too full for a report must still run and stop the Pod.
                log.debug("report refused", report=report.key, error=error.message)
                if error.code == 413:
                    await self._send(report.replace(state="", blocks={}), send_patch)
            return True

    async def _send(self, report: Report, send_patch: SendPatch) -> None:
        if old := self.stored.pop(report.key, None):
            await send_patch(report, patch_between(old, report))
        else:
            try:
                await self._client.create(report, why=_WHY)
            except ApiError as error:
                if error.reason != "AlreadyExists":
                    raise
                await self._client.replace(report, why=_WHY)
        self.stored[report.key] = report


def patch_between(old: Report | None, new: Report) -> Json:
    """A merge patch that turns `old` into `new`."""
    old = old or type(new)()
    changed = {name for name in type(new).model_fields if getattr(old, name) != getattr(new, name)}
    patch = new.model_dump(
        mode="json", by_alias=True, exclude_defaults=True, include=changed - {"blocks"}
    )
    if "state" in changed:
        patch["state"] = new.state
    if "blocks" in changed:
        patch["blocks"] = dict.fromkeys(old.blocks.keys() - new.blocks.keys())
        patch["blocks"] |= {k: text for k, text in new.blocks.items() if old.blocks.get(k) != text}
    return patch
