import numpy as np
import pytest

import fantan
from fantan.agents.solved.perfect import Perfect
from fantan.arena.exploitability import nash_conv
from fantan.support.errors import InputError
from tests.common import play_randomly

PERFECT = Perfect()  # one for all the rules, so that a memory which leaked between them would show


def minimax(game, known):
    """Seat 0's final margin, by trying everything."""
    if game.is_over:
        return game.scores[1] - game.scores[0]
    view = game.view(0)
    passers = sorted(
        seat for (seat, _), kind in zip(view.history, view.move_kinds, strict=True) if kind == "pass"
    )
    key = (view.hand, game.view(1).hand, game.current_player, view.is_extra_turn, *passers)
    if key not in known:
        known[key] = (min if game.current_player else max)(move_values(game, known).values())
    return known[key]


def move_values(game, known):
    values = {}
    for action in game.legal_actions():
        after = game.clone()
        after.apply(action)
        values[action] = minimax(after, known)
    return values


@pytest.mark.parametrize(
    ("options", "opening_moves"),
    [
        ({"game": "fan_tan", "suits": 2, "ranks": 7}, 0),
        ({"game": "fan_tan", "suits": 4, "ranks": 3, "points": {"pass": -3, "card_left": 2}}, 1),
        ({"game": "sjuan", "suits": 3, "ranks": 5}, 3),
        ({"game": "sjuan", "suits": 1, "ranks": 13, "scoring": "pot"}, 0),
        ({"game": "sjuan", "suits": 2, "ranks": 5, "scoring": "pot", "free_passes": 2}, 0),
        ({"game": "fan_tan", "suits": 2, "ranks": 5, "free_passes": 1}, 0),
        ({"game": "sjuan", "suits": 1, "ranks": 11, "free_passes": 3}, 0),
        ({"game": "fan_tan"}, 36),
        ({"game": "sjuan", "scoring": "pot"}, 36),
        ({"game": "sjuan", "suits": 2, "ranks": 7, "scoring": "pips"}, 2),
        ({"game": "fan_tan", "suits": 2, "ranks": 5, "scoring": "pips", "free_passes": 1}, 0),
        ({"game": "sjuan", "suits": 2, "ranks": 7, "scoring": "places", "row_order": "six_first"}, 0),
        ({"game": "sjuan", "suits": 1, "extra_turn": True, "scoring": "pot", "free_passes": 1}, 0),
        ({"game": "fan_tan", "extra_turn": True}, 40),
        ({"game": "fan_tan", "suits": 2, "ace": "high", "row_order": "six_first"}, 12),
        ({"game": "sjuan", "ace": "high", "extra_turn": True, "scoring": "pips"}, 40),
    ],
)
@pytest.mark.slow
def test_every_move_has_the_value_that_a_plain_minimax_gives(options, opening_moves):
    rng = np.random.default_rng(0)
    for seed in range(6):
        game, known = play_randomly(fantan.new_game(players=2, seed=seed, **options), rng, opening_moves), {}
        while not game.is_over:
            view = game.view(game.current_player)
            wanted = {
                action: value * (1 - 2 * view.seat) for action, value in move_values(game, known).items()
            }
            assert PERFECT.move_values(view) == wanted
            assert PERFECT.value(view) == wanted[PERFECT.act(view)] == max(wanted.values())
            play_randomly(game, rng, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"free_passes": 1},
        {"scoring": "pips"},
        {"scoring": "places"},
        {"suits": 1, "ranks": 13, "extra_turn": True, "scoring": "pot"},
        {"suits": 1, "ranks": 13, "extra_turn": True, "ace": "high", "row_order": "six_first"},
    ],
)
def test_no_best_response_gains_anything(options):
    assert nash_conv(PERFECT, "tiny_fan_tan", **options).nash_conv == pytest.approx(0, abs=1e-12)
    assert nash_conv("random", "tiny_fan_tan", **options).nash_conv > 0.01


def test_the_losses_are_what_parts_the_result_from_the_deal_s_value():
    game = fantan.new_game("fan_tan", 2, seed=1)
    first = game.current_player
    value = PERFECT.value(game.view(first))
    losses = PERFECT.losses(play_randomly(game, np.random.default_rng(1)))
    assert game.scores[1 - first] - game.scores[first] == value - losses[first] + losses[1 - first]
    assert min(losses) > 0


def test_a_margin_against_it_is_the_mean_loss(tmp_path):
    result = fantan.match(
        "heuristic", "perfect", "fan_tan", 2, suits=2, deals=10, seed=0, records=tmp_path / "games"
    )
    losses = [
        PERFECT.losses([*fantan.replay_record(record)][-1])[record["agents"].index("heuristic")]
        for record in fantan.read_records(tmp_path / "games")
    ]
    assert -result.margin == pytest.approx(np.mean(losses)) and max(losses) > 0


@pytest.mark.parametrize(
    ("name", "players"), [("fan_tan", 3), ("domino", 2), ("grand", 3), ("free_fan_tan", 2)]
)
def test_it_refuses_other_games(name, players):
    game = fantan.new_game(name, players, seed=0)
    for ask in (PERFECT.act, PERFECT.move_values):
        with pytest.raises(InputError, match="no card is hidden"):
            ask(game.view(game.current_player))


def test_it_refuses_gifts():
    game = fantan.new_game("sjuan", 2, seed=0, stuck="ask")
    with pytest.raises(InputError, match="stuck=ask"):
        PERFECT.value(game.view(game.current_player))
