"""Observations decode back to the referee's position, and what they say a seat lacks is true."""

from itertools import takewhile

import numpy as np
import pytest

import fantan
from fantan import OBSERVATION, OBSERVATION_V1, Rules
from fantan.engine.encoding.layout import layout_for
from tests.common import RULE_SETS, V1_RULE_SETS, play_randomly, random_rules, rules_id
from tests.engine.refereed import MANY_RULE_SETS, deal_with, side_by_side
from tests.referee import ALL_CARDS, TRICK_GAMES, USUAL_ORDER, USUAL_POINTS, Referee, number

ROUNDS = ["no_tricks", "no_clubs", "no_queens", "grand", "fan_tan", "sjuan", "free_fan_tan", "domino_fan_tan"]
NEWER = ("tricks", "sjuan", "femkamp")
ANY_RULE_SETS = [*V1_RULE_SETS, *(random_rules(np.random.default_rng([8, n]), NEWER) for n in range(25))]


class WatchfulReferee(Referee):
    """Also keeps what an onlooker can be sure that each seat does not hold."""

    def begin(self, deal):
        super().begin(deal)
        opening = {self.named_opening()} - {None}
        self.before = list(self.scores)
        self.lacks = [set() if seat == self.turn else set(opening) for seat in range(self.players)]

    def move(self, move):
        if self.asking is not None:
            just_got = self.gifts.get(len(self.history) - 2) == self.turn
            self.lacks[self.asking] &= self.lacks[self.turn] | set(self.open_cards() if just_got else ())
        elif self.kind in TRICK_GAMES:
            for cards in takewhile(lambda cards: move not in cards, self.wanted_in_trick()):
                self.lacks[self.turn] |= set(cards)
        elif move == "pass" and self.stock:
            self.lacks[self.turn] = set()
        elif move == "pass" and not (self.may_pass_freely() or self.has_extra_turn):
            self.lacks[self.turn] |= set(self.open_cards())
        super().move(move)

    def played_by(self, seats):
        moves = zip(self.history, self.kinds, strict=True)
        return {move for (seat, move), kind in moves if kind == "play" and seat in seats}

    def unplayed(self):
        played = self.played_by(range(self.players))
        return [card for card in self.dealt if card not in played]

    def open_cards(self):
        if self.turn is None:
            return []
        if self.kind in TRICK_GAMES:
            wanted = self.wanted_in_trick()[0]
            return [card for card in self.unplayed() if card in wanted]
        return [card for card in self.unplayed() if self.fits(card)]


def clipped(points):
    return max(-127, min(127, points))


def plane(plus, minus=()):
    plus, minus = set(plus), set(minus)
    return [1 if card in plus else -1 if card in minus else 0 for card in ALL_CARDS]


def one_hot(choices, chosen):
    return [int(choice == chosen) for choice in choices]


def expected_fields(referee, seat):
    players, options = referee.players, referee.given
    seats = [(seat + step) % players for step in range(players)]
    empty = [0] * (8 - players)
    unplayed = set(referee.unplayed())
    played = [referee.played_by([other]) for other in seats]
    planes = [
        plane(cards, referee.lacks[other] & unplayed) for other, cards in zip(seats, played, strict=True)
    ]
    cost = referee.pips if referee.options["scoring"] == "pips" else referee.card_points
    names = referee.order if referee.game == "femkamp" else []
    order = [USUAL_ORDER.index(name) + 1 if name in USUAL_ORDER else 6 for name in names]
    return {
        "hand": plane(referee.hands[seat]),
        "open": plane(referee.open_cards()),
        "table": plane(set(referee.dealt) - unplayed, set(ALL_CARDS) - set(referee.dealt)),
        "trick": plane(referee.best_in_trick()[1:] if referee.trick else (), dict(referee.trick).values()),
        "penalty": [clipped(cost(card)) * (card in referee.dealt) for card in ALL_CARDS],
        "seats": [value for values in planes for value in values] + empty * 52,
        "hand_sizes": [len(referee.hands[other]) for other in seats] + empty,
        "passes": [referee.passes[other] for other in seats] + empty,
        "scores": [clipped(referee.scores[other]) for other in seats] + empty,
        "round": one_hot(ROUNDS, referee.kind),
        "dealer": [seats.index(referee.dealer)],
        "mover": [-1 if referee.turn is None else seats.index(referee.turn)],
        "round_index": [referee.round_index],
        "sheet": [referee.sheet],
        "trick_size": [len(referee.trick)],
        "stock_size": [len(referee.stock)],
        "players": [players],
        "opening": one_hot(["7C", "7D", "7H", "7S"], options["opening"]),
        "scoring": one_hot(
            ["points", "first_out", "pot"], "points" if referee.game in TRICK_GAMES else options["scoring"]
        ),
        "base": one_hot(
            ["shared", "per_suit", "one_row"], referee.game == "free_fan_tan" and options["base"]
        ),
        "equal_hands": [int(options["equal_hands"])],
        "free_passes": [options["free_passes"]],
        "hand_size": [options.get("hand_size", 0)],
        "points": list((USUAL_POINTS | options.get("points", {})).values()),
        "replay_ties": [int(options["tie"] == "replay")],
        "order": order + [0] * (20 - len(order)),
    }


def expected_v1_fields(referee, seat):
    players, options, is_tricks = referee.players, referee.options, referee.kind in TRICK_GAMES
    seats, empty = [(seat + step) % players for step in range(players)], [0] * (8 - players)
    moved = {
        referee.history[at][1] for at, to in referee.gifts.items() if seat in (to, referee.history[at][0])
    }
    costly = {card for card in referee.dealt if referee.card_points(card) > 0 and options["sweep"] != "none"}
    takers = {other for other in seats if costly & set(referee.taken[other])}
    to_come = range(referee.tricks_taken + 1, len(referee.dealt) // players + 1) if is_tricks else ()
    scoring = None if is_tricks else options["scoring"]
    return {
        "gifts": plane(moved & set(referee.hands[seat]), moved & set(referee.unplayed())),
        "round_points": [clipped(referee.scores[other] - referee.before[other]) for other in seats] + empty,
        "may_sweep": [int(bool(costly) and takers <= {other}) for other in seats] + empty,
        "trick_points": [clipped(referee.trick_points(n)) for n in to_come] + [0] * (17 - len(to_come)),
        "kind": one_hot([0, 1, 2], 0 if is_tricks else 1 + (referee.kind == "free_fan_tan")),
        "phase": one_hot([0, 1, 2], 2 if referee.asking is not None else referee.has_extra_turn),
        "trump": one_hot("CDHS", options["trump"]),
        "no_lead": one_hot("CDHS", options["no_lead"]),
        "round_scoring": one_hot(["points", "first_out", "pot", "pips", "places"], scoring),
        "round_base": one_hot(
            ["shared", "per_suit", "one_row"], referee.kind == "free_fan_tan" and options["base"]
        ),
        "must_trump": [options["must_trump"]],
        "until_broken": [options["no_lead_until"] == "broken"],
        "sweep": one_hot(["zero", "others"], options["sweep"]),
        "ask": [options["stuck"] == "ask"],
        "extra_turn": [options["extra_turn"]],
        "six_first": [options["row_order"] == "six_first"],
        "ace_high": [options["ace"] == "high"],
        "round_free_passes": [options["free_passes"]],
        "per_pass": [{"points": referee.points["pass"], "pot": 1}.get(scoring, 0)],
        "per_card_left": [referee.points["card_left"] * (scoring == "points")],
        "spare": [0] * OBSERVATION_V1.fields[-1].size,
    }


@pytest.mark.parametrize("rules", MANY_RULE_SETS + ANY_RULE_SETS, ids=rules_id)
@pytest.mark.slow
def test_observations_decode_to_the_referees_position(rules):
    game, referee = fantan.new_game(**rules, seed=11), WatchfulReferee(**rules)
    layout = layout_for(rules)
    low, high = layout.low, layout.high
    for step, _ in enumerate(side_by_side(game, referee, np.random.default_rng(11))):
        assert not any(lacks & set(hand) for lacks, hand in zip(referee.lacks, referee.hands, strict=True))
        if step % 3 and not game.is_over:
            continue
        seat = step // 3 % rules.players
        usual, newest = game.view(seat).observation(), game.view(seat).observation("v1")
        decoded = {name: newest[where].tolist() for name, where in OBSERVATION_V1.items()}
        assert decoded == expected_fields(referee, seat) | expected_v1_fields(referee, seat)
        assert usual.tolist() == newest[: layout.size].tolist()
        assert ((low <= usual) & (usual <= high)).all()


@pytest.mark.parametrize("rules", V1_RULE_SETS, ids=rules_id)
def test_v0_refuses_the_rules_that_it_cannot_show(rules):
    view = fantan.new_game(**rules, seed=0).view(0)
    assert view.observation().shape == (960,)
    with pytest.raises(fantan.InputError, match=r"v0 cannot show (.* contract |\w+=)"):
        view.observation("v0")


def test_every_number_that_can_vary_does():
    rng = np.random.default_rng(0)
    long_tie = Rules("femkamp", 4, order=["grand"] * 20, points={"grand_trick": 0}, tie="replay")
    crowded = [Rules("fan_tan", 8, free_passes=2), Rules("no_clubs", 5), Rules("free_fan_tan", 8)] * 30
    observations = []
    for seed, rules in enumerate([*RULE_SETS, *crowded, long_tie]):
        game = fantan.new_game(**rules, seed=seed)
        while not game.is_over and game.view(0).sheet < 2:
            observations.append(play_randomly(game, rng, 7).view(rng.integers(rules.players)).observation())
    varies = np.ptp(np.array(observations, int), axis=0) > 0
    assert [name for name, where in OBSERVATION.items() if not varies[where].all()] == ["penalty"]
    assert varies[OBSERVATION["penalty"]].tolist() == ["C" in card or "Q" in card for card in ALL_CARDS]


def known_to_lack(game, seat):
    return np.flatnonzero(game.view(seat).observation()[OBSERVATION["seats"]][:52] == -1).tolist()


@pytest.mark.parametrize(("free_passes", "revealed"), [(0, "7C 7D 6H 8H 7S"), (1, "")])
def test_only_a_forced_pass_reveals_the_open_cards(free_passes, revealed):
    rules = Rules("fan_tan", 4, free_passes=free_passes)
    game = fantan.new_game(**rules, deals=[deal_with(rules, 3, "7H 7C 7D 7S 6H 8H")])
    game.apply("7H")
    game.apply("pass")
    assert known_to_lack(game, 1) == [number(card) for card in revealed.split()]


def test_a_pass_that_draws_reveals_nothing_but_one_on_an_empty_stock_does():
    rules = Rules("domino_fan_tan", suits=1, ranks=5, hand_size=2)
    game = fantan.new_game(**rules, deals=[deal_with(rules, 1, "5H 9H", "7H 6H")])
    game.apply("pass")  # draws the 8H
    assert known_to_lack(game, 0) == []
    game = fantan.new_game(**rules, deals=[deal_with(rules, 1, "5H 9H", "6H 8H")])
    game.apply("pass")  # draws the 7H, the last card
    game.apply("pass")
    assert (known_to_lack(game, 0), known_to_lack(game, 1)) == ([], [number("7H")])
