"""A recorded game, told move by move."""

from collections.abc import Iterator
from itertools import pairwise

from fantan.configs.rule_flags import rule_flags
from fantan.configs.titles import game_title
from fantan.engine.cards import HIDDEN, Seat, card_name
from fantan.engine.game import Game, position_of, round_states
from fantan.engine.records import CheckedRecord
from fantan.engine.rules import has_gifts
from fantan.engine.taken_tricks import sweeper, taken_tricks
from fantan.render.names import shortened
from fantan.render.text import render_text
from fantan.support.errors import printable

_LONGEST_NAME = 21


def narrate(record: CheckedRecord, seat: Seat | None, every_table: bool) -> Iterator[str]:
    """Each round's deal, moves and points. With a seat, nothing that it could not see."""
    labels = shortened([printable(name) for name in record.agents], _LONGEST_NAME)
    names = [f"{name} #{place}" for place, name in enumerate(labels)]

    def table(game: Game) -> str:
        shown = game if seat is None else game.view(seat)
        return f"\n{render_text(shown, names=names, title=game_title(record.rules))}\n"

    yield ", ".join([f"{record.rules.game} for {record.rules.players} players", *rule_flags(record.rules)])
    last, width = None, len(card_name(HIDDEN)) if has_gifts(record.rules) else 4
    positions = ((game.clone(), move) for game, move in record.positions())
    for (before, move), (last, _) in pairwise(positions):
        mover, index = before.current_player, len(round_states(before)) - 1
        assert mover is not None and move is not None
        number = len(before.view(mover).history) + 1
        if every_table or number == 1:
            yield table(before)
        ended = Game(record.rules, round_states(last)[index])  # this round's, also once the next is dealt
        effects = _effects(before, ended, names, seat)
        seen = card_name(ended.view(mover if seat is None else seat).history[-1][1])
        yield f"{number:4}. {names[mover]:{max(map(len, names))}}  {seen:{width}}  {effects}".rstrip()
        if ended.current_player is None and len(record.rules.rounds) > 1:
            yield f"Round {index + 1}: {_by_seat(names, record.rounds[index]['points'])}"
    last = last or record.check()
    yield table(last)
    yield f"{'Scores' if last.is_over else 'The record stops here'}: {_by_seat(names, last.scores)}"


def _effects(before: Game, after: Game, names: list[str], seat: Seat | None) -> str:
    mover = before.current_player or 0
    was, now = before.view(mover), after.view(mover)
    effects = []
    if now.stock_size < was.stock_size:
        effects.append(f"draws {card_name(now.draws[-1]) if seat in (None, mover) else 'a card'}")
    position = position_of(after)
    if was.asking is not None:
        effects.append(f"given to {names[was.asking]}")
    if was.is_extra_turn:
        effects.append("declines the extra turn" if now.move_kinds[-1] == "decline" else "an extra turn")
    if not now.trick and (tricks := taken_tricks(position)):
        effects.append(f"{names[tricks[-1].taker]} takes the trick")
    if (swept_by := sweeper(position)) is not None:
        effects.append(f"{names[swept_by]} has every card that costs")
    if not now.hand and now.current_player is not None and any(now.rows):
        effects.append("is out")
    changes = zip(names, was.scores, now.scores, strict=True)
    effects += [f"{new - old:+} to {name}" for name, old, new in changes if new != old]
    return ", ".join(effects)


def _by_seat(names: list[str], points: list[int]) -> str:
    return ", ".join(f"{name} has {amount}" for name, amount in zip(names, points, strict=True))
