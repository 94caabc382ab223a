"""The features of `suits-v2`, under the names that agents/neural/features/v2_parts.py gives them."""

import math
from typing import Any

import numpy as np

from fantan.agents.neural.features import v2_parts as parts
from fantan.agents.neural.features.planes import ONE
from fantan.agents.neural.features.sets import Inputs
from fantan.agents.neural.features.suits_v2 import SUIT_FEATURES, TABLE_FEATURES
from fantan.engine.cards import CARDS, KING, SEVEN
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.engine.options import MAX_ROUNDS, MOST_TRICKS
from fantan.engine.state import GIVING, ON_EXTRA_TURN, PIPS, POT, TRICKS, UPWARD_ROWS
from fantan.training.onnx.features.axes import (
    BY_RANK,
    BY_SEAT,
    BY_SUIT,
    NEAR,
    RANK,
    SEAT,
    Array,
    Seen,
    above,
    below,
    beside,
    by_height,
    count,
    has,
    in_one_row,
    item,
    joined,
    least,
    masks_and_cards,
    packed_slots,
    padded,
    parts_of,
    total,
    turned_slots,
    up_to,
)

_LARGEST, _MEAN_PIPS = 5, 7


def network_inputs(observations: Array, masks: Array, sees_scores: bool) -> Inputs:
    """Each position is worked out both as a trick round and as rows, and keeps the one that it is."""
    seen = parts_of(observations, masks, OBSERVATION_V1)
    is_tricks, tricks, rows = item(seen.kind, TRICKS) == 1, _Tricks(seen), _Rows(seen)
    suits = np.where(is_tricks, padded(tricks.suits(), SUIT_FEATURES), padded(rows.suits(), SUIT_FEATURES))
    common = _laid_out(
        parts.TABLE,
        kind=seen.kind,
        players=seen.players == np.arange(2, 9),
        hand_size=seen.hand_size / 8,
        at_most=seen.hand_size <= np.arange(2, 5),
        progress=2 * total(seen.table > 0) / np.maximum(total(seen.table >= 0), 1),
    )
    table = joined(common, tricks.table() * is_tricks, rows.table() * ~is_tricks)
    if sees_scores:
        table = joined(table, _totals(seen, np.where(is_tricks, tricks.unit, rows.unit)))
    numbers = in_one_row(suits, padded(table, TABLE_FEATURES)).astype(np.float32)
    eighths = np.rint(np.clip(numbers, -_LARGEST, _LARGEST) * ONE)
    return Inputs(eighths, *masks_and_cards(seen, is_tricks, tricks.slots, rows.slots))


def _laid_out(places: Any, **named: Array) -> Array:
    return joined(*(named[name] for name in places._fields[:-1]))


def _one_by_one(numbers: Array, axis: int) -> list[Array]:
    return [numbers[*[slice(None)] * axis, at : at + 1] for at in range(numbers.shape[axis])]


def _added_up(terms: Array, axis: int = BY_RANK) -> Array:
    """Rounded to float32 after each term, as the kernels' sums are."""
    result: Array = 0
    for term in _one_by_one(terms, axis):
        result = (result + term).astype(np.float32)
    return result.astype(float)


def _none_of(cards: Array, share: Array) -> Array:
    return (1 - share) ** cards


def _by_neighbour(seen: Seen, by_seat: Array) -> Array:
    """The seats in turn from the left, and last the seat to the right."""
    there = by_seat * seen.is_other
    right = count(there * (seen.players - 1 == SEAT), BY_SEAT)
    return np.concatenate([there[:, 1 : parts.ROW_SEATS], right], BY_SEAT)


class _Tricks:
    """Planes are by height, and the seats are the near ones."""

    def __init__(self, seen: Seen) -> None:
        self.seen = seen
        self.mine, self.theirs = by_height(seen.mine), by_height(seen.unseen)
        self.played, self.winning = by_height(seen.seats[:, NEAR] == 1), by_height(seen.trick == 1)
        self.in_trick, self.is_trump = seen.trick_size > 0, seen.trump == 1
        self.is_led = self.in_trick & has(seen.open)

        self.others = np.minimum(seen.players - 1, parts.TRICK_SEATS)
        self.later = np.maximum(self.others - seen.trick_size, 0)
        self.is_later, is_there = self.later >= SEAT[NEAR], self.others >= SEAT[NEAR]
        self.is_void = is_there & ~has(seen.unseen & (seen.seats[:, NEAR] != -1))
        room = seen.hand_sizes[:, NEAR] * (is_there & ~self.is_void)
        self.share = room / np.maximum(count(room, BY_SEAT), 1)

        self.left = np.clip(seen.hand_size, 1, MOST_TRICKS)
        trick_points = seen.trick_points * (self.left > np.arange(MOST_TRICKS))
        square = total(seen.penalty**2) * seen.players / np.maximum(total(seen.table >= 0), 1)
        square = square + count(trick_points**2) / self.left
        self.unit = np.where(square > 0, np.sqrt(square), 1)
        self.from_top = total(seen.penalty) + count(trick_points) < 0
        self.slots = packed_slots(self.mine | self.theirs, self.from_top)

        self.points, self.trick_points = by_height(seen.penalty) / self.unit, trick_points / self.unit
        signs = np.reshape([1, -1], (2, 1, 1))
        stakes = [np.maximum(self.points * signs, 0) * cards for cards in (self.mine, self.theirs)]
        self.stakes = np.concatenate(stakes, BY_SEAT)  # own above 0 and below, then unseen

    def suits(self) -> Array:
        seen, slots, mine, theirs, played = self.seen, self.slots, self.mine, self.theirs, self.played
        mirrored = packed_slots(mine | theirs, ~self.from_top)
        beats = (up_to(self.winning) > self.winning) | (self.is_trump & self.in_trick & ~has(self.winning))
        would_win = by_height(seen.legal) & (beats | ~self.in_trick)
        cannot_lose, may_win = self._chances_to_take()
        stakes = _added_up(self.stakes / 3)
        own = _laid_out(
            parts.TRICK_SUIT,
            points=slots(self.points),
            sign=np.sign(slots(self.points)),
            mine_mirrored=mirrored(mine),
            points_mirrored=mirrored(self.points),
            beats=slots(beats),
            cannot_lose=slots(cannot_lose * would_win),
            may_win=slots(may_win * would_win),
            longer_than=count(mine) > np.arange(5),
            length=count(mine) / 4,
            others_length=count(theirs) / 4,
            others_have_none=~has(theirs),
            is_led=self.is_led,
            is_trump=seen.trump,
            is_barred=seen.no_lead * ~(has(seen.table == 1) & (seen.until_broken == 1)),
            top_cards=np.minimum(above(mine, theirs), 4) / 2,
            bottom_cards=np.minimum(below(mine, theirs), 4) / 2,
            own_points=stakes[:, :2],
            unseen_points=stakes[:, 2:],
            voids=count(self.is_void, BY_SEAT) / 2,
            later_voids=count(self.is_void & self.is_later, BY_SEAT) / 2,
            likely_later_voids=_added_up(_none_of(count(theirs), self.share) * self.is_later, BY_SEAT),
            is_void=self.is_void,
            likely_length=self.share * count(theirs) / 2,
            played=count(played) / 2,
            unseen_above_played=above(theirs, played) / 4,
            unseen_below_played=below(theirs, played) / 4,
        )
        return joined(slots(mine), slots(theirs), own)

    def _chances_to_take(self) -> tuple[Array, Array]:
        """For a card that would be winning: that no later seat can beat it, and that none has to."""

        def followed(by_suit: Array) -> Array:
            return np.where(self.in_trick, count(by_suit * self.is_led, BY_SUIT), by_suit)

        def no_seat(chance: Array) -> Array:
            return math.prod(_one_by_one(1 - chance, BY_SEAT))

        length, shares = count(self.theirs), self.share * self.is_later
        over = length - up_to(self.theirs)
        followers, higher, share = followed(length), over * (self.is_led | ~self.in_trick), followed(shares)
        trumps = count(length * self.is_trump, BY_SUIT) * (1 - followed(self.seen.trump))
        higher_trumps = np.where(self.is_trump, np.minimum(over, trumps), trumps)
        trump_share = count(shares * self.is_trump, BY_SUIT)

        none_can_beat = _none_of(higher, count(share, BY_SEAT))
        must_beat = (1 - _none_of(higher, share)) * _none_of(followers - higher, share)
        none_must_beat = np.where(higher == followers, none_can_beat, no_seat(must_beat))
        can_trump = _none_of(followers, share) * (1 - _none_of(higher_trumps, trump_share))
        must_trump = self.seen.must_trump * can_trump * _none_of(trumps - higher_trumps, trump_share)
        return none_can_beat * no_seat(can_trump), none_must_beat * no_seat(must_trump)

    def table(self) -> Array:
        seen, winner = self.seen, total(self.played & self.winning)
        stake = item(seen.trick_points, 0) + total(seen.penalty * (seen.trick != 0))
        stakes = _added_up(self.stakes.reshape(-1, 4, 1, CARDS) / 4)
        able = seen.may_sweep[:, : NEAR.stop]
        may_sweep, sweeper = count(able, BY_SEAT) > 0, able * (count(able, BY_SEAT) == 1)
        costs = np.maximum(seen.penalty, 0) * may_sweep
        return _laid_out(
            parts.TRICK_TABLE,
            seats_before=self.others - self.later == np.arange(5),
            seats_after=self.later == np.arange(5),
            winner=winner,
            can_follow=total(self.mine & self.is_led) > 0,
            from_top=self.from_top,
            at_stake=stake / self.unit,
            stake_sign=np.sign(stake),
            next_tricks=self.trick_points[..., :4],
            last_tricks=count(self.trick_points * (self.left - 1 - SEAT[:2] == np.arange(MOST_TRICKS))),
            all_tricks=_added_up(self.trick_points / 4),
            own_points=stakes[:, :2],
            unseen_points=stakes[:, 2:],
            has_trumps=total(seen.trump),
            must_trump=seen.must_trump,
            own_trumps=total(self.mine & self.is_trump) / 4,
            unseen_trumps=total(self.theirs & self.is_trump) / 4,
            until_broken=seen.until_broken,
            sweep=seen.sweep * may_sweep,
            sweep_value=total(costs) / self.unit / 4,
            sweep_left=2
            * total(costs * ((seen.table == 0) | (seen.trick != 0)))
            / np.maximum(total(costs), 1),
            anyone_may_sweep=count(able, BY_SEAT) > 1,
            may_sweep_alone=sweeper,
            sweeper_is_winning=count(sweeper[:, NEAR] * winner, BY_SEAT),
            sweeper_plays_later=count(sweeper[:, NEAR] * self.is_later, BY_SEAT),
        )


class _Rows:
    """Planes are by slot."""

    def __init__(self, seen: Seen) -> None:
        self.seen, self.is_upward, self.ace_high = seen, item(seen.kind, UPWARD_ROWS) == 1, seen.ace_high == 1
        price = np.maximum(np.maximum(abs(seen.per_pass), abs(seen.per_card_left)), 1)
        self.unit = np.where(item(seen.round_scoring, PIPS) == 1, _MEAN_PIPS, price)
        self.slots = turned_slots(seen.open, self.is_upward)
        self.mine, self.unseen, self.playable = map(self.slots, (seen.mine, seen.unseen, seen.open == 1))
        self.lacks = self.slots(seen.seats == -1) & self.unseen & seen.is_other
        self.cost = (self.slots(seen.penalty) + seen.per_card_left) / self.unit
        self.own_cost = _added_up(self.mine * self.cost / 4)
        self.before = self._before()
        self.waits_for = (self.before @ self.unseen[..., None])[..., 0] * self.mine
        self.needed = self.unseen & (self._behind(self.mine) > 0)

    def _before(self) -> Array:
        """By slot and then by slot again: 1 if the second card must be laid before the first."""
        place = np.where(self.ace_high & (RANK == 0), KING + 1, RANK)[..., None]
        outward = ((RANK >= SEVEN) & (place > RANK)) | ((RANK <= SEVEN) & (place < RANK))
        across = ((place > SEVEN) & (RANK == SEVEN - 1)) | ((place < SEVEN - 1) & (RANK == SEVEN + 1))
        from_sevens = (outward | (across & (self.seen.six_first[..., None] == 1))) & ~self.is_upward[
            ..., None
        ]
        upward = (self.is_upward & (count(self.playable) == 1))[..., None] & (RANK[:, None] > RANK)
        return (from_sevens | upward).astype(float)

    def _behind(self, cards: Array) -> Array:
        """For each slot, how many of these cards wait for it."""
        return (cards[..., None, :] @ self.before)[..., 0, :]

    def suits(self) -> Array:
        seen, mine, playable, needed = self.seen, self.mine, self.playable, self.needed
        spare = self.unseen & ~needed
        upper = self.is_upward | (RANK >= SEVEN) | (self.ace_high & (RANK == 0))
        ends = (RANK == 0) | (np.where(self.ace_high, 1, KING) == RANK)

        def sides(cards: Array) -> Array:
            return beside(count(cards & upper), count(cards & ~upper))

        own = _laid_out(
            parts.ROW_SUIT,
            open=playable,
            needed=needed,
            lacked=count(self.lacks, BY_SEAT) * 2 / (seen.players - 1),
            gifts=self.slots(seen.gifts),
            waits_for=self.waits_for / 2,
            own_behind=self._behind(mine) * (mine | playable) / 4,
            spare_behind=self._behind(spare) * (mine | playable) / 4,
            own=sides(mine) / 2,
            own_needs=sides(needed) / 2,
            spare=sides(spare) / 4,
            own_open=count(mine & playable) / 2,
            needed_open=count(needed & playable) / 2,
            may_start_anywhere=count(playable) > 2,
            own_cost=self.own_cost,
            unseen_cost=_added_up(self.unseen * self.cost / 8),
            own_extra_turns=count(mine & ends) * seen.extra_turn,
            seat_lacks=_by_neighbour(seen, sides(self.lacks)) > 0,
            seat_played=_by_neighbour(seen, sides(self.slots(seen.seats == 1))) / 2,
        )
        return joined(mine, self.unseen, own)

    def table(self) -> Array:
        seen, sizes = self.seen, self.seen.hand_sizes
        is_in = seen.is_other & (sizes > 0)
        fewest = least(sizes, is_in, CARDS)
        free_passes = np.maximum(seen.round_free_passes - seen.passes, 0) / 2
        possible = total(self.unseen & self.playable & ~self.lacks)
        share = sizes / np.maximum(np.maximum(sizes, total(self.unseen)), 1)
        return _laid_out(
            parts.ROW_TABLE,
            is_extra_turn=item(seen.phase, ON_EXTRA_TURN),
            is_giving=item(seen.phase, GIVING),
            scoring=seen.round_scoring,
            base=seen.round_base,
            switches=beside(seen.ask, seen.extra_turn, seen.six_first, seen.ace_high),
            per_pass=seen.per_pass / self.unit,
            per_card_left=seen.per_card_left / self.unit,
            stock=seen.stock_size / 12,
            pot=item(seen.round_scoring, POT) * count(seen.passes, BY_SEAT) / 8,
            free_passes=free_passes[:, :1],
            choices_over=total(self.mine & self.playable) > np.arange(1, 5),
            own_cost=_added_up(self.own_cost / 2, BY_SUIT),
            needs=total(self.needed) / 8,
            own_run=total(self.mine & (self.waits_for == 0)) / 4,
            seats_in=count(is_in, BY_SEAT) / 2,
            least_lead=(fewest - seen.hand_size) / 2,
            least_at_most=fewest <= np.arange(1, 4),
            is_in=_by_neighbour(seen, is_in),
            lead=_by_neighbour(seen, is_in * (sizes - seen.hand_size) / 2),
            has_one=_by_neighbour(seen, sizes == 1),
            is_stuck=_by_neighbour(seen, is_in * _none_of(possible, share)),
            seat_free_passes=_by_neighbour(seen, is_in * free_passes),
        )


def _totals(seen: Seen, unit: Array) -> Array:
    own, best = seen.scores[:, :1], least(seen.scores, seen.is_other, 127)
    to_come = count((seen.order == SEAT[1:7]) & (seen.round_index < np.arange(MAX_ROUNDS)))  # by their codes
    lead, rounds = best - own, count(to_come, BY_SEAT)
    return _laid_out(
        parts.TOTALS,
        plays_to_win=seen.players > 0,
        lead=_by_neighbour(seen, seen.scores - own) / 8,
        is_best_rival=_by_neighbour(seen, seen.scores == best),
        best_lead=beside(lead / 2, lead / 24, lead / unit / 4),
        lead_per_round=lead / np.sqrt(1 + rounds) / 4,
        seats_ahead=count((seen.scores < own) & seen.is_other, BY_SEAT) / 2,
        unit=np.sqrt(unit) / 2,
        replays_ties=seen.replay_ties,
        is_last_round=rounds == 0,
        rounds_to_come=to_come,
    )
