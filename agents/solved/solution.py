"""The file that `fantan solve` writes, and the agent that plays its mixture."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fantan.agents.coverage import Limit, Limited, require_cover
from fantan.agents.neural.tensor_file import Arrays, read_tensor_file, write_tensor_file
from fantan.agents.protocol import Actions, Keys, Sight, StatedAgent, drawn_actions, legal_masks
from fantan.engine import state as s
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.log import move_at
from fantan.engine.rng import derive
from fantan.engine.rules import Rules
from fantan.engine.state import States
from fantan.support.arrays import Bytes, Floats, Integers
from fantan.support.errors import InputError
from fantan.support.resuming import parse_description

KIND, FORMAT = "solution", 1
_TYPES = {"keys": np.int64, "widths": np.int8, "regrets": np.float64, "totals": np.float64}


class Solution(NamedTuple):
    rules: Rules
    algorithm: str
    curve: list[tuple[int, float]]  # iterations and NashConv; the last is the file's own
    keys: Integers  # of the decisions, in rising order
    widths: Bytes  # each decision's number of legal actions
    regrets: Floats  # by decision, and then by legal action
    totals: Floats  # likewise; the mixture is in proportion to them


def save_solution(solution: Solution, path: Path) -> None:
    rules = solution.rules
    header = {"game": rules.game, "players": rules.players, "rules": rules.options}
    header |= {"algorithm": solution.algorithm, "curve": solution.curve}
    write_tensor_file(path, KIND, FORMAT, header, {name: getattr(solution, name) for name in _TYPES})


def load_solution(path: Path) -> Solution:
    header, arrays = read_tensor_file(path, KIND, FORMAT)
    return parse_description(header, path, FORMAT, lambda header: _checked(header, arrays))


def _checked(header: dict[str, Any], arrays: Arrays) -> Solution:
    rules = Rules.from_options(header["game"], header["players"], header["rules"])
    curve = [(int(iterations), float(nash_conv)) for iterations, nash_conv in header["curve"]]
    if not curve or curve[-1][0] < 1:
        raise InputError("it counts no iterations")
    if any(arrays[name].dtype != kind or arrays[name].ndim != 1 for name, kind in _TYPES.items()):
        raise InputError("its tables are not those of a solution")
    keys, widths, regrets, totals = (arrays[name] for name in _TYPES)
    if len(keys) != len(widths) or (widths < 2).any() or not len(regrets) == len(totals) == widths.sum():
        raise InputError("its tables differ in length")
    if not (np.isfinite(regrets).all() and np.isfinite(totals.sum()) and (totals >= 0).all()):
        raise InputError("some of its numbers are out of range")
    return Solution(rules, str(header["algorithm"]), curve, keys, widths, regrets, totals)


def mismatch(solved: Rules, asked: Rules) -> str | None:
    """What sets other rules apart from a solution's, in words that follow its name."""
    if solved == asked:
        return None
    names = [name for name in solved if solved[name] != asked.get(name)]
    names = names if solved.game == asked.game else ["game"]
    ours, theirs = (" ".join(f"{name}={rules[name]}" for name in names) for rules in (solved, asked))
    return f"is for {ours}, and cannot play {theirs}"


class SolutionAgent(StatedAgent, Limited):
    """Draws its moves from a solution's mixture. It plays only under the rules that were solved."""

    def __init__(self, solution: Solution, seed: int | None = None) -> None:
        super().__init__(seed)
        self._rules, self._keys, self._widths = solution.rules, solution.keys, solution.widths
        self._totals, self._ends = solution.totals, solution.widths.cumsum(dtype=np.int64)

    @property
    def sight(self) -> Sight:
        return Sight.HISTORY

    @property
    def limit(self) -> Limit:
        return partial(mismatch, self._rules)

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        return drawn_actions(self.policy_states(rules, states), keys)

    def policy_states(self, rules: Rules, states: States) -> Floats:
        require_cover(self, rules, "this solution")
        masks = legal_masks(states)
        weights, is_choice = masks.astype(np.float64), masks.sum(axis=1) > 1
        if is_choice.any():
            totals = self._totals_at(states[is_choice], masks[is_choice].sum(axis=1))
            weights[masks & is_choice[:, None]] = totals
        never_reached = weights.sum(axis=1) == 0
        weights[never_reached] = masks[never_reached]
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _totals_at(self, states: States, widths: Integers) -> Floats:
        keys = decision_keys(states)
        rows = self._keys.searchsorted(keys)
        if (
            rows.max() == len(self._keys)
            or ((self._keys[rows] != keys) | (self._widths[rows] != widths)).any()
        ):
            raise InputError("this solution is damaged: it lacks a decision of its game; use a whole copy")
        places = (self._ends[rows] - widths.cumsum()).repeat(widths) + np.arange(widths.sum())
        return np.asarray(self._totals[places])


def decision_keys(states: States) -> Integers:
    """A hash of the moves so far and the mover's hand, with seats counted from the dealer.

    Stored solutions are looked up by it, so it never changes.
    """
    keys = np.empty(len(states), np.int64)
    _decision_keys(states, keys)
    return keys


@bulk_kernel
def _decision_keys(states: States, keys: Integers) -> None:
    for row in range(len(states)):
        state = states[row]
        key = derive(state[s.HAND + state[s.MOVER]], (state[s.MOVER] - state[s.DEALER]) % state[s.PLAYERS])
        for place in range(state[s.MOVES]):
            seat, action, _, _ = move_at(state, place)
            key = derive(key, 64 * ((seat - state[s.DEALER]) % state[s.PLAYERS]) + action)
        keys[row] = key
