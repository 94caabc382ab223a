"""Which game, reward and opponents each training table has."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fantan.agents.search.winning import luck_to_come
from fantan.engine.blank import blank_state
from fantan.engine.options import MAX_ROUNDS
from fantan.engine.playouts import random_games
from fantan.engine.rules import Rules, round_rules
from fantan.envs.rewards import REWARDS, WIN
from fantan.support.arrays import Floats, Integers
from fantan.support.errors import InputError
from fantan.training.config import TrainConfig
from fantan.training.mix import Kind
from fantan.training.self_play.kernels import EVERY_ROUND

SELF = -1


class Seating(NamedTuple):
    """Tables of one kind. Seat 0 learns; the others learn too under SELF, or are played by a rival."""

    kind: Kind
    rival: int  # SELF, an index into the config's opponents, or past those, into the pool
    tables: slice


class TablePlan(NamedTuple):
    """One worker's tables. Each array has a row for each of them."""

    rules: list[Rules]  # all the different ones in the run
    games: Integers  # a place in `rules`
    rivals: Integers  # as in `Seating`
    rewards: Integers  # a place in REWARDS
    units: Floats  # by round, what its rewards are divided by
    only_rounds: Integers  # the index of the one round that is learned, or EVERY_ROUND
    luck: Floats  # `luck_to_come`, where only one is
    sees_scores: bool  # whether the network gets the totals at every table
    has_both_goals: bool  # whether it gets them only at those that play to win, beside others that do not


def plan_tables(config: TrainConfig, numbers: Integers, sees_scores: bool) -> TablePlan:
    """Of the run's tables with these numbers. `sees_scores` is for a network that began with the totals."""
    run = [
        (rules, rival, kind.reward or config.reward, kind.round - 1 if kind.round else EVERY_ROUND)
        for kind, rival, tables in plan_seating(config)
        for rules in kind.games(tables.stop - tables.start, tables.start)
    ]
    places = {rules: place for place, rules in enumerate(dict.fromkeys(rules for rules, *_ in run))}
    plays_to_win = {reward == "win" for _, _, reward, _ in run}
    has_both_goals = len(plays_to_win) == 2 and not sees_scores

    games, rivals, reward_names, only_rounds = zip(*(run[number] for number in numbers), strict=True)
    rewards = np.array(list(map(REWARDS.index, reward_names)))
    units = np.array(list(map(cache(reward_units), games, reward_names)))
    if has_both_goals:  # a win is spread over all the rounds, and must not be drowned either
        units /= np.where(rewards == WIN, np.sqrt([len(rules.rounds) for rules in games]), 1)[:, None]
    luck = np.ones((len(games), MAX_ROUNDS + 1))
    for table in np.flatnonzero(np.array(only_rounds) != EVERY_ROUND):
        luck[table] = luck_to_come(games[table])
    return TablePlan(
        rules=list(places),
        games=np.array([places[rules] for rules in games]),
        rivals=np.array(rivals),
        rewards=rewards,
        units=units,
        only_rounds=np.array(only_rounds),
        luck=luck,
        sees_scores=sees_scores or plays_to_win == {True},
        has_both_goals=has_both_goals,
    )


def plan_seating(config: TrainConfig) -> list[Seating]:
    shares = {SELF: config.self_play}
    weights = config.opponent_weights or [1.0] * len(config.opponents)
    shares |= {index: config.fixed_play * weight / sum(weights) for index, weight in enumerate(weights)}
    shares |= {
        len(config.opponents) + age: config.past_play / config.pool_size for age in range(config.pool_size)
    }
    kinds = [
        (kind, rival, kind.weight * share)
        for rival, share in shares.items()
        for kind in config.kinds()
        if share
    ]
    if len(kinds) > config.tables:
        raise InputError(f"this mix of games and opponents needs at least tables = {len(kinds)}")
    # Each kind gets one table, and the rest are shared out.
    totals = np.cumsum([0.0] + [share for _, _, share in kinds])
    ends = np.rint(totals / totals[-1] * (config.tables - len(kinds))).astype(int) + np.arange(len(totals))
    return [Seating(kind, rival, slice(*ends[at : at + 2])) for at, (kind, rival, _) in enumerate(kinds)]


def reward_units(rules: Rules, reward: str) -> Floats:
    """By a round's place in the order, the spread of a seat's result in random play.

    Rewards are paid in these units, so that queens at four points do not drown out the other rounds.
    """
    units = np.full(MAX_ROUNDS, 0.5)
    for place, name in enumerate(rules.rounds) if reward != "win" else ():
        scores = np.zeros((500, rules.players), np.int64)
        random_games(blank_state(round_rules(rules, name)), 1, 2, scores)
        margins = (scores.mean(axis=1, keepdims=True) - scores) * rules.players / (rules.players - 1)
        units[place] = max(0.1, (margins if reward == "margin" else scores).std())
    return units
