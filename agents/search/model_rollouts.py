"""Playing many worlds to the round's end, with a model in every seat that is given no style."""

import numpy as np
from numpy.typing import NDArray

from fantan.agents.protocol import Actions
from fantan.agents.search.models import Model
from fantan.agents.search.rollouts import distinct_actions, is_settled, round_margin
from fantan.agents.styles.names import NO_STYLE
from fantan.agents.styles.play import styled_action
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.moves import play
from fantan.engine.rng import derive
from fantan.engine.state import States
from fantan.support.arrays import Floats, Integers


def try_actions(model: Model, worlds: States, actions: Actions) -> tuple[Floats, int]:
    """The mover's margin after each action in each world, and how many positions the model was shown."""
    return play_out(model, np.repeat(worlds, len(actions), axis=0), actions)


def play_out(
    model: Model, trials: States, actions: Actions, styles: Integers | None = None
) -> tuple[Floats, int]:
    """`try_actions` on a copy of each world for each action, which it plays in place.

    `styles` has, by trial and seat, a style's number or NO_STYLE. No seat looks at another's cards.
    """
    seat, worlds = s.movers(trials).item(0), len(trials) // len(actions)
    seen = s.empty_states(len(trials), trials)
    margins, live, chosen = np.empty(len(trials)), np.arange(len(trials)), np.tile(actions, worlds)
    effort = 0
    while waiting := _play_to_choices(trials, live, chosen, seat, margins, seen, styles):
        chosen = model.moves(seen[:waiting])
        effort += waiting
    return margins.reshape(worlds, len(actions)), effort


@bulk_kernel
def _play_to_choices(
    trials: States,
    live: NDArray[np.int64],
    actions: Actions,
    seat: Seat,
    margins: Floats,
    seen: States,
    styles: Integers | None,
) -> int:
    """Make an action in each trial that `live` lists, and play on until a choice that matters.

    The trials that now wait for one are left first in `live`. Returns how many they are.
    """
    waiting = 0
    for place in range(len(actions)):
        trial = trials[live[place]]
        options = 1 << actions[place]
        while count(options) == 1:
            play(trial, lowest(options))
            options = 0 if is_settled(trial) else distinct_actions(trial, lowest(trial[s.LEGAL]))
            if styles is not None and count(options) > 1:
                style = styles[live[place], trial[s.MOVER]]
                if style != NO_STYLE:  # a world's slips are the same after each action, so they cancel
                    options = 1 << styled_action(trial, style, derive(trial[s.KEY], trial[s.MOVES]))
        if options:
            conceal(trial, trial[s.MOVER], seen[waiting])
            live[waiting] = live[place]
            waiting += 1
        else:
            margins[live[place]] = round_margin(trial, seat)
    return waiting
