"""Worlds drawn by how well they explain the other seats' moves, if those seats play like a given model.

Late in a round hardly any uniform world explains every move, so one or two would get all the weight.
But a seat's moves depend on its own hand alone. So each seat's log-likelihood is measured on a few
worlds and fitted as a sum over its cards, and that fit weighs thousands of worlds at little cost.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fantan.agents.search.models import Model
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.cards import CLUBS, Seat, cards_in
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.history import moves_of
from fantan.engine.log import move_at
from fantan.engine.moves import play
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.position import Position
from fantan.engine.rewind import rewind
from fantan.engine.rng import Key, subkey
from fantan.engine.rules import Rules
from fantan.engine.state import State, States
from fantan.support.arrays import Floats, Integers

_POOL = 2048  # uniform worlds, from which the likely ones are drawn
_MOST_JUDGED = 256
_SLIP = 0.04  # the chance of a move that the model would not make
_TRUST = 0.65  # a sum over cards overstates the evidence; this best predicted the true hands
_RIDGE = 4.0


class Evidence(NamedTuple):
    """What the other seats' moves say of a pool of uniform worlds, under each of several models."""

    pool: States
    measured: Floats  # log-likelihoods by model, seat and world, for the first worlds of the pool
    fitted: Floats  # estimates for all the worlds, but for a constant, and no surer than they deserve


def likely_worlds(
    model: Model, rules: Rules, known: State, key: Key, worlds: int, effort: int
) -> tuple[States, Integers]:
    """A pool of worlds for the mover of `known`, and `worlds` rows of it drawn by their likelihood."""
    pool, _, fitted = read_moves([model], rules, known, key, effort)
    return pool, draw_worlds(fitted[0].sum(axis=0), worlds, np.random.default_rng(key % 2**64))


def read_moves(models: Sequence[Model], rules: Rules, known: State, key: Key, effort: int) -> Evidence:
    """`effort` is about the most positions that each model is asked about."""
    position = Position(rules, known)
    seat = position.current_player or 0
    pool = sample_worlds(known, seat, subkey(key, 0), _POOL)
    others = [mover for mover, _ in position.history if mover != seat]
    judged = min(_MOST_JUDGED, max(8, effort // len(others))) if others else 1
    measured = log_likelihoods(models, pool[:judged], seat)[:, : rules.players]
    unseen = np.array(cards_in(position.deck & ~position.played & ~position.hands[seat]), np.int64)
    fitted = np.zeros((len(models), rules.players, _POOL))
    for other in set(others):
        fitted[:, other] = _fit(_hand_features(s.hands_of(pool, other), unseen), measured[:, other].T).T
    return Evidence(pool, measured, _TRUST * fitted)


def draw_worlds(log_weights: Floats, worlds: int, rng: np.random.Generator) -> Integers:
    """Evenly spaced draws, which repeat a world no more often than its weight demands."""
    totals = np.exp(log_weights - log_weights.max()).cumsum()
    drawn = np.searchsorted(totals, (np.arange(worlds) + rng.random()) / worlds * totals[-1])
    return rng.permutation(drawn.clip(max=len(totals) - 1))


def log_likelihoods(models: Sequence[Model], worlds: States, seat: Seat) -> Floats:
    """By model, seat and world, the log of the chance that each other seat would have moved as it did."""
    room = len(worlds) * len(moves_of(worlds[0]))
    seen, choices = s.empty_states(room, worlds), np.empty((room, 3), np.int64)
    found = _list_choices(worlds, seat, np.empty_like(worlds[0]), seen, choices)
    world, mover, action = choices[:found].T
    sums = np.zeros((len(models), MAX_PLAYERS, len(worlds)))
    slips = _SLIP / np.bitwise_count(s.legal_sets(seen[:found])).astype(np.int64)
    for number, model in enumerate(models if found else ()):
        chances = model.chances(seen[:found])[np.arange(found), action]
        np.add.at(sums[number], (mover, world), np.log((1 - _SLIP) * chances + slips))
    return sums


def _hand_features(hands: Integers, unseen: Integers) -> Floats:
    """Which of the unseen cards each hand holds, and which suits it lacks."""
    voids = (hands[:, None] >> 13 * np.arange(4) & CLUBS) == 0
    return np.hstack([hands[:, None] >> unseen & 1, voids], dtype=np.float64)


def _fit(features: Floats, measured: Floats) -> Floats:
    """Ridge regression on the first rows, which were measured; returns its estimate for all the rows."""
    given = features[: len(measured)] - features[: len(measured)].mean(axis=0)
    slopes = np.linalg.solve(given.T @ given + _RIDGE * np.eye(given.shape[1]), given.T @ measured)
    return np.asarray(features @ slopes)


@bulk_kernel
def _list_choices(worlds: States, seat: Seat, past: State, seen: States, choices: Integers) -> int:
    """Replay each world, and note what the other seats saw wherever they had a choice.

    The moves come from the world's own log, since worlds differ in the gifts that the seat did not see.
    """
    found = 0
    for number in range(len(worlds)):
        rewind(worlds[number], past)
        for place in range(worlds[number, s.MOVES]):
            mover, action, _, _ = move_at(worlds[number], place)
            if mover != seat and count(past[s.LEGAL]) > 1:
                conceal(past, mover, seen[found])
                choices[found, 0], choices[found, 1], choices[found, 2] = number, mover, action
                found += 1
            play(past, action)
    return found
