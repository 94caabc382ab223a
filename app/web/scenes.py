"""A position as the page draws it. All of it comes from one seat's view and the public score sheet."""

from collections.abc import Iterable, Sequence
from typing import Any

from fantan.agents.search.advice import advise
from fantan.app.table.game import Moment
from fantan.app.web.limits import ADVICE_WORLDS
from fantan.engine.cards import PASS, SEVEN, SUIT_LETTERS, Card, Seat, card_name, cards_in
from fantan.engine.game import View
from fantan.engine.history import Move
from fantan.engine.wording import aim, rules_in_full, taken_out, task, title
from fantan.render.scene import Scene, scene_of
from fantan.support.errors import InputError

_SUIT_PLACES = (0, 1, 3, 2)  # clubs, diamonds, spades, hearts: black and red by turns
_ROUNDING = 1e-12


def describe(position: Moment, seat: Seat, names: Sequence[str]) -> dict[str, Any]:
    view = position.view(seat)
    scene, moves = scene_of(view), view.history
    takers = _takers(scene, moves)
    taken = len(takers) * view.players
    return {
        "round": _round(view, scene),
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
                "tricks": takers.count(at),
            }
            for at, (name, it) in enumerate(zip(names, scene.seats, strict=True))
        ],
        "hand": held(view),
        "legal": [card_name(action) for action in view.legal_actions],
        "drawn": _just_drawn(view, moves),
        "moves": _written(moves),
        "rows": [_row(view, scene, row) for row in sorted(scene.rows, key=lambda row: _place(row[0]))]
        or None,
        "stock": scene.stock_size,
        "pot": sum(it.passes for it in scene.seats) if view.rules.get("scoring") == "pot" else None,
        "trick": [] if scene.is_trick_taken else _written(scene.trick),
        "last_trick": (
            {"plays": _written(moves[taken - view.players : taken]), "taker": takers[-1]} if takers else None
        ),
        "sheet": [
            {"title": title(name), "points": points, "current": at == view.round_index}
            for at, (name, points) in enumerate(position.sheet())
        ],
    }


def held(view: View) -> list[str]:
    """The seat's cards in the order in which a player would hold them."""
    return [card_name(card) for card in sorted(scene_of(view).seats[view.seat].hand or (), key=_place)]


def choices(view: View) -> list[dict[str, Any]]:
    """The legal actions with their expected points, best first."""
    return [
        {"action": card_name(advice.action), "points": advice.points, "error": advice.points_error}
        for advice in advise(view, ADVICE_WORLDS)
    ]


def chances(view: View) -> dict[str, Any]:
    """The chance that each seat holds each card, and that it lies in the stock."""
    try:
        scene, by_seat = scene_of(view), view.card_chances()
    except InputError:  # a game of pips has ended
        return {"chances": None, "stock_chances": None}
    unplayed = cards_in(view.rules.deck(view.round) & ~scene.played)
    in_stock = {card: 1 - float(by_seat[:, card].sum()) for card in unplayed}
    return {
        "chances": [
            {card_name(card): chance for card, chance in enumerate(row) if chance > 0}
            for row in by_seat.tolist()
        ],
        "stock_chances": (
            {card_name(card): chance for card, chance in in_stock.items() if chance > _ROUNDING}
            if scene.stock_size
            else None
        ),
    }


def _place(card: Card) -> int:
    return _SUIT_PLACES[card // 13]


def _written(moves: Iterable[Move]) -> list[tuple[Seat, str]]:
    return [(seat, card_name(action)) for seat, action in moves]


def _round(view: View, scene: Scene) -> dict[str, Any]:
    rules = view.rules
    place = f"Femkamp, round {view.round_index + 1} of {len(rules.rounds)}" if "order" in rules else None
    return {
        "title": title(view.round),
        "place": f"{place}, sheet {view.sheet + 1}" if view.sheet else place,
        "aim": aim(rules, view.round),
        "task": task(rules, view.round),
        "how_to_play": rules_in_full(rules, view.round),
        "taken_out": taken_out(rules, view.round),
    }


def _takers(scene: Scene, moves: Sequence[Move]) -> list[Seat]:
    """Who took each finished trick: whoever led the next."""
    if scene.trick_winner is None:
        return []
    players = len(scene.seats)
    return [seat for seat, _ in moves[players::players]] + [scene.trick_winner] * scene.is_trick_taken


def _just_drawn(view: View, moves: Sequence[Move]) -> str | None:
    draws = view.draws
    drew = draws and moves[-1] == (view.seat, PASS) and moves.count(moves[-1]) == len(draws)
    return card_name(draws[-1]) if drew else None


def _row(view: View, scene: Scene, row: list[Card]) -> dict[str, Any]:
    """Only played cards are named. Rows that lack their king are padded, so that the ranks line up."""
    slots = [card_name(card) if scene.played >> card & 1 else None for card in row]
    return {
        "suit": SUIT_LETTERS[row[0] // 13],
        "slots": slots + [None] * (max(map(len, scene.rows)) - len(row)),
        "start": 0 if "base" in view.rules else SEVEN - row[0] % 13,
    }
