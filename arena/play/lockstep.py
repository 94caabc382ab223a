"""Many games played in step: compiled code makes the moves, and each player decides for all its tables."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fantan.agents.driver import Way, seed_from
from fantan.arena.play.players import Player
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal
from fantan.engine.blank import blank_state, blank_states
from fantan.engine.cards import NO_ACTION
from fantan.engine.chosen.packed import PackedDeals, lay_packed
from fantan.engine.compile.jit import bulk_kernel, inner, kernel
from fantan.engine.moves import play_to_choice
from fantan.engine.rng import Key, derive
from fantan.engine.rounds import finish_round, start_game
from fantan.engine.rules import Rules
from fantan.engine.state import State, States, copy_state
from fantan.support.arrays import Integers

_TABLES = 512  # with their concealed copies, these stay in a core's cache
_LATER = NO_ACTION - 1  # in the place of an action: the table stays as it is, and is queued again


class Games(NamedTuple):
    """What is to be played, a row for each game."""

    deals: Integers  # the key of its cards
    choices: Integers  # the key of its players' random choices
    seating: Integers  # by seat, an index into the players
    chosen: PackedDeals  # the deals that take the place of its key's


class Outcome(NamedTuple):
    points: Integers  # by game, round of the last sheet, and seat
    winners: Integers  # by game, a bit for each seat
    moves: Integers  # how many each game took


def play_games(
    rules: Rules, games: Games, players: Sequence[Player], record: Callable[[slice, States], None] | None
) -> Outcome:
    """`record` is given the games some hundreds at a time, with the state in which each round ended."""
    total, words = len(games.deals), len(blank_state(rules))
    outcome = Outcome(
        np.zeros((total, len(rules.rounds), rules.players), np.int64),
        np.zeros(total, np.int64),
        np.zeros(total, np.int64),
    )
    rounds = np.zeros((min(total, _TABLES), rules.most_rounds if record else 0, words), np.int64)
    # A player that gets views plays one game at a time, and is asked about its forced moves too.
    gets_views = np.array([player.driver.way is Way.VIEW for player in players], np.int64)
    always_asked = gets_views[games.seating] @ (1 << np.arange(rules.players))
    width = 1 if gets_views.any() else min(total, _TABLES)
    slow = {index for index, player in enumerate(players) if player.driver.way is Way.VIEWS}
    quick = set(range(len(players))) - slow
    states, actions = blank_states(rules, width), np.full(total, NO_ACTION, np.int64)
    counts = np.zeros(len(players), np.int64)
    waiting, keys = np.empty((2, len(players), width), np.int64)
    known = np.empty((len(players), width, words), np.int64)
    arrays = (*games, always_asked, actions, *outcome, rounds, counts, waiting, keys, known)
    viewers = {index: known[index, 0] for index in np.flatnonzero(gets_views).tolist()}

    for first in range(0, total, width):
        tables = states[: total - first]
        seeds = keys_from(int(games.choices[first]), -len(players), len(players))  # the moves use 0 and up
        for index in set(games.seating[first : first + width].ravel().tolist()):
            if not players[index].driver.is_built_in:
                players[index].driver.begin(seed_from(seeds[index]))
        _play_to_decisions(tables, first, *arrays)
        while any(asked := counts.tolist()):
            if width == 1 and (index := asked.index(1)) in viewers:
                actions[first] = players[index].move(viewers[index], keys.item(index), first)
                _play_to_decisions(tables, first, *arrays)
                continue
            # Slow players come last, when the most games wait for them, so that their calls overlap.
            others_move = bool(slow) and any(asked[index] for index in quick)
            for index, count in enumerate(asked):
                if others_move and index in slow:
                    actions[waiting[index, :count]] = _LATER
                elif count:
                    rows = waiting[index, :count]
                    actions[rows] = players[index].choose(known[index, :count], keys[index, :count], rows)
            _play_to_decisions(tables, first, *arrays)
        start, end = first - first % _TABLES, first + len(tables)
        if record and end in (start + _TABLES, total):
            record(slice(start, end), rounds[: end - start])
            rounds.fill(0)
    return outcome


def keys_from(key: Key, first: int, count: int) -> Integers:
    """Values `first`, `first + 1`, ... of a stream."""
    keys = np.empty(count, np.int64)
    _fill_keys(key, first, keys)
    return keys


@kernel
def _fill_keys(key: Key, first: int, keys: Integers) -> None:
    for index in range(len(keys)):
        keys[index] = derive(key, first + index)


@bulk_kernel
def _play_to_decisions(
    states: States,
    first: int,
    deals: Integers,
    choices: Integers,
    seating: Integers,
    chosen: PackedDeals,
    always_asked: Integers,
    actions: Integers,
    points: Integers,
    winners: Integers,
    moves: Integers,
    rounds: States,
    counts: Integers,
    waiting: Integers,
    keys: Integers,
    known: States,
) -> None:
    """Make each table's chosen move, or deal if it has none; then play on, and queue it for its next player.

    Table t holds game `first + t`.
    """
    for player in range(len(counts)):
        counts[player] = 0
    for table in range(len(states)):
        game, state = first + table, states[table]
        action = actions[game]
        if action == NO_ACTION and not winners[game]:
            start_game(state, deals[game])
        while not winners[game]:
            if action == NO_ACTION:  # a round was just dealt
                lay_packed(state, chosen, game)
            if action != _LATER:
                moves[game] += play_to_choice(state, action, always_asked[game])
            if state[s.MOVER] != s.NOBODY:
                player = seating[game, state[s.MOVER]]
                place = counts[player]
                counts[player] += 1
                waiting[player, place] = game
                keys[player, place] = derive(choices[game], moves[game])
                conceal(state, state[s.MOVER], known[player, place])
                break
            _end_round(state, points[game], rounds[game % _TABLES])
            action, winners[game] = NO_ACTION, state[s.WINNERS]


@inner
def _end_round(state: State, points: Integers, rounds: States) -> None:
    for seat in range(state[s.PLAYERS]):
        points[state[s.ROUND_INDEX], seat] = state[s.SCORE + seat] - state[s.SCORE_BEFORE + seat]
    number = state[s.SHEET] * state[s.ROUND_COUNT] + state[s.ROUND_INDEX]
    if len(rounds):
        copy_state(state, rounds[number])
    finish_round(state)
    if len(rounds):
        rounds[number, s.WINNERS] = state[s.WINNERS]
