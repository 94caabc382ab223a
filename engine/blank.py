"""Writing the rules into a state that has no cards yet.

After the log comes each round's description, as a list of the words that it sets, each `value << 8 | word`.
Then come the groups of cards or tricks with uneven points, each `points << 52 | members`. A 0 ends a list.
Uneven points also lie there as the observation shows them.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import CARDS, cards_in
from fantan.engine.compile.prefetch import CACHE_LINE
from fantan.engine.description import RowRound, TrickRound
from fantan.engine.encoding.layout import round_code, rule_features
from fantan.engine.encoding.v1_parts import shown_round
from fantan.engine.log import log_words
from fantan.engine.options import CHOICES
from fantan.engine.rules import Rules, described, most_moves, round_rules
from fantan.engine.state import State, States

_MOST_VALUES = 8

_LINE_WORDS = CACHE_LINE // 8


def blank_state(rules: Rules) -> State:
    """A new row that holds these rules and no cards yet."""
    return _blank_state(rules).copy()


def blank_states(rules: Rules, tables: int) -> States:
    """Each row begins a cache line."""
    row = _blank_state(rules)
    room = np.empty(tables * len(row) + _LINE_WORDS, np.int64)
    first = -room.ctypes.data // 8 % _LINE_WORDS
    states = room[first : first + tables * len(row)].reshape(tables, len(row))
    states[:] = row
    return states


def mixed_blank_states(rule_sets: Sequence[Rules]) -> States:
    """A row for each of these rules, the shorter ones padded."""
    rows = [_blank_state(rules) for rules in rule_sets]
    length = max(map(len, rows))
    return np.array([np.pad(row, (0, length - len(row))) for row in rows])


@lru_cache(maxsize=256)
def _blank_state(rules: Rules) -> State:
    words = [0] * (s.LOG + log_words(most_moves(rules)))
    words[s.PLAYERS] = rules.players
    words[s.ROUND_COUNT] = len(rules.rounds)
    words[s.IS_FEMKAMP] = rules.game == "femkamp"
    words[s.REPLAY_TIES] = rules.get("tie") == "replay"
    places = {name: _add_round(words, rules, name) for name in dict.fromkeys(rules.rounds)}
    words[s.ORDER] = _add_list(words, [places[name] for name in rules.rounds])
    words += [0] * (-len(words) % _LINE_WORDS)
    state, features = np.array(words, np.int64), rule_features(rules)
    state[s.FEATURES : s.HAND].view(np.int8)[: len(features)] = features
    return state


def _add_list(words: list[int], entries: list[int]) -> int:
    """Returns where it begins."""
    words += [*entries, 0]
    return len(words) - len(entries) - 1


def _add_round(words: list[int], rules: Rules, name: str) -> int:
    round = described(rules, name)
    values = _trick_words(words, round) if isinstance(round, TrickRound) else _row_words(round)
    values |= {s.DECK: round.deck, s.OPENING: round.opening}
    values[s.ROUND] = round_code(round_rules(rules, name).game)
    values[s.SHOWN] = shown_round(words, values, round)
    return _add_list(words, [value << 8 | word for word, value in values.items() if value])


def _trick_words(words: list[int], round: TrickRound) -> dict[int, int]:
    card_points = round.card_points
    each_card, card_extras = _usual_and_groups(
        {card: card_points[card] for card in cards_in(round.penalty_cards)}
    )
    each_trick, trick_extras = _usual_and_groups(dict(enumerate(round.trick_points)))
    switches = {
        s.MUST_TRUMP: round.must_trump,
        s.BARRED_LEAD: round.no_lead,
        s.UNTIL_BROKEN: round.until_broken,
        s.UNEVEN_POINTS: card_extras or trick_extras or abs(each_card) > 127,  # or too large for a byte
        s.SWEEP: round.sweep != "none",
        s.OTHERS_PAY: round.sweep == "others",
    }
    values = {
        s.KIND: s.TRICKS,
        s.SWITCHES: sum(bit for bit, is_on in switches.items() if is_on),
        s.TRUMPS: round.trumps,
        s.NO_LEAD: round.no_lead,
        s.PENALTY_CARDS: round.penalty_cards,
        s.CARD_POINTS: each_card,
        s.TRICK_POINTS: each_trick,
        s.SWEEP_CARDS: round.costly_cards if switches[s.SWEEP] else 0,
    }
    if switches[s.UNEVEN_POINTS]:
        values |= {
            s.CARD_EXTRAS: _add_list(words, card_extras),
            s.TRICK_EXTRAS: _add_list(words, trick_extras),
        }
    return values


def _usual_and_groups(points: dict[int, int]) -> tuple[int, list[int]]:
    """The points that most members have, and a group for each other value, with how much more it is.

    Groups add up, and each takes time. So many values get a group for each binary digit instead.
    """
    members: dict[int, int] = {}
    for member, amount in points.items():
        members[amount] = members.get(amount, 0) | 1 << member
    if len(members) > _MOST_VALUES:
        least = min(members)
        return least, [
            1 << digit << CARDS | group
            for digit in range((max(members) - least).bit_length())
            if (group := sum(members[amount] for amount in members if amount - least >> digit & 1))
        ]
    usual = max(members, key=lambda amount: members[amount].bit_count(), default=0)
    return usual, [amount - usual << CARDS | group for amount, group in members.items() if amount != usual]


def _row_words(round: RowRound) -> dict[int, int]:
    switches = {
        s.ASK: round.asks,
        s.EXTRA_TURN: round.extra_turn,
        s.SIX_FIRST: round.six_first,
        s.ACE_HIGH: round.ace_high,
        s.PLAY_ON: round.scoring == "places",
    }
    return {
        s.KIND: s.UPWARD_ROWS if round.base else s.SEVENS_ROWS,
        s.SWITCHES: sum(bit for bit, is_on in switches.items() if is_on),
        s.BASE: CHOICES["base"].index(round.base or "shared"),
        s.HAND_SIZE: round.hand_size,
        s.FREE_PASSES: round.free_passes,
        s.SCORING: CHOICES["scoring"].index(round.scoring),
        s.PER_PASS: round.per_pass,
        s.PER_CARD_LEFT: round.per_card_left,
    }
