"""Which style each other seat plays, and what it holds, judged together from its moves in this round."""

import numpy as np
from scipy.special import logsumexp

from fantan.agents.driver import driver_for
from fantan.agents.search.models import AgentModel, Model
from fantan.agents.search.opponent_model import draw_worlds, read_moves
from fantan.agents.styles.agent import StyledAgent
from fantan.agents.styles.names import NO_STYLE, STYLES, TRAINING_STYLES
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import State, States, movers
from fantan.support.arrays import Floats, Integers

# What a seat is taken for before it has moved: most likely the policy itself, or else a sound style.
_NUMBERS = np.array([NO_STYLE, *map(STYLES.index, TRAINING_STYLES)])
_ODDS = {"plain": 6, "sharp": 6, "reckoner": 4, "careless": 2}
_POLICY_ODDS = 50
_PRIOR = np.array([_POLICY_ODDS, *(_ODDS.get(name, 1) for name in TRAINING_STYLES)])
_LOG_PRIOR = np.log(_PRIOR / _PRIOR.sum())[:, None]
_ALL_ALIKE = 0.8  # the chance that the other seats share one style, so that each one's moves tell of all


def likely_worlds_and_styles(
    policy: Model, rules: Rules, known: State, key: Key, worlds: int, effort: int
) -> tuple[States, Integers, Integers]:
    """As `likely_worlds`, and for each drawn world a style for each seat. NO_STYLE stands for the policy."""
    rng = np.random.default_rng(key % 2**64)
    styles = [AgentModel(driver_for(StyledAgent(0, name)), rules, key) for name in TRAINING_STYLES]
    pool, measured, fitted = read_moves([policy, *styles], rules, known, key, effort)
    chances = style_chances(measured, movers(known[None]).item())
    weights = np.exp(fitted - fitted.max(axis=2, keepdims=True))
    weights *= (chances / weights.sum(axis=2))[:, :, None]
    drawn = draw_worlds(np.log(weights.sum(axis=0)).sum(axis=0), worlds, rng)
    totals = weights[:, :, drawn].cumsum(axis=0)
    chosen = (totals < rng.random(worlds) * totals[-1]).sum(axis=0)  # one draw, so the seats tend to agree
    return pool, drawn, _NUMBERS[chosen.T]


def style_chances(measured: Floats, mover: int) -> Floats:
    """By model and seat, from the log-likelihoods of `read_moves`. The mover plays by the policy."""
    evidence = logsumexp(measured, axis=2) - np.log(measured.shape[2])
    alone = _LOG_PRIOR + evidence
    of_seat = logsumexp(alone, axis=0)
    apart = np.log(1 - _ALL_ALIKE) + of_seat.sum() + alone - of_seat
    alike = np.log(_ALL_ALIKE) + _LOG_PRIOR + evidence.sum(axis=1, keepdims=True)
    either = np.logaddexp(apart, alike)
    chances: Floats = np.exp(either - logsumexp(either, axis=0))
    chances[:, mover] = _NUMBERS == NO_STYLE
    return chances
