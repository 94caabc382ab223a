"""The quick writer of a match's records, against `game.record()`."""

import json

import numpy as np
import pytest

import fantan
from fantan.engine.game import round_states
from fantan.engine.record_lines import record_lines
from tests.common import RULE_SETS, V1_RULE_SETS, play_randomly, rules_id

NAMES = ["100%", "%b %s", 'Åsa "the\\ace"', "a\nb", "{0}", "♠", "[],", "h"]
ODD_RULE_SETS = [
    fantan.Rules("femkamp", 3, order=["50%b å", "fan_tan"], contracts={"50%b å": {"trick_points": -100}}),
    fantan.Rules("femkamp", 4, order=["no_queens"], tie="replay"),
    fantan.Rules("tricks", 5, card_points={"K": 100, "A": -100}),
]


@pytest.mark.parametrize("rules", [*RULE_SETS, *V1_RULE_SETS, *ODD_RULE_SETS], ids=rules_id)
def test_each_line_is_the_games_own_record(rules):
    rng, games = np.random.default_rng(0), [fantan.new_game(**rules, seed=seed) for seed in range(6)]
    states = np.zeros((len(games), rules.most_rounds, len(round_states(games[0])[0])), np.int64)
    for game, rows in zip(games, states, strict=True):
        play_randomly(game, rng)
        rows[: len(round_states(game))] = round_states(game)
    agents = [rng.permutation(NAMES)[: rules.players].tolist() for _ in games]
    records = [game.record() | {"agents": names} for game, names in zip(games, agents, strict=True)]
    lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
    assert record_lines(rules, states, agents).decode().splitlines(keepends=True) == lines
