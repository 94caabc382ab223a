import tomllib
from itertools import permutations
from typing import get_args

import pytest

from fantan.configs.reading import check_config, load_config, preset_files
from fantan.support.errors import InputError
from fantan.training.catalogue import ALGORITHMS, Algorithm
from fantan.training.config import TrainConfig, load_training_config, warn_of_idle_settings
from fantan.training.kept_defaults import with_kept_defaults
from fantan.training.self_play.seating import plan_seating
from tests.common import FIXTURES


@pytest.mark.parametrize("name", preset_files("training"))
def test_every_preset_seats_all_its_tables(name):
    config = load_config(name, TrainConfig, "training")
    assert plan_seating(config)[-1].tables.stop == config.tables


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"minutes": 1, "steps": 5}, "one budget"),
        ({"minutes": 0}, "greater than 0"),
        ({"learning_rat": 0.1}, "did you mean 'learning_rate'"),
        ({"game": "grand", "players": 2}, "3 to 5"),
        ({"game": "grand", "mix": [{"game": "sjuan"}]}, "mix names its own games"),
        ({"self_play": 0.5}, "name opponents"),
        ({"self_play": 0.8, "past_play": 0.3}, "more than 1"),
        ({"self_play": 1, "opponents": ["random"]}, "no table is left"),
        ({"tables": 16384, "n_steps": 1024}, "at most"),
        ({"algorithm": "nsfp"}, "did you mean 'nfsp'"),
        ({"network": "flatt"}, "did you mean 'flat'"),
        ({"loss": 3}, "loss must be named as in my.py:NAME"),
        ({"opponents": [3]}, "opponents must name an agent"),
        ({"opponents": ["random"], "opponent_weights": [1, 2]}, "for each opponent"),
        ({"algorithm": "psro", "past_play": 0.5}, "its own opponents"),
        ({"algorithm": "maskable_ppo", "loss": "my.py:kl"}, "cannot go with loss"),
        ({"algorithm": "maskable_ppo", "workers": 2}, "cannot go with workers"),
        ({"optimizer": "adamw"}, "did you mean 'adam'"),
        ({"critic_sees": "all"}, "critic_sees"),
    ],
)
def test_a_wrong_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        check_config(values, TrainConfig)


def test_a_config_of_format_1_opens_whole():
    path = FIXTURES / "training_format_1.toml"
    config = load_config(path, TrainConfig)
    assert config.model_dump(exclude_unset=True) == tomllib.loads(path.read_text())


@pytest.mark.parametrize(
    ("values", "idle"),
    [
        ({"pool_size": 8}, ["pool_size"]),
        ({"pool_size": 8, "past_play": 0.5}, []),
        ({"algorithm": "dmc", "ent_coef": 0.1, "epsilon": 0.1}, ["ent_coef"]),
        ({"algorithm": "mmd", "magnet_refreshes": 3}, ["magnet_refreshes"]),
        ({"magnet": "refreshed", "generations": 2}, ["magnet", "generations"]),
        ({"init": "champion"}, []),
        ({"algorithm": "rnad", "magnet_refreshes": 3, "clip_range": 0.1}, ["clip_range"]),
        ({"algorithm": "dmc", "critic_sees": "view", "optimizer": "adam"}, ["critic_sees"]),
    ],
)
def test_a_setting_with_no_effect_is_warned_of(values, idle, recwarn):
    warn_of_idle_settings(check_config(values, TrainConfig))
    assert [str(warning.message).split()[0] for warning in recwarn] == idle


def test_defaults_follow_init_unless_they_were_given():
    tuning = TrainConfig(init="champion", ent_coef=0.02)
    assert (tuning.ent_coef, tuning.critic_warmup > 0) == (0.02, True)
    assert tuning.learning_rate < TrainConfig().learning_rate
    assert tuning.model_dump(exclude_unset=True).keys() == {"init", "ent_coef"}


def test_the_catalogue_has_every_algorithm_and_names_only_real_settings():
    assert tuple(ALGORITHMS) == get_args(Algorithm)
    for algorithm, entry in ALGORITHMS.items():
        named = {
            *entry.settings,
            *entry.defaults,
            *entry.former_defaults,
            *(name for sizes in entry.for_long_runs for name in sizes.defaults),
            *entry.refuses,
        }
        assert named <= TrainConfig.model_fields.keys()
        assert TrainConfig(algorithm=algorithm, **entry.defaults).idle_settings() == {}


def test_long_runs_and_several_workers_get_larger_sizes_unless_one_is_given():
    alone, several = TrainConfig(), TrainConfig(workers=2)
    assert several.tables > alone.tables and several.batch_size > alone.batch_size
    assert dict(alone.for_workers(2)) == dict(several) | {"workers": 1}
    assert TrainConfig(workers=2, tables=64).batch_size == TrainConfig(steps=1).batch_size < alone.batch_size


@pytest.mark.parametrize("optimizer", ["muon", "adam"])
@pytest.mark.parametrize(
    ("begun_with", "resumed_with"),
    list(permutations([{"steps": 10**5}, {"steps": 10**7}, {"steps": 10**7, "workers": 2}], 2)),
)
def test_a_run_keeps_its_sizes_under_another_budget_or_other_workers(begun_with, resumed_with, optimizer):
    stored = dict(TrainConfig(**begun_with, optimizer=optimizer))
    given = TrainConfig(**resumed_with, optimizer=optimizer)
    assert dict(with_kept_defaults(given, [(given, stored)])) == stored | {"workers": 1} | resumed_with
    assert with_kept_defaults(given, [(given, stored | {"tables": 64})]).tables != 64  # which was no default


def test_a_learner_of_one_process_is_refused_under_torchrun():
    with pytest.raises(InputError, match="torchrun"):
        TrainConfig(algorithm="maskable_ppo").for_workers(2)


def test_adam_has_a_lower_default_rate_and_a_given_one_holds():
    assert TrainConfig(optimizer="adam").learning_rate < TrainConfig().learning_rate
    assert TrainConfig(optimizer="adam", learning_rate=0.02).learning_rate == 0.02
    assert TrainConfig(algorithm="maskable_ppo", optimizer="adam").learning_rate == 3e-4


def test_exploration_falls_under_nfsp_and_stays_under_dmc():
    for algorithm, wanted in (("nfsp", [0.06, 0.0305, 0.001]), ("dmc", [0.05] * 3)):
        assert list(map(TrainConfig(algorithm=algorithm).epsilon_at, (0, 0.5, 1))) == pytest.approx(wanted)


def test_opponents_get_tables_by_their_weights():
    config = TrainConfig(opponents=["random", "heuristic"], opponent_weights=[1, 3], tables=402)
    assert [kind.tables.stop - kind.tables.start for kind in plan_seating(config)] == [101, 301]


def test_a_configs_code_is_looked_for_beside_it(tmp_path):
    (tmp_path / "my.py").touch()
    (tmp_path / "run.toml").write_text('loss = "my.py:kl"\nshaping = "elsewhere.py:bonus"\ninit = "champion"')
    config = load_training_config(tmp_path / "run.toml")
    assert (config.loss, config.shaping) == (str(tmp_path / "my.py:kl"), "elsewhere.py:bonus")
