"""The measure that a run takes of its policy now and then."""

import math
from statistics import fmean

from fantan.agents.protocol import Agent, StatedAgent
from fantan.arena.api import match
from fantan.arena.exact.tree import CannotWalk, expected_tallies
from fantan.arena.exploitability import nash_conv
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


def evaluate(agent: Agent, config: TrainConfig) -> dict[str, float]:
    """Columns of the log. It plays the same deals each time, which no training table or small seed gets."""
    seed = stream_key(config.seed, "evaluation") % 2**63
    games = [rules for rules, _ in config.weighted_rules()]
    results = [
        match(agent, config.yardstick, rules, deals=config.evaluation_deals, seed=seed) for rules in games
    ]
    margin = fmean(result.margin for result in results)
    error = math.hypot(*(result.margin_ci95[1] - result.margin for result in results)) / len(results)
    row = {"margin": margin, "margin_low": margin - error, "margin_high": margin + error}
    row["win_rate"] = fmean(result.win_rate for result in results)
    if config.measure == "nash_conv":
        row["nash_conv"] = fmean(nash_conv(agent, **rules).nash_conv for rules in games)
    if config.mix:
        for number, (rules, result) in enumerate(zip(games, results, strict=True), 1):
            row[f"margin_{number}_{rules.game}_{rules.players}"] = result.margin
    return row


def merit(row: dict[str, float], config: TrainConfig) -> float:
    """The run keeps the policy for which this was highest."""
    if config.measure == "nash_conv":
        return -row["nash_conv"]
    return row["win_rate" if config.reward == "win" else "margin"]
