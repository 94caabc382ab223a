"""One walk over a round's public histories, which writes the game down in sequence form.

At each public history the walk holds every world that agrees with it, as a *holding* for each seat: a hand,
with the sequence of the seat's own choices and draws that led to it. The engine plays each public move once
for all those worlds, in a state with no hands. The order of a seat's draws changes nothing for the others, so
holdings with equal hands are merged, unless the agent may see that order.

The walk keeps its own stack, so that it can stop for Python to make room and to ask the agent.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.agents.protocol import Sight
from fantan.engine import state as s
from fantan.engine.cards import PASS, PASS_BIT, Action, Card, CardSet
from fantan.engine.compile.bits import count, lowest, nth
from fantan.engine.compile.jit import bulk_kernel, inlined, inner, kernel
from fantan.engine.moves import give_turn, play
from fantan.engine.rng import Key, below, derive, fraction
from fantan.engine.rows import cost_of_leaving
from fantan.engine.seats import all_seats, left_of
from fantan.engine.state import State, States, copy_state
from fantan.support.arrays import Floats, Integers

Rows = NDArray[np.int32]

# A step leads from one sequence to WIDTH others: one for each action of a decision, or one for a draw.
# Their probabilities start at PLACE in a policy. A draw from a stock of n cards has the place n.
SOURCE, TARGET, WIDTH, SEAT, PLACE, STEP_SIZE = range(6)

# A holding. PATHS counts the first hands and draws that lead to it. DRAW is its last draw, as 256 times the
# card's place in the stock plus the card, and BEFORE the holding that drew it. The rest is the work of the
# visit that VISIT names; the holdings that follow from this one begin at LINK.
CARDS, SEQUENCE, PATHS, DRAW, BEFORE = range(5)
VISIT, LEGAL, FIRST_SEQUENCE, DRAWABLE, LINK, END_LINK, HOLDING_SIZE = range(5, 12)
NONE = -1

FIRST_WORLD, END_WORLD, END_HOLDING, UNTRIED, FRAME_SIZE = range(5)  # UNTRIED is NONE until it is entered
DEPTH, STEPS, ENDS, SEQUENCES, PLACES, QUESTIONS, VISITS, COUNTS = range(8)
WEIGHT, WORLDS, BYTES, DECISIONS, HISTORIES, CHOICES, TALLIES = range(7)

_OBSERVATION, _DRAWS = Sight.OBSERVATION.value, Sight.DRAWS.value
_TURNS_A_CALL = 2_000_000  # so that progress is shown, and Ctrl-C heard
_SEQUENCE_BYTES = 16  # a reach and a value
_PROBES = 4  # slots of `asked` that are tried for a key


class Walk(NamedTuple):
    states: States  # by depth; they hold no hand and no stock
    frames: Integers  # by depth
    holdings: Integers
    worlds: Rows  # a holding for each seat
    steps: Rows  # every step into a sequence comes before any step out of it
    ends: Rows  # each seat's sequence, then each seat's margin times the number of other seats
    questions: States  # the concealed states that the agent has yet to be asked about
    asked: Integers  # a cache, from an observation's key to the place of its answer
    counts: Integers
    tallies: Floats


@kernel
def make_public(state: State) -> None:
    for seat in all_seats(state):
        state[s.HAND + seat] = 0
    for word in range(s.STOCK, s.KEY + 1):
        state[word] = 0


@bulk_kernel
def walk_on(walk: Walk, sight: int, probe: Key) -> int:
    """Go on for a while. Returns how many free rows each table needs next, or 0 at the end.

    With a `probe` other than 0 it follows one random line, and the tallies estimate the whole tree's, as in
    Knuth's "Estimating the efficiency of backtrack programs" (1975).
    """
    counts, tallies = walk.counts, walk.tallies
    for _ in range(_TURNS_A_CALL):
        depth = counts[DEPTH]
        if depth < 0:
            return 0
        frame, state = walk.frames[depth], walk.states[depth]
        if frame[UNTRIED] == 0:
            counts[DEPTH] -= 1
            continue
        most_for_one = max(1 + (state[s.PHASE] == s.GIVING), state[s.STOCK_SIZE])
        room: int = (frame[END_WORLD] - frame[FIRST_WORLD]) * most_for_one
        if not _has_room(walk, frame, room):
            return room
        before, is_new = _bytes(walk), frame[UNTRIED] == NONE
        if is_new:
            _enter(walk, frame, state, sight, probe == 0)
        else:
            _descend(walk, depth, sight)
        tallies[BYTES] += tallies[WEIGHT] * (_bytes(walk) - before)
        if probe and is_new and frame[UNTRIED]:
            tallies[WEIGHT] /= _keep_one_action(walk, frame, state, derive(probe, depth))
    return 1


@inlined
def _has_room(walk: Walk, frame: Integers, room: int) -> bool:
    return bool(
        frame[END_WORLD] + room <= len(walk.worlds)
        and frame[END_HOLDING] + room <= len(walk.holdings)
        and walk.counts[STEPS] + room <= len(walk.steps)
        and walk.counts[ENDS] + room <= len(walk.ends)
        and walk.counts[QUESTIONS] + min(room, frame[END_HOLDING]) <= len(walk.questions)
    )


@inlined
def _bytes(walk: Walk) -> int:
    words = walk.counts[STEPS] * STEP_SIZE + walk.counts[ENDS] * walk.ends.shape[1]
    return int(4 * words + _SEQUENCE_BYTES * walk.counts[SEQUENCES])


@inlined
def _next(walk: Walk, counter: int, amount: int) -> int:
    walk.counts[counter] += amount
    return int(walk.counts[counter] - amount)


@inlined
def _enter(walk: Walk, frame: Integers, state: State, sight: int, asks: bool) -> None:
    """Note the ends or the decisions at a public history, and every action that some world allows."""
    mover, visit = state[s.MOVER], _next(walk, VISITS, 1)
    histories, actions = 0.0, 0
    for number in range(frame[FIRST_WORLD], frame[END_WORLD]):
        world, paths = walk.worlds[number], 1.0
        for seat in all_seats(state):
            paths *= walk.holdings[world[seat], PATHS]
        histories += paths
        if mover == s.NOBODY:
            _add_end(walk, state, world)
            continue
        holding = walk.holdings[world[mover]]
        if holding[VISIT] != visit:
            holding[VISIT] = visit
            _take_turn(walk, state, holding, sight, asks)
        actions |= holding[LEGAL]
        if holding[LEGAL] & PASS_BIT and state[s.STOCK_SIZE] > 1:
            histories += paths  # those in which chance is to pick the card
    frame[UNTRIED] = actions
    walk.tallies[WORLDS] += walk.tallies[WEIGHT] * (frame[END_WORLD] - frame[FIRST_WORLD])
    walk.tallies[HISTORIES] += walk.tallies[WEIGHT] * histories


@inlined
def _add_end(walk: Walk, state: State, world: Rows) -> None:
    end, players, total = walk.ends[_next(walk, ENDS, 1)], state[s.PLAYERS], 0
    for seat in all_seats(state):
        holding, points = walk.holdings[world[seat]], state[s.SCORE + seat]
        if state[s.SCORING] == s.PIPS:  # the one scoring that a state with no hands leaves out
            points += cost_of_leaving(state, holding[CARDS])
        end[seat], end[players + seat] = holding[SEQUENCE], -players * points
        total += points
    for seat in all_seats(state):
        end[players + seat] += total


@inlined
def _take_turn(walk: Walk, state: State, holding: Integers, sight: int, asks: bool) -> None:
    mover = state[s.MOVER]
    state[s.HAND + mover] = holding[CARDS]
    give_turn(state, mover)
    holding[LEGAL], holding[FIRST_SEQUENCE] = state[s.LEGAL], holding[SEQUENCE]
    width = count(state[s.LEGAL])
    if width > 1:
        holding[FIRST_SEQUENCE] = _next(walk, SEQUENCES, width)
        place = _place_of_answer(walk, state, holding, sight) if asks else 0
        _add_step(walk, holding[SEQUENCE], holding[FIRST_SEQUENCE], width, mover, place)
        walk.tallies[DECISIONS] += walk.tallies[WEIGHT]
        walk.tallies[CHOICES] += walk.tallies[WEIGHT] * holding[PATHS]
    state[s.HAND + mover] = 0


@inlined
def _add_step(walk: Walk, source: int, target: int, width: int, seat: int, place: int) -> None:
    step = walk.steps[_next(walk, STEPS, 1)]
    step[SOURCE], step[TARGET], step[WIDTH], step[SEAT], step[PLACE] = source, target, width, seat, place


@inlined
def _place_of_answer(walk: Walk, state: State, holding: Integers, sight: int) -> int:
    """Put the question, unless the agent cannot tell it from an earlier one."""
    if sight == _OBSERVATION:
        key, slot = _observation_key(state), 0
        for attempt in range(_PROBES):
            slot = key + attempt & len(walk.asked) - 1
            if walk.asked[slot, 0] == key:
                return int(walk.asked[slot, 1])
            if walk.asked[slot, 0] == 0:
                break
        walk.asked[slot, 0], walk.asked[slot, 1] = key, walk.counts[PLACES]
    question = walk.questions[_next(walk, QUESTIONS, 1)]
    copy_state(state, question)
    question[s.EXCHANGED + left_of(state, state[s.MOVER])] = 0  # as in any concealed state
    while holding[DRAW] != NONE:
        place, card = holding[DRAW] >> 8, holding[DRAW] & 255
        question[s.STOCK + (place >> 3)] |= card << 8 * (place & 7)
        holding = walk.holdings[holding[BEFORE]]
    return _next(walk, PLACES, count(state[s.LEGAL]))


@inner
def _observation_key(state: State) -> Key:
    """A hash of all that an observation and its mask can show: the position, but not the moves' order."""
    key = derive(derive(derive(state[s.OPEN], state[s.TRICK]), state[s.TABLE]), state[s.LEGAL])
    key = derive(key, state[s.STOCK_SIZE] << 8 | state[s.MOVER])
    key = derive(key, state[s.SWEEPERS] << 8 | state[s.PHASE])
    key = derive(key, state[s.EXCHANGED + state[s.MOVER]] & ~state[s.TABLE])
    if state[s.TRICK]:
        key = derive(key, state[s.BEST_CARD])
    for seat in all_seats(state):
        key = derive(derive(key, state[s.HAND + seat]), state[s.PLAYED + seat])
        key = derive(derive(key, state[s.LACKS + seat] & ~state[s.TABLE]), state[s.SIZE + seat])
        key = derive(derive(key, state[s.PASSES + seat]), state[s.SCORE + seat])
    return key


@inlined
def _descend(walk: Walk, depth: int, sight: int) -> None:
    frame, state, child = walk.frames[depth], walk.states[depth], walk.frames[depth + 1]
    action = lowest(frame[UNTRIED])
    frame[UNTRIED] &= frame[UNTRIED] - 1
    copy_state(state, walk.states[depth + 1])
    play(walk.states[depth + 1], action)
    for seat in all_seats(state):  # a draw or a gift has put a card there
        walk.states[depth + 1, s.HAND + seat] = 0
    child[FIRST_WORLD] = child[END_WORLD] = frame[END_WORLD]
    child[END_HOLDING], child[UNTRIED] = frame[END_HOLDING], NONE
    if action == PASS and state[s.STOCK_SIZE]:
        _draw(walk, frame, state, child, sight < _DRAWS)
    else:
        _move(walk, frame, state, child, action)
        if state[s.PHASE] == s.GIVING:
            _receive(walk, state, child, action)
    walk.counts[DEPTH] += 1


@inlined
def _move(walk: Walk, frame: Integers, state: State, child: Integers, action: Action) -> None:
    """Give the child the worlds that allow the action."""
    mover, visit = state[s.MOVER], _next(walk, VISITS, 1)
    for number in range(frame[FIRST_WORLD], frame[END_WORLD]):
        holding = walk.holdings[walk.worlds[number, mover]]
        if holding[LEGAL] >> action & 1:
            if holding[VISIT] != visit:
                holding[VISIT], holding[LINK] = visit, child[END_HOLDING]
                cards = holding[CARDS] & ~(1 << action)
                _follow(walk, child, holding, cards, _sequence_after(holding, action))
            for seat in all_seats(state):
                walk.worlds[child[END_WORLD], seat] = walk.worlds[number, seat]
            walk.worlds[child[END_WORLD], mover] = holding[LINK]
            child[END_WORLD] += 1


@inlined
def _receive(walk: Walk, state: State, child: Integers, gift: Card) -> None:
    """Only between two seats is a gift public. Then no two worlds share a holding."""
    receiver = left_of(state, state[s.MOVER])
    for number in range(child[FIRST_WORLD], child[END_WORLD]):
        world = walk.worlds[number]
        holding = walk.holdings[world[receiver]]
        world[receiver] = _follow(walk, child, holding, holding[CARDS] | 1 << gift, holding[SEQUENCE])


@inlined
def _follow(walk: Walk, child: Integers, holding: Integers, cards: CardSet, sequence: int) -> int:
    """Add what a holding becomes without a draw."""
    number = _add_holding(walk, child, cards)
    after = walk.holdings[number]
    after[SEQUENCE], after[PATHS] = sequence, holding[PATHS]
    after[DRAW], after[BEFORE] = holding[DRAW], holding[BEFORE]
    return number


@inlined
def _add_holding(walk: Walk, child: Integers, cards: CardSet) -> int:
    holding = walk.holdings[child[END_HOLDING]]
    holding[CARDS], holding[VISIT] = cards, NONE
    child[END_HOLDING] += 1
    return int(child[END_HOLDING] - 1)


@inlined
def _sequence_after(holding: Integers, action: Action) -> int:
    return int(holding[FIRST_SEQUENCE] + count(holding[LEGAL] & (1 << action) - 1))


@inlined
def _draw(walk: Walk, frame: Integers, state: State, child: Integers, merges: bool) -> None:
    """Give the child the worlds after a pass that draws a card. Only games for two have a stock."""
    holdings, visit = walk.holdings, _next(walk, VISITS, 1)
    mover, opponent = state[s.MOVER], left_of(state, state[s.MOVER])
    passer = NONE  # the head of a list, which LINK joins
    for number in range(frame[FIRST_WORLD], frame[END_WORLD]):
        mine, theirs = holdings[walk.worlds[number, mover]], holdings[walk.worlds[number, opponent]]
        if mine[LEGAL] & PASS_BIT:
            if mine[VISIT] != visit:
                mine[VISIT], mine[LINK], mine[DRAWABLE] = visit, passer, 0
                passer = walk.worlds[number, mover]
            mine[DRAWABLE] |= state[s.DECK] & ~(state[s.TABLE] | mine[CARDS] | theirs[CARDS])
    while passer != NONE:
        mine, following = holdings[passer], holdings[passer, LINK]
        mine[LINK] = child[END_HOLDING]
        _add_draws(walk, frame, state, child, passer, merges)
        mine[END_LINK], passer = child[END_HOLDING], following
    # Each new holding gets its worlds from the one that first drew it, so no world comes twice.
    for number in range(frame[FIRST_WORLD], frame[END_WORLD]):
        mine, waiter = holdings[walk.worlds[number, mover]], walk.worlds[number, opponent]
        if mine[LEGAL] & PASS_BIT:
            for drawn in range(mine[LINK], mine[END_LINK]):
                if holdings[drawn, CARDS] & holdings[waiter, CARDS] == 0:
                    world = walk.worlds[child[END_WORLD]]
                    world[mover], world[opponent] = drawn, waiter
                    child[END_WORLD] += 1


@inlined
def _add_draws(walk: Walk, frame: Integers, state: State, child: Integers, passer: int, merges: bool) -> None:
    holding, stock = walk.holdings[passer], state[s.STOCK_SIZE]
    drawable = holding[DRAWABLE]
    while drawable:
        card = lowest(drawable)
        drawable &= drawable - 1
        cards = holding[CARDS] | 1 << card
        same = frame[END_HOLDING] if merges else child[END_HOLDING]
        while same < child[END_HOLDING] and walk.holdings[same, CARDS] != cards:
            same += 1
        after = walk.holdings[same]
        if same == child[END_HOLDING]:
            _add_holding(walk, child, cards)
            after[SEQUENCE], after[PATHS] = _next(walk, SEQUENCES, 1), 0
            after[DRAW], after[BEFORE] = stock - 1 << 8 | card, passer
        after[PATHS] += holding[PATHS]
        _add_step(walk, _sequence_after(holding, PASS), after[SEQUENCE], 1, state[s.MOVER], stock)


@inlined
def _keep_one_action(walk: Walk, frame: Integers, state: State, key: Key) -> float:
    """Leave only a random action of a random world to be tried. Returns the chance that it had."""
    first, worlds, mover = frame[FIRST_WORLD], frame[END_WORLD] - frame[FIRST_WORLD], state[s.MOVER]
    legal = walk.holdings[walk.worlds[first + int(fraction(key) * worlds), mover], LEGAL]
    frame[UNTRIED] = 1 << nth(legal, below(derive(key, 0), count(legal)))
    chances = 0.0
    for number in range(first, first + worlds):
        legal = walk.holdings[walk.worlds[number, mover], LEGAL]
        if legal & frame[UNTRIED]:
            chances += 1 / count(legal)
    return float(chances / worlds)
