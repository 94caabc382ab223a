"""What a bot's author needs in order to find a fault: the position, and the lines of code."""

from traceback import walk_tb

from fantan.engine.cards import card_name
from fantan.engine.game import View

_MOST_FRAMES = 8


def position_text(view: View) -> str:
    moves = " ".join(f"{seat}:{card_name(action)}" for seat, action in view.history)
    return (
        f"{view.round}, seat {view.seat}, dealer {view.dealer}\n"
        f"hand: {' '.join(map(card_name, view.hand))}\n"
        f"legal: {' '.join(map(card_name, view.legal_actions))}\n"
        f"moves so far: {moves or 'none'}"
    )


def raised_at(error: BaseException) -> list[str]:
    """The last calls outside this package that led to the error, the innermost last."""
    return [
        f"{frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name}"
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] != "fantan"
    ][-_MOST_FRAMES:]
