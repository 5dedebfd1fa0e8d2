"""Follows one kind on the API server. Its counterpart is client-go's reflector.

List once, then watch from the list's version. When the watch breaks, resume from the last version
seen. When that version is too old (410), list again.
"""

from abc import ABC, abstractmethod

from miniplane.api.client import Client
from miniplane.api.errors import ApiError, Unreachable
from miniplane.models import Resource
from miniplane.protocol import Json
from miniplane.runtime.progress import Progress


class Reflector(ABC):
    def __init__(self, client: Client, kind: type[Resource], **selectors: str) -> None:
        self.kind = kind
        self.selectors = selectors
        self.progress = Progress(kind)
        self._client = client

    async def run(self) -> None:
        while True:
            try:
                if self.progress.needs_list:
                    await self._list()
                await self.progress.until_next_list(self._watch)
            except ApiError as error:
                self.progress.ask_for_list()
                await self.progress.back_off(error)
            except Unreachable as error:
                await self.progress.back_off(error)

    async def _list(self) -> None:
        request = self._client.list_json(self.kind, **self.selectors)
        objects, version = await self.progress.listing(request)
        self.replace_all(objects)
        self.progress.reach(version)

    async def _watch(self) -> None:
        events = self._client.watch_json(self.kind, after=self.progress.version, **self.selectors)
        async for type_, obj, version in events:
            # A bookmark has no object. It says that we have seen everything up to its version.
            if type_ != "BOOKMARK":
                self.apply(obj, version, deleted=type_ == "DELETED")
            self.progress.reach(version)

    @abstractmethod
    def replace_all(self, objects: list[Json]) -> None:
        """Take in a list. This does not await, so nobody sees a half-replaced cache."""

    @abstractmethod
    def apply(self, obj: Json, version: int, *, deleted: bool) -> None:
        """Take in one change."""
