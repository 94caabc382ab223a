import hashlib
import warnings

import numpy as np
import pytest

import fantan
from fantan.agents.champion_v1 import STAND_IN, WEIGHTS, champion_network, warn_if_untrained
from fantan.agents.neural.policy import PolicyAgent, load_network
from fantan.agents.search.model_rollouts import try_actions
from fantan.agents.search.models import NetworkModel
from fantan.agents.search.opponent_model import likely_worlds, log_likelihoods
from fantan.configs.reading import load_config
from fantan.engine import state as s
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.cards import cards_in
from fantan.engine.game import live_state
from fantan.engine.history import first_hand, first_stock
from fantan.engine.view import known_state
from fantan.support.errors import InputError
from fantan.support.resuming import differences
from fantan.training.config import DEFAULT_SETTINGS, TrainConfig
from tests.agents.hidden_cards import check_as_an_opponent, check_through_views, choices_of, twin_of
from tests.common import RULE_SETS, play_randomly, rules_id

BOTH = ["champion-v1", "champion_search-v1:effort=200"]
untrained_rules = pytest.mark.filterwarnings("ignore:champion-v1 was not trained")


def play_as_champion(game, moves):
    agent = fantan.load_agent("champion-v1")
    while not game.is_over and moves:
        game.apply(agent.act(game.view(game.current_player)))
        moves -= 1
    return game


def test_the_weights_are_small_and_come_from_the_preset():
    assert sum(path.stat().st_size for path in WEIGHTS.parent.glob("*.safetensors")) < 5_000_000
    preset = load_config("champion", TrainConfig, "training").identity()
    assert not list(differences(load_network(WEIGHTS)[1]["config"], preset, DEFAULT_SETTINGS))


def test_the_weights_of_version_1_never_change():
    digests = [hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in (WEIGHTS, STAND_IN)]
    assert digests == ["2668e7a600faacd2", "241a7279c85c7d88"]


@pytest.mark.parametrize(
    ("game", "players", "deals"),
    [("femkamp", 3, 30), ("femkamp", 4, 60), ("femkamp", 5, 100), ("fan_tan", 4, 1000)],
)
@pytest.mark.slow
def test_champion_beats_heuristic(game, players, deals):
    assert fantan.match("champion-v1", "heuristic", game, players, deals, seed=11).margin_ci95[0] > 0


@pytest.mark.parametrize("name", ["champion-v1", "champion_search-v1:effort=100"])
def test_it_says_once_that_it_was_not_trained_for_these_rules(name):
    warn_if_untrained.cache_clear()
    agent = fantan.load_agent(name)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        for rules in (
            {"game": "femkamp", "order": ["grand", "fan_tan"], "tie": "replay"},
            {"game": "no_clubs", "players": 5},
            *[{"game": "fan_tan", "players": 7}] * 2,
        ):
            game = fantan.new_game(seed=1, **rules)
            game.apply(agent.act(game.view(game.current_player)))
    assert len(said) == 1
    assert "fan_tan with 7 players" in str(said[0].message)


@untrained_rules
@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("rules", RULE_SETS, ids=rules_id)
@pytest.mark.slow
def test_both_play_legally_under_any_rules_whatever_is_hidden(name, rules):
    rng = np.random.default_rng(1)
    game = fantan.new_game(seed=2, **rules)
    for _ in range(3):
        if not play_randomly(game, rng, 7).is_over:
            check_through_views(name, game, rng)


@untrained_rules
@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("rules", RULE_SETS[::3], ids=rules_id)
@pytest.mark.slow
def test_both_play_the_same_as_opponents_whatever_is_hidden(name, rules):
    check_as_an_opponent(name, rules, seed=2)


@pytest.mark.parametrize("game", ["no_queens", "fan_tan", "domino_fan_tan"])
def test_its_moves_in_a_match_are_the_same_whatever_is_hidden(game, tmp_path):
    """A match takes no given deals, so each twin is put to the champion as a view."""
    rng, champion = np.random.default_rng(3), fantan.load_agent("champion-v1")
    fantan.match("champion-v1", "champion-v1", game, deals=1, seed=3, records=tmp_path / "games.jsonl")
    record, *_ = fantan.read_records(tmp_path / "games.jsonl")
    choices = list(choices_of(0, record))
    assert len(choices) > 2
    assert [champion.act(twin_of(at, rng).view(0)) for at, _ in choices] == [move for _, move in choices]


@pytest.mark.parametrize("name", ["grand", "fan_tan", "free_fan_tan", "domino_fan_tan"])
def test_the_likelihood_replays_what_each_seat_saw(name):
    rng, network = np.random.default_rng(4), champion_network()
    game = play_randomly(fantan.new_game(name, seed=4), rng, 24)
    view = game.view(game.current_player)
    worlds = sample_worlds(known_state(view), view.seat, 5, 1)

    deal = {"dealer": view.dealer, "stock": first_stock(worlds[0])}
    deal["hands"] = [cards_in(first_hand(worlds[0], seat)) for seat in range(view.players)]
    replay, wanted = fantan.new_game(name, deals=[deal]), np.zeros(view.players)
    for seat, action in view.history:
        if seat != view.seat:
            chance = PolicyAgent(network, temperature=0.5).policy(replay.view(seat))[action]
            wanted[seat] += np.log(0.96 * chance + 0.04 / len(replay.legal_actions()))
        replay.apply(action)
    assert wanted.min() < -1
    assert log_likelihoods([NetworkModel(network)], worlds, view.seat)[0, : view.players, 0] == pytest.approx(
        wanted, abs=1e-3
    )


def test_likely_worlds_put_more_cards_in_the_right_hands_than_uniform_ones():
    gains = []
    for seed in range(12):
        game = play_as_champion(fantan.new_game("no_tricks", seed=seed), 24)
        known = known_state(game.view(game.current_player))
        pool, drawn = likely_worlds(NetworkModel(champion_network()), game.rules, known, seed, 256, 1500)
        hands = slice(s.HAND, s.HAND + 4)
        right = np.bitwise_count(pool[:, hands] & live_state(game)[hands]).sum(axis=1)
        gains.append(right[drawn].mean() - right.mean())
    assert np.mean(gains) > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_a_rollout_gives_the_margin_of_playing_on_with_the_network(seed):
    game = play_as_champion(fantan.new_game("fan_tan", seed=seed), 8)
    while len(game.legal_actions()) < 2:
        play_as_champion(game, 1)
    seat, wanted = game.current_player, []
    for action in game.legal_actions():
        trial = game.clone()
        trial.apply(action)
        scores = play_as_champion(trial, -1).scores
        wanted.append((sum(scores) - 4 * scores[seat]) / 3)
    margins, effort = try_actions(
        NetworkModel(champion_network()), live_state(game)[None], np.array(game.legal_actions())
    )
    assert margins[0] == pytest.approx(wanted)
    assert effort > 0


def test_search_overrules_a_favourite_that_is_plainly_worse():
    # Seat 3 plays last to a trick that holds the queen of spades, and can duck it or take it.
    suits = {suit: [rank + suit for rank in "23456789TJQKA"] for suit in "CDHS"}
    spades = [["QS", "4S", "5S"], ["3S", "6S", "7S"], ["8S", "9S", "TS", "JS", "KS"], ["2S", "AS"]]
    rest = iter(suits["C"] + suits["D"] + suits["H"])
    hands = [hand + [next(rest) for _ in range(13 - len(hand))] for hand in spades]
    game = fantan.new_game("no_queens", deals=[{"dealer": 3, "hands": hands}])
    for card in ("QS", "3S", "8S"):
        game.apply(card)
    logits = np.full(53, -np.inf, np.float32)
    logits[[fantan.parse_card("AS"), fantan.parse_card("2S")]] = 1, 0
    agent = fantan.load_agent("champion_search-v1")
    assert fantan.card_name(agent._search(game.rules, known_state(game.view(3)), logits, 1)) == "2S"


@pytest.mark.parametrize(
    "name",
    [
        "champion_search-v1:effort=0",
        "champion_search:effort=1e9",
        "champion:temperature=x",
        "champion:goal=x",
    ],
)
def test_a_bad_setting_is_refused(name):
    with pytest.raises(InputError, match=name.partition(":")[2].partition("=")[0]):
        fantan.load_agent(name)
