"""The words and numbers that the terminal and the HTML report share."""

import math
from collections.abc import Iterable

from fantan.arena.plan import Terms
from fantan.arena.stats.intervals import FEWEST_RESAMPLED, Interval
from fantan.arena.summaries import AgentSummary, Comparison, Contest, MatchResult
from fantan.configs.rule_flags import rule_flags
from fantan.engine.rules import Rules
from fantan.engine.wording import title
from fantan.support.errors import printable
from fantan.support.text import counted

FAULT_MARK = "!"
MARGIN = "Margin: the other seats' mean score minus the agent's own, in points a game. Higher is better."
CHOSEN = "The intervals hold for deals that are chosen as these were, which may not be random deals."
FAULTS = f"Results marked {FAULT_MARK} include moves that were made at random for a faulty agent."
_STRICT = "--strict stops at the first fault, and shows the position."
_TIMEOUT = "A program must flush after each answer. If it is only slow, raise --move-time or --start-time."


def marked(name: str, faults: int) -> str:
    return f"{printable(name)} {FAULT_MARK}" if faults else printable(name)


def decimals(*intervals: Interval) -> int:
    """Two, or three where the intervals are so narrow that two would hide them."""
    return 3 if 0 < max(high - low for low, high in intervals) < 0.05 else 2


def signed(value: float, places: int = 2) -> str:
    return f"{value:+z.{places}f}"


def span(interval: Interval, form: str = "+z.2f") -> str:
    return "unknown" if math.isinf(interval[0]) else f"{interval[0]:{form}} to {interval[1]:{form}}"


def reach(interval: Interval, places: int = 2) -> str:
    return "±?" if math.isinf(interval[0]) else f"±{(interval[1] - interval[0]) / 2:.{places}f}"


def sign_of(interval: Interval) -> int:
    """1 or -1 for an interval that is clear of zero, else 0."""
    return (interval[0] > 0) - (interval[1] < 0)


def rules_line(rules: Rules, source: str | None = None) -> str:
    """The game and the options that differ from its defaults, after the name of any preset or rules file."""
    players, flags = f"{rules.players} players", rule_flags(rules)
    if flags:
        from fantan.configs.titles import game_title  # only now, since pydantic takes a while to load

        if (name := game_title(rules, source)) != title(rules.game):
            return f"{name}, {players} ({', '.join([rules.game, *flags])})"
    return ", ".join([rules.game, players, *flags])


def deals_line(terms: Terms, deals: int) -> str:
    what = "fresh deal" if terms.fresh_deals else "deal"
    how = "for each seat" if terms.fresh_deals else "from every seat"
    if terms.deals_from:
        source = printable(terms.deals_from.path.name) if terms.deals_from.path else "a list"
        how = f"of {source}, each {how}"
    return f"{counted(deals, what)} {how}, seed {terms.seed}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns" if seconds else "not timed"


def rating_note(results: Contest) -> str:
    source = "at mixed tables" if results.terms.mixed else "against the other agents' fields"
    method = "is Student's t over" if results.terms.deals < FEWEST_RESAMPLED else "comes from resampling"
    return f"Rating: the mean margin {source}. Its interval {method} the deals."


def ties(results: Contest) -> str:
    pairs = [
        f"{printable(upper.agent)} and {printable(lower.agent)}"
        for upper, lower in zip(results.ranking, results.ranking[1:], strict=False)
        if upper.tied_with_next
    ]
    if not pairs:
        return "Each agent is clearly ahead of the next."
    return f"These deals cannot tell apart: {'; '.join(pairs)}."


def comparison_verdict(comparison: Comparison) -> str:
    first, second = printable(comparison.first), printable(comparison.second)
    if sign := sign_of(comparison.difference_ci95):
        better, worse = (first, second)[::sign]
        return f"{better} does better than {worse} against this field."
    return f"These deals cannot tell {first} and {second} apart."


def sprt_verdict(match: MatchResult) -> str:
    test = match.sprt
    assert test
    low, high = (f"{margin:+g}" if margin else "0" for margin in (test.low, test.high))
    outcome = {
        "better": f"a margin of {high} or more is accepted, and {low} or less rejected",
        "not better": f"a margin of {low} or less is accepted, and {high} or more rejected",
        "undecided": f"more deals are needed to choose between {low} and {high}",
    }
    return (
        f"Sequential test: {test.verdict} after {match.deals:,} deals; {outcome[test.verdict]}. "
        f"Error rates: alpha {test.alpha:g}, beta {test.beta:g}. "
        f"Log-likelihood ratio {signed(test.llr)}, bounds {span(test.llr_bounds)}."
    )


def fault_counts(agent: AgentSummary) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in agent.fault_kinds.items())


def fault_advice(agents: Iterable[AgentSummary]) -> str:
    return f"{_TIMEOUT} {_STRICT}" if any("timeout" in agent.fault_kinds for agent in agents) else _STRICT
