"""What a bot's author needs in order to find a fault: the position, and the lines of code."""

from contextlib import suppress
from pathlib import Path
from traceback import walk_tb
from types import CodeType, FrameType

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
    calls = _outside_calls(error)[-_MOST_FRAMES:]
    return [f"{code.co_filename}, line {line}, in {code.co_name}" for code, line in calls]


def error_text(error: BaseException) -> str:
    """As in `KeyError in my_bot.py, line 9: 'lost'`. It names no folder, so it is the same on any worker."""
    text, calls = type(error).__name__, _outside_calls(error)
    if calls:  # the last line reached in the file that was called, and not in a library
        file = calls[0][0].co_filename
        line = next(line for code, line in reversed(calls) if code.co_filename == file)
        text += f" in {Path(file).name}, line {line}"
    with suppress(Exception):  # its own __str__ may be broken too
        text += f": {error}"
    return text


def _outside_calls(error: BaseException) -> list[tuple[CodeType, int]]:
    return [(frame.f_code, line) for frame, line in walk_tb(error.__traceback__) if not is_ours(frame)]


def is_ours(frame: FrameType) -> bool:
    """Or of what loads a bot for us. Under `python -m`, a module's own name is `__main__`."""
    package = frame.f_globals.get("__package__") or frame.f_globals.get("__name__")
    return str(package).partition(".")[0] in ("fantan", "importlib", "contextlib")
