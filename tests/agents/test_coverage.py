"""A policy is refused, before any game, under rules that it cannot see."""

import numpy as np
import pytest

import fantan
from fantan.agents.champion_v1 import is_trained_for
from fantan.agents.coverage import covers
from fantan.agents.neural.layouts import rows_in
from fantan.engine.encoding.layout import OBSERVATION, beyond_v0
from tests.common import FIXTURES, HEARTS, RISTISEISKA, RULE_SETS, V1_RULE_SETS

POLICIES = [str(FIXTURES / f"policy-{it}.safetensors") for it in ("1-suits", "1-mlp", "2-graph", "2-mixture")]
V0_READERS = ["champion-v1", "champion_search-v1", *POLICIES]


def first_view(rules):
    game = fantan.new_game(seed=1, **rules)
    return game.view(game.current_player)


@pytest.mark.parametrize("name", V0_READERS)
def test_a_reader_of_v0_is_refused_by_cause_before_any_game(name, tmp_path):
    agent = fantan.load_agent(name)
    assert all(covers(agent, rules) for rules in RULE_SETS)
    assert not any(covers(agent, rules) for rules in V1_RULE_SETS)
    for attempt in (
        lambda: fantan.match("random", name, RISTISEISKA, out=tmp_path / "match"),
        lambda: fantan.tournament([agent, "random"], RISTISEISKA),
        lambda: fantan.make_vec_env(opponents=name, **RISTISEISKA),
        lambda: agent.act(first_view(RISTISEISKA)),
    ):
        with pytest.raises(fantan.InputError, match="reads the observation v0, which cannot show stuck=ask"):
            attempt()
    assert not any(tmp_path.iterdir())


def test_other_agents_cover_what_they_can_play():
    assert all(covers(agent, HEARTS) for agent in (fantan.load_agent("pimc"), object()))
    perfect = fantan.load_agent("perfect")
    assert covers(perfect, fantan.Rules("sjuan", 2)) and not covers(perfect, fantan.Rules("sjuan", 3))


def test_a_contract_is_new_to_the_champion_even_if_its_round_is_not():
    assert not is_trained_for(fantan.Rules("femkamp", order=["mine"], contracts={"mine": {"game": "grand"}}))


@pytest.mark.parametrize("rules", [*RULE_SETS, *V1_RULE_SETS])
def test_a_row_of_v1_serves_as_one_of_v0_just_when_its_rules_are_those_of_v0(rules):
    view = first_view(rules)
    row = view.observation(layout="v1")[None]
    if beyond_v0(rules):
        with pytest.raises(fantan.InputError, match="which cannot show these rows"):
            rows_in(OBSERVATION, row)
    else:
        assert (rows_in(OBSERVATION, row) == view.observation()).all()


def test_the_champion_plays_from_such_rows():
    view, champion = first_view(fantan.Rules("no_queens")), fantan.load_agent("champion-v1")
    mask = np.isin(np.arange(53), view.legal_actions)
    assert champion.act_batch([view.observation(layout="v1")], [mask]).tolist() == [champion.act(view)]
