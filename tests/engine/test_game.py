"""The game object: copies, refusals, given deals, and options that take effect."""

import copy
import pickle
import re

import numpy as np
import pytest

import fantan
from fantan import Rules
from fantan.engine.cards import cards_in
from fantan.engine.description import RowRound
from fantan.engine.history import MOST_MOVES
from fantan.engine.options import CHOICES, SPECS, choices_of
from fantan.engine.rules import described_rounds
from fantan.support.errors import InputError
from tests.common import RULE_SETS, play_randomly, random_rules, rules_id
from tests.damage import each_part_replaced
from tests.engine.refereed import MANY_RULE_SETS, deal_with


def played_out(game, seed=0):
    return play_randomly(game, np.random.default_rng(seed)).record()


@pytest.mark.slow
def test_under_any_rules_a_game_ends_and_no_card_is_lost_or_doubled():
    rng = np.random.default_rng(2)
    for seed in range(300):
        rules = random_rules(rng)
        game = fantan.new_game(**rules, seed=seed)
        for _ in range(rules.most_rounds * MOST_MOVES // 20):
            play_randomly(game, rng, 20)
            views = [game.view(seat) for seat in range(game.players)]
            stock = game.record()["rounds"][-1]["stock"][::-1][: views[0].stock_size]
            moves = zip(views[0].history, views[0].move_kinds, strict=True)
            played = [action for (_, action), kind in moves if kind == "play"]
            cards = [*played, *map(fantan.parse_card, stock), *(card for view in views for card in view.hand)]
            assert sorted(cards) == cards_in(rules.deck(views[0].round)), rules
            if game.is_over:
                break
        assert game.winners, rules
        last_sheet = [entry["points"] for entry in game.record()["rounds"][-len(rules.rounds) :]]
        assert np.sum(last_sheet, axis=0).tolist() == game.scores, rules
        for points, round in zip(last_sheet, described_rounds(rules), strict=True):
            assert round.extremes[0] <= min(points) <= max(points) <= round.extremes[1], rules
            assert isinstance(round, RowRound) or sum(points) in round.sums, rules


@pytest.mark.parametrize("rules", MANY_RULE_SETS, ids=rules_id)
def test_copies_play_on_alike_and_apart(rules):
    rng = np.random.default_rng(0)
    game = play_randomly(fantan.new_game(**rules, seed=8), rng, rng.integers(40 * len(rules.rounds)))
    before = game.record()
    twins = [game.clone(), copy.copy(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game))]
    ends = [played_out(twin) for twin in twins]
    assert game.record() == before
    assert ends == [played_out(game)] * 4


def test_copies_keep_the_deals_that_are_still_to_come():
    rules = Rules("femkamp", 4)
    deals = [deal_with(rules, 2), deal_with(rules, 3, "AS KS")]
    game = fantan.new_game(**rules, deals=deals, seed=1)
    for twin in (game.clone(), copy.deepcopy(game), pickle.loads(pickle.dumps(game)), game):
        assert set(played_out(twin)["rounds"][1]["hands"][0]) == set(deals[1]["hands"][0])


@pytest.mark.parametrize("rules", RULE_SETS, ids=rules_id)
def test_a_refused_action_changes_nothing(rules):
    rng = np.random.default_rng(0)
    game = fantan.new_game(**rules, seed=9)
    while True:
        before = pickle.dumps(game)
        illegal = set(range(53)) - set(game.legal_actions())
        for action in (*illegal, -1, 53, 64, 2**70, True, 32.0, None, "", "7X", [32]):
            try:
                game.apply(action)
            except fantan.IllegalMove:
                continue
            pytest.fail(f"{action!r} was accepted")
        assert pickle.dumps(game) == before
        if game.is_over:
            break
        play_randomly(game, rng, 13 * len(rules.rounds))


def test_a_refusal_says_why_and_what_is_legal():
    rules = Rules("fan_tan", 4)
    game = fantan.new_game(**rules, deals=[deal_with(rules, 0, "7H 8H")])
    for move, why in [("8H", "may not play 8H"), ("KS", "does not hold KS"), ("pass", "may not pass now")]:
        with pytest.raises(fantan.IllegalMove, match=f"^seat 0 {why}; legal: 7H$"):
            game.apply(move)
    played_out(game)
    with pytest.raises(fantan.IllegalMove, match="the game is over"):
        game.apply("pass")


@pytest.mark.parametrize("action", [32, "7H", " 7♥ ", np.int8(32), np.int64(32), np.array(32)], ids=repr)
def test_an_action_is_a_number_or_text(action):
    game = fantan.new_game("fan_tan", seed=1)
    game.apply(action)
    assert game.record()["rounds"][0]["moves"] == ["7H"]


def wreck(value):
    for part in value.values() if isinstance(value, dict) else value:
        if isinstance(part, dict | list):
            wreck(part)
    value.clear()


def test_nothing_that_goes_in_or_comes_out_is_shared_with_the_game():
    deals, order, points = [deal_with(Rules("grand", 4), 0)], ["grand", "no_queens"], {"queen": 7}
    game = fantan.new_game("femkamp", deals=deals, order=order, points=points, seed=2)
    before = copy.deepcopy(played_out(game.clone()))
    for value in (deals, order, points, game.legal_actions(), game.scores, game.record(), game.rules.options):
        wreck(value)
    assert played_out(game) == before


OTHER_VALUES = {
    "extra_turn": [True],
    "contracts": [],  # they count once the order names them
    **CHOICES,
    "equal_hands": [True],
    "free_passes": [1, 10],
    "hand_size": [1, 25],
    "suits": [1, 3],
    "ranks": [3, 11],
    "order": [["grand"], ["no_tricks", "no_clubs", "no_queens", "grand", "fan_tan"]],
}
POINTS_THAT_COUNT = {
    "no_tricks": ["trick"],
    "no_clubs": ["club"],
    "no_queens": ["queen"],
    "grand": ["grand_trick"],
    "fan_tan": ["pass", "card_left"],
    "femkamp": ["trick", "club", "queen", "grand_trick", "pass", "card_left"],
}
CHANGES = [
    (game, name, value)
    for game in fantan.GAMES
    for name, usual in SPECS[game].defaults.items()
    for value in ([{kind: 7} for kind in POINTS_THAT_COUNT[game]] if name == "points" else OTHER_VALUES[name])
    if value != usual and (name != "scoring" or value in choices_of(game, name))
]


@pytest.mark.parametrize(("game", "name", "value"), CHANGES, ids=str)
def test_each_option_changes_play(game, name, value):
    def play(seed, **options):
        record = played_out(
            fantan.new_game(game, min(3, SPECS[game].max_players), seed=seed, **options), seed
        )
        return [entry["moves"] for entry in record["rounds"]], record["scores"]

    assert play(0) == play(0)
    assert any(play(seed) != play(seed, **{name: value}) for seed in range(200))


def changed_deal(rules, change):
    deal = deal_with(rules, 0)
    change(deal)
    return [deal]


def replace_card(card):
    return lambda deal: deal["hands"][1].__setitem__(0, card)


@pytest.mark.parametrize(
    ("rules", "change", "message"),
    [
        (Rules("fan_tan"), replace_card("AC"), "deal 1: AC is dealt twice"),
        (Rules("fan_tan"), replace_card("pass"), "'pass' is not a card"),
        (Rules("fan_tan"), replace_card("1X"), "'1X' is not a card"),
        (Rules("grand", 3), replace_card("2D"), "2D is not in the deck of this grand"),
        (Rules("fan_tan"), lambda deal: deal["hands"][2].pop(), "seat 2 has 12 cards, but gets 13"),
        (Rules("fan_tan"), lambda deal: deal["hands"].pop(), "there are 3 hands for 4 players"),
        (Rules("fan_tan", 3), lambda deal: deal.update(dealer=1), "seat 1 has 18 cards, but gets 17"),
        (Rules("fan_tan"), lambda deal: deal.update(dealer=4), "dealer must be a whole number from 0 to 3"),
        (Rules("fan_tan"), lambda deal: deal.pop("dealer"), "must name its dealer"),
        (Rules("fan_tan"), lambda deal: deal.update(Dealer=1), "'dealer' is given twice"),
        (Rules("fan_tan"), lambda deal: deal.update(hand=[]), "did you mean 'hands'"),
        (Rules("fan_tan"), lambda deal: deal.update(stock=["AC"]), "fan_tan has no stock"),
        (Rules("domino"), lambda deal: deal["stock"].pop(), "the stock lacks KS"),
    ],
)
def test_an_impossible_deal_is_refused(rules, change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        fantan.new_game(**rules, deals=changed_deal(rules, change))


@pytest.mark.parametrize("rules", [Rules("femkamp"), Rules("domino"), Rules("fan_tan")], ids=rules_id)
def test_any_value_in_any_argument_gives_a_short_error_or_a_game(rules):
    arguments = {"players": rules.players, "seed": 1, "deals": [deal_with(rules, 0)], **rules.options}
    refused = 0
    for changed in each_part_replaced(arguments):
        try:
            if isinstance(changed, dict):
                assert played_out(fantan.new_game(rules.game, **changed))["winners"]
        except InputError as error:
            assert len(str(error)) < 300
            refused += 1
    assert refused > 150


def test_given_deals_move_the_dealer_left_and_do_not_outnumber_the_rounds():
    rules = Rules("femkamp", 4, order=["grand", "fan_tan"])
    first = deal_with(rules, 3)
    with pytest.raises(InputError, match=r"deal 2: .* the dealer is 0, not 3"):
        fantan.new_game(**rules, deals=[first, first])
    with pytest.raises(InputError, match="3 deals are given, but this game has at most 2"):
        fantan.new_game(**rules, deals=[first] * 3)
    record = played_out(fantan.new_game(**rules, deals=[first, {"hands": first["hands"]}]))
    assert [entry["dealer"] for entry in record["rounds"]] == [3, 0]


def test_a_hand_may_be_numbers_names_an_array_or_one_text():
    hands = [list(range(13)), np.arange(13, 26), [f"{rank}♥" for rank in "A23456789TJQK"]]
    hands.append("as 2s 3s 4s 5s 6s 7s 8s 9s 10s js qs ks")
    game = fantan.new_game("fan_tan", deals=[{"dealer": 0, "hands": hands}])
    assert [card for seat in range(4) for card in game.view(seat).hand] == list(range(52))


def test_rounds_after_the_given_ones_come_from_the_seed():
    seeded = played_out(fantan.new_game("femkamp", seed=5))["rounds"]
    deals = [deal_with(Rules("femkamp"), seeded[0]["dealer"])]
    given = played_out(fantan.new_game("femkamp", seed=5, deals=deals))["rounds"]
    assert [a["hands"] == b["hands"] for a, b in zip(given, seeded, strict=True)] == [False, *[True] * 4]


@pytest.mark.parametrize("seat", [-1, 4, None, 1.5, True])
def test_only_a_seat_has_a_view(seat):
    with pytest.raises(InputError, match="seat must be"):
        fantan.new_game("fan_tan", seed=0).view(seat)
