"""The routes of the replay viewer."""

import asyncio
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, HTTPException, Request

from fantan.agents.coverage import require_within
from fantan.agents.driver import dismiss
from fantan.agents.neural.policy import PolicyAgent
from fantan.app.table.opponents import Opponent, able_to_play
from fantan.app.web.analyses import about_judge, chances, first_verdicts, hint, verdict
from fantan.app.web.bodies import PositionToJudge, SeatToReview, offered
from fantan.app.web.guard import sentence
from fantan.app.web.limits import MAX_REPLAYS, MAX_REVIEWS, UPLOAD_SECONDS
from fantan.app.web.scenes import describe
from fantan.app.web.store import Store
from fantan.app.web.tables import Start
from fantan.app.web.threads import on_thread, unless_busy
from fantan.app.web.uploads import Upload
from fantan.engine.cards import Action, parse_card
from fantan.engine.game import View
from fantan.support.parsing import whole_number


class Replays:
    def __init__(self, start: Start, analyses: asyncio.Semaphore) -> None:
        self._opponents, self._coach = start.opponents, start.coach
        self._analyses = analyses
        self._reviews = asyncio.Semaphore(MAX_REVIEWS)
        self._reviewing = asyncio.Lock()  # one at a time, so that together they take one core from the tables
        self._uploads: Store[Upload] = Store("replay", MAX_REPLAYS)
        self.router = APIRouter(prefix="/api/replays")
        self.router.post("")(self.open)
        self.router.get("/{key}")(self.scene)
        self.router.delete("/{key}")(self.close)
        for act in (self.judgement, self.review, self.leave):
            self.router.post(f"/{{key}}/{act.__name__}")(act)

    async def open(self, request: Request) -> dict[str, str]:
        self._uploads.make_room()
        async with unless_busy(self._analyses):
            try:
                content = await asyncio.wait_for(request.body(), UPLOAD_SECONDS)
            except TimeoutError:
                raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "the upload took too long") from None
            upload = await on_thread(lambda: Upload(content))
        self._uploads.make_room()  # another upload may have taken the place meanwhile
        return {"id": self._uploads.add(upload)}

    async def scene(
        self,
        key: str,
        game: int = 0,
        position: int = 0,
        seat: int = 0,
        all_hands: bool = False,
        skip: int = 0,
    ) -> dict[str, Any]:
        upload = self._uploads.get(key)

        def find_scene() -> dict[str, Any]:
            found, skipped = upload.find(game, whole_number(skip, "skip", -1, 1))
            return _scene(upload, found, position, seat, all_hands) | {
                "skipped": skipped and sentence(skipped),
                "agents": able_to_play(self._opponents, upload.game(found).rules),
            }

        return await on_thread(find_scene)

    async def judgement(self, key: str, question: PositionToJudge) -> dict[str, Any]:
        """What each of the mover's choices is worth, and an agent's chance of making it."""
        upload, opponent = self._uploads.get(key), offered(self._opponents, question.agent)

        def judge() -> dict[str, Any]:
            moment, played = upload.game(question.game).at(question.position)
            mover = moment.view(0).current_player
            if mover is None:
                raise HTTPException(HTTPStatus.CONFLICT, "the round is over")
            require_within(opponent.limit, moment.rules, opponent.label)
            view = moment.view(mover)
            found = (
                verdict(self._coach, view, parse_card(played)) if played and view.legal_actions[1:] else None
            )
            best = parse_card(found["best"]) if found else None
            leaning, answer = _leaning(view, opponent), hint(self._coach, view, best)
            for value in answer["values"]:
                value["chance"] = leaning.get(parse_card(value["action"]), 0.0)
            return answer | {"played": played, "verdict": found}

        async with unless_busy(self._analyses):
            return await on_thread(judge)

    async def review(self, key: str, asked: SeatToReview) -> dict[str, Any]:
        """The next few verdicts on a seat's choices. Nothing runs between two requests."""
        upload = self._uploads.get(key)

        def judge() -> dict[str, Any]:
            replay = upload.game(asked.game)
            choices = replay.choices(asked.seat)
            start = whole_number(asked.start, "start", 0, len(choices))
            verdicts = first_verdicts(self._coach, choices[start:])
            return {"total": len(choices), "verdicts": verdicts, **about_judge(self._coach, replay.rules)}

        async with unless_busy(self._reviews), self._reviewing:
            return await on_thread(judge)

    async def leave(self, key: str) -> dict[str, Any]:
        self._uploads.leave(key)
        return {}

    async def close(self, key: str) -> dict[str, Any]:
        self._uploads.remove(key)
        return {}


def _scene(upload: Upload, game: int, position: int, seat: int, all_hands: bool) -> dict[str, Any]:
    replay = upload.game(game)
    moment, _ = replay.at(position)
    choices = replay.choices(seat)
    return describe(moment, seat, replay.names, all_hands) | {
        "at": {"game": game, "position": position, "seat": seat, "all_hands": all_hands},
        "games": len(upload.games),
        "last": replay.last,
        "is_unfinished": replay.is_unfinished,
        "rounds": replay.rounds,
        "choice_positions": [at for at, _ in choices],
        **chances(moment.view(seat)),
    }


def _leaning(view: View, opponent: Opponent) -> dict[Action, float]:
    with opponent.blamed(view):
        driver = opponent.driver(seed=0)
        try:
            if isinstance(agent := driver.ready(), PolicyAgent) and not agent.temperature:
                agent.temperature = 1.0  # how far the network leans says more than which move it would make
            return driver.chances(view) if driver.has_policy else {driver.move(view): 1.0}
        finally:
            dismiss(driver.release())
