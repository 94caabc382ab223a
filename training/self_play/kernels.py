"""The kernels that carry training tables from one decision to the next, pay the seats, and observe."""

from fantan.agents.search.winning import win_chance
from fantan.agents.styles.names import NO_STYLE
from fantan.agents.styles.play import styled_action
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.cards import ACTIONS, NO_ACTION
from fantan.engine.compile.jit import bulk_kernel, inner
from fantan.engine.compile.prefetch import prefetcher
from fantan.engine.hot_words import fetch_state_and_log
from fantan.engine.moves import EVERY_SEAT, NO_SEAT, play_to_choice
from fantan.engine.playouts import random_action
from fantan.engine.rng import Key, derive
from fantan.engine.rounds import finish_round, play_on, start_game
from fantan.engine.seats import all_seats
from fantan.engine.state import State, States
from fantan.envs.rewards import WIN, total_reward
from fantan.envs.tables.dealing import deal_number
from fantan.support.arrays import Bytes, Flags, Floats, Floats32, Integers
from fantan.training.self_play.rows import write_row

DEAL = -2  # in the place of an action: start the table's next game. DEAL - n starts it n rounds in
NO_CHOICE = -1
EVERY_ROUND = -1  # in the place of a table's only round
_WIN_CHANCE = -1  # in the place of a reward
_MOST_GAMES_WITHOUT_A_CHOICE = 10_000
_fetch_row = prefetcher((0, 1024))


@bulk_kernel
def look_up(
    states: States,
    rows: Bytes,
    mask_at: int,
    units_by_round: Floats,
    slots: Integers,
    actions: Integers,
    seats: Integers,
    units: Floats,
) -> bool:
    """The action in each slot, who makes it, and the unit of its rewards. False if a slot is not legal."""
    for table in range(len(states)):
        if not (0 <= slots[table] < ACTIONS and rows[table, mask_at + slots[table]]):
            return False
        actions[table], seats[table] = rows[table, mask_at + ACTIONS + slots[table]], states[table, s.MOVER]
        units[table] = units_by_round[table, states[table, s.ROUND_INDEX]]
    return True


@bulk_kernel
def play_to_next_choice(
    states: States,
    tables: Integers,
    actions: Integers,
    dealing: tuple[Key, Integers, Integers],
    accounts: tuple[Integers, Integers, Floats, Floats, Floats, Flags],
    seated: Integers,
    styles: Integers | None,
    style_key: Key,
    known: State,
    shows_scores: Flags,
    packed: Bytes,
    numbers: Floats32 | None,
    hidden_at: int,
    rows: Bytes,
) -> int:
    """Make each action, then all forced moves, dealing anew as games end.

    A table that reaches a learning seat gets its row. Returns how many reached a rival, or NO_CHOICE.

    The seats gain what their `totals` have grown by, up to that seat's choice or the first episode's end,
    which sets `ended`. An episode is a round, since no play changes the rounds after it; only a win is
    decided by the whole game. `places` are the tables' in the whole run, which may have other workers.

    A table with one of `only_rounds` reaches it by random play, and pays the chance of winning as it changes.

    Where a table has one of `styles`, all its seats but the first are played here, with random draws from
    `style_key`. `known` is room for such a seat's view.
    """
    (deals, places, games_dealt), waiting = dealing, 0
    rewards, only_rounds, luck, totals, gains, ended = accounts
    for index in range(len(tables)):
        table = tables[index]
        state, action, first_game = states[table], actions[index], games_dealt[table]
        fetch_state_and_log(state, 8 * len(state))  # the next table's, which is likely to follow
        _fetch_row(rows[table], rows.shape[1])
        only_round, key = only_rounds[table], derive(style_key, table)
        reward = rewards[table] if only_round == EVERY_ROUND else _WIN_CHANCE
        while True:
            if action <= DEAL:
                start_game(state, derive(deals, deal_number(places[table], games_dealt[table])))
                _skip_to(state, DEAL - action if only_round == EVERY_ROUND else only_round)
                games_dealt[table] += 1
                if games_dealt[table] - first_game > _MOST_GAMES_WITHOUT_A_CHOICE:
                    return NO_CHOICE
            play_to_choice(state, max(action, NO_ACTION), NO_SEAT)
            if styles is not None and styles[table] != NO_STYLE and state[s.MOVER] > 0:
                conceal(state, state[s.MOVER], known)
                key = derive(key, 0)
                action = styled_action(known, styles[table], key)
                continue
            if state[s.MOVER] != s.NOBODY:
                break
            if reward != WIN and not ended[table]:
                _pay(state, reward, luck[table], totals[table], gains[table], True)
                ended[table] = True
            finish_round(state)
            if state[s.WINNERS] and not ended[table]:
                _pay(state, reward, luck[table], totals[table], gains[table], True)
                ended[table] = True
            action = DEAL if state[s.WINNERS] or reward == _WIN_CHANCE else NO_ACTION
        if seated[table, state[s.MOVER]] < 0:  # no rival is seated there
            _pay(state, reward, luck[table], totals[table], gains[table], not ended[table])
            write_row(state, shows_scores[table], packed, numbers, hidden_at, rows[table])
        else:
            waiting += 1
    return waiting


@inner
def _skip_to(state: State, round_index: int) -> None:
    key = derive(state[s.KEY], -1)
    while state[s.ROUND_INDEX] < round_index:
        key = derive(key, 0)
        play_on(state, random_action(state, key), EVERY_SEAT)


@inner
def _pay(state: State, reward: int, luck: Floats, totals: Floats, gains: Floats, counts: bool) -> None:
    for seat in all_seats(state):
        if reward == _WIN_CHANCE:
            total = win_chance(state, seat, luck[state[s.ROUND_INDEX] + (state[s.MOVER] == s.NOBODY)])
        else:
            total = total_reward(state, seat, reward)
        if counts:
            gains[seat] = total - totals[seat]
        totals[seat] = total
