import hashlib

import numpy as np
import pytest

import fantan
from fantan import OBSERVATION_V1, Rules
from fantan.agents.neural.features.planes import ONE
from fantan.agents.neural.features.sets import network_inputs
from fantan.agents.neural.features.suits_v2 import SUIT_FEATURES
from fantan.agents.neural.features.v2_parts import ROW_SUIT, SUIT, TOTALS, TRICK_SUIT
from fantan.agents.neural.features.v2_rows import _before
from fantan.agents.neural.layouts import rows_in
from fantan.engine.encoding.layout import beyond_v0
from tests.common import HEARTS, RISTISEISKA, RULE_SETS, V1_RULE_SETS, random_rules


def positions(rules, steps=60, layout=None):
    """Observations and masks from seeded play that needs no random generator."""
    batch = fantan.make_batch(num_envs=4, seed=3, layout=layout, **rules)
    turns = [batch.reset()]
    for step in range(steps):
        preference = (np.arange(53) * 17 + step * 29) % 53 + 1
        turns.append(batch.step((turns[-1].action_mask * preference).argmax(axis=1)))
    return np.vstack([turn.observation for turn in turns]), np.vstack([turn.action_mask for turn in turns])


def features_of(rules, sees_scores=False):
    return network_inputs(*positions(rules, layout="v1"), sees_scores).features


def plane(features, start):
    """(N, 52), by slot."""
    return (
        features[:, : 4 * SUIT_FEATURES]
        .reshape(len(features), 4, -1)[:, :, start : start + 13]
        .reshape(-1, 52)
    )


def test_every_legal_action_has_exactly_one_slot():
    rng = np.random.default_rng(0)
    for rules in (*RULE_SETS, *V1_RULE_SETS, *(random_rules(rng) for _ in range(30))):
        for layout in {None, "v1"}:
            observations, masks = positions(rules, layout=layout)
            _, slot_masks, cards = network_inputs(observations, masks, True)
            by_card = np.zeros_like(masks)
            np.add.at(by_card, (np.arange(len(masks))[:, None], cards), slot_masks)
            assert (by_card == masks).all(), rules


NEWER_GAMES = [
    HEARTS,
    RISTISEISKA,
    Rules("tricks", 5, card_points={"JD": -10}, trick_points_at={"-2": 3}, trump="S", must_trump=True),
    Rules("sjuan", 8, scoring="places", stuck="ask"),
    Rules("sjuan", 3, scoring="pips", ace="high", extra_turn=True, free_passes=1),
    Rules("sjuan", 6, scoring="pot"),
]


@pytest.mark.parametrize(
    ("layout", "more", "wanted"), [("v0", [], "25d7728dde688c40"), ("v1", NEWER_GAMES, "be17f6df5f821365")]
)
def test_the_features_that_stored_policies_read_never_change(layout, more, wanted):
    digest = hashlib.sha256()
    for rules in (*map(Rules, fantan.GAMES), *more):
        for array in network_inputs(*positions(rules, 300, layout), True):
            digest.update(array.tobytes())
    assert digest.hexdigest()[:16] == wanted


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Rules("no_queens"), Rules("tricks", card_points={"Q": 4})),
        (Rules("grand", 3), Rules("tricks", 3, trick_points=-64)),
        (HEARTS, Rules(**dict(HEARTS, card_points={"H": 4, "QS": 52}))),
        (Rules("fan_tan"), Rules("sjuan", opening="7H", scoring="points")),
        (Rules("fan_tan"), Rules("fan_tan", points={"pass": 8, "card_left": 8})),
    ],
)
def test_a_round_looks_the_same_under_any_name_and_in_any_unit(first, second):
    assert (features_of(first) == features_of(second)).all()


@pytest.mark.parametrize(
    ("game", "usual", "change"),
    [
        *(
            ("tricks", {"card_points": {"H": 1}, "trump": "S", "no_lead": "H"}, change)
            for change in (
                {"card_points": {"H": 1, "QS": 13}},
                {"card_points": {"H": -1}},
                {"trick_points_at": {"-1": 5}},
                {"trump": "D"},
                {"must_trump": True},
                {"no_lead": "D"},
                {"no_lead_until": "broken"},
                {"sweep": "zero"},
            )
        ),
        *(
            ("sjuan", {}, change)
            for change in (
                {"stuck": "ask"},
                {"extra_turn": True},
                {"row_order": "six_first"},
                {"ace": "high"},
                {"scoring": "pips"},
                {"scoring": "places"},
                {"free_passes": 2},
            )
        ),
    ],
)
def test_each_rule_shows_from_the_first_move(game, usual, change):
    first, second = (
        network_inputs(*positions(Rules(game, **options), 0, "v1"), False).features
        for options in (usual, usual | change)
    )
    assert (first != second).any(axis=1).all()


def test_only_a_policy_that_plays_to_win_sees_the_totals():
    rules, start = Rules("femkamp"), 4 * SUIT_FEATURES + TOTALS.plays_to_win
    blind, seeing = features_of(rules), features_of(rules, sees_scores=True)
    assert (blind[:, :start] == seeing[:, :start]).all() and not blind[:, start:].any()
    scores = positions(rules)[0][:, OBSERVATION_V1["scores"]]
    assert scores.any() and (seeing[:, start + 1] == scores[:, 1] - scores[:, 0]).all()


@pytest.mark.parametrize(
    "rules",
    [
        Rules("no_tricks"),
        Rules("tricks", 3, trick_points=1, trump="S"),
        Rules("tricks", 5, trick_points=1, trump="C", must_trump=True),
    ],
)
def test_the_chance_of_taking_a_trick_lies_between_the_two_that_are_shown(rules):
    batch, open_tricks, found = fantan.make_batch(num_envs=100, seed=0, **rules), {}, []
    turn = batch.reset()
    for _ in range(40):
        features, _, cards = network_inputs(
            rows_in(OBSERVATION_V1, turn.observation, True), turn.action_mask, False
        )
        actions = batch.random_actions()
        slots = ((cards == actions[:, None])[:, :52] & (plane(features, SUIT.mine) > 0)).argmax(axis=1)
        shown = [
            plane(features, at)[np.arange(100), slots] / ONE
            for at in (TRICK_SUIT.cannot_lose, TRICK_SUIT.may_win)
        ]
        for table, seat in enumerate(turn.current_player.tolist()):
            open_tricks.setdefault(table, []).append((seat, shown[0][table], shown[1][table]))
        turn = batch.step(actions)
        for table, trick in list(open_tricks.items()):
            if len(trick) == rules.players:
                found += [
                    (seat == turn.current_player[table], least, most)
                    for seat, least, most in open_tricks.pop(table)
                ]
    took, least, most = np.array(found).T
    assert took[least == 1].mean() > 0.99 and took[most == 0].mean() < 0.01
    assert min((least == 1).sum(), (most == 0).sum()) > 300
    for low in (0.1, 0.5):
        assert took[(low < least) & (least <= low + 0.4)].mean() > low + 0.1
        assert took[(low < most) & (most <= low + 0.4)].mean() < low + 0.3


@pytest.mark.parametrize("ace", ["low", "high"])
@pytest.mark.parametrize("row_order", ["free", "six_first"])
def test_a_card_waits_for_just_what_the_rules_say(ace, row_order):
    observations, masks = positions(Rules("sjuan", ace=ace, row_order=row_order), layout="v1")
    features = network_inputs(observations, masks, False).features
    batch = fantan.make_batch("sjuan", 1, observation="packed", layout="v1", ace=ace, row_order=row_order)
    packed = batch.reset().observation[0]
    before = np.array([[_before(packed, slot, 0) >> at & 1 for at in range(13)] for slot in range(13)])
    assert ((before @ before > 0) <= before).all()
    unplayed = (observations[:, OBSERVATION_V1["table"]] == 0).reshape(-1, 13)
    is_open = observations[:, OBSERVATION_V1["open"]].reshape(-1, 13)
    assert (is_open == unplayed & (unplayed @ before.T == 0)).all()
    mine, unseen = (plane(features, at).reshape(-1, 13) // ONE for at in (SUIT.mine, SUIT.unseen))
    assert (
        plane(features, ROW_SUIT.waits_for).reshape(-1, 13) == mine * (unseen @ before.T) * ONE // 2
    ).all()
    assert (plane(features, ROW_SUIT.needed).reshape(-1, 13) == unseen * (mine @ before > 0) * ONE).all()


def test_rows_of_v0_give_the_features_of_their_rows_of_v1():
    rng = np.random.default_rng(1)
    for rules in (*RULE_SETS, *(random_rules(rng) for _ in range(60))):
        if not beyond_v0(rules):
            narrow, wide = (positions(rules, 30 * len(rules.rounds), layout)[0] for layout in ("v0", "v1"))
            wide[:, OBSERVATION_V1["round_points"]] = 0
            assert (rows_in(OBSERVATION_V1, narrow, for_features=True) == wide).all(), rules
    observations, masks = positions(HEARTS)
    wanted = network_inputs(observations, masks, True).features
    observations[:, OBSERVATION_V1["round_points"]] = 9
    assert (network_inputs(observations, masks, True).features == wanted).all()


def test_any_bytes_give_features_in_range():
    rng = np.random.default_rng(2)
    rows = rng.integers(-128, 128, (4000, 960)).astype(np.int8)
    rows[2000:] = rng.integers(-1, 2, (2000, 960))
    rows[:, OBSERVATION_V1["players"].start] = rng.integers(2, 9, 4000)
    rows[::2, OBSERVATION_V1["kind"].start] = 0
    features, _, cards = fantan.suit_features(rows, np.ones((4000, 53)), sees_scores=True)
    assert np.abs(features).max() == 5 * ONE and cards.min() >= 0 and cards.max() == 52
