"""What each legal action is worth to a seat, and how sure that is."""

from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from fantan.agents.protocol import require_turn
from fantan.agents.search.paired_means import PairedMeans
from fantan.agents.search.rollouts import MAX_BUDGET, roll_out
from fantan.engine import state as s
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.cards import Action
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.game import View
from fantan.engine.moves import play
from fantan.engine.rng import stream_key, subkey
from fantan.engine.state import State, States, copy_state
from fantan.engine.view import known_state
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import whole_number

if TYPE_CHECKING:
    from fantan.agents.loading import AgentLike
    from fantan.agents.search.judge import MoveValue

DEFAULT_WORLDS = 4000
_WORLDS_AT_ONCE = 1000  # keeps the memory small, and lets Ctrl-C through


class Advice(NamedTuple):
    """One legal action. Points are the seat's own for the whole round, so lower is better."""

    action: Action
    points: float  # expected, if `heuristic` plays on in every seat
    points_error: float  # the standard error of that
    loss: float  # expected points above the best action's, on the same deals
    loss_error: float


@overload
def advise(view: View, worlds: int = ..., seed: int | None = ..., *, by: None = ...) -> list[Advice]: ...
@overload
def advise(
    view: View, worlds: int = ..., seed: int | None = ..., *, by: "AgentLike"
) -> "list[MoveValue]": ...
def advise(
    view: View, worlds: int = DEFAULT_WORLDS, seed: int | None = 0, *, by: "AgentLike | None" = None
) -> "list[Advice] | list[MoveValue]":
    """The legal actions, best first, each rolled out on the same `worlds` deals that agree with the view.

    With `by` that agent judges them, as in a review, and they are ranked by margin.
    """
    if not isinstance(view, View):
        raise InputError(f"advice needs a view, from game.view(seat) or view_from_moves, not {quoted(view)}")
    require_turn(view)
    worlds = whole_number(worlds, "worlds", 2, MAX_BUDGET)
    if by is not None:
        from fantan.agents.search.judge import Judge  # only now, since the networks take a while to load

        with closing(Judge(view.rules, by, worlds, seed)) as judge:
            return judge.values(view)
    known, actions = known_state(view), np.array(view.legal_actions, np.int64)
    key, means = stream_key(seed, "advice"), PairedMeans(len(actions))
    for done in range(0, worlds, _WORLDS_AT_ONCE):
        sampled = sample_worlds(known, view.seat, subkey(key, done), min(_WORLDS_AT_ONCE, worlds - done))
        points = np.empty((len(sampled), len(actions)), np.int64)
        _try_each(sampled, actions, np.empty_like(known), points)
        means.add(points)
    ranking = np.argsort(means.means, kind="stable").tolist()
    return [Advice(int(actions[at]), *means.mean(at), *means.excess(at, ranking[0])) for at in ranking]


@bulk_kernel
def _try_each(worlds: States, actions: NDArray[np.int64], trial: State, points: NDArray[np.int64]) -> None:
    for number in range(len(worlds)):
        seat = worlds[number, s.MOVER]
        for place in range(len(actions)):
            copy_state(worlds[number], trial)
            play(trial, actions[place])
            roll_out(trial)
            points[number, place] = trial[s.SCORE + seat] - trial[s.SCORE_BEFORE + seat]
