"""The sending end of the link, for a relay and for the demo's wearers."""

import asyncio
import binascii
import time
from base64 import urlsafe_b64decode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

import aiohttp

from study.errors import StresslabError
from study.session.writer import joined
from study.signals import Chunk
from workflows.field.link.bodies import Block, SamplesBody
from workflows.field.link.refusal import RefusedError

RETRY_S = 1.0
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=20, total=300)
_UNREACHED = 599  # no answer, which is treated as a server's fault is


@dataclass(frozen=True)
class Invitation:
    origin: str
    code: str
    token: str
    fingerprint: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            url = urlsplit(text.strip())
            _, area, code = url.path.split("/")
            pin = urlsafe_b64decode(parse_qs(url.fragment)["sha256"][0] + "=")
            token = parse_qs(url.query)["token"][0]
            if (url.scheme, area, len(pin)) == ("https", "w", 32) and url.port and token.isascii():
                return cls(f"https://{url.netloc}", code, token, pin)
        except ValueError, KeyError, binascii.Error:
            pass
        raise StresslabError("That is not a wearer’s whole link; copy it again, and quote it.")

    @property
    def team(self) -> str:
        return self.token.partition(".")[0]


class Sender:
    """It speaks only to a server with the invitation's certificate. Use it in `async with`."""

    def __init__(
        self, invitation: Invitation, name: str, now_s: Callable[[], float] = time.time
    ) -> None:
        self._url, self._now_s = f"{invitation.origin}/v1/{invitation.code}/{name}", now_s
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=aiohttp.Fingerprint(invitation.fingerprint)),
            headers={"Authorization": f"Bearer {invitation.token}"},
            timeout=_TIMEOUT,
        )
        self.on_trouble: Callable[[str], None] = lambda _: None  # gets nothing once it is over

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def greet(self) -> dict[str, Any]:
        return await self._persist("GET", self._url)

    async def put(self, number: int, kind: str, body: bytes, **query: Any) -> dict[str, Any]:
        """Tries until it is saved. Raises RefusedError if it never can be."""
        return await self._persist("PUT", f"{self._url}/{number}/{kind}", data=body, params=query)

    async def _persist(self, method: str, url: str, **parts: Any) -> dict[str, Any]:
        while True:
            try:
                answer = await self._ask(method, url, parts)
            except RefusedError as refusal:
                if not refusal.may_pass_later:
                    raise
                self.on_trouble(str(refusal))
                await asyncio.sleep(RETRY_S)
            else:
                self.on_trouble("")
                return answer

    async def _ask(self, method: str, url: str, parts: dict[str, Any]) -> dict[str, Any]:
        headers = {"Sent-At": repr(self._now_s())}
        try:
            async with self._http.request(
                method, url, headers=headers, allow_redirects=False, **parts
            ) as response:
                answer: dict[str, Any] = await response.json()
        except aiohttp.ServerFingerprintMismatch as error:
            said = "Another certificate answers there, so nothing is sent; get the link again."
            raise RefusedError(said, _UNREACHED) from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise RefusedError("The supervisor’s computer is out of reach.", _UNREACHED) from error
        if not response.ok:
            raise RefusedError(str(answer.get("error")), response.status)
        return answer


def samples_body(chunks: Iterable[Chunk], origin_s: float) -> bytes:
    """The raw samples, exactly. `origin_s` is the sender's time at the chunks' time zero."""
    by_stream: dict[object, list[Chunk]] = {}
    for chunk in chunks:
        by_stream.setdefault(chunk.stream, []).append(chunk)
    blocks = [
        Block.model_construct(
            channel=chunk.stream.channel,
            unit=chunk.stream.unit or "unknown",
            first_s=origin_s + chunk.first_s,
            last_s=origin_s + chunk.last_s,
            rate_hz=chunk.stream.rate_hz,
            scale=chunk.stream.scale,
            device=chunk.stream.device,
            origin=chunk.stream.origin,
            axes=list(chunk.stream.axes),
            data=chunk.samples.astype(chunk.samples.dtype.newbyteorder("<")).tobytes(),
            type=chunk.samples.dtype.name,
        )
        for of_stream in by_stream.values()
        for chunk in joined(of_stream)
    ]
    return SamplesBody.model_construct(blocks=blocks).model_dump_json(exclude_none=True).encode()
