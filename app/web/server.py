"""The web application, and running it."""

import asyncio
import gc
import logging
import mimetypes
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from http import HTTPStatus
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from fantan.agents.loading import built_in_name
from fantan.app.table.game import PERSON, TableGame
from fantan.app.table.opponents import BotFailure, Opponent, able_to_play
from fantan.app.web.bodies import ChosenRules
from fantan.app.web.controls import in_the_forms_words
from fantan.app.web.form import describe_form, describe_rules
from fantan.app.web.guard import Guard, refusal_reply
from fantan.app.web.limits import MAX_ANALYSES
from fantan.app.web.moves import Moves
from fantan.app.web.replays import Replays
from fantan.app.web.tables import Start, Tables
from fantan.app.web.threads import on_thread
from fantan.engine.notation.view import view_from_moves
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, SettingError, printable, quoted

STATIC = Path(__file__).parent / "static"
_KEEP_ALIVE = 60  # seconds; longer than most people think about a move


def build_app(
    start: Start, host_names: Sequence[str] = (), is_loopback: bool = True, origins: Sequence[str] = ()
) -> FastAPI:
    analyses = asyncio.Semaphore(MAX_ANALYSES)
    tables, form = Tables(start, analyses), describe_form(start.rules, start.opponents)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await on_thread(tables.close_all)

    app = FastAPI(openapi_url=None, lifespan=lifespan)  # the generated docs would load scripts from elsewhere
    app.add_middleware(Guard, host_names=host_names, is_loopback=is_loopback, origins=origins)
    for kind in (HTTPException, InputError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    app.include_router(tables.router)
    app.include_router(Replays(start, analyses).router)
    app.include_router(Moves(start).router)
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry can say otherwise
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/api/setup")
    async def setup() -> dict[str, Any]:
        return form

    @app.post("/api/rules")
    async def rules(chosen: ChosenRules) -> dict[str, Any]:
        try:
            return describe_rules(chosen.checked(), start.opponents)
        except SettingError as error:
            raise SettingError(in_the_forms_words(str(error)), error.keys) from None

    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return refusal_reply(HTTPStatus.BAD_REQUEST, _cause(error.errors()[0]))
    if isinstance(error, HTTPException):
        return refusal_reply(error.status_code, error.detail)
    if isinstance(error, SettingError):
        keys = [printable(str(key)) for key in error.keys]
        return refusal_reply(HTTPStatus.BAD_REQUEST, str(error), keys=keys)
    if isinstance(error, BotFailure):
        logging.getLogger("fantan").error(error.cause)
        message = f"{error}; the cause is shown in the terminal"
        return refusal_reply(HTTPStatus.BAD_GATEWAY, message, stand_in=error.stand_in)
    return refusal_reply(HTTPStatus.BAD_REQUEST, str(error))


def _cause(fault: dict[str, Any]) -> str:
    place = fault["loc"][-1]
    if fault["type"] == "json_invalid":
        return f"the body is not JSON at character {place + 1}: {fault['ctx']['error']}"
    if tuple(fault["loc"]) == ("body",):
        return "the body must be a JSON object, sent with Content-Type: application/json"
    return f"bad {quoted(place)}: {fault['msg']}"


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host or "127.0.0.1", port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(
            f"cannot listen on {quoted(host)}, port {port}: {cause.partition(' (')[0]}; "
            "choose another --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
    return listener


def run(
    listener: socket.socket,
    host_names: Sequence[str],
    origins: Sequence[str],
    start: Start,
    open_browser: bool,
) -> None:
    """Print the table's address, and serve it until Ctrl-C."""
    host, port = listener.getsockname()[:2]
    address = ip_address(host)
    print("Getting the bots ready. The first time, this compiles them.", file=sys.stderr)
    _warm_up(start.rules, start.opponents[able_to_play(start.opponents, start.rules)[0]])
    app = build_app(start, host_names, address.is_loopback, origins)
    gc.freeze()  # or a full collection would walk all of numba's objects, while a move waits
    if not address.is_loopback:
        print("Anyone who can reach this address can play here, without encryption.", file=sys.stderr)
    shown = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    url = f"http://{shown}:{port}/"
    print("The table is open. Ctrl-C closes it.", file=sys.stderr)
    print(url, flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some browsers block
    uvicorn.Server(server_config(app)).run([listener])


def server_config(app: FastAPI) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        ws="none",
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=2,
    )


def _warm_up(rules: Rules, opponent: Opponent) -> None:
    """Play a round, so that the event loop never has to wait for the compiler, nor a first game for long.

    A user's bot is left out: it may fail or hang, and should be asked only in games that someone sees.
    So is the coach, which takes long to compile and may never be wanted.
    """
    view_from_moves("fan_tan", "7H 8H", players=2, suits=1, ranks=3, dealer=1, scores=[0, 0])  # for /api/move
    if not built_in_name(opponent.source):
        opponent = Opponent("random", "random")
    with closing(TableGame(rules, [opponent], "", seed=0)) as game:
        game.moment.view(game.mover or 0).card_chances()
        has_thought = False
        while (seat := game.mover) is not None:
            legal = game.moment.view(seat).legal_actions
            if seat != PERSON and len(legal) > 1 and not has_thought:
                game.think()
                has_thought = True
            game.apply(legal[0])
