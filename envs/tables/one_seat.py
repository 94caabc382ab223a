"""The compiled parts of tables at which the caller plays one seat. `seats` holds that seat for each table.

`keys` holds each game's key for the seat and the opponents' choices. `tables` lists the rows to work on.
"""

from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel, inner, kernel
from fantan.engine.encoding.observation import encode, encode_mask
from fantan.engine.log import moves_since_card
from fantan.engine.moves import NO_SEAT
from fantan.engine.rng import Key, below, derive
from fantan.engine.rounds import play_on, start_game
from fantan.engine.state import States
from fantan.envs.rewards import total_reward
from fantan.envs.tables.dealing import deal_number
from fantan.support.arrays import Bytes, Floats, Integers

ANY_SEAT = -1  # in the place of a fixed seat: draw one for each game


@inner
def _drawn_seat(key: Key, players: int) -> Seat:
    return below(derive(key, -1), players)


@kernel
def draw_seat(key: Key, players: int) -> Seat:
    return _drawn_seat(key, players)


@bulk_kernel
def deal_tables(
    states: States,
    seats: Integers,
    keys: Integers,
    tables: Integers,
    games: Integers,
    deal_stream: Key,
    opponent_stream: Key,
    fixed_seat: Seat,
) -> None:
    for table in tables:
        number = deal_number(table, games[table])
        games[table] += 1
        start_game(states[table], derive(deal_stream, number))
        keys[table] = derive(opponent_stream, number)
        drawn = _drawn_seat(keys[table], states[table, s.PLAYERS])
        seats[table] = drawn if fixed_seat == ANY_SEAT else fixed_seat


@bulk_kernel
def move_tables(
    states: States, seats: Integers, tables: Integers, actions: Integers, skip_forced: bool
) -> int:
    """Make each move, and the forced ones after it.

    The tables at which an opponent must now choose are left first in `tables`. Returns how many they are.
    """
    waiting = 0
    for row in range(len(tables)):
        table = tables[row]
        state = states[table]
        play_on(state, actions[row], NO_SEAT if skip_forced else 1 << seats[table])
        if state[s.MOVER] != s.NOBODY and state[s.MOVER] != seats[table]:
            tables[waiting] = table
            waiting += 1
    return waiting


@bulk_kernel
def prepare_turns(
    states: States,
    seats: Integers,
    keys: Integers,
    tables: Integers,
    known: States,
    turn_keys: Integers,
    places: Integers,
) -> None:
    """For each opponent to move: what it knows, a key for this turn alone, and its place from the left."""
    for row in range(len(tables)):
        table = tables[row]
        state = states[table]
        conceal(state, state[s.MOVER], known[row])
        turn = (
            state[s.SHEET] << 24
            | state[s.ROUND_INDEX] << 16
            | count(state[s.TABLE]) << 8
            | moves_since_card(state)
        )
        turn_keys[row] = derive(keys[table], turn)
        places[row] = (state[s.MOVER] - seats[table] - 1) % state[s.PLAYERS]


@bulk_kernel
def observe_seats(
    states: States,
    seats: Integers,
    tables: Integers,
    reward: int,
    observations: Bytes,
    masks: Bytes,
    totals: Floats,
) -> None:
    for table in tables:
        encode(states[table], seats[table], observations[table])
        encode_mask(states[table], seats[table], masks[table])
        totals[table] = total_reward(states[table], seats[table], reward)
