"""The layout of a state: one row of int64 that holds a table's rules and its position.

Kernels read a word as `state[MOVER]`, and a seat's as `state[HAND + seat]`. Other code outside the engine
uses `Position`, or the functions below. The row is never stored, so it may change between releases.
Its length depends on the rules, since it ends with the log of moves and the rounds' descriptions.
"""

import numpy as np
from numpy.typing import NDArray

from fantan.engine.compile.jit import inner
from fantan.engine.options import MAX_PLAYERS
from fantan.support.arrays import Flags, Integers

State = NDArray[np.int64]  # one row
States = NDArray[np.int64]  # a row for each table

NOBODY = -1
# Codes. Those of an option are in the order of its choices in options.py.
TRICKS, SEVENS_ROWS, UPWARD_ROWS = range(3)
POINTS, FIRST_OUT, POT, PIPS, PLACES = range(5)
SHARED, PER_SUIT, ONE_ROW = range(3)
PLAYING, ON_EXTRA_TURN, GIVING = range(3)
# The bits of SWITCHES.
MUST_TRUMP, BARRED_LEAD, UNTIL_BROKEN, UNEVEN_POINTS, SWEEP, OTHERS_PAY = (1 << bit for bit in range(6))
ASK, EXTRA_TURN, SIX_FIRST, ACE_HIGH, PLAY_ON = (1 << bit for bit in range(6, 11))

# What a step seldom touches.
ORDER = 0  # where the list lies that says where each round's description does
ROUND_COUNT = 1
IS_FEMKAMP = 2
REPLAY_TIES = 3
BASE_CARDS = 4  # in rows that grow upward, the cards that may start one
SWEEPERS = 5  # a bit for each seat that has taken one of SWEEP_CARDS
SHOWN = 6  # the round in play as the observation v1 shows it; see encoding/v1_parts.py
SCORE_BEFORE = 7  # the totals when this round began
EXCHANGED = SCORE_BEFORE + MAX_PLAYERS  # the cards that the seat has given or been given; hidden
STOCK = EXCHANGED + MAX_PLAYERS  # a byte for each card, the top one last; hidden
KEY = STOCK + 7  # the stream from which this game's rounds are dealt; hidden

# The description of the round in play. A word that the round does not need is 0.
DESCRIPTION = KEY + 1
SCORING = DESCRIPTION
PER_CARD_LEFT = DESCRIPTION + 1
BASE = DESCRIPTION + 2
HAND_SIZE = DESCRIPTION + 3  # 0 when all the cards are dealt
NO_LEAD = DESCRIPTION + 4  # the suit that may not be led
SWEEP_CARDS = DESCRIPTION + 5  # the cards that a sweep must take
CARD_EXTRAS = DESCRIPTION + 6  # where the groups of cards lie that cost more or less than CARD_POINTS
TRICK_EXTRAS = DESCRIPTION + 7  # and those of tricks, against TRICK_POINTS
OPENING = DESCRIPTION + 8  # the named opening card as a set
BUSY = DESCRIPTION + 9  # every step touches the words from here to WINNERS, and from HAND to the log
KIND = BUSY
SWITCHES = BUSY + 1
DECK = BUSY + 2  # the cards that were dealt
ROUND = BUSY + 3  # its place in the observation's part `round`, or 8 for a contract
TRUMPS = BUSY + 4
PENALTY_CARDS = BUSY + 5  # the cards that have points; `cards_cost` in tricks.py gives them
CARD_POINTS = BUSY + 6
TRICK_POINTS = BUSY + 7
FREE_PASSES = BUSY + 8
PER_PASS = BUSY + 9
DESCRIPTION_END = BUSY + 10

PLAYERS = DESCRIPTION_END
MOVER = PLAYERS + 1  # the seat to move; NOBODY once the round is over
PHASE = PLAYERS + 2  # what kind of move it is to make
LEGAL = PLAYERS + 3  # the mover's actions; hidden from the other seats
OPEN = PLAYERS + 4  # the cards that whoever holds them could play now; in a trick, the rest of the led suit
TABLE = PLAYERS + 5  # every card played in this round
TRICK = PLAYERS + 6  # the cards in the unfinished trick
BEST_CARD = PLAYERS + 7  # the card that is winning the trick
BEST_SEAT = PLAYERS + 8
MOVES = PLAYERS + 9  # how many the log holds
STOCK_SIZE = PLAYERS + 10
DEALER = PLAYERS + 11
ROUND_INDEX = PLAYERS + 12
SHEET = PLAYERS + 13
WINNERS = PLAYERS + 14  # a bit for each winning seat; 0 until the game is over
FEATURES = PLAYERS + 15  # six words: the game's rules as the observation shows them

HAND = FEATURES + 7  # hidden. Like BUSY, WINNERS and the log, it begins a cache line
PLAYED = HAND + MAX_PLAYERS
LACKS = PLAYED + MAX_PLAYERS  # cards that everyone knows the seat does not hold now
SIZE = LACKS + MAX_PLAYERS  # the observation reads this and the next two in one piece
PASSES = SIZE + MAX_PLAYERS
SCORE = PASSES + MAX_PLAYERS
LOG = SCORE + MAX_PLAYERS  # see log.py


def empty_states(tables: int, like: States) -> States:
    """Room for a kernel to fill, in rows as long as those of `like`, which may be one row."""
    return np.empty((tables, like.shape[-1]), np.int64)


def movers(states: States) -> Integers:
    return states[:, MOVER]


def legal_sets(states: States) -> Integers:
    return states[:, LEGAL]


def hands_of(states: States, seat: int) -> Integers:
    return states[:, HAND + seat]


def round_indexes(states: States) -> Integers:
    return states[:, ROUND_INDEX]


def scores_of(states: States, players: int) -> Integers:
    return states[:, SCORE : SCORE + players]


def are_over(states: States) -> Flags:
    return states[:, WINNERS].astype(np.bool_)


@inner
def has(state: State, switch: int) -> bool:
    return bool(state[SWITCHES] & switch)


@inner
def copy_state(state: State, out: State) -> None:
    for word in range(len(state)):
        out[word] = state[word]
