"""A view as a narrow picture, whose cards can be read on a phone: the seats, the table and the hand."""

from collections.abc import Iterator, Mapping, Sequence

from fantan.engine.cards import Action, Card, Seat, card_name
from fantan.engine.game import View
from fantan.render.scene import Scene, scene_of
from fantan.render.shapes import CARD_HEIGHT, CARD_WIDTH, Box, Label, Pip, Shape, card_face, rank_text
from fantan.render.svg import CHALK, FAINT, FELT, GOLD, SHADE, caption, svg_document

_WIDTH, _EDGE = 350, 10
_CARDS_A_LINE = 13
_STEP = (_WIDTH - 2 * _EDGE - CARD_WIDTH) / (_CARDS_A_LINE - 1)
_TEXT, _LINE = 14, 20
_RAISED = 12

Band = tuple[int, list[Shape]]  # its height, and its shapes with their top at 0


def close_up_svg(view: View, marks: Mapping[str, Action]) -> str:
    """The cards in `marks` are raised in the hand, each under its word."""
    scene, top, shapes = scene_of(view), _EDGE, []
    hand = scene.seats[view.seat].hand or []
    for height, band in (*_seats(scene), *_middle(scene), *_hand(view.seat, hand, marks)):
        shapes += [shape._replace(y=shape.y + top) for shape in band]
        top += height
    title = f"The table as Seat {view.seat} saw it, holding {' '.join(map(card_name, hand))}"
    return svg_document([Box(0, 0, _WIDTH, top + _EDGE, 10, FELT), *shapes], _WIDTH, top + _EDGE, title)


def _said(text: str, ink: str = CHALK) -> Band:
    return _LINE, [Label(_WIDTH / 2, _LINE / 2, _TEXT, text, ink)]


def _seats(scene: Scene) -> Iterator[Band]:
    for seat, it in enumerate(scene.seats):
        counts = f"points {it.score}, cards {it.size}" + f", passes {it.passes}" * bool(scene.rows)
        yield _said(f"Seat {seat}: {counts}", GOLD if seat == scene.mover else CHALK)
    if scene.stock_size is not None:
        yield _said(f"Stock: {scene.stock_size}")
    if said := caption(scene):
        yield _said(said)
    yield _EDGE, []


def _middle(scene: Scene) -> Iterator[Band]:
    for row in scene.rows:
        yield CARD_HEIGHT + 4, list(_row(scene, row))
    if scene.rows:
        return
    if not scene.trick:
        yield _said("No card is played yet")
        return
    yield _said(
        f"The last trick, taken by Seat {scene.trick_winner}" if scene.is_trick_taken else "The trick"
    )
    step, shapes = min(CARD_WIDTH + 14, (_WIDTH - 2 * _EDGE) / len(scene.trick)), []
    for turn, (seat, card) in enumerate(scene.trick):
        x = _WIDTH / 2 + step * (turn - (len(scene.trick) - 1) / 2)
        shapes += card_face(card, x - CARD_WIDTH / 2, 2)
        shapes.append(Label(x, CARD_HEIGHT + 14, _TEXT - 1, f"Seat {seat}", CHALK))
    yield CARD_HEIGHT + _LINE + 4, shapes


def _row(scene: Scene, row: Sequence[Card]) -> Iterator[Shape]:
    yield Box(_EDGE, 0, _STEP * (len(row) - 1) + CARD_WIDTH, CARD_HEIGHT, 4, SHADE)
    for place, card in enumerate(row):
        x = _EDGE + _STEP * place
        if scene.played >> card & 1:
            yield from card_face(card, x, 0)
        elif not (place and scene.played >> row[place - 1] & 1):  # or else its neighbour lies here
            yield Label(x + 11, 12, _TEXT, rank_text(card), FAINT)
            yield Pip(x + 11, 27, 11, card // 13, FAINT)


def _hand(seat: Seat, hand: Sequence[Card], marks: Mapping[str, Action]) -> Iterator[Band]:
    """Each word has a line of its own, since the cards may lie side by side."""
    yield _EDGE, []
    yield _said(f"The hand of Seat {seat}")
    for first in range(0, len(hand), _CARDS_A_LINE):
        cards = hand[first : first + _CARDS_A_LINE]
        left = (_WIDTH - CARD_WIDTH - _STEP * (len(cards) - 1)) / 2
        places = {card: left + _STEP * place for place, card in enumerate(cards)}
        for word, card in marks.items():
            if card in places:
                x = max(places[card] + 11, _EDGE + 4 * len(word))
                yield _LINE - 4, [Label(x, _LINE / 2 - 4, _TEXT, word, GOLD)]
        shapes = []
        for card, x in places.items():
            shapes += card_face(card, x, 0, GOLD) if card in marks.values() else card_face(card, x, _RAISED)
        yield CARD_HEIGHT + _RAISED + 4, shapes
