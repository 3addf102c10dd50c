"""The link's endpoints. Every request needs the token of the wearer whom it names."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any, cast, get_args

from aiohttp import web
from aiolimiter import AsyncLimiter

from study.clock import steady_s
from study.folder import Study
from study.live import LiveSession
from study.signals import Origin
from workflows.field.link.bodies import Kind
from workflows.field.link.inbox import Call, Delivery, Inbox
from workflows.field.link.page import phone_page
from workflows.field.link.refusal import RefusedError
from workflows.field.link.tokens import is_token_of
from workflows.field.team import team_sessions

LARGEST_BYTES = {"samples": 2_000_000, "packets": 2_000_000, "voice": 25_000_000, "rating": 1000}
# A request costs one, and one more for each 50 kB: 30 requests or 1.5 MB a second.
_BUDGET, _BUDGET_S, _BYTES_PER_COST = 600, 20, 50_000
_BODY_WITHIN_S = 300
_SENDER = r"{sender:[A-Za-z0-9_-]{1,40}}"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Server": "Stresslab",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class _Door:
    """A wearer's own thread and budget, so that none can hold up another."""

    def __init__(self, live: LiveSession) -> None:
        self.inbox = Inbox(live)
        self.budget = AsyncLimiter(_BUDGET, _BUDGET_S)
        self._thread = ThreadPoolExecutor(1)

    async def run[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))

    def tidy(self) -> None:
        self._thread.submit(self.inbox.link.receive)  # or the recorder's reports would pile up

    def close(self) -> None:
        self._thread.submit(self.inbox.link.close)
        self._thread.shutdown(wait=False)


_DOOR = web.RequestKey("door", _Door)


class LinkServer:
    def __init__(self, study: Study, team: str) -> None:
        self._study, self._team = study, team
        self._doors: dict[str, _Door] = {}
        self._looked_at = -math.inf
        self.app = web.Application(
            middlewares=[self._guard], client_max_size=max(LARGEST_BYTES.values()) + 1
        )
        kinds = "|".join(get_args(Kind))
        self.app.add_routes(
            [
                web.get("/w/{code}", self._page),
                web.get(f"/v1/{{code}}/{_SENDER}", self._greet),
                web.put(
                    rf"/v1/{{code}}/{_SENDER}/{{number:[0-9]{{1,15}}}}/{{kind:{kinds}}}", self._take
                ),
            ]
        )

    def follow_the_team(self) -> None:
        """Wearers come and go while it runs."""
        self._looked_at = time.monotonic()
        for code, door in list(self._doors.items()):
            if door.inbox.live.is_open:
                door.tidy()
            else:
                self._doors.pop(code).close()
        for live in team_sessions(self._study, self._team):
            if (code := self._study.owner_of(live.path).casefold()) not in self._doors:
                self._doors[code] = _Door(live)

    def has_a_recorder(self) -> bool:
        return any(door.inbox.link.connected for door in self._doors.values())

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            request[_DOOR] = await self._admitted(request)
            response = await handler(request)
        except RefusedError as refusal:
            response = web.json_response({"error": str(refusal)}, status=refusal.status)
            if refusal.may_pass_later:
                response.headers["Retry-After"] = "2"
            if refusal.status == HTTPStatus.UNAUTHORIZED:
                response.headers["WWW-Authenticate"] = "Bearer"
        except web.HTTPException as error:
            said = "There is nothing here; packages go by PUT to /v1/WEARER/SENDER/NUMBER/KIND."
            response = web.json_response({"error": said}, status=error.status)
        response.headers.update(_HEADERS)
        return response

    def _door_for(self, request: web.Request) -> _Door:
        area, code = [*request.path.casefold().split("/"), "", ""][1:3]
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip() if scheme.casefold() == "bearer" else ""
        if area == "w":
            token = request.query.get("token", "")
        if code not in self._doors and time.monotonic() - self._looked_at > 0.1:
            self.follow_the_team()
        if (door := self._doors.get(code)) is None or not is_token_of(door.inbox.live, token):
            raise RefusedError(
                "This link is not valid, or no longer; ask the supervisor for a new QR code.",
                HTTPStatus.UNAUTHORIZED,
            )
        return door

    async def _admitted(self, request: web.Request) -> _Door:
        """Before any of the body is read."""
        door = self._door_for(request)
        kind, size = request.match_info.get("kind"), request.content_length or 0
        if kind and request.content_length is None:
            raise RefusedError("A package needs a Content-Length.", HTTPStatus.LENGTH_REQUIRED)
        if size > (largest := LARGEST_BYTES.get(kind or "", max(LARGEST_BYTES.values()))):
            raise RefusedError(
                f"A package of this kind has {largest:,} bytes at most; split it.",
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            )
        if not door.budget.has_capacity(cost := 1 + size // _BYTES_PER_COST):
            raise RefusedError("Too much at once; slow down.", HTTPStatus.TOO_MANY_REQUESTS)
        await door.budget.acquire(cost)
        return door

    async def _page(self, request: web.Request) -> web.Response:
        door = request[_DOOR]
        page = await door.run(phone_page, self._study, door.inbox.ticket.header)
        policy = {"Content-Security-Policy": page.policy}
        return web.Response(text=page.html, content_type="text/html", headers=policy)

    async def _greet(self, request: web.Request) -> web.Response:
        door = request[_DOOR]
        return web.json_response(await door.run(door.inbox.greet, _call(request)))

    async def _take(self, request: web.Request) -> web.Response:
        door, call, parts = request[_DOOR], _call(request), request.match_info
        start_s = _time(request.query.get("start_s"), "start_s")
        if (origin := request.query.get("origin", "measured")) not in get_args(Origin):
            raise RefusedError(f"The origin is one of {', '.join(get_args(Origin))}.")
        try:
            body = await asyncio.wait_for(request.read(), _BODY_WITHIN_S)
        except (OSError, web.RequestPayloadError) as error:
            raise RefusedError("The body did not arrive.", HTTPStatus.REQUEST_TIMEOUT) from error
        self._door_for(request)  # the token may have been revoked meanwhile
        number, kind = int(parts["number"]), cast(Kind, parts["kind"])
        delivery = Delivery(call, number, kind, body, start_s, cast(Origin, origin))
        is_new, standing = await door.run(door.inbox.take, delivery)
        return web.json_response(standing, status=HTTPStatus.CREATED if is_new else HTTPStatus.OK)


def _call(request: web.Request) -> Call:
    """A sender that does not say its time is taken to have this computer's."""
    sent_s = _time(request.headers.get("Sent-At"), "Sent-At") or time.time()
    return Call(request.match_info["sender"], sent_s, steady_s())


def _time(text: str | None, name: str) -> float | None:
    try:
        if text is None or 0 <= float(text) < 1e11:
            return None if text is None else float(text)
    except ValueError:
        pass
    raise RefusedError(f"{name} must be in Unix seconds, such as 1798761600.25.")
