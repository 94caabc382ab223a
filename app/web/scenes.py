"""A position as the page draws it. All of it comes from one seat's view and the public score sheet."""

from collections.abc import Iterable, Sequence
from typing import Any

from fantan.app.table.game import Moment
from fantan.app.table.names import addressed
from fantan.app.web.controls import idle_notes
from fantan.engine.cards import PASS, SEVEN, SUIT_LETTERS, Card, CardSet, Seat, card_name, cards_in
from fantan.engine.description import RowRound, TrickRound
from fantan.engine.game import View, position_of
from fantan.engine.history import Move
from fantan.engine.position import Position
from fantan.engine.taken_tricks import TakenTrick, taken_tricks
from fantan.engine.wording import aim, card_in_words, move_in_words, rules_in_full, taken_out, task
from fantan.render.scene import Scene, scene_of

_SUIT_PLACES = (0, 1, 3, 2)  # clubs, diamonds, spades, hearts: black and red by turns


def describe(moment: Moment, seat: Seat, names: Sequence[str], all_hands: bool = False) -> dict[str, Any]:
    """With `all_hands`, which is for replays, every hand and every gift is shown."""
    view = moment.view(seat)
    scene, position = scene_of(view), position_of(view)
    told = Position(moment.rules, moment.rounds[-1]) if all_hands else position
    tricks, drawn = taken_tricks(position), _just_drawn(view)
    return {
        "round": _round(view, moment.round_title(view.round)),
        "seat": seat,
        "dealer": view.dealer,
        "mover": view.current_player,
        "winners": scene.winners,
        "seats": [
            {
                "name": name,
                "cards": it.size,
                "score": it.score,
                "passes": it.passes,
                "tricks": sum(trick.taker == at for trick in tricks),
                "out": "out" in it.notes,
                **({"hand": _held(scene_of(moment.view(at)))} if all_hands else {}),
            }
            for at, (name, it) in enumerate(zip(names, scene.seats, strict=True))
        ],
        "hand": _held(scene),
        "legal": [card_name(action) for action in view.legal_actions],
        "drawn": None if drawn is None else card_name(drawn),
        "moves": _written(told.history),
        "move_kinds": view.move_kinds,
        "gifts": [(giver, receiver, card_name(card)) for giver, receiver, card in told.gifts],
        "asking": view.asking,
        "is_extra_turn": view.is_extra_turn,
        "event": addressed(_event(told, scene, tricks, drawn, names)),
        "notes": idle_notes(moment.rules, view.round),
        "trick": [] if scene.is_trick_taken else _written(scene.trick),
        "last_trick": {"plays": _written(tricks[-1].moves), "taker": tricks[-1].taker} if tricks else None,
        "card_points": _card_points(position, [*view.hand, *(card for _, card in scene.trick)]),
        "stock": scene.stock_size,
        **_of_rows(position, scene),
        **_of_tricks(position, len(tricks)),
        "sheet": [
            {"title": title, "points": points, "current": at == view.round_index}
            for at, (title, points) in enumerate(moment.sheet())
        ],
    }


def _held(scene: Scene) -> list[str]:
    """The viewer's cards in the order in which a player would hold them."""
    assert scene.viewer is not None
    return [card_name(card) for card in sorted(scene.seats[scene.viewer].hand or (), key=_place)]


def _place(card: Card) -> int:
    return _SUIT_PLACES[card // 13]


def _written(moves: Iterable[Move]) -> list[tuple[Seat, str]]:
    return [(seat, card_name(action)) for seat, action in moves]


def _round(view: View, title: str) -> dict[str, Any]:
    rules = view.rules
    place = f"Femkamp, round {view.round_index + 1} of {len(rules.rounds)}" if "order" in rules else None
    return {
        "title": title,
        "place": f"{place}, sheet {view.sheet + 1}" if view.sheet else place,
        "aim": aim(rules, view.round),
        "task": task(rules, view.round),
        "how_to_play": rules_in_full(rules, view.round),
        "taken_out": taken_out(rules, view.round),
    }


def _event(
    told: Position, scene: Scene, tricks: list[TakenTrick], drawn: Card | None, names: Sequence[str]
) -> str:
    """What has just happened."""
    if scene.sweeper is not None:
        return f"{names[scene.sweeper]} took every card that costs."
    if scene.is_trick_taken:
        return f"{names[tricks[-1].taker]} took the trick."
    if not told.history:
        return f"{names[told.dealer]} dealt."
    move = move_in_words(told.log[-1], names, lambda card: f"the {card_in_words(card)}")
    return f"{move}." if drawn is None else f"{move}, and drew the {card_in_words(drawn)}."


def _just_drawn(view: View) -> Card | None:
    draws, moves = view.draws, view.history
    drew = draws and moves[-1] == (view.seat, PASS) and moves.count(moves[-1]) == len(draws)
    return draws[-1] if drew else None


def _card_points(position: Position, cards: Iterable[Card]) -> dict[str, int]:
    """What these cards cost, unless all in the deck cost the same."""
    points = position.description.card_points
    differ = len({points[card] for card in cards_in(position.deck)}) > 1
    return {card_name(card): points[card] for card in cards if differ and points[card]}


def _of_rows(position: Position, scene: Scene) -> dict[str, Any]:
    round = position.description
    if not isinstance(round, RowRound):
        return dict.fromkeys(("rows", "pot"))
    return {
        "rows": [_row(round, scene, row) for row in sorted(scene.rows, key=lambda row: _place(row[0]))],
        "pot": sum(position.passes) if round.scoring == "pot" else None,
    }


def _row(round: RowRound, scene: Scene, row: list[Card]) -> dict[str, Any]:
    """Only played cards are named. Rows that lack their king are padded, so that the ranks line up."""
    slots = [card_name(card) if scene.played >> card & 1 else None for card in row]
    return {
        "suit": _suit(1 << row[0]),
        "slots": slots + [None] * (max(map(len, scene.rows)) - len(row)),
        "start": 0 if round.base else [card % 13 for card in row].index(SEVEN),
    }


def _of_tricks(position: Position, taken: int) -> dict[str, Any]:
    round = position.description
    if not isinstance(round, TrickRound):
        return dict.fromkeys(("trumps", "barred_lead", "trick_points"))
    is_broken, points = round.until_broken and position.played & round.no_lead, round.trick_points
    return {
        "trumps": _suit(round.trumps),
        "barred_lead": None if is_broken else _suit(round.no_lead),
        "trick_points": points[taken] if len(set(points)) > 1 and taken < len(points) else None,
    }


def _suit(cards: CardSet) -> str | None:
    return SUIT_LETTERS[cards_in(cards)[0] // 13] if cards else None
