"""The versioned agents never change their play, and a match's seed keeps its games."""

import hashlib
from functools import cache

import numpy as np
import pytest

import fantan
from fantan.agents.champion_v2 import WEIGHTS
from tests.released.cases import RULES, USUAL, Batched, Seeded, pick
from tests.released.pins import Digest, Pins

pytestmark = pytest.mark.filterwarnings("ignore:champion-v1 was not trained")

PINS = Pins("play")
# Each agent, and how many positions of each rule set it is asked about.
EXACT = {
    "random-v1": 60,
    "heuristic-v1": 60,
    "pimc-v1": 6,
    "pimc-v1:worlds=16": 30,
    "ismcts-v1": 4,
    "ismcts-v1:iterations=100": 20,
}
# These compute in floating point. The second number is how many moves in all may fall the other way:
# 2 of about 1,700 for the policy, and 1 of about 230 for the search.
ROUNDED = {
    "champion-v1": (60, 2),
    "champion-v1:temperature=1": (60, 2),
    "champion_search-v1": (8, 1),
    "champion-v2": (60, 2),
    "champion-v2:goal=win": (60, 2),
    "champion_search-v2:effort=1000": (4, 1),
    "champion_search-v2:effort=1000,goal=win": (2, 1),
}
NEWER_RULES = {name: fantan.load_rules(name) for name in ("hearts", "ristiseiska", "badam_satti")}
NEWER_RULES["trumps"] = fantan.Rules("tricks", 3, trump="S", trick_points=-1)
MATCHES = {
    "heuristic v random": ("heuristic-v1", "random-v1", {}),
    "random v heuristic, fresh deals": ("random-v1", "heuristic-v1", {"fresh_deals": True}),
    "pimc v ismcts": ("pimc-v1:worlds=8", "ismcts-v1:iterations=16", {"deals": 1}),
    "act v random": (Seeded, "random-v1", {}),
    "act_batch v act": (Batched, Seeded, {"fresh_deals": True}),
    "random v act_batch": ("random-v1", Batched, {}),
}


@cache
def choices(name):
    """Views with a real choice, from play that is half `heuristic-v1`'s and half arbitrary."""
    heuristic, views = fantan.load_agent("heuristic-v1"), []
    for seed in range(40):
        game, turn = fantan.new_game(**(RULES | NEWER_RULES)[name], seed=seed), 0
        while not game.is_over:
            view, turn = game.view(game.current_player), turn + 1
            if len(view.legal_actions) > 1:
                views.append(view)
            game.apply(heuristic.act(view) if pick([0, 1], seed, turn) else pick(view.legal_actions, turn))
        if len(views) >= 120:
            break
    return views


def positions(name, count):
    views = choices(name)
    return views[:: max(1, len(views) // count)][:count]


def moves(agent_name, rules_name, count):
    agent = fantan.load_agent(agent_name, seed=5)
    return " ".join(fantan.card_name(agent.act(view)) for view in positions(rules_name, count))


def games_in(path):
    """A digest of each record's released keys."""
    keys = ("round", "sheet", "dealer", "hands", "stock", "moves", "points")
    return [
        str(
            Digest(
                it["agents"], it["scores"], it["winners"], [[*map(part.get, keys)] for part in it["rounds"]]
            )
        )
        for it in fantan.read_records(path)
    ]


def differences(key, now):
    """Between two tables of words."""
    return [
        f"{name}, number {at}: {old} has become {new}"
        for name, words in PINS.released(key, now).items()
        for at, (old, new) in enumerate(zip(words.split(), now[name].split(), strict=True))
        if old != new
    ]


def test_the_positions_are_those_that_the_moves_were_stored_for():
    digests = {name: str(Digest(*(view.observation() for view in choices(name)))) for name in RULES}
    PINS.check("positions", digests)


@pytest.mark.parametrize("agent", EXACT)
def test_an_agent_makes_the_same_moves(agent):
    PINS.check(agent, {name: str(Digest(moves(agent, name, EXACT[agent]))) for name in RULES})


@pytest.mark.parametrize("agent", ROUNDED)
@pytest.mark.slow
def test_a_champion_makes_the_same_moves_but_for_near_ties(agent):
    count, allowed = ROUNDED[agent]
    names = RULES if "-v1" in agent else RULES | NEWER_RULES
    changed = differences(agent, {name: moves(agent, name, count) for name in names})
    assert len(changed) <= allowed, changed


def test_the_shipped_weights_are_the_same():
    files = sorted(WEIGHTS.parent.glob("*.safetensors"))
    PINS.check("weights", {it.name: hashlib.sha256(it.read_bytes()).hexdigest() for it in files})


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.slow
def test_a_match_plays_the_same_games(match, tmp_path):
    agent, field, keywords = MATCHES[match]
    path, digests = tmp_path / "games.jsonl", {}
    for name in [*USUAL, "fan_tan-8-opening=any_seven-scoring=first_out", "femkamp-4-order-tie=replay"]:
        fantan.match(
            agent, field, **RULES[name], seed=6, records=path, strict=True, **{"deals": 2} | keywords
        )
        digests[name] = str(Digest(games_in(path)))
    PINS.check(match, digests)


def test_a_match_of_several_blocks_and_replayed_ties(tmp_path):
    path = tmp_path / "games.jsonl"
    result = fantan.match(
        Seeded, "random-v1", **RULES["femkamp-4-order-tie=replay"], deals=60, seed=0, records=path
    )
    assert any(len(record["rounds"]) > 1 for record in fantan.read_records(path))
    PINS.check("a long match", str(Digest(games_in(path))))
    figures = [result.margin, *result.margin_ci95, result.win_rate, *result.win_rate_ci95, result.mean_score]
    assert figures == pytest.approx(PINS.released("its figures", figures))


@pytest.mark.parametrize("keywords", ["", "mixed", "mixed fresh_deals"])
def test_a_tournament_plays_the_same_games(keywords, tmp_path):
    path, agents = (
        tmp_path / "games.jsonl",
        ["heuristic-v1", "random-v1", "pimc-v1:worlds=4", Seeded, Batched],
    )
    flags = dict.fromkeys(keywords.split(), True)
    fantan.tournament(agents, "no_clubs", deals=2, seed=7, records=path, strict=True, **flags)
    PINS.check(f"tournament {keywords}".strip(), str(Digest(games_in(path))))


@pytest.mark.parametrize(
    ("agent", "games", "deals"),
    [
        ("champion-v1", list(USUAL), 2),
        ("champion-v1:temperature=1", list(USUAL), 2),
        ("champion_search-v1:effort=2000", ["no_clubs-4", "fan_tan-4"], 2),
    ],
    ids=["champion", "temperature", "search"],
)
@pytest.mark.slow
def test_a_champion_plays_the_same_games_but_for_one(agent, games, deals, tmp_path):
    """A near tie changes the rest of its game, so games are compared one by one."""
    path, played = tmp_path / "games.jsonl", {}
    for name in games:
        fantan.match(agent, "random-v1", **RULES[name], deals=deals, seed=8, records=path)
        played[name] = " ".join(digest[:6] for digest in games_in(path))
    changed = differences(f"{agent} v random", played)
    assert len(changed) <= 1, changed


def test_the_ladder_keeps_its_deals_and_opponents():
    ladder = fantan.ladder("heuristic-v1", "domino_fan_tan", ["random", "heuristic", "pimc"])
    matches = [step.matches[0] for step in ladder.steps]
    PINS.check("ladder", [ladder.version, *([it.field, it.deals, it.moves] for it in matches)])


def test_a_seed_gives_the_same_advice():
    digests = {}
    for name in RULES:
        advice = [it for view in positions(name, 4) for it in fantan.advise(view, worlds=50, seed=9)]
        figures = [[it.action, it.points, it.points_error, it.loss, it.loss_error] for it in advice]
        digests[name] = str(Digest(np.array(figures, float)))
    PINS.check("advise", digests)
