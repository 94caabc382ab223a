"""A seat learns nothing of the cards that it cannot see, and forgets nothing that it has seen."""

import gc
import pickle
from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest

import fantan
from fantan import Rules
from fantan.engine.game import position_of
from tests.common import RISTISEISKA, V1_RULE_SETS, play_randomly, random_rules, rules_id
from tests.engine.refereed import MANY_RULE_SETS, deal_with
from tests.referee import Referee


def with_hidden_cards_exchanged(game, seat, rng):
    """A game with another seed in which two cards that `seat` never saw have changed places, or None."""
    record, view = game.record(), game.view(seat)
    now = record["rounds"][-1]
    seen = {*now["hands"][seat], *now["moves"], *map(fantan.card_name, view.draws)}
    piles = [*now["hands"], now["stock"]]
    # Each place in the stock is a pile of its own, since their order is hidden too.
    places = [(p, i) for p, pile in enumerate(piles) for i, card in enumerate(pile) if card not in seen]
    if len(places) < 2:
        return None
    (p, i), (q, j) = (places[k] for k in rng.choice(len(places), 2, replace=False))
    if p == q != game.players:
        return None
    piles[p][i], piles[q][j] = piles[q][j], piles[p][i]
    deals = [{key: entry[key] for key in ("dealer", "hands", "stock")} for entry in record["rounds"]]
    twin = fantan.new_game(**game.rules, deals=deals, seed=int(rng.integers(2**32)))
    try:
        for entry in record["rounds"]:
            for move in entry["moves"]:
                twin.apply(move)
    except fantan.IllegalMove:  # the moves rule this deal out
        return None
    if game.is_over and twin.scores != game.scores:  # pips are counted in the open
        return None
    return twin if twin.current_player == game.current_player else None


def all_that_it_shows(view):
    arrays = view.observation(), view.observation("v1"), view.ordered_history()
    texts = view.key(), repr(view), pickle.dumps(view)
    return (
        view,
        hash(view),
        view.history,
        view.gifts,
        view.lacks,
        texts,
        [array.tobytes() for array in arrays],
    )


NEW_RULE_SETS = [*V1_RULE_SETS, *(random_rules(np.random.default_rng([8, n])) for n in range(15))]


@pytest.mark.parametrize("rules", list(dict.fromkeys([*MANY_RULE_SETS, *NEW_RULE_SETS])), ids=rules_id)
@pytest.mark.slow
def test_exchanging_hidden_cards_changes_nothing_for_a_seat(rules):
    rng = np.random.default_rng(1)
    compared = 0
    for seed in range(300):
        length = rules.deck(rules.rounds[0]).bit_count() * len(rules.rounds)
        game = play_randomly(fantan.new_game(**rules, seed=seed), rng, rng.integers(length))
        seat = int(rng.integers(rules.players))
        if twin := with_hidden_cards_exchanged(game, seat, rng):
            view, other = game.view(seat), twin.view(seat)
            assert twin.record()["rounds"][-1] != game.record()["rounds"][-1]
            assert all_that_it_shows(view) == all_that_it_shows(other)
            compared += 1
        if compared == 12:
            break
    only_one_hidden_pile = rules.players == 2 and rules.game != "domino_fan_tan"
    assert compared == (0 if only_one_hidden_pile else 12)


def with_another_gift(game, seat, rng):
    """The same deal and moves, but for the card of one gift that `seat` did not see; or None."""
    position = position_of(game)
    unseen = [place for place, (_, card) in enumerate(game.view(seat).history) if card == fantan.HIDDEN]
    if not unseen:
        return None
    changed = rng.choice(unseen)
    deal = {key: game.record()["rounds"][0][key] for key in ("dealer", "hands")}
    twin = fantan.new_game(**game.rules, deals=[deal])
    for place, (_, action) in enumerate(position.history):
        legal = twin.legal_actions()
        choices = [move for move in legal if (move == action) != (place == changed)]
        if not choices:
            return None
        twin.apply(int(rng.choice(choices)))
    return twin, position.log[changed]


@pytest.mark.parametrize(
    "rules",
    [RISTISEISKA, Rules("fan_tan", 3, stuck="ask"), Rules("sjuan", 8, stuck="ask", scoring="places")],
    ids=rules_id,
)
def test_a_gift_shows_to_its_giver_and_its_receiver_alone(rules):
    rng = np.random.default_rng(2)
    compared = 0
    for seed in range(400):
        game = play_randomly(fantan.new_game(**rules, seed=seed), rng, rng.integers(50))
        if found := with_another_gift(game, int(rng.integers(rules.players)), rng):
            twin, gift = found
            for seat in range(rules.players):
                view, other = game.view(seat), twin.view(seat)
                if seat in (gift.seat, gift.receiver):
                    assert view != other and view.key() != other.key()
                    assert view.ordered_history().tobytes() != other.ordered_history().tobytes()
                else:
                    assert all_that_it_shows(view) == all_that_it_shows(other)
            compared += 1
        if compared == 20:
            break
    assert compared == 20


def test_a_view_is_the_same_whatever_the_seed_and_the_later_deals():
    rules = Rules("femkamp", 4)
    first, second = deal_with(rules, 0), deal_with(rules, 1, "AS KS")
    views = [
        fantan.new_game(**rules, deals=deals, seed=seed).view(2)
        for seed, deals in enumerate([[first], [first], [first, second]])
    ]
    assert len({pickle.dumps(view) for view in views}) == 1


def test_a_view_holds_no_game_and_no_array():
    reached, waiting = set(), [fantan.new_game("domino_fan_tan", seed=1).view(0)]
    while waiting:
        thing = waiting.pop()
        assert not isinstance(thing, fantan.Game | np.ndarray)
        if id(thing) not in reached and not isinstance(thing, type):
            reached.add(id(thing))
            waiting += gc.get_referents(thing)
    assert len(reached) > 3


def test_a_view_cannot_change_and_outlives_its_position():
    game = fantan.new_game("fan_tan", seed=1)
    view = game.view(game.current_player)
    before = pickle.dumps(view)
    for name in ("hand", "seat", "rules", "anything"):
        with pytest.raises(AttributeError):
            setattr(view, name, 0)
    view.observation()[:] = 9
    play_randomly(game, np.random.default_rng(0))
    assert pickle.dumps(view) == before
    assert pickle.loads(before) == view


def every_position(game):
    yield game
    for action in game.legal_actions():
        child = game.clone()
        child.apply(action)
        yield from every_position(child)


def what_the_seat_has_seen(game, deal, seat):
    referee = Referee(**game.rules)
    referee.begin(deal)
    for move in game.record()["rounds"][0]["moves"]:
        referee.move(move)
    own = frozenset(deal["hands"][seat]), tuple(referee.draws[seat])
    return seat, deal["dealer"], referee.turn, tuple(referee.history), own


@pytest.mark.parametrize(
    "rules",
    [
        Rules("fan_tan", 3, suits=1, ranks=5),
        Rules("sjuan", 3, suits=1, ranks=3, free_passes=1),
        Rules("domino_fan_tan", suits=1, ranks=5, hand_size=1),
        Rules("domino_fan_tan", suits=1, ranks=3, free_passes=2),
    ],
    ids=rules_id,
)
@pytest.mark.slow
def test_keys_are_equal_exactly_when_the_seat_has_seen_the_same(rules):
    """Over every deal and every line of play of a small game."""
    dealer = Referee(**rules)
    seen_by_key, views_by_key, positions = defaultdict(set), defaultdict(set), 0
    for pile in permutations(dealer.deck()):
        for deal in (dealer.deal_out(pile, seat) for seat in (0, 1)):
            if any(hand != sorted(hand) for hand in deal["hands"]):
                continue
            for game in every_position(fantan.new_game(**rules, deals=[deal])):
                for view in map(game.view, range(rules.players)):
                    seen_by_key[view.key()].add(what_the_seat_has_seen(game, deal, view.seat))
                    views_by_key[view.key()].add(view)
                    positions += 1
    assert all(len(same) == 1 for same in (*seen_by_key.values(), *views_by_key.values()))
    assert len(set().union(*seen_by_key.values())) == len(seen_by_key) < positions


def test_a_key_holds_the_totals_before_the_round_but_not_how_they_came_about():
    rules = Rules("femkamp", 3, order=["no_queens", "grand"])
    deals = [deal_with(rules, 0, "QC AD", "QD AH", "QH AC"), deal_with(rules, 1)]
    keys = defaultdict(set)
    for seed in range(40):
        game = play_randomly(fantan.new_game(**rules, deals=deals), np.random.default_rng(seed), 51)
        keys[tuple(game.scores)].add(game.view(0).key())
    assert 1 < len(keys) < 40
    assert [len(same) for same in keys.values()] == [1] * len(set().union(*keys.values()))
