import numpy as np
import pytest

import fantan
from fantan.agents.search.judge import Judge, strongest_judge
from fantan.agents.search.paired_means import PairedMeans
from tests.agents.hidden_cards import twin_of
from tests.arena.common import FirstLegal
from tests.common import RISTISEISKA, RULE_SETS, V1_RULE_SETS, play_randomly, rules_id

QUICK = "pimc:worlds=16"
HAND = "AC 4C 9C 2D 7D KD 6H 9H QH 3S 7S 8S JS"


@pytest.fixture(scope="module")
def small():
    """Three legal cards, and 70 deals."""
    return fantan.view_from_moves(
        "fan_tan", "7H 5H 8H 7S TS", "7H 6H pass", players=3, dealer=2, suits=2, ranks=7
    )


def scores_after(world, action, agent):
    game = world.clone()
    game.apply(action)
    while not game.is_over:
        game.apply(agent.act(game.view(game.current_player)))
    return game.scores


def test_the_default_is_the_strongest_for_the_rules():
    assert strongest_judge(fantan.Rules("sjuan", 2)) == "perfect"
    assert strongest_judge(fantan.Rules("femkamp", 3)).startswith("champion_search")
    assert {strongest_judge(rules) for rules in V1_RULE_SETS if rules.players > 2} == {"champion_search"}
    with pytest.warns(UserWarning, match="not trained"):
        Judge(fantan.Rules("fan_tan", 7, free_passes=7), "champion-v1")


def test_values_match_playing_out_every_deal(small):
    rng, heuristic = np.random.default_rng(0), fantan.load_agent("heuristic")
    worlds = {world.view(1).hand: world for world in (small.sample(rng) for _ in range(700))}.values()
    values = Judge(small.rules, "heuristic", 5000).values(small)
    scores = np.array([[scores_after(world, it.action, heuristic) for world in worlds] for it in values])
    margins = scores[..., 1:].mean(axis=2) - scores[..., 0]
    assert len(worlds) == 70 and sorted(it.action for it in values) == list(small.legal_actions)
    assert [it.margin for it in values] == sorted((it.margin for it in values), reverse=True)
    for it, own, margin in zip(values, scores[..., 0], margins, strict=True):
        exact = own, margins[0] - margin, margin
        for estimate, error, truth in zip(it[1::2], it[2::2], exact, strict=True):
            assert estimate == pytest.approx(truth.mean(), abs=4 * error)
            assert error == pytest.approx(truth.std() / 5000**0.5, rel=0.1)


def test_choosing_on_few_deals_does_not_inflate_a_cost():
    """Two deals choose little better than chance, so the best card must come out ahead of their choice."""
    view = fantan.view_from_moves("fan_tan", HAND, "7H 8H pass")
    truth = {it.action: it for it in Judge(view.rules, "pimc", 4000, seed=999).values(view)}
    played = next(iter(truth))
    judges = [Judge(view.rules, "pimc:worlds=2", 4, seed) for seed in range(200)]
    verdicts = [judge.verdict(view, played) for judge in judges]
    excess = np.array([it.loss + truth[it.best].loss for it in verdicts])
    on_the_same_deals = [it.loss for judge in judges for it in judge.values(view) if it.action == played]
    assert len({it.best for it in verdicts}) > 2
    assert abs(excess.mean()) < 3 * excess.std() / len(excess) ** 0.5 < np.mean(on_the_same_deals)


@pytest.mark.slow
def test_errors_cover_the_reading_of_the_others_moves():
    game = play_randomly(fantan.new_game("no_tricks", seed=2), np.random.default_rng(2), 28)
    view = game.view(game.current_player)
    first, *_, last = view.legal_actions
    costs = [Judge(view.rules, worlds=128, seed=seed).cost(view, first, last) for seed in range(16)]
    losses, errors = np.array(costs).T
    assert 0.5 < losses.std(ddof=1) / np.sqrt((errors**2).mean()) < 1.6


def test_a_blunder_is_a_mistake_and_the_sound_move_is_none():
    hand = "2C 9C 4D 6D AD 3H 8H TH 2S 5S JS QS AS"
    view = fantan.view_from_moves("no_queens", hand, "3S 4S TS")
    judge = Judge(view.rules, worlds=128)
    verdict = judge.verdict(view, "QS")  # takes its own queen
    assert verdict.is_mistake and verdict.loss > 2 and verdict.best != fantan.parse_card("QS")
    assert judge.verdict(view, verdict.best) == (verdict.best, 0, (0, 0), False)
    with pytest.raises(fantan.IllegalMove):
        judge.verdict(view, "2C")


def test_a_mistake_is_clear_and_more_than_a_trifle():
    points = fantan.view_from_moves("fan_tan", HAND, "7H 8H pass")
    sure = Judge(points.rules, "pimc", 4000)
    trifling, grave = sure.verdict(points, "7S"), sure.verdict(points, "6H")
    assert 0 < trifling.loss_ci95[0] < 0.5 and not trifling.is_mistake and grave.is_mistake
    unsure = [Judge(points.rules, "pimc", 4, seed).verdict(points, "6H") for seed in range(20)]
    assert any(it.loss > 0.5 and not it.is_mistake for it in unsure)
    first_out = fantan.view_from_moves("fan_tan", HAND, "7H 8H pass", scoring="first_out")
    verdict = Judge(first_out.rules, "pimc", 4000).verdict(first_out, "6H")
    assert verdict.is_mistake and verdict.loss < 0.5


def test_cards_that_do_the_same_cost_nothing():
    view = fantan.view_from_moves("no_tricks", "2C 9C 4D 6D AD 3H 8H TH JH QH 5S 6S 7S", "KS")
    assert [Judge(view.rules).verdict(view, card)[:2] for card in view.legal_actions] == [
        (card, 0) for card in view.legal_actions
    ]


@pytest.mark.parametrize(
    "options",
    [{}, {"scoring": "pot", "free_passes": 1}, {"scoring": "pips", "ace": "high", "extra_turn": True}],
    ids=["points", "pot", "table rules"],
)
def test_perfect_gives_the_exact_values(options):
    game = play_randomly(fantan.new_game("fan_tan", 2, 3, suits=3, **options), np.random.default_rng(3))
    judge, perfect, spreads = Judge(game.rules, worlds=100), fantan.load_agent("perfect"), []
    for position in list(fantan.replay_record(game.record()))[:-1]:
        view = position.view(position.current_player)
        values = judge.values(view)
        assert {it.action: it.margin for it in values} == perfect.move_values(view)
        assert not any(it.margin_error or it.loss_error for it in values)
        spreads.append(values[-1].loss)
    assert max(spreads) > 0


@pytest.mark.parametrize(
    ("rules", "by"),
    [
        *((rules, QUICK) for rules in RULE_SETS[::3] + V1_RULE_SETS),
        *((fantan.Rules("no_clubs"), by) for by in ("champion_search:effort=1", "ismcts:iterations=9")),
    ],
    ids=lambda part: part if isinstance(part, str) else rules_id(part),
)
def test_a_verdict_depends_on_the_view_alone(rules, by):
    rng = np.random.default_rng(1)
    game = play_randomly(fantan.new_game(**rules, seed=1), rng, min(3, rules.get("ranks", 13) - 3))
    view, judge = game.view(game.current_player), Judge(rules, by, 8)
    twin, played = twin_of(game, rng).view(view.seat), view.legal_actions[-1]
    assert sorted(it.action for it in judge.values(view)) == game.legal_actions()
    assert judge.verdict(view, played) == Judge(rules, by, 8).verdict(twin, played)


def test_a_users_agent_plays_the_rollouts():
    game = play_randomly(fantan.new_game("fan_tan", 2, 1, suits=2), np.random.default_rng(1), 4)
    view = game.view(game.current_player)
    values = Judge(view.rules, FirstLegal, 8).values(view)
    meant = {it.action: scores_after(game, it.action, FirstLegal())[view.seat] for it in values}
    assert len(values) > 1 and {it.action: it.points for it in values} == meant


def test_moves_are_read_past_a_gift_that_the_seat_did_not_see():
    game = play_randomly(fantan.new_game(**RISTISEISKA, seed=1), np.random.default_rng(1))
    views = (it.view(it.current_player) for it in fantan.replay_record(game.record()))
    view = next(
        it for it in views if len(it.legal_actions) > 1 and fantan.HIDDEN in dict(it.history).values()
    )
    assert sorted(it.action for it in Judge(view.rules, "random", 8).values(view)) == list(view.legal_actions)


def test_earlier_rounds_are_left_out():
    game = fantan.new_game("femkamp", seed=1, order=["no_tricks", "grand"], points={"trick": 20})
    play_randomly(game, np.random.default_rng(1), 52)
    for it in fantan.advise(game.view(game.current_player), 50, by="heuristic"):
        assert -13 <= it.points <= 0 and it.margin == pytest.approx((-13 - it.points) / 3 - it.points)


def test_equal_thirds_differ_by_nothing():
    means = PairedMeans(2)
    means.add(np.repeat(np.random.default_rng(0).integers(-99, 99, (999, 1)) / 3, 2, axis=1))
    assert means.excess(0, 1) == (0, 0)
