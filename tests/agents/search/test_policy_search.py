"""The search around any policy: what it reads from the others' moves, and what it plays for."""

import shutil

import numpy as np
import pytest

import fantan
from fantan.agents.driver import driver_for
from fantan.agents.loading import full_name
from fantan.agents.search.model_rollouts import play_out
from fantan.agents.search.models import NetworkModel, model_of
from fantan.agents.search.style_reading import likely_worlds_and_styles
from fantan.agents.search.winning import win_chances
from fantan.agents.styles.names import KEPT_OUT, NO_STYLE, STYLES
from fantan.engine import state as s
from fantan.engine.game import live_state
from fantan.engine.view import known_state
from tests.agents.hidden_cards import check_through_views
from tests.common import FIXTURES, RULE_SETS, V1_RULE_SETS, play_randomly, rules_id

SMALL = FIXTURES / "policy-1-suits-v2.safetensors"


def played_by(names, game, moves):
    """The game at seat 0's first turn after this many moves, or with -1 at its end."""
    agents = [fantan.load_agent(name, seed=1) for name in names]
    while not game.is_over and (moves or game.current_player):
        game.apply(agents[game.current_player].act(game.view(game.current_player)))
        moves -= moves != 0
    return game


def reading_of(game):
    model = NetworkModel(fantan.load_agent("champion-v1").network)
    return likely_worlds_and_styles(model, game.rules, known_state(game.view(0)), 1, 256, 1200)


@pytest.mark.parametrize("rules", [*RULE_SETS[::3], *V1_RULE_SETS], ids=rules_id)
@pytest.mark.slow
def test_it_plays_legally_under_any_rules_whatever_is_hidden(rules):
    rng, game = np.random.default_rng(1), fantan.new_game(seed=2, **rules)
    for goal in ("margin", "win"):
        if not play_randomly(game, rng, 9).is_over:
            check_through_views(f"search:policy={SMALL},effort=100,goal={goal}", game, rng)


def test_it_tells_each_seat_s_style_and_so_what_the_seat_holds():
    table, wanted = ["random", "style:name=high", "champion-v1", "style:name=low"], ["high", None, "low"]
    numbers = [NO_STYLE, *(STYLES.index(name) if name else NO_STYLE for name in wanted)]
    shares, gains = [], []
    for seed in range(6):
        game = played_by(table, fantan.new_game("no_tricks", seed=seed), 28)
        pool, drawn, styles = reading_of(game)
        assert not {STYLES.index(name) for name in KEPT_OUT} & set(styles.ravel())
        shares.append((styles == numbers).mean(axis=0))
        hands = slice(s.HAND, s.HAND + 4)
        right = np.bitwise_count(pool[:, hands] & live_state(game)[hands]).sum(axis=1)
        gains.append(right[drawn].mean() - right.mean())
    assert np.mean(shares, axis=0)[0] == 1 and np.mean(shares, axis=0).min() > 0.5
    assert np.mean(gains) > 0.5


def test_a_rollout_plays_each_seat_in_its_own_style():
    table = ["heuristic", "style:name=high", "style:name=sharp", "heuristic"]
    game = played_by(table, fantan.new_game("no_clubs", seed=3), 5)
    actions, wanted = np.array(game.legal_actions()), []
    for action in actions:
        (trial := game.clone()).apply(action)
        scores = played_by(table, trial, -1).scores
        wanted.append((sum(scores) - 4 * scores[0]) / 3)
    styles = np.tile([NO_STYLE, STYLES.index("high"), STYLES.index("sharp"), NO_STYLE], (len(actions), 1))
    model = model_of(driver_for(fantan.load_agent("heuristic")), game.rules, 1)
    trials = np.tile(live_state(game), (len(actions), 1))
    assert play_out(model, trials, actions, styles)[0][0] == pytest.approx(wanted)


@pytest.mark.parametrize("game", ["fan_tan", "sjuan", "no_queens", "femkamp"])
def test_after_the_last_round_the_chance_is_the_share_of_the_win(game):
    for seed in range(5):
        over = played_by(["random"] * 4, fantan.new_game(game, seed=seed), -1)
        shares = [win_chances(over.rules, live_state(over)[None].copy(), seat)[0] for seat in range(4)]
        assert shares == [(seat in over.winners) / len(over.winners) for seat in range(4)]


def test_before_the_last_round_a_lead_counts_for_more_the_less_is_to_come():
    rules, chances = fantan.Rules("femkamp"), []
    state = live_state(fantan.new_game("femkamp", seed=1))[None].copy()
    s.scores_of(state, 4)[:] = [0, 5, 5, 10]
    for index in range(4):
        s.round_indexes(state)[:] = index
        chances.append([win_chances(rules, state, seat)[0] for seat in range(4)])
    assert np.sum(chances, axis=1) == pytest.approx(1)
    assert (np.diff([0.25, *np.array(chances)[:, 0]]) > 0).all()


def test_it_gives_up_margin_for_the_win():
    game, heuristic = fantan.new_game("no_queens", seed=73), fantan.load_agent("heuristic")
    for _ in range(40):
        game.apply(heuristic.act(game.view(game.current_player)))
    view, rng = game.view(game.current_player), np.random.default_rng(0)
    worlds, margins, wins = [view.sample(rng) for _ in range(100)], {}, {}
    for goal in ("margin", "win"):
        move = fantan.load_agent(f"search:policy=champion-v1,effort=1000,goal={goal}", 1).act(view)
        ends = [world.clone() for world in worlds]
        for end in ends:
            end.apply(move)
            played_by(["heuristic"] * 4, end, -1)
        margins[goal] = sum(sum(end.scores) - 4 * end.scores[view.seat] for end in ends)
        wins[goal] = sum((view.seat in end.winners) / len(end.winners) for end in ends)
    assert margins["margin"] > margins["win"] and wins["win"] > wins["margin"]


def test_it_plays_perfectly_where_no_card_is_hidden():
    result = fantan.match(f"search:policy={SMALL}", "perfect", "fan_tan", 2, deals=5, seed=1, suits=2)
    assert result.margin == 0
    assert fantan.match(SMALL, "perfect", "fan_tan", 2, deals=5, seed=1, suits=2).margin < 0


@pytest.mark.slow
def test_it_beats_its_own_policy():
    search = f"search:policy={SMALL},effort=1000"
    assert fantan.compare(search, SMALL, "heuristic", "no_clubs", deals=12, seed=1).difference_ci95[0] > 0


def test_its_fingerprint_is_that_of_the_policy_and_not_of_its_name(tmp_path):
    shutil.copy(SMALL, tmp_path / "policy.safetensors")
    assert full_name(f"search:policy={tmp_path}") == full_name(f"search: policy = {SMALL}")
    shutil.copy(FIXTURES / "policy-1-suits.safetensors", tmp_path / "policy.safetensors")
    assert full_name(f"search:policy={tmp_path}") != full_name(f"search:policy={SMALL}")
    assert full_name("search:policy=champion") == full_name("search")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("policy=pimc", "no policy"),
        ("policy=os:abort", "no policy"),
        ("policy=champion:goal=win", "no settings"),
        ("policy=runs/none", "runs/none"),
        ("goal=fun", "goal"),
        ("effort=0", "effort"),
    ],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(fantan.InputError, match=cause):
        fantan.load_agent(f"search:{settings}")


def test_it_refuses_what_its_policy_cannot_see():
    with pytest.raises(fantan.InputError, match="observation v0"):
        fantan.match("search:policy=champion-v1", "random", "hearts")
