"""The measure that a run takes of its policy now and then."""

from statistics import fmean
from typing import Any

import numpy as np

from fantan.agents.protocol import Agent, StatedAgent
from fantan.arena.api import match
from fantan.arena.exact.tree import CannotWalk, expected_tallies
from fantan.arena.exploitability import nash_conv
from fantan.arena.stats.intervals import ratio_interval
from fantan.engine.rng import stream_key
from fantan.support.errors import InputError
from fantan.training.config import TrainConfig


def check_measure(config: TrainConfig, agent: StatedAgent) -> None:
    """Refuse now what would fail at the first evaluation."""
    if config.measure != "nash_conv":
        return
    for rules, _ in config.weighted_rules():
        try:
            expected_tallies(rules, max(member.sight for _, member in agent.members()))
        except CannotWalk as error:
            raise InputError(f"measure cannot be nash_conv, since {error}") from None


def evaluate(agent: Agent, field: Any, config: TrainConfig) -> dict[str, float]:
    """Columns of the log. It plays the same deals each time, which no training table or small seed gets."""
    seed = stream_key(config.seed, "evaluation") % 2**63
    games = [rules for rules, _ in config.weighted_rules()]
    # Strict, since a move made at random for a faulty field would flatter the policy.
    results = [
        match(agent, field, rules, deals=config.evaluation_deals, seed=seed, per_deal=True, strict=True)
        for rules in games
    ]
    # The kinds of table share their deals, so one deal at all of them is one sample.
    by_deal = np.mean([result.deal_margins for result in results], axis=0)
    low, high = ratio_interval(by_deal, np.ones(len(by_deal)))
    row = {"margin": fmean(result.margin for result in results), "margin_low": low, "margin_high": high}
    # The mean of the kinds' intervals is wide enough however much they share.
    wins = np.mean([(result.win_rate, *result.win_rate_ci95) for result in results], axis=0)
    row |= zip(("win_rate", "win_rate_low", "win_rate_high"), wins.tolist(), strict=True)
    if config.measure == "nash_conv":
        row["nash_conv"] = fmean(nash_conv(agent, **rules).nash_conv for rules in games)
    if config.mix:
        for number, (rules, result) in enumerate(zip(games, results, strict=True), 1):
            row[f"margin_{number}_{rules.game}_{rules.players}"] = result.margin
    return row


def even_win_rate(config: TrainConfig) -> float:
    """That of a policy which is as good as its field."""
    return fmean(1 / rules.players for rules, _ in config.weighted_rules())


def merit(row: dict[str, float], config: TrainConfig) -> float:
    """The run keeps the policy for which this was highest."""
    if config.measure == "nash_conv":
        return -row["nash_conv"]
    return row["win_rate" if config.plays_to_win else "margin"]
