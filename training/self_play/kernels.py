"""Kernels that carry training tables from one decision to the next, and keep each seat's account."""

from fantan.agents.neural.features.planes import ONE
from fantan.agents.styles.names import NO_STYLE
from fantan.agents.styles.play import styled_action
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.cards import CLUBS, NO_ACTION
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.moves import NO_SEAT, play_to_choice
from fantan.engine.rng import Key, derive
from fantan.engine.rounds import finish_round, start_game
from fantan.engine.seats import left_of
from fantan.engine.state import State, States
from fantan.envs.rewards import WIN, write_total_rewards
from fantan.envs.tables.dealing import deal_number
from fantan.support.arrays import Bytes, Flags, Floats, Integers

DEAL = -2  # in the place of an action: start the table's next game
HIDDEN_FEATURES = 64  # for each suit
_MOST_GAMES_WITHOUT_A_CHOICE = 10_000


@bulk_kernel
def play_to_next_choice(
    states: States,
    tables: Integers,
    actions: Integers,
    rewards: Integers,
    deals: Key,
    numbers: Integers,
    games_dealt: Integers,
    totals: Floats,
    final_totals: Floats,
    ended: Flags,
    styles: Integers | None,
    style_key: Key,
    known: State,
) -> bool:
    """Make each action, then all forced moves, dealing anew as games end. False if no choice ever comes.

    The first episode that ends at a table sets `ended` and leaves its `final_totals`. An episode is a
    round, since no play changes the rounds after it; only a win is decided by the whole game. `numbers`
    are the tables' places in the whole run, which may have tables on other workers too.

    Where a table has one of `styles`, all its seats but the first are played here, with random draws from
    `style_key`. `known` is room for such a seat's view.
    """
    for index in range(len(tables)):
        table = tables[index]
        state, action, first_game = states[table], actions[index], games_dealt[table]
        reward, key = rewards[table], derive(style_key, table)
        while True:
            if action == DEAL:
                start_game(state, derive(deals, deal_number(numbers[table], games_dealt[table])))
                games_dealt[table] += 1
                if games_dealt[table] - first_game > _MOST_GAMES_WITHOUT_A_CHOICE:
                    return False
            play_to_choice(state, max(action, NO_ACTION), NO_SEAT)
            if styles is not None and styles[table] != NO_STYLE and state[s.MOVER] > 0:
                conceal(state, state[s.MOVER], known)
                key = derive(key, 0)
                action = styled_action(known, styles[table], key)
                continue
            if state[s.MOVER] != s.NOBODY:
                break
            if reward != WIN and not ended[table]:
                write_total_rewards(state, reward, final_totals[table])
                ended[table] = True
            finish_round(state)
            if state[s.WINNERS] and not ended[table]:
                write_total_rewards(state, reward, final_totals[table])
                ended[table] = True
            action = DEAL if state[s.WINNERS] else NO_ACTION
        write_total_rewards(state, reward, totals[table])
    return True


@bulk_kernel
def hidden_features(
    states: States, features: Bytes, suit_features: int, cards: Bytes, shows_all: bool, out: Bytes
) -> None:
    """For the critic alone: which of the next four seats holds each slot's card, and their suit lengths.

    With `shows_all` the fourth is the seat to the right, and the third stands for all those between.
    """
    for table in range(len(states)):
        state = states[table]
        seat = state[s.MOVER]
        for other in range(min(4, state[s.PLAYERS] - 1)):
            hand = 0
            for _ in range(max(1, state[s.PLAYERS] - 4) if shows_all and other == 2 else 1):
                seat = left_of(state, seat)
                hand |= state[s.HAND + seat]
            for suit in range(4):
                at = suit * HIDDEN_FEATURES + 16 * other
                for slot in range(13):
                    unseen = features[table, suit * suit_features + 13 + slot]
                    out[table, at + slot] = unseen * (hand >> cards[table, 13 * suit + slot] & 1)
                length = count(hand >> 13 * suit & CLUBS)
                out[table, at + 13] = 2 * length
                out[table, at + 14] = ONE * (length == 0)
                out[table, at + 15] = ONE * (length == 1)
