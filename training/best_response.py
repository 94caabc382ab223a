"""A lower bound on an agent's exploitability in any game: train against it, then measure the gain."""

from dataclasses import dataclass
from os import PathLike, fspath
from tempfile import TemporaryDirectory
from typing import Any

from fantan.agents.neural.policy import PolicyAgent
from fantan.arena.api import drawn_seed
from fantan.arena.attack import Gain, attacked_rules, checked_deals, measured_gain
from fantan.arena.progress import Reporter
from fantan.configs.reading import check_config
from fantan.support.errors import InputError, quoted
from fantan.support.extras import TRAINING_MODULES, require_extra
from fantan.support.paths import absolute_path
from fantan.training.checkpoint import read_checkpoint
from fantan.training.config import TrainConfig

DEFAULT_DEALS = 5_000
_CURVE_POINTS = 5


@dataclass(frozen=True)
class BestResponse(Gain):
    steps: int  # the decisions that the learner trained on


def best_response(
    agent: str | PathLike[str],
    game: str | None = None,
    players: int | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    deals: int = DEFAULT_DEALS,
    seed: int | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    threads: int | None = None,
    init: str | PathLike[str] | None = None,
    layout: str | None = None,
    progress: Reporter | None = None,
    **options: Any,
) -> BestResponse:
    """Train against frozen copies of the named agent, and play it on deals that training never saw.

    The budget is `minutes` or `steps`, as in training. Without a `seed` one is drawn.
    The run is kept only if `out` names a folder for it, and `resume` goes on from there.
    `init` names a policy to start from, such as the agent itself. `layout` is the learner's observation.
    `progress` is called with "training" or "measuring", and the share of that which is done.
    """
    require_extra("train", *TRAINING_MODULES)
    if not isinstance(agent, str | PathLike):
        raise InputError(f"training takes its opponent by name, as in bot.py:MyBot, not {quoted(agent)}")
    rules, deals = attacked_rules(agent, game, players, options), checked_deals(deals)
    if resume and out is None:
        raise InputError("--resume needs the run's folder: add --out DIR")
    if seed is None:
        seed = read_checkpoint(absolute_path(out)).config.seed if resume and out else drawn_seed()
    settings = {"game": rules.game, "players": rules.players, "rules": rules.options, "seed": seed}
    settings |= {"opponents": [fspath(agent)], "self_play": 0.0, "minutes": minutes, "steps": steps}
    # The curve's points together cost as much as the final measurement.
    settings |= {"evaluations": _CURVE_POINTS, "evaluation_deals": min(deals // _CURVE_POINTS + 2, 100_000)}
    settings |= {"threads": threads, "init": init, "layout": layout}
    config = check_config({name: value for name, value in settings.items() if value is not None}, TrainConfig)
    from fantan.training.run import train

    report = progress or (lambda stage, share: None)
    with TemporaryDirectory(prefix="fantan-") as scratch:
        policy = train(
            config, scratch if out is None else out, resume, lambda share, status: report("training", share)
        )
        learner, steps = PolicyAgent.load(policy), read_checkpoint(policy.parent).status.steps
    return BestResponse(**vars(measured_gain(learner, agent, rules, deals, seed, progress)), steps=steps)
