"""A lower bound on an agent's exploitability in any game: train against it, then measure the gain."""

from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike, fspath
from tempfile import TemporaryDirectory
from typing import Any

from fantan.agents.neural.policy import PolicyAgent
from fantan.arena.attack import Gain, checked_deals, measured_gain
from fantan.arena.progress import Reporter
from fantan.configs.named_rules import named_rules
from fantan.configs.reading import check_config
from fantan.support.errors import InputError, quoted
from fantan.support.extras import TRAINING_MODULES, require_extra
from fantan.training.config import TrainConfig

DEFAULT_DEALS = 5_000
_CURVE_POINTS = 5


@dataclass(frozen=True)
class BestResponse(Gain):
    steps: int  # the decisions that the learner trained on


def best_response(
    agent: str | PathLike[str],
    game: str = "fan_tan",
    players: int | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    threads: int | None = None,
    init: str | PathLike[str] | None = None,
    layout: str | None = None,
    progress: Reporter | None = None,
    **options: Any,
) -> BestResponse:
    """Train against frozen copies of the named agent, and play it on deals that training never saw.

    The budget is `minutes` or `steps`, as in training. The run is kept only if `out` names a folder for it.
    `init` names a policy to start from, such as the agent itself. `layout` is the learner's observation.
    `progress` is called with "training" or "measuring", and the share of that which is done.
    """
    require_extra("train", *TRAINING_MODULES)
    if not isinstance(agent, str | PathLike):
        raise InputError(f"training takes its opponent by name, as in bot.py:MyBot, not {quoted(agent)}")
    rules = named_rules(game, players, options)
    deals = checked_deals(deals)
    settings = {"game": rules.game, "players": rules.players, "rules": rules.options, "seed": seed}
    settings |= {"opponents": [fspath(agent)], "self_play": 0.0, "minutes": minutes, "steps": steps}
    # The curve's points together cost as much as the final measurement.
    settings |= {"evaluations": _CURVE_POINTS, "evaluation_deals": min(deals // _CURVE_POINTS + 2, 100_000)}
    settings |= {"threads": threads, "init": init, "layout": layout}
    config = check_config({name: value for name, value in settings.items() if value is not None}, TrainConfig)
    report = progress or (lambda stage, share: None)
    learner, steps = _train(config, out, report)
    # Training and its choice of the best policy draw their deals from other streams of the seed.
    return BestResponse(**vars(measured_gain(learner, agent, rules, deals, seed, progress)), steps=steps)


def _train(config: TrainConfig, out: str | PathLike[str] | None, report: Reporter) -> tuple[PolicyAgent, int]:
    from fantan.training.checkpoint import RunStatus
    from fantan.training.run import train

    steps = 0

    def watch(share: float, status: RunStatus) -> None:
        nonlocal steps
        steps = status.steps
        report("training", share)

    with ExitStack() as cleanup:
        folder = cleanup.enter_context(TemporaryDirectory(prefix="fantan-")) if out is None else out
        learner = PolicyAgent.load(train(config, folder, watch=watch))
    return learner, steps
