"""The route for apps of users' own: an agent's move, from a hand and the moves so far. It keeps no state."""

import asyncio
import hashlib
from typing import Any

from fastapi import APIRouter

from fantan.agents.coverage import require_within
from fantan.agents.driver import dismiss
from fantan.app.table.opponents import Opponent, able_to_play
from fantan.app.web.bodies import MoveWanted, offered
from fantan.app.web.guard import MOVE_PATH
from fantan.app.web.limits import MAX_MOVES, MOVE_WAIT_SECONDS
from fantan.app.web.tables import Start
from fantan.app.web.threads import on_thread, unless_busy_after
from fantan.engine.cards import Action, card_name
from fantan.engine.game import View
from fantan.engine.notation.view import view_from_moves
from fantan.engine.rng import checked_seed
from fantan.engine.typed_cards import read_moves


class Moves:
    def __init__(self, start: Start) -> None:
        self._rules, self._opponents = start.rules, start.opponents
        self._first = able_to_play(start.opponents, start.rules)[0]
        self._places = asyncio.Semaphore(MAX_MOVES)  # its own, so that other sites take none from the page
        self.router = APIRouter()
        self.router.post(MOVE_PATH)(self.move)

    async def move(self, asked: MoveWanted) -> dict[str, Any]:
        async with unless_busy_after(self._places, MOVE_WAIT_SECONDS):
            return await on_thread(lambda: self._answer(asked))

    def _answer(self, asked: MoveWanted) -> dict[str, Any]:
        opponent = offered(self._opponents, self._first if asked.agent is None else asked.agent)
        seen = {key: getattr(asked, key) for key in ("hand", "moves", "round", "dealer", "first", "scores")}
        view = view_from_moves(**asked.checked(self._rules), **seen)
        require_within(opponent.limit, view.rules, opponent.label)
        return {
            "action": card_name(_choice(opponent, view, checked_seed(asked.seed))),
            "legal_actions": [card_name(action) for action in view.legal_actions],
            "agent": opponent.label,
            # As they were read, since a warning about doubtful text reaches only the terminal.
            "hand": [card_name(card) for card in view.hand],
            "moves": [str(move) for move in read_moves(asked.moves)],
        }


def _choice(opponent: Opponent, view: View, seed: int) -> Action:
    """The position enters the agent's seed, or a mixed policy would draw the same number at every move."""
    digest = hashlib.sha256(f"{seed} {view.key()}".encode()).digest()
    driver = opponent.driver(int.from_bytes(digest[:4]) >> 1)
    with opponent.blamed(view):
        try:
            return driver.move(view)
        finally:
            dismiss(driver.release())
