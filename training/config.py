"""Every setting of a training run. Reading it needs no torch."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_serializer, field_validator, model_validator

from fantan.agents.names import split_settings
from fantan.agents.versions import Versions, with_version
from fantan.configs.reading import GameConfig, check_config, load_config
from fantan.engine.encoding.layout import OBSERVATION_V1, Layout, layout_for
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, SettingError, quoted, under
from fantan.support.parsing import choose
from fantan.support.text import FilePath
from fantan.training.catalogue import ALGORITHMS
from fantan.training.catalogue import Algorithm as Algorithm
from fantan.training.mix import MOST_KINDS, Kind, MixEntry, Reward

DEFAULT_MINUTES = 3.0
BUDGETS = ("minutes", "cpu_minutes", "steps")
MACHINE_SETTINGS = frozenset({"device", "threads", "precision", "workers"})  # a resumed run may change these
SIZE_SETTINGS = frozenset({"tables", "n_steps", "batch_size"})  # a long run picks them, unless one is given
CODE_SETTINGS = ("network", "loss", "shaping", "callback")  # each takes a Python object, or its name
AGENT_SETTINGS = ("opponents", "evaluate_against", "init")
BUILT_IN_NETWORKS = ("suits", "flat")

_FINE_TUNING_DEFAULTS = {"learning_rate": 0.001, "ent_coef": 0.0, "critic_warmup": 200_000}
_ADAM_RATE = 0.2  # of the default `learning_rate`, since Muon moves the hidden layers by a fraction of it


def budget_flag(unit: str) -> str:
    return f"--{unit.replace('_', '-')}"


def shown(given: object) -> str:
    """A setting that may be a Python object, as a run records it."""
    if isinstance(given, str):
        return given
    named: Any = given if hasattr(given, "__qualname__") else type(given)
    return f"<{named.__module__}.{named.__qualname__}>"


class TrainConfig(GameConfig):
    """What to train on, for how long, and how. docs/training.md explains each setting."""

    # For keys that other libraries or an experiment have, where the nearest spelling would mislead.
    _KEY_HINTS: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("gamma", "discount"), "there is no discount here"),
        **dict.fromkeys(
            ("seeds", "tuning_seeds", "methods", "sweep", "games", "deals"), "it is for `fantan experiment`"
        ),
        "lr": "did you mean 'learning_rate'?",
        "total_timesteps": "did you mean 'steps'?",
        **dict.fromkeys(("n_envs", "num_envs"), "did you mean 'tables'?"),
    }

    mix: list[MixEntry] = Field(default_factory=list, max_length=MOST_KINDS)  # in the place of `game`
    reward: Reward = "margin"
    layout: Literal["v0", "v1"] | None = None  # by default the oldest that can show all the games
    seed: int = Field(0, ge=0, lt=2**63)

    minutes: float | None = Field(None, gt=0, le=1e6)
    cpu_minutes: float | None = Field(None, gt=0, le=1e6)
    steps: int | None = Field(None, gt=0, le=10**13)

    algorithm: Algorithm = "ppo"
    init: Any = None  # a policy to start from
    network: Any = "suits"
    loss: Any = None
    shaping: Any = None
    callback: Any = None

    # Shares of the tables. At those left over, one learning seat meets one of `opponents`.
    self_play: float = Field(1.0, ge=0, le=1)
    past_play: float = Field(0.0, ge=0, le=1)
    opponents: list[Any] = Field(default_factory=list, max_length=20)
    opponent_weights: list[float] | None = Field(None, max_length=20)
    past_seats: float = Field(0.0, ge=0, le=0.5)  # a share of the seats at the self-play tables
    pool_size: int = Field(4, ge=1, le=50)

    width: int = Field(64, ge=8, le=1024)
    blocks: int = Field(1, ge=1, le=8)
    critic_sees: Literal["hands", "view"] = "hands"
    critic_head: int = Field(64, ge=8, le=1024)
    critic_width: int = Field(256, ge=8, le=1024)
    critic_blocks: int = Field(0, ge=0, le=8)  # with 0, the critic is a small head on the actor

    tables: int = Field(512, ge=1, le=16384)
    n_steps: int = Field(32, ge=16, le=1024)
    batch_size: int = Field(1024, ge=16, le=65536)
    n_epochs: int = Field(1, ge=1, le=20)
    update_share: float = Field(1.0, ge=0.05, le=1)  # of a rollout's decisions, those that are learned from
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = Field(0.02, gt=0, le=1)
    gae_lambda: float = Field(0.5, ge=0, le=1)
    clip_range: float = Field(0.2, gt=0, le=1)
    ent_coef: float = Field(0.03, ge=0, le=1)
    vf_coef: float = Field(2.0, ge=0, le=100)
    critic_warmup: int = Field(0, ge=0, le=10**13)

    magnet: Literal["uniform", "refreshed"] = "uniform"
    magnet_coef: float = Field(0.05, ge=0, le=100)
    magnet_refreshes: int = Field(10, ge=1, le=100_000)
    kl_coef: float = Field(0.05, ge=0, le=100)
    logit_threshold: float = Field(4.0, gt=0, le=100)
    target_rate: float = Field(0.3, gt=0, le=1)

    epsilon: float = Field(0.05, ge=0, le=1)
    final_epsilon: float | None = Field(None, ge=0, le=1)  # without it, `epsilon` stays as it is
    anticipatory: float = Field(0.1, gt=0, le=1)
    replay_size: int = Field(100_000, ge=16, le=10_000_000)
    reservoir_size: int = Field(200_000, ge=16, le=10_000_000)

    generations: int = Field(6, ge=1, le=100)
    meta_solver: Literal["nash", "uniform"] = "nash"
    meta_deals: int = Field(200, ge=2, le=1_000_000)

    evaluations: int = Field(10, ge=1, le=1000)
    evaluation_deals: int = Field(500, ge=2, le=1_000_000)
    evaluate_against: Any = None
    measure: Literal["margin", "nash_conv"] = "margin"  # by which the evaluations choose the policy
    keep_snapshots: bool = False
    checkpoint_seconds: float = Field(30.0, ge=0, le=86400)

    device: str = "cpu"
    threads: int | None = Field(None, ge=1, le=256)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    workers: int = Field(1, ge=1, le=256)

    @field_validator(*AGENT_SETTINGS)
    @classmethod
    def _check_agents(cls, given: Any, info: ValidationInfo) -> Any:
        def checked(agent: Any) -> Any:
            if isinstance(agent, str | os.PathLike):
                return os.fspath(agent)
            if not callable(getattr(agent, "act", agent)):
                raise InputError(f"{info.field_name} must name an agent, not {quoted(agent)}")
            return agent

        if info.field_name == "opponents":
            return list(map(checked, given))
        return None if given is None else checked(given)

    @field_validator(*CODE_SETTINGS)
    @classmethod
    def _check_code(cls, given: Any, info: ValidationInfo) -> Any:
        is_network = info.field_name == "network"
        if is_network and isinstance(given, str) and not {":", "."} & set(given) and given[:1] != "<":
            return choose(given, BUILT_IN_NETWORKS, "network")
        if not (isinstance(given, str) or callable(given) or (given is None and not is_network)):
            raise InputError(f"{info.field_name} must be named as in my.py:NAME, not {quoted(given)}")
        return given

    @field_serializer(*AGENT_SETTINGS, *CODE_SETTINGS, when_used="json-unless-none")
    def _show_objects(self, given: Any) -> Any:
        return list(map(shown, given)) if isinstance(given, list) else shown(given)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        budgets = [name for name in BUDGETS if getattr(self, name) is not None]
        if len(budgets) > 1:
            raise InputError(f"give one budget, not both {budgets[0]} and {budgets[1]}")
        if self.mix and (self.game != "fan_tan" or self.players or self.rules):
            raise InputError("mix names its own games, so it cannot go with game, players or rules")
        with under("layout"):
            _ = self.observation_layout
        if self.opponents and "self_play" not in self.model_fields_set:
            self.self_play = 0.0
        elif self.past_play and "self_play" not in self.model_fields_set:
            self.self_play = 1 - self.past_play
        if sum(len(entry.player_counts) or 1 for entry in self.mix) > MOST_KINDS:
            raise InputError(f"mix may have at most {MOST_KINDS} kinds of table, over all its player_counts")
        if self.fixed_play < 0:
            raise InputError("self_play and past_play are shares of the tables, and add up to more than 1")
        if self.fixed_play and not self.opponents:
            raise InputError("self_play and past_play add up to less than 1: name opponents for the rest")
        if self.opponents and not self.fixed_play:
            raise InputError("no table is left for the opponents: lower self_play")
        self._lay_defaults(self._sizes(self.workers))
        if self.tables * self.n_steps > 2**21:
            raise InputError("tables times n_steps may be at most 2,097,152")
        if self.algorithm == "rollout" and any(entry.round for entry in self.mix):
            raise SettingError("rollout plays on to the game's end, so it cannot go with round", ("mix",))
        weights = self.opponent_weights
        if weights is not None and (
            len(weights) != len(self.opponents) or not all(0 < w <= 1e6 for w in weights)
        ):
            raise InputError(
                "opponent_weights needs a number above 0, and up to a million, for each opponent"
            )
        for name, reason in ALGORITHMS[self.algorithm].refuses.items():
            if getattr(self, name) != DEFAULT_SETTINGS[name]:
                raise SettingError(f"{self.algorithm} {reason}, so it cannot go with {name}", (name,))
        return self

    def _sizes(self, workers: int) -> Mapping[str, Any]:
        is_given = SIZE_SETTINGS & self.model_fields_set
        return {} if is_given else ALGORITHMS[self.algorithm].sizes_for(self.budget, workers)

    def _defaults(self, default_set: Mapping[str, Any]) -> dict[str, Any]:
        """What a setting is if it is left out, where that depends on other settings."""
        entry = ALGORITHMS[self.algorithm]
        is_fine_tuning = self.init is not None and "critic_warmup" in entry.settings
        defaults = {name: DEFAULT_SETTINGS[name] for name in ("learning_rate", *entry.varying_settings)}
        defaults |= {**entry.defaults, **(_FINE_TUNING_DEFAULTS if is_fine_tuning else default_set)}
        if self.optimizer == "adam" and "optimizer" in entry.settings:
            defaults["learning_rate"] = round(_ADAM_RATE * defaults["learning_rate"], 9)
        return defaults

    def _lay_defaults(self, default_set: Mapping[str, Any]) -> None:
        """Past pydantic's setter, so that they still count as not given when flags are laid over them."""
        defaults = self._defaults(default_set)
        self.__dict__.update({k: v for k, v in defaults.items() if k not in self.model_fields_set})

    def with_defaults(self, default_set: Mapping[str, Any]) -> Self:
        """With another of the algorithm's `default_sets`."""
        config = self.model_copy()
        config._lay_defaults(default_set)
        return config

    def for_workers(self, workers: int) -> Self:
        """With the defaults for this many, which under torchrun the config does not know."""
        if workers > 1 and (reason := ALGORITHMS[self.algorithm].refuses.get("workers")):
            raise InputError(f"{self.algorithm} {reason}, so it cannot go with torchrun")
        return self.with_defaults(self._sizes(workers))

    def is_changed(self, name: str) -> bool:
        """Whether it has neither its default nor a former one."""
        usual = (DEFAULT_SETTINGS | self._defaults(self._sizes(self.workers)))[name]
        return getattr(self, name) not in (usual, ALGORITHMS[self.algorithm].former_defaults.get(name, usual))

    def idle_settings(self) -> dict[str, str]:
        """The settings that were changed and have no effect, each with the reason."""
        readers = defaultdict(list)
        for algorithm, entry in ALGORITHMS.items():
            for name in entry.settings:
                readers[name].append(algorithm)
        reasons = {
            name: f"it is for {', '.join(it)}" for name, it in readers.items() if self.algorithm not in it
        }
        if not self.past_policies:
            reasons["pool_size"] = "past_play and past_seats are 0"
        if not self.self_play:
            reasons["past_seats"] = "self_play is 0"
        idle_size = "critic_head" if self.critic_blocks else "critic_width"
        reasons.setdefault(idle_size, f"critic_blocks is {self.critic_blocks}")
        if self.magnet == "uniform":
            reasons.setdefault("magnet_refreshes", "the magnet is uniform")
        if self.meta_solver == "uniform":
            reasons.setdefault("meta_deals", "the uniform solver plays no games")
        if self.network != "suits":
            reasons["precision"] = "it is for the built-in suit network"
        if self.batch_size > self.tables * self.n_steps:
            reasons["batch_size"] = "a whole rollout, tables times n_steps, is smaller"
        return {name: why for name, why in reasons.items() if self.is_changed(name)}

    @property
    def fixed_play(self) -> float:
        """The share of the tables that go to `opponents`."""
        return round(1 - self.self_play - self.past_play, 9)

    @property
    def past_policies(self) -> int:
        """How many the pool holds."""
        return self.pool_size if self.past_play or self.past_seats else 0

    @property
    def budget(self) -> tuple[str, float]:
        """The budget's unit and amount."""
        given = [(unit, getattr(self, unit)) for unit in BUDGETS if getattr(self, unit) is not None]
        return given[0] if given else ("minutes", DEFAULT_MINUTES)

    @property
    def plays_to_win(self) -> bool:
        """Whether every table's reward is `win`."""
        return ({entry.reward or self.reward for entry in self.mix} or {self.reward}) == {"win"}

    @property
    def yardstick(self) -> Any:
        """The field in the periodic evaluation."""
        return self.evaluate_against or (self.opponents[0] if self.fixed_play == 1 else "heuristic")

    @property
    def observation_layout(self) -> Layout:
        """The one that the policy reads."""
        if any(entry.random for entry in self.mix):
            if self.layout == "v0":
                raise InputError("the observation v0 cannot show every game that random draws")
            return OBSERVATION_V1
        layouts = [layout_for(rules, self.layout) for rules, _ in self.weighted_rules()]
        return max(layouts, key=lambda layout: layout.size)

    def epsilon_at(self, progress: float) -> float:
        """The chance of a random move, when this share of the budget is spent."""
        final = self.epsilon if self.final_epsilon is None else self.final_epsilon
        return self.epsilon + progress * (final - self.epsilon)

    def kinds(self) -> list[Kind]:
        return [kind for entry in self.mix for kind in entry.kinds()] or [Kind(self.to_rules(), 1.0)]

    def weighted_rules(self) -> list[tuple[Rules, float]]:
        return [(kind.rules, kind.weight) for kind in self.kinds()]

    def named_agents(self) -> dict[str, Any]:
        """Those that it plays against, by the names under which a checkpoint has their fingerprints."""
        opponents = {f"opponent {number}": agent for number, agent in enumerate(self.opponents, 1)}
        return opponents | {"evaluate_against": self.yardstick}

    def with_versions(self, versions: Versions) -> Self:
        """The config as it is played, with no plain name left for a worker to read."""
        agents = {
            "opponents": [with_version(agent, versions) for agent in self.opponents],
            "evaluate_against": with_version(self.yardstick, versions),
            "init": with_version(self.init, versions),
        }
        return self.model_copy(update=agents)

    def identity(self) -> dict[str, Any]:
        """The settings that make this run what it is, as plain values."""
        games = [kind.plain() for kind in self.kinds()]
        spelt_out = (
            {"mix": games} if self.mix else {key: games[0][key] for key in ("game", "players", "rules")}
        )
        settings = self.model_dump(mode="json", exclude=set(MACHINE_SETTINGS))
        return settings | spelt_out | dict([self.budget])


# Stored work that lacks a setting gets its field's default, so that must be what runs did before the setting.
# A better default goes in the algorithm's entry in training/catalogue.py.
DEFAULT_SETTINGS = {
    name: field.get_default(call_default_factory=True) for name, field in TrainConfig.model_fields.items()
}


def warn_of_idle_settings(config: TrainConfig) -> None:
    for name, reason in config.idle_settings().items():
        warnings.warn(f"{name} has no effect in this run: {reason}", stacklevel=3)


def load_training_config(source: FilePath) -> TrainConfig:
    """A preset or a TOML file."""
    return anchored(load_config(os.fspath(source), TrainConfig, "training"), Path(source).parent)


def as_training_config(given: TrainConfig | FilePath | Mapping[str, Any]) -> TrainConfig:
    if isinstance(given, TrainConfig):
        return given
    if isinstance(given, Mapping):
        return check_config(given, TrainConfig, warn_as="")
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"give a TrainConfig, a file, a preset or a dict, not a {type(given).__name__}")
    return load_training_config(given)


def anchored(config: TrainConfig, folder: Path) -> TrainConfig:
    """The config with each file of code, and its `init`, taken from `folder` if it lies there."""
    moved = {}
    for name in (*CODE_SETTINGS, "init"):
        if isinstance(given := getattr(config, name), str) and folder != Path():
            file = given if name == "init" else split_settings(given)[0].rpartition(":")[0]
            if re.search(r"[/\\.]", file) and os.path.exists(folder / file):  # noqa: PTH110 - it never raises
                moved[name] = os.fspath(folder / given)
    return config.model_copy(update=moved)
