"""A picture of a card table: where each shape goes, and the whole as SVG for notebooks."""

from collections.abc import Iterable, Iterator
from html import escape

from fantan.engine.cards import Seat
from fantan.engine.game import Game, View
from fantan.engine.wording import SUITS, card_in_words, move_in_words
from fantan.render.scene import Scene, scene_of
from fantan.render.shapes import (
    CARD_HEIGHT,
    CARD_WIDTH,
    PIP_OUTLINES,
    Box,
    Label,
    Pip,
    Shape,
    card_back,
    card_face,
    rank_text,
)

WIDTH, HEIGHT = 1200, 688  # multiples of 16, as video encoders like
_MIDDLE_X, _MIDDLE_Y = WIDTH / 2, 356
_WOOD, FELT, SHADE, FAINT = "#4a2f1b", "#1d6b45", "#165537", "#4d9671"
CHALK, GOLD, _DARK = "#eef5ee", "#f5c542", "#1c1c22"
_LEAST_STEP = 20  # of a card in a hand that stays uncovered: enough for its index

# A seat's place: the centre of its name plate, and the room for its hand below it.
_BOTTOM, _TOP = (600, 548, 1000), (600, 78, 1000)
_LEFT, _RIGHT = (160, 280, 250), (1040, 280, 250)
_LOW_LEFT, _HIGH_LEFT = (160, 400, 250), (160, 230, 250)
_LOW_RIGHT, _HIGH_RIGHT = (1040, 400, 250), (1040, 230, 250)
_TOP_PAIR = ((430, 78, 300), (770, 78, 300))
_PLACES = {
    2: (_BOTTOM, _TOP),
    3: (_BOTTOM, _LEFT, _RIGHT),
    4: (_BOTTOM, _LEFT, _TOP, _RIGHT),
    5: (_BOTTOM, _LEFT, *_TOP_PAIR, _RIGHT),
    6: (_BOTTOM, _LOW_LEFT, _HIGH_LEFT, _TOP, _HIGH_RIGHT, _LOW_RIGHT),
    7: (_BOTTOM, _LOW_LEFT, _HIGH_LEFT, *_TOP_PAIR, _HIGH_RIGHT, _LOW_RIGHT),
    8: (_BOTTOM, _LOW_LEFT, _HIGH_LEFT, *((x, 78, 250) for x in (310, 600, 890)), _HIGH_RIGHT, _LOW_RIGHT),
}


def table_shapes(source: Game | View) -> Iterator[Shape]:
    """The picture from back to front. The viewer, or else seat 0, sits at the bottom."""
    scene = scene_of(source)
    yield Box(0, 0, WIDTH, HEIGHT, 0, _WOOD)
    yield Box(14, 14, WIDTH - 28, HEIGHT - 28, 70, FELT, SHADE, 4)
    yield Label(_MIDDLE_X, 40, 20, scene.title, CHALK)
    yield from _rows(scene) if scene.rows else _trick(scene)
    if scene.stock_size is not None:
        yield from _stock(scene.stock_size)
    if said := caption(scene):
        yield Label(_MIDDLE_X, 512, 16, said, CHALK)
    for seat in range(len(scene.seats)):
        yield from _name_plate(scene, seat)
        yield from _hand(scene, seat)


def caption(scene: Scene) -> str:
    """What the cards alone do not show."""
    names, last = [f"Seat {seat}" for seat in range(len(scene.seats))], scene.last_move
    if scene.sweeper is not None:
        return f"{names[scene.sweeper]} took every card that costs"
    if scene.trumps is not None:
        return f"{SUITS[scene.trumps].capitalize()} are trumps"
    if scene.asking is not None:
        return f"{names[scene.asking]} asks Seat {scene.mover} for a card"
    if scene.is_extra_turn:
        return f"Seat {scene.mover} has an extra turn"
    if last and last.kind in ("give", "decline"):
        return move_in_words(last, names, lambda card: f"the {card_in_words(card)}")
    return ""


def _place(scene: Scene, seat: Seat) -> tuple[int, int, int]:
    return _PLACES[len(scene.seats)][(seat - (scene.viewer or 0)) % len(scene.seats)]


def _name_plate(scene: Scene, seat: Seat) -> Iterator[Shape]:
    x, y, _ = _place(scene, seat)
    shown = scene.seats[seat]
    is_lit = seat == scene.mover or seat in scene.winners
    last = scene.last_move
    has_passed = last is not None and (last.seat, last.kind) == (seat, "pass")
    notes = [*shown.notes, *["passed"] * has_passed]
    counts = f"points {shown.score}    cards {shown.size}" + f"    passes {shown.passes}" * bool(scene.rows)
    ink = _DARK if is_lit else CHALK
    yield Box(x - 115, y - 18, 230, 42, 10, GOLD if is_lit else SHADE)
    yield Label(x, y - 6, 15, ", ".join([f"Seat {seat}", *notes]), ink)
    yield Label(x, y + 12, 13, counts, ink)


def _hand(scene: Scene, seat: Seat) -> Iterator[Shape]:
    x, y, room = _place(scene, seat)
    hand, size = scene.seats[seat].hand, scene.seats[seat].size
    fits = (room - CARD_WIDTH) // _LEAST_STEP + 1
    per_line = size if size <= fits or hand is None else -(-size // 2)
    step = min(CARD_WIDTH + 3 if hand else _LEAST_STEP, (room - CARD_WIDTH) / max(per_line - 1, 1))
    left = x - (CARD_WIDTH + step * (per_line - 1)) / 2
    for index in range(size):
        line, column = divmod(index, per_line)
        corner = left + step * column, y + 34 + (CARD_HEIGHT + 6) * line
        if hand is None:
            yield from card_back(*corner)
        else:
            yield from card_face(hand[index], *corner, GOLD if scene.legal >> hand[index] & 1 else None)


def _rows(scene: Scene) -> Iterator[Shape]:
    across, down = CARD_WIDTH + 4, CARD_HEIGHT + 6
    left = _MIDDLE_X - (across * max(map(len, scene.rows)) - 4) / 2
    top = _MIDDLE_Y - (down * len(scene.rows) - 6) / 2
    last_card = scene.last_move.action if scene.last_move else None
    for line, row in enumerate(scene.rows):
        for column, card in enumerate(row):
            x, y = left + across * column, top + down * line
            if scene.played >> card & 1:
                yield from card_face(card, x, y, GOLD if card == last_card else None)
            else:
                yield Box(x, y, CARD_WIDTH, CARD_HEIGHT, 4, SHADE)
                yield Label(x + CARD_WIDTH / 2, y + 19, 14, rank_text(card), FAINT)
                yield Pip(x + CARD_WIDTH / 2, y + 38, 13, card // 13, FAINT)


def _trick(scene: Scene) -> Iterator[Shape]:
    yield Box(_MIDDLE_X - 210, _MIDDLE_Y - 140, 420, 280, 140, SHADE)
    for seat, card in scene.trick:
        x, y, _ = _place(scene, seat)
        towards = complex(x - _MIDDLE_X, 2 * (y + 40 - _MIDDLE_Y))
        towards /= abs(towards)
        x_here = _MIDDLE_X + 140 * towards.real - CARD_WIDTH / 2
        y_here = _MIDDLE_Y + 85 * towards.imag - CARD_HEIGHT / 2
        yield from card_face(card, x_here, y_here, GOLD if seat == scene.trick_winner else None)
    if scene.trick:
        said = (
            f"Seat {scene.trick_winner} took it" if scene.is_trick_taken else f"Seat {scene.trick[0][0]} led"
        )
        yield Label(_MIDDLE_X, _MIDDLE_Y, 15, said, CHALK)


def _stock(size: int) -> Iterator[Shape]:
    x, y = _LEFT[0] - CARD_WIDTH / 2, _MIDDLE_Y - CARD_HEIGHT / 2
    yield Box(x, y, CARD_WIDTH, CARD_HEIGHT, 4, SHADE)
    for depth in range(min(size, 4)):
        yield from card_back(x - 2 * depth, y - 2 * depth)
    yield Label(_LEFT[0], y + CARD_HEIGHT + 16, 15, f"stock {size}", CHALK)


def table_svg(source: Game | View) -> str:
    """The picture as an SVG document, which is how a game or a view shows itself in a notebook."""
    return svg_document(table_shapes(source), WIDTH, HEIGHT, repr(source))


def svg_document(shapes: Iterable[Shape], width: int, height: int, title: str) -> str:
    pips = "".join(
        f'<g id="fantan-pip-{suit}">'
        + "".join(
            '<polygon points="' + " ".join(f"{x:.3f},{y:.3f}" for x, y in part) + '"/>' for part in parts
        )
        + "</g>"
        for suit, parts in enumerate(PIP_OUTLINES)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width * 3 // 4}" '
        f'height="{height * 3 // 4}" font-family="Helvetica,Arial,sans-serif" text-anchor="middle">'
        f"<title>{escape(title)}</title><defs>{pips}</defs>"
        f"{''.join(map(_svg_element, shapes))}</svg>"
    )


def _svg_element(shape: Shape) -> str:
    if isinstance(shape, Pip):
        place = f"translate({shape.x:.5g} {shape.y:.5g}) scale({shape.size})"
        return f'<use href="#fantan-pip-{shape.suit}" transform="{place}" fill="{shape.fill}"/>'
    place = f'x="{shape.x:.5g}" y="{shape.y:.5g}" fill="{shape.fill or "none"}"'
    if isinstance(shape, Label):
        return f'<text {place} dy=".35em" font-size="{shape.size}">{escape(shape.text)}</text>'
    line = f' stroke="{shape.line}" stroke-width="{shape.line_width}"' if shape.line else ""
    return f'<rect {place} width="{shape.width}" height="{shape.height}" rx="{shape.radius}"{line}/>'
