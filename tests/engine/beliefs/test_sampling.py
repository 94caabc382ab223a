import pickle
from collections import Counter
from itertools import combinations, permutations
from math import comb, factorial

import numpy as np
import pytest
from scipy.stats import chisquare

import fantan
from fantan.engine import state as s
from fantan.engine.beliefs.counting import ALLOWED, DEALT, HOLDERS, NEED, TOTALS, draw, exact_ways
from fantan.engine.beliefs.sampling import _solve, sample_worlds, workspace
from fantan.engine.cards import CLUBS, FULL_DECK, PASS, card_set, cards_in
from fantan.engine.compile.jit import kernel
from fantan.engine.deals import Deal
from fantan.engine.game import View, game_from_deals, position_of
from fantan.engine.history import first_hand, first_stock
from fantan.engine.rules import Rules, round_rules
from fantan.engine.view import known_state
from tests.common import HEARTS, RULE_SETS, V1_RULE_SETS, play_randomly, random_rules, rules_id
from tests.engine.beliefs.histories import hides_a_gift, share_outs

MOST_ENUMERATED = 800


def replays(view, hands, stock, history=None):
    """The game that this deal leads to under the view's history, or None if a move is illegal."""
    game = game_from_deals(
        round_rules(view.rules, view.round), (Deal(view.dealer, tuple(hands), tuple(stock)),)
    )
    for seat, action in history or view.history:
        if game.current_player != seat or action not in game.legal_actions():
            return None
        game.apply(action)
    seen = game.view(view.seat)
    same = (seen.hand, seen.draws, seen.current_player) == (view.hand, view.draws, view.current_player)
    return game if same else None


def candidates(view):
    """Every deal that gives each seat the right number of cards, with no thought of what the moves imply."""
    played = [
        card_set(a for who, a in view.history if who == seat and a != PASS) for seat in range(view.players)
    ]
    own = card_set(view.hand) | played[view.seat]
    deck = view.rules.deck(view.round)
    if view.round != "domino_fan_tan":
        sizes = [0 if seat == view.seat else size for seat, size in enumerate(view.hand_sizes)]
        played[view.seat] = own
        for shares in share_outs(cards_in(deck & ~sum(played)), sizes):
            yield tuple(share | cards for share, cards in zip(shares, played, strict=True)), ()
        return
    own &= ~card_set(view.draws)
    for other in combinations(cards_in(deck & ~own), view.rules.hand_size):
        for stock in permutations(cards_in(deck & ~own & ~card_set(other))):
            yield (own, card_set(other))[:: -1 if view.seat else 1], stock


def late_view(rules, rng):
    """A view, any seat's, from as early in a random round as can be enumerated; None if there is none."""
    game = fantan.new_game(**rules, seed=int(rng.integers(1 << 30)))
    if rules.game == "domino_fan_tan":
        return play_randomly(game, rng, int(rng.integers(14))).view(int(rng.integers(2)))
    seat, skipped = int(rng.integers(rules.players)), rng.integers(len(rules.rounds))
    while True:
        view = game.view(seat)
        sizes = [size for other, size in enumerate(view.hand_sizes) if other != seat]
        deals = factorial(sum(sizes)) // np.prod([factorial(size) for size in sizes], dtype=object)
        # Not always the first such view: that follows a card, and what a pass shows may last for one turn.
        if deals <= MOST_ENUMERATED and view.round_index >= skipped and rng.random() < 0.5:
            return view
        if game.is_over:
            return None
        play_randomly(game, rng, 1)


def deal_of(state):
    return tuple(first_hand(state, seat) for seat in range(state[s.PLAYERS])), tuple(first_stock(state))


def worlds_of(view, key, number):
    return sample_worlds(known_state(view), view.seat, key, number)


ENUMERABLE = [
    *(Rules(game, n) for game, n in (("no_tricks", 3), ("no_clubs", 4), ("no_queens", 5), ("grand", 4))),
    Rules("femkamp", 4),
    Rules("fan_tan", 4),
    Rules("fan_tan", 5, equal_hands=True, opening="7C"),
    Rules("fan_tan", 3, suits=2, ranks=7, free_passes=1),
    Rules("fan_tan", 4, suits=2, ranks=5),
    Rules("fan_tan", 6, suits=2, ranks=5, opening="any_seven"),
    Rules("sjuan", 5, suits=3, ranks=5),
    Rules("sjuan", 4, free_passes=2),
    Rules("free_fan_tan", 4),
    Rules("free_fan_tan", 5, base="per_suit", equal_hands=True),
    Rules("free_fan_tan", 3, base="one_row", free_passes=1),
    Rules("domino_fan_tan", suits=1, ranks=7, hand_size=1),
    Rules("domino_fan_tan", suits=1, ranks=9, hand_size=3),
    Rules("domino_fan_tan", suits=3, ranks=3, hand_size=3),
    Rules("domino_fan_tan", suits=2, ranks=3, hand_size=1, free_passes=1),
    Rules("domino_fan_tan", suits=1, ranks=7, hand_size=2, free_passes=2),
    HEARTS,
    Rules("tricks", 3, trick_points=1, trump="S", must_trump=True, suits=3, ranks=4),
    Rules("tricks", 4, trick_points=1, trump="H", must_trump=True, no_lead="D", suits=4, ranks=3),
    Rules("tricks", 3, trick_points=1, no_lead="H", opening="KS", suits=2, ranks=6),
    Rules("sjuan", 4, row_order="six_first", suits=2, ranks=5, opening="7H"),
    Rules("sjuan", 3, ace="high", extra_turn=True, suits=1, free_passes=1),
    Rules("sjuan", 5, scoring="places", extra_turn=True, row_order="six_first"),
]


@pytest.mark.parametrize("rules", ENUMERABLE, ids=rules_id)
@pytest.mark.slow
def test_counts_chances_and_frequencies_match_brute_force(rules):
    rng = np.random.default_rng(4)
    narrowed = 0
    views = filter(None, (late_view(rules, rng) for _ in range(40)))
    for checked, view in enumerate(views, 1):
        outcomes = {deal: replays(view, *deal) for deal in candidates(view)}
        games = {deal: game for deal, game in outcomes.items() if game}
        assert view.count_deals() == len(games)

        held = np.zeros((view.players, 52))
        for game in games.values():
            for seat in range(view.players):
                held[seat, list(game.view(seat).hand)] += 1
        np.testing.assert_allclose(view.card_chances(), held / len(games), atol=1e-12)

        worlds = worlds_of(view, checked, 60 * len(games))
        worlds[:, s.KEY] = 0
        drawn = Counter(world.tobytes() for world in worlds)
        assert {deal_of(np.frombuffer(world, np.int64)) for world in drawn} == set(games)
        assert len(games) == 1 or chisquare(list(drawn.values())).pvalue > 1e-5
        narrowed += 1 < len(games) < len(outcomes)
        if checked >= 4 and narrowed:
            return
    pytest.fail("the moves ruled out no deal in any of these views")


@kernel
def _draw_many(plan, ways, shares):
    for number in range(len(shares)):
        draw(plan, ways, number)
        for holder in range(shares.shape[1]):
            shares[number, holder] = plan[DEALT, holder]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_any_tangle_of_constraints_is_counted_and_drawn_exactly(seed):
    rng = np.random.default_rng(seed)
    cards = rng.choice(52, 8, replace=False).tolist()
    sizes = [[3, 3, 2], [2, 2, 2, 2], [1, 2, 1, 3, 1], [4, 0, 2, 2]][seed % 4]
    allowed = [card_set(card for card in cards if rng.random() < 0.7) for _ in sizes]
    valid = {w for w in share_outs(cards, sizes) if all(a & b == a for a, b in zip(w, allowed, strict=True))}
    plan, ways = workspace()
    plan[TOTALS, HOLDERS], plan[NEED, : len(sizes)], plan[ALLOWED, : len(sizes)] = len(sizes), sizes, allowed
    assert _solve(plan, ways, card_set(cards)) == len(valid)
    if len(valid) > 1:
        assert exact_ways(plan) == len(valid)
        shares = np.empty((100 * len(valid), len(sizes)), np.int64)
        _draw_many(plan, ways, shares)
        drawn = Counter(map(tuple, shares.tolist()))
        assert set(drawn) == valid
        assert chisquare(list(drawn.values())).pvalue > 1e-5


def check_samples_along_a_game(rules, rng):
    game = fantan.new_game(**rules, seed=int(rng.integers(1 << 30)))
    while True:
        view = game.view(int(rng.integers(rules.players)))
        if game.is_over and round_rules(rules, view.round).get("scoring") == "pips":
            return
        sample = view.sample(rng)
        assert sample.view(view.seat) == view
        replayed = replays(view, *deal_of(sample._state), position_of(sample).history)
        assert replayed and replayed.legal_actions() == sample.legal_actions()
        chances = view.card_chances()
        np.testing.assert_allclose(chances.sum(axis=1), view.hand_sizes, atol=1e-9)
        if not hides_a_gift(view):  # an estimate may miss what is very unlikely
            assert all(chances[seat, list(game.view(seat).hand)].all() for seat in range(rules.players))
        if game.is_over:
            return
        play_randomly(game, rng, int(rng.integers(1, 8 * len(rules.rounds))))


@pytest.mark.parametrize("rules", [*RULE_SETS, *V1_RULE_SETS], ids=rules_id)
def test_every_sample_replays_the_history(rules):
    check_samples_along_a_game(rules, np.random.default_rng(1))


@pytest.mark.slow
def test_every_sample_replays_the_history_under_random_rules():
    rng = np.random.default_rng(2)
    for _ in range(80):
        check_samples_along_a_game(random_rules(rng), rng)


@pytest.mark.parametrize(
    ("game", "players", "deals"),
    [
        ("grand", 4, factorial(39) // factorial(13) ** 3),
        ("grand", 5, factorial(40) // factorial(10) ** 4),
        ("sjuan", 8, factorial(45) // (factorial(7) ** 3 * factorial(6) ** 4)),
        ("domino_fan_tan", 2, comb(39, 13) * factorial(26)),
    ],
)
def test_the_count_at_the_start_is_exact_beyond_64_bits(game, players, deals):
    fresh = fantan.new_game(game, players, seed=0)
    count = fresh.view(fresh.current_player).count_deals()
    assert type(count) is int and count == deals


def test_a_pass_in_domino_says_nothing_of_the_card_then_drawn():
    deal = {"dealer": 0, "hands": [["6H"], ["8H"]], "stock": ["5H", "9H", "7H"]}
    game = fantan.new_game("domino", suits=1, ranks=5, hand_size=1, deals=[deal])
    game.apply("pass")
    view = game.view(0)
    # The first card is any of three, and the seven is then as likely as each other card to lie on top.
    assert view.count_deals() == 3 * factorial(3)
    assert view.card_chances()[1, fantan.parse_card("7H")] == pytest.approx(1 / 3)


@pytest.mark.parametrize("game", ["domino_fan_tan", "fan_tan", "femkamp"])
def test_a_sampled_game_plays_on_and_its_record_replays(game):
    from fantan.engine.records import replay_record

    rng = np.random.default_rng(3)
    sample = play_randomly(fantan.new_game(game, seed=3), rng, 25).view(1).sample(rng)
    *_, end = replay_record(play_randomly(sample, rng).record())
    assert end.is_over and end.scores == sample.scores


def test_a_sample_depends_on_the_view_and_the_generator_alone():
    rng = np.random.default_rng(5)
    game = play_randomly(fantan.new_game("femkamp", seed=5), rng, 9)
    twin = game.view(2).sample(rng)
    assert twin.view(0).hand != game.view(0).hand
    views = game.view(2), twin.view(2), pickle.loads(pickle.dumps(game.view(2)))
    records = [
        play_randomly(view.sample(np.random.default_rng(6)), np.random.default_rng(7)).record()
        for view in views
    ]
    assert records[0] == records[1] == records[2]
    other = play_randomly(views[0].sample(np.random.default_rng(8)), rng).record()
    assert other["rounds"][1]["hands"] != records[0]["rounds"][1]["hands"]


def test_a_bulk_row_does_not_depend_on_how_many_are_drawn():
    view = play_randomly(fantan.new_game("grand", seed=1), np.random.default_rng(1), 30).view(0)
    np.testing.assert_array_equal(worlds_of(view, 9, 50)[:7], worlds_of(view, 9, 7))


@pytest.mark.slow
def test_a_view_that_no_deal_agrees_with_is_refused():
    game = fantan.new_game("grand", seed=1)
    state = known_state(game.view(game.current_player))
    state[s.LACKS + (game.current_player + 1) % 4] = -1
    view = View(game.rules, state, game.current_player)
    asks = [view.count_deals, view.card_chances, lambda: view.sample(np.random.default_rng(0))]
    asks += [lambda name=name: fantan.load_agent(name).act(view) for name in ("pimc", "ismcts")]
    for ask in asks:
        with pytest.raises(ValueError, match="no deal agrees with this view"):
            ask()


def test_a_finished_game_of_pips_is_refused_unless_only_one_hand_is_hidden():
    game = play_randomly(fantan.new_game("sjuan", 3, scoring="pips", seed=1), np.random.default_rng(1))
    winner, loser = game.view(game.winners[0]), game.view((game.winners[0] + 1) % 3)
    for ask in (winner.count_deals, winner.card_chances, lambda: winner.sample(np.random.default_rng(0))):
        with pytest.raises(ValueError, match="the final scores show what each hidden hand adds up to"):
            ask()
    assert loser.count_deals() == 1
    assert loser.sample(np.random.default_rng(0)).view(winner.seat) == winner


def test_there_is_room_to_count_when_each_seat_lacks_another_suit():
    """No table is larger: of four classes that are not nested, one is pooled and three are tracked."""
    plan, ways = workspace()
    plan[TOTALS, HOLDERS], plan[NEED, :4] = 4, 13
    plan[ALLOWED, :4] = [~(CLUBS << 13 * suit) for suit in range(4)]
    assert _solve(plan, ways, FULL_DECK) > 0


def test_sampling_needs_a_generator():
    with pytest.raises(ValueError, match="default_rng"):
        fantan.new_game("grand", seed=1).view(0).sample(1)
