"""The real choices of a recorded game, and a judge's verdict on each."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from fantan.agents.search.judge import Judge, Verdict
from fantan.engine.cards import PASS, Action, Seat, parse_card
from fantan.engine.description import TrickRound
from fantan.engine.game import View, position_of, round_states
from fantan.engine.records import CheckedRecord

STAGES = ("early", "middle", "late")
KINDS = ("lead", "follow", "discard", "opening", "extending", "passing", "giving")


class Choice(NamedTuple):
    """A turn with more than one legal action. Rounds and moves count from 1, as in `fantan replay`."""

    round: int
    move: int  # within the round
    view: View  # the mover's
    played: Action

    @property
    def stage(self) -> str:
        """By the thirds of the deck that have been played."""
        position = position_of(self.view)
        return STAGES[len(STAGES) * position.played.bit_count() // position.deck.bit_count()]

    @property
    def kind(self) -> str:
        view, suit = self.view, self.played // 13
        if isinstance(position_of(view).description, TrickRound):
            return "lead" if not view.trick else "follow" if view.trick[0][1] // 13 == suit else "discard"
        if view.asking is not None:
            return "giving"
        if self.played == PASS:
            return "passing"
        return "extending" if view.rows[suit] else "opening"


def choices_in(record: CheckedRecord, seats: Container[Seat] | None = None) -> Iterator[Choice]:
    """Those of some seats, or of all, in order."""
    for game, move in record.positions():
        mover = game.current_player
        if move is None or mover is None or (seats is not None and mover not in seats):
            continue
        view = game.view(mover)
        if len(view.legal_actions) > 1:
            yield Choice(len(round_states(game)), len(view.history) + 1, view, parse_card(move))


def judged_choices(
    record: CheckedRecord, judge: Judge, seats: Container[Seat] | None = None
) -> Iterator[tuple[Choice, Verdict]]:
    """Each is judged only when it is asked for. The record must have passed its `check`."""
    for choice in choices_in(record, seats):
        yield choice, judge.verdict(choice.view, choice.played)
