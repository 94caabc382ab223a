"""A table as text, and the environments' render modes."""

import os
import re
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fantan.engine.cards import PASS, SUIT_SYMBOLS, Action, card_name, cards_in
from fantan.engine.game import Game, View
from fantan.engine.wording import move_in_words
from fantan.render.names import table_names
from fantan.render.scene import Scene, scene_of
from fantan.support.errors import InputError, printable
from fantan.support.parsing import switch

_FANCY = SUIT_SYMBOLS + "╭╮╰╯│─·▒"
_PLAIN = str.maketrans(_FANCY, "CDHS++++|-.#")
_COLOUR_CODE = re.compile(r"\x1b\[\d+m")
_CARDS_A_LINE = 13


def render(source: Game | View, mode: str | None) -> str | NDArray[np.uint8] | None:
    """What an environment's `render()` gives."""
    if mode == "rgb_array":
        from fantan.render.image import render_image  # only now, since Pillow takes a while to load

        return render_image(source)
    if mode == "ansi":
        return render_text(source)
    if mode == "human":
        print(render_text(source), end="\n\n")
        return None
    raise InputError("to render, make the environment with render_mode='ansi', 'human' or 'rgb_array'")


def render_text(
    source: Game | View,
    *,
    names: Sequence[str] | None = None,
    colour: bool | None = None,
    unicode: bool | None = None,
    title: str | None = None,
) -> str:
    """The table as lines of text. A game shows every hand, and a view its own.

    `names` label the seats, and `title` heads a game of one round.
    `colour` and `unicode` default to what standard output can show.
    """
    scene = scene_of(source, title and printable(title))
    if names is None:
        names = [f"Seat {seat}" for seat in range(len(scene.seats))]
    if len(names) != len(scene.seats):
        raise InputError(f"give {len(scene.seats)} names, one for each seat, not {len(names)}")
    writer = _Writer(
        scene,
        table_names(names),
        _shows_colour() if colour is None else switch(colour, "colour"),
        _shows_symbols() if unicode is None else switch(unicode, "unicode"),
    )
    return "\n".join(line.rstrip() for line in writer.lines())


def _shows_colour() -> bool:
    is_terminal = sys.stdout is not None and sys.stdout.isatty()
    if is_terminal and sys.platform == "win32":
        from rich.console import detect_legacy_windows

        is_terminal = not detect_legacy_windows()  # whose console would print the codes themselves
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _shows_symbols() -> bool:
    try:
        _FANCY.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except (UnicodeError, LookupError):
        return False
    return True


class _Writer:
    def __init__(self, scene: Scene, names: list[str], colour: bool, unicode: bool) -> None:
        self._scene = scene
        self._names = names
        self._colour = colour
        self._unicode = unicode

    def lines(self) -> list[str]:
        scene = self._scene
        middle = self._rows() if scene.rows else self._trick()
        if scene.stock_size is not None:
            middle.append(f"Stock: {scene.stock_size}")
        if scene.trumps is not None:
            middle.append(f"Trumps: {self._sign(SUIT_SYMBOLS[scene.trumps])}")
        return [scene.title, *self._framed(middle), *self._seats(), *self._outcome()]

    def _sign(self, text: str) -> str:
        return text if self._unicode else text.translate(_PLAIN)

    def _card(self, action: Action) -> str:
        if action == PASS:
            return "pass"
        text = card_name(action)[0] + self._sign(SUIT_SYMBOLS[action // 13])
        return f"\x1b[31m{text}\x1b[0m" if self._colour and action // 13 in (1, 2) else text

    def _framed(self, lines: list[str]) -> list[str]:
        lengths = [len(_COLOUR_CODE.sub("", line)) for line in lines]
        width, side = max(3 * _CARDS_A_LINE - 1, *lengths), self._sign("│")
        return [
            self._sign(f"╭{'─' * (width + 4)}╮"),
            *(f"{side}  {line}{' ' * (width - n)}  {side}" for line, n in zip(lines, lengths, strict=True)),
            self._sign(f"╰{'─' * (width + 4)}╯"),
        ]

    def _rows(self) -> list[str]:
        played = self._scene.played
        return [
            " ".join(self._card(card) if played >> card & 1 else self._sign(" ·") for card in row)
            for row in self._scene.rows
        ]

    def _trick(self) -> list[str]:
        scene = self._scene
        verb = "took the trick" if scene.is_trick_taken else "winning"
        width = max(map(len, self._names))
        return [
            f"{self._names[seat]:{width}}  {self._card(card)}  {verb if seat == scene.trick_winner else ''}"
            for seat, card in scene.trick
        ] or ["No card is played yet"]

    def _seats(self) -> list[str]:
        scene = self._scene
        labels = [
            name + "".join(f" ({note})" for note in shown.notes if note in ("dealer", "out"))
            for name, shown in zip(self._names, scene.seats, strict=True)
        ]
        width = max(map(len, labels))
        lines = [f"  {'':{width}}  Points{'  Passes' * bool(scene.rows)}  Cards"]
        for seat, shown in enumerate(scene.seats):
            start = f"{'>' if seat == scene.mover else ' '} {labels[seat]:{width}}  {shown.score:6}"
            start += f"  {shown.passes:6}" * bool(scene.rows) + f"  {shown.size:5}  "
            cards = (
                [self._sign("▒▒")] * shown.size if shown.hand is None else list(map(self._card, shown.hand))
            )
            for first in range(0, max(len(cards), 1), _CARDS_A_LINE):
                lines.append(start + " ".join(cards[first : first + _CARDS_A_LINE]))
                start = " " * len(start)
        return lines

    def _outcome(self) -> list[str]:
        scene = self._scene
        lines = []
        if scene.last_move and scene.rows:
            lines.append(move_in_words(scene.last_move, self._names, self._card) + ".")
        if scene.sweeper is not None:
            lines.append(f"{self._names[scene.sweeper]} took every card that costs.")
        if scene.mover is None:
            winners = " and ".join(self._names[seat] for seat in scene.winners)
            return [*lines, f"{winners} {'wins' if len(scene.winners) == 1 else 'share the win'}."]
        choices = " ".join(map(self._card, cards_in(scene.legal)))
        duty = "move again" if scene.is_extra_turn else "move"
        if scene.asking is not None:
            duty = f"give {self._names[scene.asking]} a card"
        return [*lines, f"{self._names[scene.mover]} to {duty}{': ' + choices if choices else '.'}"]
