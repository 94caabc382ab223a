"""One person's game against bots, in the browser or the terminal. It stops after each round."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from fantan.agents.coverage import require_within
from fantan.agents.driver import Driver, dismiss
from fantan.app.table.names import seat_names
from fantan.app.table.opponents import CHAMPION, BotFailure, Opponent
from fantan.configs.titles import game_title
from fantan.engine.cards import Action, Seat
from fantan.engine.game import View, deal_game, round_states
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.position import Position
from fantan.engine.rng import stream_key, subkey
from fantan.engine.rules import Rules
from fantan.engine.state import State
from fantan.render.scene import round_title
from fantan.support.errors import IllegalMove, InputError

PERSON: Seat = 0


class Moment(NamedTuple):
    """A moment of a game. Unlike a game, it can rest on a round that has just ended."""

    rules: Rules
    rounds: tuple[State, ...]  # the earlier rounds as they ended, then the one that is shown
    title: str  # the game's

    def view(self, seat: Seat) -> View:
        return View(self.rules, self.rounds[-1], seat)

    def round_title(self, round: str) -> str:
        return round_title(self.rules, round, self.title)

    def sheet(self) -> list[tuple[str, list[int] | None]]:
        """The current score sheet: each round's title and points by seat, which are None until it begins."""
        begun = self.rounds[-1 - Position(self.rules, self.rounds[-1]).round_index :]
        points = [Position(self.rules, state).round_points for state in begun]
        return list(zip_longest(map(self.round_title, self.rules.rounds), points))


class TableGame:
    """The person has seat 0, and `opponents` fill the other seats in turn. It is deal `number` of `seed`.

    `source` is the rules file or the preset after which it is called.
    """

    def __init__(
        self,
        rules: Rules,
        opponents: Sequence[Opponent],
        name: str,
        seed: int | None,
        number: int = 0,
        source: str | None = None,
    ) -> None:
        if not 1 <= len(opponents) < rules.players:
            raise InputError(f"name 1 to {rules.players - 1} opponents for {rules.players} players")
        for opponent in opponents:
            require_within(opponent.limit, rules, opponent.label)
        self.rules = rules
        self.title = game_title(rules, source)
        self.opponents = {seat: opponents[(seat - 1) % len(opponents)] for seat in range(1, rules.players)}
        self.name = name.strip()
        self.names = seat_names([self.name or "You", *(bot.label for bot in self.opponents.values())])
        self.step = 0  # counts every change, so that a request can say which position it answers
        self._game = deal_game(rules, subkey(stream_key(seed), number))
        self._key = subkey(stream_key(seed, "opponents"), number)
        self._drivers = {seat: self._driver(bot, seat) for seat, bot in self.opponents.items()}
        self._stood_in_for: set[Seat] = set()
        self._replaced: set[Opponent] = set()  # the stand-in plays all their seats from now on
        self._rounds_shown = 1

    @property
    def moment(self) -> Moment:
        return Moment(self.rules, round_states(self._game)[: self._rounds_shown], self.title)

    @property
    def mover(self) -> Seat | None:
        """None between rounds, and once the game is over."""
        return self._game.current_player if len(round_states(self._game)) == self._rounds_shown else None

    @property
    def is_over(self) -> bool:
        return self._game.is_over

    def play(self, action: Action | str) -> None:
        """Make the person's move."""
        if self.mover != PERSON:  # checked first, since the game's own refusal lists the mover's cards
            raise IllegalMove("it is not your turn")
        self.apply(action)

    def think(self) -> Action:
        """The move of the bot whose turn it is. This may take long, and leaves the game as it is."""
        seat = self.mover
        assert seat in self.opponents
        if self.opponents[seat] in self._replaced:
            return self.think_instead()
        view = self._game.view(seat)
        try:
            with self.opponents[seat].blamed(view):
                return self._drivers[seat].move(view)
        except BotFailure as failure:
            dismiss(self._drivers[seat].release())  # so that another try starts a dead program anew
            failure.stand_in = CHAMPION.label
            raise

    def think_instead(self, from_now_on: bool = False) -> Action:
        """The stand-in's move for the bot whose turn it is."""
        seat = self.mover
        assert seat in self.opponents
        self._stood_in_for.add(seat)
        if from_now_on:
            self._replaced.add(self.opponents[seat])
        return self._driver(CHAMPION, MAX_PLAYERS + self.step).move(self._game.view(seat))

    def apply(self, action: Action | str) -> None:
        self._game.apply(action)
        self.step += 1

    def begin_next_round(self) -> None:
        assert self.mover is None and not self.is_over
        self._rounds_shown += 1
        self.step += 1

    def record(self) -> dict[str, Any]:
        """A seat's name says if the stand-in moved there, so that the bot is not judged by those moves."""
        bots = [
            f"{bot.record_name} + {CHAMPION.record_name}" if seat in self._stood_in_for else bot.record_name
            for seat, bot in self.opponents.items()
        ]
        return self._game.record() | {"agents": [self.name or "person", *bots]}

    def close(self) -> None:
        """End the bots' processes. If the game goes on, they are started anew."""
        for driver in self._drivers.values():
            dismiss(driver.release())

    def _driver(self, bot: Opponent, number: int) -> Driver:
        return bot.driver(subkey(self._key, number) % 2**63)
