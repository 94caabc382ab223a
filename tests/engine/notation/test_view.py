import numpy as np
import pytest

import fantan
from fantan.engine.cards import HIDDEN, PASS, card_name, cards_in, parse_card
from fantan.engine.game import position_of
from fantan.engine.notation.view import read_hand, view_from_moves
from fantan.engine.typed_cards import TypedMove, read_moves
from tests.common import HEARTS, RULE_SETS, V1_RULE_SETS, play_randomly, random_rules, rules_id

HAND = "7H 8H 2C 3C 9C KC 4D 6D QD AS 5S 7S JS"
NO_OPENER = "AH 2H 3H 4H 5H 6H 7C 8H 9H TH JH QH KH"


def typed_moves(view):
    draws = iter(view.draws)
    words = []
    for seat, action in view.history:
        drawn = next(draws, None) if (seat, action) == (view.seat, PASS) else None
        words.append(str(TypedMove(action, drawn)))
    return " ".join(words)


NEW_RULE_SETS = [*V1_RULE_SETS, *(random_rules(np.random.default_rng([9, n])) for n in range(20))]


@pytest.mark.parametrize("rules", [*RULE_SETS, *NEW_RULE_SETS], ids=rules_id)
@pytest.mark.slow
def test_what_a_player_types_gives_the_view_that_the_game_gave(rules):
    rng = np.random.default_rng(11)
    game = fantan.new_game(**rules, seed=11)
    while not game.is_over:
        real = game.view(game.current_player)
        position = position_of(real)
        turned = [(real.seat + step) % rules.players for step in range(rules.players)]
        for hand in (real.hand, cards_in(position.first_deal.hands[real.seat])):
            view = view_from_moves(
                hand=" ".join(map(card_name, hand)),
                moves=typed_moves(real),
                round=real.round,
                dealer=turned.index(real.dealer) if position.description.opening else None,
                **rules,
            )
            assert (view.hand, view.legal_actions, view.draws) == (real.hand, real.legal_actions, real.draws)
            assert view.history == tuple((turned.index(seat), action) for seat, action in real.history)
            assert view.lacks == tuple(real.lacks[seat] for seat in turned)
            is_estimate = any(card == HIDDEN for _, _, card in real.gifts)
            assert is_estimate or view.count_deals() == real.count_deals()
            tolerance = 0.08 if is_estimate else 1e-12
            np.testing.assert_allclose(view.card_chances(), real.card_chances()[turned], atol=tolerance)
        play_randomly(game, rng, int(rng.integers(1, 40 * len(rules.rounds))))


@pytest.mark.parametrize("rules", [*RULE_SETS[::4], *V1_RULE_SETS], ids=rules_id)
@pytest.mark.slow
def test_with_scores_the_view_is_of_the_whole_game(rules):
    rng, game = np.random.default_rng(12), fantan.new_game(**rules, seed=12)
    while not game.is_over and not (real := game.view(game.current_player)).sheet:
        turned = [(real.seat + step) % rules.players for step in range(rules.players)]
        before = np.subtract(real.scores, position_of(real).round_points)[turned]
        seen = {"round": real.round_index + 1, "dealer": turned.index(real.dealer), "scores": before}
        view = view_from_moves(hand=real.hand, moves=typed_moves(real), **seen, **rules)
        assert view.rules == rules
        np.testing.assert_array_equal(view.observation("v1"), real.observation("v1"))
        play_randomly(game, rng, int(rng.integers(1, 40)))


def test_scores_need_a_total_for_each_seat_and_a_round_with_one_place():
    twice = {"game": "femkamp", "order": ["fan_tan", "grand", "fan_tan"], "hand": HAND}
    assert view_from_moves(**twice, round="fan_tan").rules.game == "fan_tan"
    assert view_from_moves(**twice, round=3, scores=[900, 0, -2, 1]).scores == (900, 0, -2, 1)
    for more, cause in [
        ({"round": "fan_tan", "scores": [0] * 4}, "1 or 3"),
        ({"round": 4}, "from 1 to 3"),
        ({"round": 1, "scores": [0] * 3}, "4 seats"),
        ({"round": 1, "scores": [0, 0, 0, 0.5]}, "a score"),
    ]:
        with pytest.raises(ValueError, match=cause):
            view_from_moves(**twice, **more)


@pytest.mark.filterwarnings("ignore:a dash is read as a pass")
@pytest.mark.parametrize(
    "text",
    [
        "7H TC pass",
        " 7h,10c, PASS. ",
        "♥7; ♣10; p",
        "7♡\n10♧\r\n-",
        "7 ♥️  10 ♣️ –",
        "♥ 7 | ♣ T | Pass",
        "\ufeff7H\u00a0TC\tpass",
        "['7H', 'TC', 'pass']",
        ["7h", 9, 52],
    ],
)
def test_moves_are_read_as_people_type_them(text):
    assert read_moves(text) == [TypedMove(32), TypedMove(9), TypedMove(PASS)]


@pytest.mark.parametrize("text", ["pass:8H", "pass (8h)", "P(♥8)", "pass: 8H", "pass+8H", ["pass:8H"]])
def test_a_draw_is_read_as_people_type_it(text):
    assert read_moves(text) == [TypedMove(PASS, parse_card("8H"))]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_moves, "7H 8X", "move 2: '8X' is not a card"),
        (read_moves, "7H pass:pass", "move 2: 'pass:pass' is not a card"),
        (read_moves, "pass " * 2000, "more than one round"),
        (read_moves, 7, "must be a list"),
        (read_hand, "♥ 7 8 X", "in the hand: 'x' is not a card"),
        (read_hand, "7H ♥7", "7H is in the hand twice"),
        (read_hand, "7H pass", "'pass' is not a card"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "",
)
def test_unreadable_text_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


SMALL_DOMINO = {"suits": 1, "ranks": 9, "hand_size": 2}


@pytest.mark.parametrize(
    ("game", "hand", "moves", "options", "message"),
    [
        (
            "fan_tan",
            HAND,
            "7H 6H 4H pass",
            {},
            "move 3 (4H by seat 2) is impossible: it does not fit the table",
        ),
        ("fan_tan", HAND, "7H 6H 6H 9S", {}, "move 3 (6H by seat 2) is impossible: 6H has been played"),
        ("fan_tan", HAND, "7H 8H pass pass", {}, "move 2 (8H by seat 1) is impossible: 8H is in your hand"),
        (
            "fan_tan",
            HAND,
            "7H 6H pass pass pass",
            {},
            "move 5 (pass by you) is impossible: you could play 8H 7S",
        ),
        (
            "fan_tan",
            HAND,
            "7H pass pass 7C 8H 6H",
            {},
            "move 6 (6H by seat 1) is impossible: seat 1 had denied",
        ),
        ("fan_tan", HAND, "7H pass pass pass", {}, "move 4 (pass by seat 3) is impossible: no deal agrees"),
        ("fan_tan", NO_OPENER, "pass", {}, "move 1 (pass) is impossible: the round opens with 7H"),
        ("fan_tan", NO_OPENER, "7H 5S", {}, "move 2 (5S) is impossible: it does not fit the table"),
        ("fan_tan", NO_OPENER, "7H 5S", {"first": 2}, "move 2 (5S by seat 3) is impossible: it does not"),
        ("fan_tan", NO_OPENER, "", {}, "it is not your turn"),
        ("fan_tan", NO_OPENER, "", {"first": 0}, "the holder of 7H moves first"),
        ("fan_tan", HAND, "7H 6H", {}, "it is not your turn after these moves"),
        (
            "fan_tan",
            HAND,
            "7H pass:8C",
            {},
            "move 2 (pass:8C by seat 1) is impossible: there is no card to draw",
        ),
        ("fan_tan", HAND + " 2S", "", {}, "you were dealt 13 cards, but the hand you gave comes to 14"),
        ("fan_tan", "7H 8H", "", {}, "the hand has 2 cards; give the 13 that you were dealt"),
        ("fan_tan", HAND, "", {"players": 5}, "say who dealt"),
        ("fan_tan", HAND, "", {"dealer": 4}, "dealer (you are seat 0) must be a whole number from 0 to 3"),
        (
            "fan_tan",
            "7H",
            "7H 6H",
            {"players": 3, "suits": 1, "ranks": 3},
            "move 2 (6H) is impossible: the round",
        ),
        (
            "fan_tan",
            "7H",
            "7H",
            {"players": 3, "suits": 1, "ranks": 3},
            "the round is over after these moves",
        ),
        (
            "grand",
            HAND,
            "AC 4D",
            {"first": 3},
            "move 2 (4D by you) is impossible: you must follow suit, with 2C",
        ),
        ("grand", HAND, "AC 4C", {"first": 3}, "move 2 (4C by you) is impossible: you do not hold 4C"),
        (
            "grand",
            HAND,
            "AC pass 5C",
            {},
            "move 2 (pass) is impossible: nobody may pass in a trick",
        ),
        ("grand", HAND, "4C 5C AC 6C", {}, "move 3 (AC by you) is impossible: you do not hold AC"),
        ("fan_tan", HAND, "7H 6H 5H 8H 9H", {}, "move 4 (8H by seat 3) is impossible: 8H is in your hand"),
        ("grand", HAND, "2C AD 2D 3D", {}, "move 4 (3D by seat 3) is impossible: no deal agrees"),
        ("grand", HAND, "KC AD 4C 5C 2C 6C", {}, "move 6 (6C by seat 1) is impossible: seat 1 had denied"),
        ("grand", HAND, "", {"dealer": 0, "first": 0}, "the dealer's left moves first"),
        ("grand", "2D", "", {"players": 3}, "the hand holds 2D, not in this round's deck"),
        ("grand", "3D", "2D", {"players": 3}, "2D is not in this round's deck"),
        ("femkamp", HAND, "", {}, "say which round"),
        ("femkamp", HAND, "", {"round": "damr"}, "did you mean 'no_queens'"),
        (
            "domino",
            "3H 4H",
            "pass pass",
            SMALL_DOMINO | {"first": 0},
            "move 1 (pass by you) is impossible: say",
        ),
        (
            "domino",
            "3H 4H",
            "pass:5H pass:6H",
            SMALL_DOMINO,
            "move 2 (pass:6H by seat 1) is impossible: only",
        ),
        ("domino", "3H 4H", "7H pass:7H", SMALL_DOMINO, "move 2 (pass:7H by you) is impossible: 7H has been"),
        ("domino", "3H", "", SMALL_DOMINO, "you were dealt 2 cards"),
        # After its pass, seat 1 drew one card, so it cannot come up with both of those that were open.
        (
            "domino",
            "7H 3H",
            "7H pass pass:JH 6H pass:TH 8H",
            SMALL_DOMINO,
            "move 6 (8H by seat 1) is impossible: no deal agrees",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_the_first_impossible_thing_is_named(game, hand, moves, options, message):
    with pytest.raises(ValueError) as error:
        view_from_moves(game, hand, moves, **options)
    assert message in str(error.value)


STUCK = "AH 2H 3H 4H 5H 9H TH JH QH KH 2C 3C 4C"
ASK = {"stuck": "ask"}
TRUMPS = {"trick_points": 1, "trump": "S", "must_trump": True}
NO_CLUBS = "2D 3D 4D 5D 6D 7D 2H 3H 4H 5H 2S 3S 4S"
ACE_OF_HEARTS = {"suits": 1, "players": 3, "dealer": 2, "extra_turn": True}


@pytest.mark.parametrize(
    "moves",
    [
        "7H pass 2C 6H pass hidden",
        "7H pass:2C 6H pass:hidden",
        "♥7, p (♣2), ♥6, p, ?",
        "hjerter 7 pass kløver 2 hjerter 6 pass skjult",
        "1. 7H 2. pass 3. 2C 4. 6H 5. pass 6. Hidden",
        [32, PASS, 1, 31, PASS, HIDDEN],
    ],
)
def test_gifts_are_read_as_people_type_them(moves):
    view = view_from_moves("fan_tan", HAND, moves, **ASK)
    assert view.gifts == ((0, 1, parse_card("2C")), (2, 3, HIDDEN))
    assert set(view.hand) == set(map(parse_card, HAND.split()[1:])) - {parse_card("2C")}


@pytest.mark.parametrize(
    ("game", "hand", "moves", "options", "message"),
    [
        (
            "fan_tan",
            HAND,
            "7H pass hidden",
            {},
            "move 3 (hidden by seat 2) is impossible: no card is given un",
        ),
        ("fan_tan", HAND, "7H hidden", ASK, "(hidden by seat 1) is impossible: a card is given only after"),
        (
            "fan_tan",
            HAND,
            "7H pass hidden 6H 5H",
            ASK,
            "(hidden by you) is impossible: say which card you gave",
        ),
        ("fan_tan", HAND, "7H pass 2D 6H 5H", ASK, "move 3 (2D by you) is impossible: you do not hold 2D"),
        ("fan_tan", HAND, "7H 6H pass 5H", ASK, "move 4 (5H by seat 1) is impossible: a card goes between"),
        ("fan_tan", HAND, "7H 6H 5H pass", ASK, "the moves end with a pass: a card goes between two other"),
        ("fan_tan", HAND, "7H pass 8H pass ? 8H", ASK, "move 6 (8H by seat 3) is impossible: no deal agrees"),
        (
            "fan_tan",
            HAND,
            "7H pass 2C 6H 5H 8H 4H 2C",
            ASK,
            "move 8 (2C) is impossible: it does not",
        ),
        ("fan_tan", HAND.replace("8H", "hidden"), "", ASK, "in the hand: 'hidden' is not a card"),
        (
            "fan_tan",
            "7H 8H 2C",
            "7H pass 2C 6H 5H",
            ASK,
            "the hand has 3 cards; give the 13 that you were dealt",
        ),
        (
            "fan_tan",
            STUCK,
            "7H pass ?",
            ASK | {"first": 3},
            "move 3 (hidden by seat 3) is impossible: say which card you were given",
        ),
        (
            "fan_tan",
            STUCK,
            "7H pass 8H pass 8H",
            ASK | {"first": 3},
            "move 5 (8H by you) is impossible: an open card may not be given on",
        ),
        (
            "fan_tan",
            "7H 4H AH 9H KH",
            "7H 6H 5H 4H 3H 2H AH 8H",
            ACE_OF_HEARTS,
            "move 8 (8H by you) is impossible: you do not hold 8H (this is an extra turn; write pass",
        ),
        (
            "tricks",
            NO_CLUBS,
            "AC 2D",
            TRUMPS | {"first": 3},
            "impossible: you must play a trump, with 2S 3S 4S",
        ),
        ("tricks", HAND, "KC AD 4C 5C 2C 2S", TRUMPS, "seat 1 had denied holding 2S, by not playing a trump"),
        (
            "tricks",
            HAND,
            "3C",
            {**HEARTS.options, "first": 0},
            "move 1 (3C by you) is impossible: the round opens with 2C",
        ),
        (
            "tricks",
            HAND,
            "2C 4C 5C AC 2H KH",
            HEARTS.options,
            "move 5 (2H by seat 3) is impossible: only a player with no other suit",
        ),
        ("tricks", HAND, "7H", {"trick_points": 1, "no_lead": "H", "first": 0}, "you may not lead that suit"),
        ("tricks", HAND, "2H", {"trick_points": 1, "no_lead": "H"}, "only a player with no other suit may"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_the_newer_rules_forbid_is_named(game, hand, moves, options, message):
    with pytest.raises(ValueError) as error:
        view_from_moves(game, hand, moves, **options)
    assert message in str(error.value)


def test_a_hand_as_held_now_is_checked_against_its_earlier_moves():
    with pytest.raises(ValueError, match=r"move 4 \(2D by you\) is impossible: you must follow suit"):
        view_from_moves("grand", HAND.replace(" JS", ""), "AC 4C 5C 2D AH 2H 3H")


@pytest.mark.parametrize("rules", [*RULE_SETS[::4], *V1_RULE_SETS], ids=rules_id)
def test_any_slip_gives_a_view_or_a_message(rules):
    rng = np.random.default_rng(12)
    game = play_randomly(fantan.new_game(**rules, seed=12), rng, int(rng.integers(20)))
    real = game.view(game.current_player or 0)
    refused = 0
    for _ in range(8):
        moves = typed_moves(real).split()
        place = int(rng.integers(len(moves) + 1))
        moves[place : place + int(rng.integers(2))] = [
            card_name(int(rng.choice([*range(53), *[PASS, HIDDEN] * 9])))
        ]
        try:
            dealer = (real.dealer - real.seat) % rules.players
            view = view_from_moves(hand=real.hand, moves=moves, round=real.round, dealer=dealer, **rules)
        except ValueError as error:
            assert type(error).__name__ == "InputError"
            refused += 1
        else:
            assert view.sample(rng).view(0) == view
    assert refused
