"""What a round hands out, worked out from its description: what costs what, and the possible scores."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from fantan.engine.cards import cards_in
from fantan.engine.description import Round, TrickRound, cards_keyed


class Entry(NamedTuple):
    """One line of a trick round's scoring."""

    key: str | int | None  # a card's, a suit's or a rank's letters; a trick's number; None for every trick
    points: int
    totals: list[int]  # what each card or trick that it covers costs, with the other entries


def entries(round: TrickRound) -> list[Entry]:
    """Tricks first, then cards from the widest entry to the narrowest. None covers only undealt cards."""
    tricks, cards = round.trick_points, round.card_points
    found = [
        Entry(number, points, [tricks[number - (number > 0)]])
        for number, points in sorted(round.trick_entries, key=lambda entry: (entry[0] < 0, entry[0]))
    ]
    for key, points in sorted(round.card_entries, key=lambda entry: -cards_keyed(entry[0]).bit_count()):
        if covered := cards_in(cards_keyed(key) & round.deck):
            found.append(Entry(key, points, [cards[card] for card in covered]))
    return [Entry(None, round.each_trick, tricks), *found] if round.each_trick or not found else found


def swept_points(round: TrickRound) -> int:
    """What the cards of a sweep would have cost; 0 where a sweep does not count."""
    return sum(points for points in round.card_points if points > 0) if round.sweep != "none" else 0


@lru_cache(maxsize=64)
def scores_by_sum(round: Round) -> dict[int, Collection[int]]:
    """What the seats' points can add up to, the usual sum first, and what one seat can then have.

    It is empty where the sum varies freely. A score is ruled out by counting cards, not by how they can fall.
    """
    if isinstance(round, TrickRound):
        return _trick_scores(round)
    seats, (low, high) = range(round.players), round.extremes
    fixed: dict[str, dict[int, Collection[int]]] = {
        "first_out": {round.players - 1: range(2)},
        "places": {sum(seats): seats},
        "pot": {0: range(low, high + 1)},
    }
    return fixed.get(round.scoring, {})


def _trick_scores(round: TrickRound) -> dict[int, Collection[int]]:
    dealt, swept = [round.card_points[card] for card in cards_in(round.deck)], swept_points(round)
    costly = [points for points in dealt if swept and points > 0]
    others = [points for points in dealt if not (swept and points > 0)]
    if not swept:
        return {round.sums[0]: _scores(round, _sums_by_count(dealt))}
    parts, nothing = _sums_by_count(costly), {0: 1 << _ZERO}
    all_but_a_sweep = {count: sums for count, sums in parts.items() if count < len(costly)}
    paid = {0: 1 << _ZERO + swept} if round.sweep == "others" else nothing
    after_a_sweep = paid | {len(costly): nothing[0]}
    by_sum: dict[int, Collection[int]] = {}
    if len(costly) > 1:  # or else whoever takes the one card has swept
        by_sum[round.sums[0]] = _scores(round, _sums_by_count(others, all_but_a_sweep))
    return by_sum | {round.sums[-1]: _scores(round, _sums_by_count(others, after_a_sweep))}


_ZERO = 1 << 15  # a set of sums is an integer, in which this bit stands for 0; no round comes near the end


def _sums_by_count(terms: Iterable[int], start: dict[int, int] | None = None) -> dict[int, int]:
    """For each number of the terms, the set of sums that so many can have."""
    by_count = dict(start or {0: 1 << _ZERO})
    for term in terms:
        for count in sorted(by_count, reverse=True):
            by_count[count + 1] = by_count.get(count + 1, 0) | _shifted(by_count[count], term)
    return by_count


def _shifted(sums: int, term: int) -> int:
    return sums << term if term >= 0 else sums >> -term


def _scores(round: TrickRound, of_cards: dict[int, int]) -> frozenset[int]:
    """A seat takes some of the tricks, and with each of them a card from every seat."""
    scores = 0
    for tricks, sums in _sums_by_count(round.trick_points).items():
        for bit in cards_in(sums):
            scores |= _shifted(of_cards.get(tricks * round.players, 0), bit - _ZERO)
    return frozenset(bit - _ZERO for bit in cards_in(scores))
