"""Every config's numbers and truth values, and options that have no effect."""

import copy
from typing import Annotated, Any

import pytest
from pydantic import Field

import fantan
from fantan.arena.config import TournamentConfig
from fantan.configs.reading import GameConfig, check_config, load_config, preset_files
from fantan.support.errors import InputError
from fantan.training.config import TrainConfig
from fantan.training.experiment.config import read_design

pytestmark = pytest.mark.filterwarnings("error")


class Job(GameConfig):
    seeds: list[Annotated[int, Field(ge=0)]] = Field(default_factory=list)
    shares: list[float] | None = None
    changes: dict[str, dict[str, Any]] = Field(default_factory=dict)


def load(tmp_path, text, model):
    (tmp_path / "ours.toml").write_text(text, encoding="utf-8")
    return load_config(tmp_path / "ours.toml", model)


@pytest.mark.parametrize("model", [TrainConfig, TournamentConfig])
def test_no_whole_number_of_any_config_takes_thousands_for_decimals(tmp_path, model):
    keys = [key for key, field in model.model_fields.items() if field.annotation in (int, int | None)]
    assert len(keys) > 3
    for key in keys:
        with pytest.raises(InputError, match=rf"line 1: {key}.*1\.000"):
            load(tmp_path, f"{key} = 1.000", model)
        with pytest.raises(ValueError, match=r"the mark in 1\.000"):
            model(**{key: "1.000"})


def test_numbers_are_read_in_lists_tables_and_changes_that_are_checked_later(tmp_path):
    job = load(tmp_path, "seeds = ['10 000', 1e3, 2.0]\nshares = ['0,25']\nchanges.big.steps = 10.000", Job)
    assert (job.seeds, job.shares) == ([10_000, 1000, 2], [0.25])
    with pytest.raises(InputError, match="write 10000 or 10"):
        check_config(copy.deepcopy(job.model_dump())["changes"]["big"], TrainConfig)
    with pytest.raises(InputError, match="write 2000 or 2"):
        load(tmp_path, "seeds = [1, 2.000]", Job)


def test_three_decimals_warn_only_where_thousands_would_fit(tmp_path):
    assert load(tmp_path, "self_play = 1.000\nent_coef = 0.010", TrainConfig).ent_coef == 0.01
    with pytest.warns(UserWarning, match="minutes: 1.500 is read as 1.5") as caught:
        assert load(tmp_path, "minutes = 1.500", TrainConfig).minutes == 1.5
    assert len(caught) == 1


def test_keywords_are_read_as_a_file_is():
    config = TrainConfig(steps="10 000", learning_rate="0,02", width=64.0)
    assert (config.steps, config.learning_rate, config.width) == (10_000, 0.02, 64)
    with pytest.raises(ValueError, match="did you mean 'learning_rate'"):
        TrainConfig(lr=0.02)
    assert [TournamentConfig(mixed=text).mixed for text in ("ja", "nej", "false")] == [True, False, False]


def test_an_idle_option_warns_in_a_config_and_not_once_it_is_stored(tmp_path):
    text = "[[mix]]\ngame = 'femkamp'\nrules = {order = 'grand', opening = '7C'}"
    with pytest.warns(UserWarning, match="ours.toml: opening has no effect") as caught:
        config = load(tmp_path, text, TrainConfig)
    assert len(caught) == 1
    assert check_config(config.model_dump(mode="json"), TrainConfig) == config
    with pytest.warns(UserWarning, match="^points.queen has no effect") as caught:
        TrainConfig(game="no_clubs", rules={"points": {"queen": 13}})
    assert [warning.filename for warning in caught] == [__file__]


def test_a_rules_file_is_judged_with_the_players_that_it_gets(tmp_path):
    (tmp_path / "ours.toml").write_text("game = 'sjuan'\nrules.equal_hands = true")
    assert fantan.load_rules(tmp_path / "ours.toml", players=5).equal_hands
    with pytest.warns(UserWarning, match="equal_hands has no effect"):
        fantan.load_rules(tmp_path / "ours.toml")
    with pytest.warns(UserWarning, match="equal_hands has no effect"):
        fantan.load_rules("sevens", equal_hands=True)


def test_no_preset_warns():
    for name, path in preset_files("rules").items():
        assert fantan.Rules(**fantan.load_rules(name)) == fantan.load_rules(path)
        assert TrainConfig(game=name).to_rules() == fantan.load_rules(name)
    assert all(load_config(name, TrainConfig, "training") for name in preset_files("training"))


def test_an_experiment_file_is_read_with_the_same_care(tmp_path):
    path = tmp_path / "ours.toml"
    path.write_text("game = 'no_clubs'\nseeds = [1, 2]\n[methods.a]\nrules.points.queen = 13")
    with pytest.warns(UserWarning, match="ours.toml: points.queen has no effect"):
        read_design(path)
    path.write_text("seeds = [1, 2]\n[methods.a]\nsteps = 10.000")
    with pytest.raises(InputError, match=r"line 3: .*write 10000 or 10"):
        read_design(path)
