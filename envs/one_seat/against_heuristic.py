"""Playing `heuristic` in every other seat without leaving compiled code, since it is the usual opponent.

It still decides on a concealed copy of the table, for which `known` is the room.
"""

from fantan.agents.heuristic import heuristic_action
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.cards import NO_ACTION, Action, Seat
from fantan.engine.compile.jit import bulk_kernel, inner, kernel
from fantan.engine.moves import NO_SEAT, play_to_choice
from fantan.engine.rounds import finish_round
from fantan.engine.state import State, States
from fantan.envs.rewards import total_reward
from fantan.support.arrays import Integers


@inner
def _play_to_seat(state: State, seat: Seat, action: Action, skip_forced: bool, known: State) -> bool:
    """Make the move, if any, and play on. Returns whether the seat's turn came before the round's end."""
    while True:
        play_to_choice(state, action, NO_SEAT if skip_forced else 1 << seat)
        if state[s.MOVER] == seat or state[s.MOVER] == s.NOBODY:
            return bool(state[s.MOVER] == seat)
        conceal(state, state[s.MOVER], known)
        action = heuristic_action(known)


@kernel
def play_round_to_seat(
    state: State, seat: Seat, action: Action, skip_forced: bool, reward: int, known: State
) -> tuple[bool, float]:
    """For a `Game`, which ends its rounds itself. It also returns what the seat's rewards add up to."""
    return _play_to_seat(state, seat, action, skip_forced, known), total_reward(state, seat, reward)


@bulk_kernel
def play_tables_to_seats(
    states: States, seats: Integers, tables: Integers, actions: Integers, skip_forced: bool, known: State
) -> None:
    """Make each move, and play on until the table is over or the caller's."""
    for row in range(len(tables)):
        state, seat, action = states[tables[row]], seats[tables[row]], actions[row]
        while not (state[s.WINNERS] or _play_to_seat(state, seat, action, skip_forced, known)):
            finish_round(state)
            action = NO_ACTION
