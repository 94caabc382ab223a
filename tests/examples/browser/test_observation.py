"""The JavaScript that builds the observation and plays the game, judged by the engine."""

from base64 import b64decode

import numpy as np
import pytest

import fantan
from fantan.engine.cards import HIDDEN, PASS, cards_in
from fantan.engine.encoding.layout import beyond_v0
from fantan.engine.game import position_of
from fantan.engine.options import SPECS
from fantan.engine.rules import every_option
from tests.common import RULE_SETS, V1_RULE_SETS, random_rules

pytestmark = pytest.mark.slow

COVERED = ("fan_tan", "sjuan")
RULES = [
    *(rules for rules in (*RULE_SETS, *V1_RULE_SETS) if rules.game in COVERED),
    *(random_rules(np.random.default_rng([31, number]), COVERED) for number in range(70)),
    *(fantan.Rules("fan_tan", 5, points={"pass": points}, free_passes=10) for points in (-20, 20)),  # clipped
]


def as_metadata(rules):
    return {"game": rules.game, "players": rules.players, "rules": rules.options}


def played(rules, seed):
    """A random game: what Node is told of it, each mover's inputs, and its result."""
    rng, game = np.random.default_rng(seed), fantan.new_game(**rules, seed=seed)
    deal, layouts = position_of(game).first_deal, ["v1"] if beyond_v0(rules) else ["v0", "v1"]
    moves, seen = [], []
    while not game.is_over:
        view = game.view(game.current_player)
        mask = np.bincount(view.legal_actions, minlength=PASS + 1)
        seen.append(np.concatenate([part for it in layouts for part in (view.observation(it), mask)]))
        moves.append(int(rng.choice(view.legal_actions)))
        game.apply(moves[-1])
    dealt = {"dealer": deal.dealer, "hands": [cards_in(hand) for hand in deal.hands]}
    return {"rules": as_metadata(rules), "deal": dealt, "moves": moves, "layouts": layouts}, seen, game


def test_the_inputs_and_the_result_are_the_engines_in_thousands_of_positions(node):
    told, seen, games = zip(*(played(rules, seed) for seed, rules in enumerate(RULES)), strict=True)
    assert sum(map(len, seen)) > 4000
    for game, wanted, found in zip(games, seen, node("replay", told), strict=True):
        inputs = np.array([np.frombuffer(b64decode(text), np.int8) for text in found["seen"]])
        assert np.argwhere(inputs != wanted)[:3].tolist() == [], game.rules
        assert (found["scores"], found["winners"]) == (game.scores, game.winners), game.rules


def test_those_positions_have_every_option():
    for name, usual in SPECS["fan_tan"].defaults.items():
        assert any(every_option(rules).get(name, usual) != usual for rules in RULES)


def test_its_deals_are_ones_that_the_engine_accepts(node):
    for rules, deal in zip(RULES, node("deals", list(map(as_metadata, RULES))), strict=True):
        assert list(fantan.new_game(**rules, deals=[deal]).view(0).hand) == sorted(deal["hands"][0])


def test_what_it_does_not_cover_is_refused_by_name(node):
    good = {"rules": {"game": "fan_tan"}, "layout": "v1", "dealer": 0, "first": 3, "seat": 0}
    good |= {"hand": list(range(13)), "moves": [32]}
    asking = {"game": "sjuan", "rules": {"stuck": "ask"}}
    cases = {
        "femkamp": {"rules": {"game": "femkamp"}},
        "free_fan_tan": {"rules": {"game": "free_fan_tan"}},
        "players=9": {"rules": {"game": "sjuan", "players": 9}},
        "jokers=2": {"rules": {"game": "sjuan", "rules": {"jokers": 2}}},
        "scoring=squares": {"rules": {"game": "sjuan", "rules": {"scoring": "squares"}}},
        "points.ace": {"rules": {"game": "fan_tan", "rules": {"points": {"ace": 2}}}},
        "v2": {"layout": "v2"},
        "stuck=ask": {"rules": asking, "layout": "v0"},
        "scoring=pips": {"rules": {"game": "sjuan", "rules": {"scoring": "pips"}}, "layout": "v0"},
        "dealer": {"dealer": None},
        "move 2 (9H)": {"moves": [32, 34]},
        "move 1 (pass)": {"moves": [PASS]},
        "turn": {"moves": [32, 33]},
        "13 cards": {"hand": [0, *range(12)]},
        "numbers": {"hand": [fantan.card_name(card) for card in range(13)]},
        "hidden": {"rules": asking, "moves": [32, PASS, HIDDEN, 33, 34, 35], "hand": list(range(14))},
    }
    accepted, *refusals = node("refusals", [good, *(good | changes for changes in cases.values())])
    assert accepted is None
    for cause, refusal in zip(cases, refusals, strict=True):
        assert cause in str(refusal)
