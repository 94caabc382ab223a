"""Exact margins in Fan Tan and Sjuan for two, where each seat's hand is all that the other does not hold.

The search is MTD(f): alpha-beta with a window of nothing and a table of bounds, repeated until they meet.
Values in the kernels are the final margin of seat 0. Three facts keep the tree small:

- A position is its shape: whose cards lie behind whose. The suits and ranks do not matter.
- A *spare* card, with none of the opponent's anywhere behind it, is as good as any other spare card.
- A *quiet* card, which opens only its holder's own, is never worse than a spare one. It uses up a turn just
  as well, and the spare card can be played whenever the quiet one would have been.

A card that brings an extra turn, or whose pips count, is *marked* in the shape. It is neither quiet nor
spare, and no card in front of it is spare. One seat's pips are enough: to learn whether a seat wins by so
much, all its defeats may count as -1.
"""

import numpy as np

from fantan.agents.heuristic import heuristic_action
from fantan.engine import state as s
from fantan.engine.cards import ACTIONS, CARDS, NO_ACTION, PASS, PASS_BIT, Action, CardSet, cards_in
from fantan.engine.compile.bits import count, either, highest, lowest
from fantan.engine.compile.jit import bulk_kernel, inlined, inner, kernel
from fantan.engine.compile.prefetch import prefetch
from fantan.engine.moves import NO_SEAT, play_to_choice
from fantan.engine.options import RANGES
from fantan.engine.rng import Key, derive
from fantan.engine.rows import cost_of_leaving, open_in_rows, row_ends
from fantan.engine.state import State, States, copy_state, has
from fantan.support.arrays import Integers

_SHAPE, _UNTRIED, _BEST, _FRAME_SIZE = range(4)
# A position's shape is the sum of its cards' weights. _ORDER lists the cards, each before those behind it.
_WEIGHT, _MERIT, _OPENED, _BEHIND, _ORDER, _CARD_FACTS = range(6)
_MOST_CHOICES = 2 * CARDS + 2 * RANGES["free_passes"][1]  # with room for extra turns
_FAR = (1 << 19) - 1  # beyond any margin
_FIELD = (1 << 20) - 1
_BEYOND_MARKS = 64  # so that no turn's hash is a card's weight


class Minimax:
    """What it remembers of earlier searches makes it quicker, and never changes an answer."""

    def __init__(self, memory_bits: int) -> None:
        self._states = np.empty((_MOST_CHOICES, 0), np.int64)
        self._frames = np.empty((_MOST_CHOICES, _FRAME_SIZE), np.int64)
        self._cards = np.zeros((_CARD_FACTS, ACTIONS), np.int64)
        self._memory = np.zeros((1 << memory_bits, 2), np.int64)

    def value(self, known: State, action: Action = NO_ACTION) -> int:
        """The mover's final margin with perfect play, after this action if one is given."""
        low, high, guess = -_FAR, _FAR, 0
        while low < high:
            target = max(guess, low + 1)
            guess = self._bound(known, action, target)
            low, high = (guess, high) if guess >= target else (low, guess)
        return low

    def best_action(self, known: State) -> Action:
        """Of the best actions, the one that `heuristic` likes most."""
        untried = s.legal_sets(known[None]).item()
        value = self.value(known) if len(cards_in(untried)) > 1 else None
        while True:
            action = _favourite(known, untried, np.empty_like(known))
            untried &= ~(1 << action)
            if not untried or (value is not None and self._bound(known, action, value) >= value):
                return action

    def _bound(self, known: State, action: Action, target: int) -> int:
        """A lower bound on the mover's margin that is `target` or more, or else an upper bound below it."""
        if self._states.shape[1] != len(known):
            self._states = s.empty_states(_MOST_CHOICES, known)
        return _bound(known, action, target, self._states, self._frames, self._cards, self._memory)


@kernel
def _favourite(known: State, actions: int, scratch: State) -> Action:
    copy_state(known, scratch)
    scratch[s.LEGAL] = actions
    if not actions & PASS_BIT:
        scratch[s.PHASE] = s.PLAYING  # or else it might decline an extra turn all the same
    return heuristic_action(scratch)


@bulk_kernel
def _bound(
    known: State,
    action: Action,
    target: int,
    states: States,
    frames: Integers,
    cards: Integers,
    memory: Integers,
) -> int:
    root, mover = states[0], known[s.MOVER]
    copy_state(known, root)
    root[s.HAND + 1 - mover] = root[s.DECK] & ~root[s.TABLE] & ~root[s.HAND + mover]
    play_to_choice(root, action, NO_SEAT)
    depth, target = 0, 1 - target if mover else target
    spare, quiet = _study(root, cards, _counted_cards(root, target))
    rules = 1  # a hash of them, since the memory outlives a game
    for word in range(s.DESCRIPTION, s.DESCRIPTION_END):
        rules = derive(rules, root[word])
    frames[0, _SHAPE] = rules + _weight(cards, root[s.DECK] & ~root[s.TABLE])
    while True:
        actions = _worth_trying(states[depth], spare, quiet)
        value = _open(states[depth], frames[depth], cards, memory, actions, target)
        while frames[depth, _UNTRIED] == 0:
            depth -= 1
            if depth < 0:
                return -value if mover else value
            value = _take_in(states[depth], frames[depth], memory, value, target)
        state, child = states[depth], states[depth + 1]
        copy_state(state, child)
        play_to_choice(child, _take_next(frames[depth], cards), NO_SEAT)
        frames[depth + 1, _SHAPE] = frames[depth, _SHAPE] - _weight(cards, child[s.TABLE] ^ state[s.TABLE])
        depth += 1


@inner
def _counted_cards(state: State, target: int) -> CardSet:
    """Those whose pips decide whether the target is reached."""
    return int(state[s.HAND + (target > 0)]) if state[s.SCORING] == s.PIPS else 0


@inner
def _turn_keepers(state: State) -> CardSet:
    return row_ends(state) if has(state, s.EXTRA_TURN) else 0


@inner
def _lay_out(state: State, cards: Integers) -> int:
    """Lay the unplayed cards in some legal order, to learn what each opens. Returns how many there are."""
    table, laid = state[s.TABLE], 0
    while table != state[s.DECK]:
        before = open_in_rows(state, table)
        card = cards[_ORDER, laid] = lowest(before)
        table, laid = table | 1 << card, laid + 1
        cards[_OPENED, card] = open_in_rows(state, table) & ~before
    return laid


@inner
def _study(state: State, cards: Integers, counted: CardSet) -> tuple[CardSet, CardSet]:
    """Fill in the unplayed cards' facts, from the rows' ends inward. Returns the spare and the quiet."""
    spare = quiet = 0
    keepers = _turn_keepers(state)
    marked = keepers | counted
    for place in range(_lay_out(state, cards) - 1, -1, -1):
        card = cards[_ORDER, place]
        holder, itself = state[s.HAND + 1] >> card & 1, 1 << card
        own, theirs = state[s.HAND + holder], state[s.HAND + 1 - holder]
        behind = opened = cards[_OPENED, card]
        if opened:
            behind |= cards[_BEHIND, lowest(opened)] | cards[_BEHIND, highest(opened)]
        is_spare, is_quiet = (itself | behind) & (theirs | marked) == 0, opened & theirs == 0
        spare |= is_spare << card
        quiet |= (is_quiet and not is_spare) << card & ~marked
        mark = cost_of_leaving(state, counted & itself) << 1 | keepers >> card & 1
        cards[_WEIGHT, card] = derive(0 if is_spare else _weight(cards, behind), mark << 1 | holder)
        cards[_MERIT, card] = 16 * is_quiet + count(behind & own) - count(behind & theirs)
        cards[_BEHIND, card] = behind
    cards[_MERIT, PASS] = -CARDS
    return spare, quiet


@inlined
def _weight(cards: Integers, members: CardSet) -> int:
    total = 0
    while members:
        total += cards[_WEIGHT, lowest(members)]
        members &= members - 1
    return total


@inlined
def _worth_trying(state: State, spare: CardSet, quiet: CardSet) -> CardSet:
    legal: CardSet = state[s.LEGAL]
    return legal & ~spare | (0 if legal & quiet else legal & spare & -(legal & spare))


@inlined
def _open(
    state: State, frame: Integers, cards: Integers, memory: Integers, actions: CardSet, target: int
) -> int:
    """Set up the frame. If nothing is left to try, the result is the position's value, or a bound on it."""
    frame[_UNTRIED], mover, margin = 0, state[s.MOVER], _margin(state)
    if state[s.SCORING] == s.PIPS:
        side = 1 if target > 0 else -1  # the sign of a win for the seat whose pips do not count
        most = cost_of_leaving(state, _counted_cards(state, target)) or -1
        if mover == s.NOBODY or (side * most >= target) != (target > 0):
            return side * most
    if mover == s.NOBODY:
        return margin
    low, high = _recall(memory, _key(state, frame))
    if margin + low >= target or margin + high < target:
        return margin + (low if margin + low >= target else high)
    # A card may lead to a position that is already known to be good enough.
    after = frame[_SHAPE] + _turn(state, 1 - mover, s.PLAYING)
    rest = usual = actions & ~PASS_BIT & ~_turn_keepers(state)
    while rest:
        prefetch(memory, 16 * _slot(memory, after - cards[_WEIGHT, lowest(rest)]))
        rest &= rest - 1
    rest = usual
    while rest:
        low, high = _recall(memory, after - cards[_WEIGHT, lowest(rest)])
        if margin + high < target if mover else margin + low >= target:
            return margin + (high if mover else low)
        rest &= rest - 1
    frame[_UNTRIED], frame[_BEST] = actions, _FAR if mover else -_FAR
    return 0


@inlined
def _take_next(frame: Integers, cards: Integers) -> Action:
    best, rest = lowest(frame[_UNTRIED]), frame[_UNTRIED] & frame[_UNTRIED] - 1
    while rest:
        best = either(cards[_MERIT, lowest(rest)] > cards[_MERIT, best], lowest(rest), best)
        rest &= rest - 1
    frame[_UNTRIED] &= ~(1 << best)
    return best


@inlined
def _take_in(state: State, frame: Integers, memory: Integers, value: int, target: int) -> int:
    """Count in the value of the action just tried. Returns the best so far."""
    mover = state[s.MOVER]
    best = frame[_BEST] = min(value, frame[_BEST]) if mover else max(value, frame[_BEST])
    if (best >= target) != (mover == 1):
        frame[_UNTRIED] = 0
    if frame[_UNTRIED] == 0:
        key = _key(state, frame)
        low, high = _recall(memory, key)
        low, high = (best - _margin(state), high) if best >= target else (low, best - _margin(state))
        entry = memory[_slot(memory, key)]
        entry[0], entry[1] = key, low + _FAR | high + _FAR << 20
    return int(best)


@inlined
def _recall(memory: Integers, key: Key) -> tuple[int, int]:
    """Bounds on the margin that is still to come."""
    entry = memory[_slot(memory, key)]
    if entry[0] != key:
        return -_FAR, _FAR
    return (entry[1] & _FIELD) - _FAR, (entry[1] >> 20) - _FAR


@inlined
def _slot(memory: Integers, key: Key) -> int:
    return key & len(memory) - 1


@inlined
def _key(state: State, frame: Integers) -> Key:
    return int(frame[_SHAPE] + _turn(state, state[s.MOVER], state[s.PHASE]))


@inlined
def _turn(state: State, mover: int, phase: int) -> Key:
    """A hash of what matters beside the shape. Past passes do, to a pot and to free passes."""
    most = _FIELD if state[s.SCORING] == s.POT else state[s.FREE_PASSES]
    return derive(
        min(state[s.PASSES], most) << 20 | min(state[s.PASSES + 1], most), _BEYOND_MARKS + 2 * phase + mover
    )


@inlined
def _margin(state: State) -> int:
    return int(state[s.SCORE + 1] - state[s.SCORE])
