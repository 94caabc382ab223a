"""`pimc`: sample deals that agree with the view, and roll each action out on them."""

from fantan.agents.protocol import Actions, BatchedAgent, Keys
from fantan.agents.search.elimination import LATEST, LOOKS, add_world, leader, thin
from fantan.agents.search.rollouts import MAX_BUDGET, roll_out, round_margin
from fantan.agents.search.root import begin_search, search_each
from fantan.engine import state as s
from fantan.engine.beliefs.counting import Plan, Ways
from fantan.engine.beliefs.sampling import sample_world
from fantan.engine.cards import Action
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.moves import play
from fantan.engine.rng import Key, derive
from fantan.engine.rules import Rules
from fantan.engine.state import State, States, copy_state
from fantan.support.arrays import Floats
from fantan.support.parsing import whole_number


class PimcAgent(BatchedAgent):
    """Plays the action with the best mean margin when `heuristic` finishes the round on sampled deals.

    `worlds` is the most deals sampled for a move. Actions that are clearly behind are dropped sooner.
    """

    def __init__(self, seed: int | None = None, worlds: int | str = 512) -> None:
        super().__init__(seed)
        self.worlds = whole_number(worlds, "worlds", 1, MAX_BUDGET)

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        return search_each(_search, states, keys, self.worlds)


@bulk_kernel
def _search(
    known: State, key: Key, worlds: int, plan: Plan, ways: Ways, race: Floats, world: State, trial: State
) -> Action:
    seat = known[s.MOVER]
    favourite, candidates = begin_search(known, plan, ways, race)
    if candidates == 0:
        return favourite
    for number in range(1, worlds + 1):
        sample_world(known, seat, plan, ways, derive(key, number), world)
        untried = candidates
        while untried:
            copy_state(world, trial)
            play(trial, lowest(untried))
            roll_out(trial)
            race[LATEST, lowest(untried)] = round_margin(trial, seat)
            untried &= untried - 1
        add_world(race, candidates)
        if number % max(worlds // LOOKS, 1) == 0:
            candidates = thin(race, candidates, favourite, number)
            if count(candidates) == 1:
                break
    return leader(race, candidates, favourite)
