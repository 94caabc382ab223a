"""The move of each style. Like `heuristic`, a style reads the mover's hand and what is public."""

from math import inf

from fantan.agents.heuristic import by_table_rules, heuristic_action, in_contract
from fantan.agents.merits.classic_tricks import is_classic
from fantan.agents.styles import maxims, names
from fantan.agents.styles.counter import DUCKING, TAKING, counter_in_row, counter_in_trick
from fantan.agents.styles.facts import InRow, in_row, in_trick, stake_of
from fantan.agents.styles.habits import habit_in_giving, habit_in_row, habit_in_trick
from fantan.agents.styles.names import SLIPS
from fantan.agents.styles.sharp import ROW_WEIGHTS, TRICK_WEIGHTS, classic_round, sharp_in_row, sharp_in_trick
from fantan.engine import state as s
from fantan.engine.cards import PASS, PASS_BIT, Action, CardSet
from fantan.engine.compile.bits import count, lowest, whole_suits
from fantan.engine.compile.jit import inner
from fantan.engine.moves import is_trick_round
from fantan.engine.playouts import random_action
from fantan.engine.rng import Key, derive, fraction
from fantan.engine.state import State


@inner
def styled_action(state: State, style: int, key: Key) -> Action:
    """The move of style number `style`. Only a style that slips draws on the key."""
    if SLIPS[style] and fraction(derive(key, 0)) < SLIPS[style]:
        return random_action(state, derive(key, 1))
    return intended_action(state, style)


@inner
def intended_action(state: State, style: int) -> Action:
    """Its move when it does not slip."""
    cards = state[s.LEGAL] & ~PASS_BIT
    if count(state[s.LEGAL]) == 1 or _plays_plainly(state, style, cards):
        return heuristic_action(state)
    hand = state[s.HAND + state[s.MOVER]]
    unseen = state[s.DECK] & ~state[s.TABLE] & ~hand
    if not is_trick_round(state):
        if style == names.RECKONER:
            return by_table_rules(state, cards, hand, unseen)
        return _in_rows(state, style, cards, hand, unseen)
    if style == names.RECKONER:
        return in_contract(state, cards, hand, unseen)
    return _in_tricks(state, style, cards, hand, unseen)


@inner
def _plays_plainly(state: State, style: int, cards: CardSet) -> bool:
    """Whether the style has no idea of its own here, and does as `heuristic` does."""
    if style <= names.RANDOM:
        return True
    if is_trick_round(state):
        return style == names.SHARP and not is_classic(state)
    if state[s.KIND] != s.UPWARD_ROWS:
        return bool(style == names.SHARP and state[s.PHASE] != s.PLAYING)
    may_choose_a_base = count(cards) > count(whole_suits(cards)) // 13 or state[s.TABLE] == 0
    return bool(style == names.RECKONER or (style > names.HIGH and may_choose_a_base))


@inner
def _in_tricks(state: State, style: int, cards: CardSet, hand: CardSet, unseen: CardSet) -> Action:
    stake = stake_of(state, hand, unseen)
    choice, best = lowest(cards), -inf
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        facts = in_trick(state, card, hand, unseen, stake)
        if style == names.SHARP:
            merit = sharp_in_trick(facts, TRICK_WEIGHTS[classic_round(state)])
        elif style == names.COUNTER:
            merit = counter_in_trick(state, card, facts, hand, unseen, TAKING if stake < 0 else DUCKING)
        elif style == names.HUNTER:
            merit = maxims.hunter_in_trick(facts)
        elif style == names.SPRINTER:
            merit = maxims.sprinter_in_trick(facts, state[s.PLAYERS])
        elif style == names.MIDDLER:
            merit = maxims.middler_in_trick(facts)
        else:
            merit = habit_in_trick(style, facts)
        if merit > best:
            choice, best = card, merit
    return choice


@inner
def _in_rows(state: State, style: int, cards: CardSet, hand: CardSet, unseen: CardSet) -> Action:
    choice, best, only_helps_others = lowest(cards), -inf, False
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        facts = in_row(state, card, hand, unseen)
        merit = _row_merit(state, style, facts, count(hand))
        if merit > best:
            choice, best, only_helps_others = card, merit, facts.own == 0 and facts.freed > 0
    may_wait = state[s.LEGAL] & PASS_BIT and (state[s.PHASE] == s.ON_EXTRA_TURN or state[s.PER_PASS] <= 0)
    if style == names.BLOCKER and may_wait and only_helps_others and count(hand) > 1:
        return PASS
    return choice


@inner
def _row_merit(state: State, style: int, card: InRow, held: int) -> float:
    if state[s.PHASE] == s.GIVING:
        return maxims.kept_out_gift(card) if style >= names.COUNTER else habit_in_giving(style, card)
    if style == names.SHARP:
        return sharp_in_row(card, ROW_WEIGHTS)
    if style == names.COUNTER:
        return counter_in_row(card)
    if style == names.HUNTER:
        return maxims.hunter_in_row(card)
    if style == names.SPRINTER:
        return maxims.sprinter_in_row(card, held)
    if style == names.MIDDLER:
        return maxims.middler_in_row(card)
    return habit_in_row(style, card)
