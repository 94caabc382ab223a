"""The built-in agent `style`, as in `style:name=cautious`."""

import numpy as np

from fantan.agents.protocol import Actions, Keys, StatedAgent, certain_policies, legal_masks
from fantan.agents.styles.names import KEPT_OUT, SLIPS, STYLES, TRAINING_STYLES
from fantan.agents.styles.play import intended_action, styled_action
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.rules import Rules
from fantan.engine.state import States
from fantan.support.arrays import Floats
from fantan.support.parsing import choose

__all__ = ["KEPT_OUT", "STYLES", "TRAINING_STYLES", "StyledAgent"]


class StyledAgent(StatedAgent):
    """Rule-based play in one of `STYLES`. Kernels know the style by its `number`."""

    def __init__(self, seed: int | None = None, name: str = "plain") -> None:
        super().__init__(seed)
        self.name = choose(name, STYLES, "style")
        self.number = STYLES.index(self.name)

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        actions = np.empty(len(states), np.int64)
        _styled_actions(states, self.number, True, keys, actions)
        return actions

    def policy_states(self, rules: Rules, states: States) -> Floats:
        intended = np.zeros(len(states), np.int64)
        _styled_actions(states, self.number, False, intended, intended)
        masks, slips = legal_masks(states), SLIPS[self.number]
        return np.asarray(
            (1 - slips) * certain_policies(intended) + slips * masks / masks.sum(axis=1)[:, None]
        )


@bulk_kernel
def _styled_actions(states: States, style: int, may_slip: bool, keys: Keys, actions: Actions) -> None:
    for table in range(len(states)):
        state = states[table]
        actions[table] = (
            styled_action(state, style, keys[table]) if may_slip else intended_action(state, style)
        )
