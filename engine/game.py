"""One game, played a move at a time, and its views."""

from typing import Any

import numpy as np

from fantan.engine import state as s
from fantan.engine.actions import named_action, why_illegal
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.blank import blank_state
from fantan.engine.cards import NO_ACTION, PASS, Action, Seat, card_name, cards_in
from fantan.engine.compile.jit import inner, kernel
from fantan.engine.deals import Deal, lay_deal, read_deals
from fantan.engine.display import Drawable
from fantan.engine.moves import NO_SEAT, play, play_to_choice
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.position import Position
from fantan.engine.rng import Key
from fantan.engine.rounds import finish_round, start_game
from fantan.engine.rules import Rules
from fantan.engine.state import State
from fantan.engine.view import SeatView, known_state
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.parsing import whole_number

RECORD_FORMAT = 1
SCORED, ROUND_OVER, REFUSED = MAX_PLAYERS, 2 * MAX_PLAYERS, 2 * MAX_PLAYERS + 1  # see `play_if_legal`


def deal_game(rules: Rules, key: Key, deals: object = None) -> "Game":
    """The game that a key stands for. Deal n of a seed has the key `subkey(stream_key(seed), n)`."""
    return game_from_deals(rules, () if deals is None else read_deals(rules, deals), key)


def game_from_deals(rules: Rules, given: tuple[Deal, ...], key: Key = 0) -> "Game":
    """A game of deals that are already checked. Any later rounds come from the key."""
    state = blank_state(rules)
    _start(state, key)
    if given:
        lay_deal(state, given[0])
    return Game(rules, state, given[1:])


class Game(Drawable):
    """A game with all its cards. Give agents a `view`, never the game. Games come from `new_game`."""

    def __init__(self, rules: Rules, state: State, later_deals: tuple[Deal, ...] = ()) -> None:
        self._rules = rules
        self._state = state
        self._scores = slice(s.SCORE, s.SCORE + rules.players)
        self._later_deals = later_deals
        self._past_rounds: tuple[State, ...] = ()  # each as it ended, and never changed again

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def players(self) -> int:
        return self._rules.players

    @property
    def current_player(self) -> Seat | None:
        """The seat to move; None once the game is over."""
        mover = self._state.item(s.MOVER)
        return None if mover == s.NOBODY else mover

    @property
    def is_over(self) -> bool:
        return self._state.item(s.WINNERS) != 0

    @property
    def scores(self) -> list[int]:
        """Penalty points so far, by seat. Lower is better."""
        scores: list[int] = self._state[self._scores].tolist()
        return scores

    @property
    def winners(self) -> list[Seat]:
        """Empty until the game is over."""
        return cards_in(self._state.item(s.WINNERS))

    def legal_actions(self) -> list[Action]:
        return cards_in(self._state.item(s.LEGAL))

    def apply(self, action: Action | str) -> None:
        """Make the current player's move. An illegal one raises IllegalMove and changes nothing."""
        if type(action) is not int or not 0 <= action <= PASS:
            action = named_action(action)
        outcome = play_if_legal(self._state, action)
        if outcome == REFUSED:
            raise IllegalMove(why_illegal(self._state, action))
        if outcome == ROUND_OVER:
            end_round(self)

    def view(self, seat: Seat) -> "View":
        """What this seat knows now."""
        if type(seat) is not int or not 0 <= seat < self.players:
            seat = whole_number(seat, "seat", 0, self.players - 1)
        return View(self._rules, self._state, seat)

    def clone(self) -> "Game":
        """An independent game at the same position, with the same rounds to come."""
        twin = Game(self._rules, self._state.copy(), self._later_deals)
        twin._past_rounds = self._past_rounds
        return twin

    __copy__ = clone

    def record(self) -> dict[str, Any]:
        """The game so far as plain JSON values, complete enough to replay without the seed."""
        rounds = round_states(self)
        if rounds[0][s.ROUND_INDEX] or rounds[0][s.SHEET]:
            raise InputError("this game was sampled after its first round, so it has no whole record")
        return {
            "format": RECORD_FORMAT,
            "game": self._rules.game,
            "players": self.players,
            "rules": self._rules.options,
            "agents": [f"player_{seat}" for seat in range(self.players)],
            "rounds": [_round_record(Position(self._rules, state)) for state in rounds],
            "scores": self.scores,
            "winners": self.winners,
        }

    def __repr__(self) -> str:
        turn = "over" if self.is_over else f"seat {self.current_player} to move"
        return f"<Game of {self._rules.game}, {turn}, scores {self.scores}>"


class View(SeatView):
    """One seat's knowledge at one moment. It is immutable, and holds no hidden card and no seed.

    Views come from `game.view(seat)` and from the environments.
    """

    __slots__ = ()

    def sample(self, rng: np.random.Generator) -> Game:
        """A game at this very position, its hidden cards uniform over the deals that agree with the view.

        After a gift between two other seats they are only nearly uniform. Later rounds come from `rng`.
        """
        if not isinstance(rng, np.random.Generator):
            raise InputError(
                f"sample needs a generator, as in numpy.random.default_rng(1), not {quoted(rng)}"
            )
        key = int(rng.integers(-(1 << 63), 1 << 63))
        return Game(self._rules, sample_worlds(known_state(self), self._seat, key, 1)[0])


def mover_view(rules: Rules, state: State) -> View:
    return View(rules, state, state.item(s.MOVER))


def position_of(source: Game | View) -> Position:
    return Position(source.rules, live_state(source) if isinstance(source, Game) else known_state(source))


def live_state(game: Game) -> State:
    """The game's own state row, for the package's kernels to read."""
    return game._state


def round_states(game: Game) -> tuple[State, ...]:
    """Each finished round as it ended, then the round in play. For reading only."""
    return (*game._past_rounds, game._state)


def play_forced(game: Game, always_asked: int = NO_SEAT) -> None:
    """Play until the game is over, a seat has a choice, or one of the set `always_asked` is to move."""
    while _play_forced(game._state, always_asked):
        end_round(game)


def end_round(game: Game) -> None:
    """After a round's last move: go on to the next round, or name the winners."""
    ended = game._state.copy()
    _finish(game._state)
    if game.is_over:
        return
    game._past_rounds += (ended,)
    if game._later_deals:
        lay_deal(game._state, game._later_deals[0])
        game._later_deals = game._later_deals[1:]


def _round_record(ended: Position) -> dict[str, Any]:
    return {
        "round": ended.round,
        **({"sheet": ended.sheet} if ended.rules.get("tie") == "replay" else {}),
        **ended.first_deal.as_record(),
        "moves": [card_name(action) for _, action in ended.history],
        "points": ended.round_points,
    }


@kernel
def _play_forced(state: State, always_asked: int) -> bool:
    """Returns whether that ended the round."""
    return play_to_choice(state, NO_ACTION, always_asked) > 0 and bool(state[s.MOVER] == s.NOBODY)


@kernel
def _start(state: State, key: Key) -> None:
    start_game(state, key)


@kernel
def play_if_legal(state: State, action: Action) -> int:
    """Returns the next mover, plus SCORED if a score changed; or else ROUND_OVER or REFUSED."""
    if action >> 6 or not state[s.LEGAL] >> action & 1:
        return REFUSED
    before = _score_hash(state)
    play(state, action)
    if state[s.MOVER] == s.NOBODY:
        return ROUND_OVER
    return int(state[s.MOVER]) + SCORED * (_score_hash(state) != before)


@inner
def _score_hash(state: State) -> Key:
    """Stands in for a copy of the scores, which a kernel cannot make."""
    key = state[s.PLAYERS]
    for seat in range(state[s.PLAYERS]):
        key = key * 0x5851F42D4C957F2D + state[s.SCORE + seat]
    return int(key)


@kernel
def _finish(state: State) -> None:
    finish_round(state)
