"""Games in progress as a checkpoint holds them: where each stands in its rounds, and its round's moves."""

from fantan.engine import state as s
from fantan.engine.cards import NO_ACTION, PASS
from fantan.engine.compile.jit import kernel
from fantan.engine.log import move_at
from fantan.engine.moves import EVERY_SEAT, play_to_choice
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rng import Key, derive
from fantan.engine.rounds import start_game, start_round
from fantan.engine.state import States
from fantan.envs.tables.dealing import deal_number
from fantan.support.arrays import Bytes, Integers

# The columns of `rounds`. The totals are those from before the round.
SHEET, ROUND, DEALER, TOTALS = range(4)
ROUND_COLUMNS = TOTALS + MAX_PLAYERS


@kernel
def write_positions(states: States, rounds: Integers, moves: Bytes) -> None:
    """`rounds` comes filled with 0, and `moves` with NO_ACTION."""
    for table in range(len(states)):
        state, row = states[table], rounds[table]
        row[SHEET], row[ROUND], row[DEALER] = state[s.SHEET], state[s.ROUND_INDEX], state[s.DEALER]
        for seat in range(state[s.PLAYERS]):
            row[TOTALS + seat] = state[s.SCORE_BEFORE + seat]
        for place in range(state[s.MOVES]):
            moves[table, place] = move_at(state, place)[1]


@kernel
def replay_positions(
    states: States, deals: Key, numbers: Integers, games_dealt: Integers, rounds: Integers, moves: Integers
) -> bool:
    """Deal each table's latest game again, and bring it to where it was. False if that cannot be done."""
    for table in range(len(states)):
        state, row = states[table], rounds[table]
        if not (0 <= row[ROUND] < state[s.ROUND_COUNT] and 0 <= row[DEALER] < state[s.PLAYERS]):
            return False
        start_game(state, derive(deals, deal_number(numbers[table], games_dealt[table] - 1)))
        state[s.SHEET], state[s.ROUND_INDEX], state[s.DEALER] = row[SHEET], row[ROUND], row[DEALER]
        for seat in range(state[s.PLAYERS]):
            state[s.SCORE + seat] = row[TOTALS + seat]
        start_round(state)
        for action in moves[table]:
            if action == NO_ACTION:
                break
            if not (0 <= action <= PASS and state[s.LEGAL] >> action & 1):
                return False
            play_to_choice(state, action, EVERY_SEAT)
    return True
