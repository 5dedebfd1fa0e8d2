"""Calls the board. Whatever answers there is another person's program, so little is believed."""

import hashlib
import hmac
import io
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import aiohttp
from pydantic import BaseModel, ValidationError

from classroom.messages import (
    BOARD_HEADER,
    FILE_BYTES,
    LONGEST_TEXT,
    ROUTES,
    Handout,
    Joining,
    News,
)
from miniplane.api.errors import SetupError

_ADDRESS = re.compile(
    r"(https?://)?((?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)/join/([a-z0-9-]{1,40})/?"
)
_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=5, sock_read=10)


@dataclass(frozen=True)
class BoardClient:
    origin: str
    code: str
    token: str

    @classmethod
    def at(cls, address: str, secret: str) -> Self:
        """The token follows from the code, so it still fits if the board gets another address."""
        # Students paste the whole command that the board prints.
        found = next(filter(None, map(_ADDRESS.fullmatch, address.lower().split())), None)
        if not found:
            raise SetupError(
                f"{address[:100]!r} is not an address to join. Your instructor has one,"
                " which looks like http://192.168.1.20:8070/join/abcd-2345"
            )
        token = hmac.new(secret.encode(), found[3].encode(), hashlib.sha256).hexdigest()
        return cls((found[1] or "http://") + found[2], found[3], token)

    @property
    def address(self) -> str:
        return f"{self.origin}/join/{self.code}"

    async def join(self, student: str) -> News:
        return await self.tell(
            "POST", f"join/{self.code}", Joining(student=student, token=self.token)
        )

    async def tell(self, method: str, route: str, message: BaseModel | bytes) -> News:
        body = message if isinstance(message, bytes) else message.model_dump_json().encode()
        try:
            return News.model_validate_json(await self._call(method, route, body))
        except ValidationError:
            raise self._no_board() from None

    async def download(self, handout: Handout) -> bytes:
        return await self._call("GET", f"handouts/{handout.file}", b"")

    async def _call(self, method: str, route: str, body: bytes) -> bytes:
        url, headers = f"{self.origin}{ROUTES}/{route}", {"Authorization": f"Bearer {self.token}"}
        content = bytearray()
        try:
            async with aiohttp.request(
                method,
                url,
                data=io.BytesIO(body),
                headers=headers,
                timeout=_TIMEOUT,
                allow_redirects=False,
            ) as response:
                async for piece in response.content.iter_any():
                    content += piece
                    if len(content) > FILE_BYTES:
                        raise self._no_board()
        except (aiohttp.ClientError, OSError, ValueError):
            raise SetupError(f"the board at {self.origin} does not answer") from None
        if response.status == 200:
            return bytes(content)
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            refusal = json.loads(content)
            if refusal["kind"] == "Status" and response.headers.get(BOARD_HEADER):
                raise SetupError(str(refusal["message"])[:LONGEST_TEXT])
        raise self._no_board()

    def _no_board(self) -> SetupError:
        return SetupError(f"what answers at {self.origin} is not a class's board")
