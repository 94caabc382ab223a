"""Uniformly random play, with no observations."""

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.cards import Action
from fantan.engine.compile.bits import count, nth
from fantan.engine.compile.jit import bulk_kernel, inner
from fantan.engine.moves import EVERY_SEAT
from fantan.engine.rng import Key, below, derive
from fantan.engine.rounds import play_on, start_game
from fantan.engine.seats import all_seats
from fantan.engine.state import State


@inner
def random_action(state: State, random: Key) -> Action:
    legal = state[s.LEGAL]
    return nth(legal, below(random, count(legal)))


@bulk_kernel
def random_games(state: State, deals: Key, choices: Key, scores: NDArray[np.int64]) -> int:
    """Play a game for each row of `scores`, on deals 0, 1, ... of a stream. Returns the number of moves."""
    moves = 0
    for number in range(len(scores)):
        start_game(state, derive(deals, number))
        while not state[s.WINNERS]:
            play_on(state, random_action(state, derive(choices, moves)), EVERY_SEAT)
            moves += 1
        for seat in all_seats(state):
            scores[number, seat] = state[s.SCORE + seat]
    return moves
