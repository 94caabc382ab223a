"""What a config must know of each algorithm. Reading it needs no torch."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Algorithm = Literal["ppo", "rollout", "mmd", "rnad", "dmc", "nfsp", "psro", "maskable_ppo"]


class Sizes(NamedTuple):
    """Defaults for a run that has at least such a budget, in either unit, and so many workers."""

    steps: int
    minutes: float
    workers: int
    defaults: Mapping[str, Any]


class Entry(NamedTuple):
    learner: str  # its module in training/algorithms/, and its class
    settings: tuple[str, ...]  # those that it reads, of the ones that some algorithm does not
    defaults: Mapping[str, Any] = {}  # where they differ from those of `TrainConfig`'s fields
    # The defaults that have changed since a release, as they were. Work that began with them keeps them.
    former_defaults: Mapping[str, Any] = {}
    for_long_runs: tuple[Sizes, ...] = ()  # the last that fits holds, unless a size or `init` is given
    refuses: Mapping[str, str] = {}  # settings that must keep their defaults, each with the reason

    def sizes_for(self, budget: tuple[str, float], workers: int) -> Mapping[str, Any]:
        """The set of defaults that a new run gets."""
        unit, amount = budget
        for sizes in self.for_long_runs[::-1]:
            if amount >= (sizes.steps if unit == "steps" else sizes.minutes) and workers >= sizes.workers:
                return sizes.defaults
        return {}

    @property
    def default_sets(self) -> list[Mapping[str, Any]]:
        """All that a run of any length and release may have had on top of `defaults`."""
        return [{}, self.former_defaults, *(it.defaults for it in self.for_long_runs)]

    @property
    def varying_settings(self) -> set[str]:
        return {name for defaults in self.default_sets for name in defaults}


_CRITIC = ("vf_coef", "critic_sees", "critic_head", "critic_width", "critic_blocks", "critic_warmup")
_PPO = ("optimizer", *_CRITIC, "gae_lambda", "clip_range", "ent_coef", "update_share")
_QUICK = {"update_share": 0.35, "critic_head": 32}  # they save time, and cost a short run too many steps

ALGORITHMS: dict[Algorithm, Entry] = {
    "ppo": Entry(
        "ppo:Ppo",
        (*_PPO, "past_seats"),
        for_long_runs=(  # a decision costs less in large batches, but a short run needs its many updates
            Sizes(700_000, 0.2, 1, _QUICK | {"tables": 1024, "batch_size": 2048, "learning_rate": 0.028}),
            Sizes(3_000_000, 1, 2, _QUICK | {"tables": 2048, "batch_size": 4096, "learning_rate": 0.04}),
        ),
    ),
    "rollout": Entry(
        "rollout.learner:RolloutLearner",
        ("optimizer", *_CRITIC, "epsilon", "final_epsilon", "ent_coef", "magnet_coef"),
        defaults={
            "tables": 1024,
            "n_steps": 16,
            "batch_size": 2048,
            "learning_rate": 0.03,
            "epsilon": 0.25,
            "ent_coef": 0.04,
            "magnet_coef": 0.1,
            "vf_coef": 0.5,
        },
        refuses={"shaping": "values its playouts by the game's own reward"},
    ),
    "mmd": Entry(
        "mmd:Mmd",
        (*_PPO, "past_seats", "magnet", "magnet_coef", "magnet_refreshes", "kl_coef"),
        defaults={"ent_coef": 0.0},
    ),
    "rnad": Entry(
        "rnad:Rnad",
        (
            "optimizer",
            *_CRITIC,
            "gae_lambda",
            "magnet_coef",
            "magnet_refreshes",
            "logit_threshold",
            "target_rate",
        ),
        defaults={
            "magnet": "refreshed",
            "magnet_coef": 0.2,
            "magnet_refreshes": 30,
            "tables": 256,
            "n_steps": 16,
            "batch_size": 512,
            "learning_rate": 0.01,
        },
    ),
    "dmc": Entry("dmc:Dmc", ("optimizer", "epsilon", "final_epsilon"), defaults={"learning_rate": 0.01}),
    "nfsp": Entry(
        "nfsp:Nfsp",
        ("optimizer", "epsilon", "final_epsilon", "anticipatory", "replay_size", "reservoir_size"),
        # It learns by the number of its updates, so it makes many small ones.
        defaults={
            "tables": 64,
            "n_steps": 16,
            "batch_size": 256,
            "n_epochs": 2,
            "learning_rate": 0.01,
            "epsilon": 0.06,
            "final_epsilon": 0.001,
            "replay_size": 30_000,
        },
        former_defaults={
            "tables": 512,
            "n_steps": 32,
            "batch_size": 1024,
            "n_epochs": 1,
            "epsilon": 0.05,
            "final_epsilon": None,
            "replay_size": 100_000,
        },
    ),
    "psro": Entry(
        "psro:Psro",
        (*_PPO, "generations", "meta_solver", "meta_deals"),
        refuses=dict.fromkeys(("opponents", "past_play"), "makes its own opponents"),
    ),
    "maskable_ppo": Entry(
        "maskable_ppo:MaskablePpo",
        ("gae_lambda", "vf_coef", "clip_range", "ent_coef"),
        defaults={  # sb3-contrib's own, with its rollout of 2,048 steps spread over the tables
            "tables": 64,
            "n_steps": 32,
            "batch_size": 64,
            "n_epochs": 10,
            "optimizer": "adam",
            "critic_sees": "view",
            "learning_rate": 3e-4,
            "gae_lambda": 0.95,
            "ent_coef": 0.0,
            "vf_coef": 0.5,
        },
        refuses={
            **dict.fromkeys(("network", "init"), "starts from an MlpPolicy of its own"),
            "loss": "has sb3-contrib's own update",
            "workers": "learns in one process",
        },
    ),
}
