"""What every request must pass before it reaches a route, and the headers of every reply."""

import re
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import AnyUrl
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fantan.app.web.limits import MAX_REQUEST, MAX_UPLOAD
from fantan.support.errors import InputError, quoted

MOVE_PATH = "/api/move"  # the one route that other sites may be allowed
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")


def sentence(message: str) -> str:
    """A terminal's message as the page shows it."""
    whole = message[:1].upper() + message[1:] + "." * (message[-1:] not in ".?")
    return whole.encode(errors="replace").decode()


def refusal_reply(status: int, message: str, **more: object) -> JSONResponse:
    return JSONResponse({"error": sentence(message), **more}, status)


def origin_of(url: str) -> str:
    """The site of this address, spelt as a browser does in `Origin`."""
    with suppress(ValueError):
        scheme, host, *_ = urlsplit(str(AnyUrl(url)))
        if _HOST.fullmatch(host.lower()):
            return f"{scheme}://{host.lower()}"
    raise InputError(
        "--allow-origin takes one site's address, such as https://cards.example or http://localhost:3000, "
        f"not {quoted(url)}"
    )


class Guard:
    """Lets in this server's own page, and programs that are no browser. `origins` may ask for moves."""

    def __init__(
        self, app: ASGIApp, host_names: Iterable[str], is_loopback: bool, origins: Iterable[str]
    ) -> None:
        self._app = app
        self._host_names = {"localhost", *(name.lower() for name in host_names)}
        self._is_loopback = is_loopback
        self._origins = frozenset(origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_api = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if is_api else "no-cache"
                MutableHeaders(scope=message).update({**_HEADERS, "Cache-Control": caching})
            await send(message)

        app, headers = self._app, Headers(scope=scope)
        is_guest = scope["path"] == MOVE_PATH and headers.get("origin") in self._origins
        try:
            self._check_sender(headers, is_api, is_guest)
            _check_size(headers, MAX_UPLOAD if scope["path"] == "/api/replays" else MAX_REQUEST)
        except HTTPException as refusal:
            app = refusal_reply(refusal.status_code, refusal.detail)
        if is_guest:  # around a refusal too, so that the page can read it
            app = CORSMiddleware(app, allow_origins=[headers["origin"]], allow_methods=["POST"])
        return await app(scope, receive, send_with_headers)

    def _check_sender(self, headers: Headers, is_api: bool, is_guest: bool) -> None:
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "unknown host; allow its name with fantan serve --allow-host"
            )
        is_own_origin = headers.get("origin", f"http://{host}").lower() in (
            f"http://{host}",
            f"https://{host}",
        )
        is_foreign = is_api and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if (is_foreign or not is_own_origin) and not is_guest:
            raise HTTPException(HTTPStatus.FORBIDDEN, "requests from other sites are refused")

    def _is_own(self, host: str) -> bool:
        """Another site can point a name of its own at this server (DNS rebinding), but never an address."""
        match = _HOST.fullmatch(host)
        name = (match[1] or match[2]) if match else ""
        try:
            return ip_address(name).is_loopback or not self._is_loopback or name in self._host_names
        except ValueError:
            return bool(name) and name in self._host_names


def _check_size(headers: Headers, most: int) -> None:
    """Refuse before any of the body is read. The HTTP parser holds a body to its stated length."""
    if "transfer-encoding" in headers:
        raise HTTPException(HTTPStatus.LENGTH_REQUIRED, "a request must state its length")
    if int(headers.get("content-length", 0)) > most:
        raise HTTPException(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"this request may have at most {most:,} bytes"
        )
