"""The words and number formats that reports share."""

import math
from collections.abc import Sequence

from fantan.arena.reports.description import INTERVAL, Cell, Tone
from fantan.arena.stats.intervals import Interval
from fantan.configs.rule_flags import rule_flags
from fantan.engine.rules import Rules
from fantan.engine.wording import listed, title

MARGIN = "Margin: the other seats' mean score minus the agent's own, in points a game. Higher is better."
REACH = f"± gives the {INTERVAL}"
_MOST_NAMED = 4


def decimals(*intervals: Interval) -> int:
    """Two, or three where the intervals are so narrow that two would hide them."""
    return 3 if 0 < max((high - low for low, high in intervals), default=0) < 0.05 else 2


def signed(value: float, places: int = 2) -> str:
    return f"{value:+z.{places}f}"


def span(interval: Interval, form: str = "+z.2f") -> str:
    return "unknown" if math.isinf(interval[0]) else f"{interval[0]:{form}} to {interval[1]:{form}}"


def reach(interval: Interval, places: int = 2) -> str:
    return "±?" if math.isinf(interval[0]) else f"±{(interval[1] - interval[0]) / 2:.{places}f}"


def in_full(value: float, interval: Interval, form: str = "+z.2f", unit: str = "") -> str:
    """A figure for a sentence, with its interval unless it is exact."""
    bounds = f" ({INTERVAL} {span(interval, form)})" if interval[0] < interval[1] else ""
    return f"{value:{form}} {unit}".rstrip() + bounds


def named(names: Sequence[str]) -> str:
    """As many as a sentence can hold."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return listed(names)


def lead(best: str, figure: str, beaten: Sequence[str], tied: Sequence[str], samples: str) -> list[str]:
    """A conclusion: who has the best `figure`, and from whom these `samples` can tell it apart."""
    if tied and not beaten:
        doubt = f"These {samples} cannot tell {best} apart from {named(tied)}."
        return [doubt, f"{best} has {figure}, but that may be luck."]
    ahead = f", and is clearly ahead of {named(beaten)}" if beaten else ""
    doubts = [f"These {samples} cannot tell it apart from {named(tied)}."] if tied else []
    return [f"{best} has {figure}{ahead}.", *doubts]


def sign_of(interval: Interval) -> int:
    """1 or -1 for an interval that is clear of zero, else 0."""
    return (interval[0] > 0) - (interval[1] < 0)


def tone_of(sign: int) -> Tone:
    return "good" if sign > 0 else "bad" if sign < 0 else "level"


def estimate_cells(value: float, interval: Interval, form: str, sign: int, mark: str = "") -> list[Cell]:
    """A figure and its interval, side by side. `sign` says whether it is clearly good, or bad."""
    bar = None if math.isinf(interval[0]) else (value, interval)
    return [Cell(f"{value:{form}}{mark}", tone_of(sign)), Cell(span(interval, form), "quiet", estimate=bar)]


def rules_line(rules: Rules, source: str | None = None, brief: bool = False) -> str:
    """The game and the options that differ from its defaults, after the name of any preset or rules file.

    A `brief` line, as above a conclusion, has the contracts by their names alone.
    """
    players = f"{rules.players} players"
    flags = [flag for flag in rule_flags(rules) if not (brief and flag.startswith("contracts."))]
    if flags:
        from fantan.configs.titles import game_title  # only now, since pydantic takes a while to load

        if (name := game_title(rules, source)) != title(rules.game):
            return f"{name}, {players} ({', '.join([rules.game, *flags])})"
    return ", ".join([rules.game, players, *flags])


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns" if seconds else "not timed"


def short_number(number: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{letter}"
    return f"{number:.3g}"
