"""The check that an exported file is the same bot."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from fantan.agents.coverage import covers
from fantan.agents.neural.policy import CLOSE, PolicyAgent
from fantan.configs.presets import preset_files
from fantan.configs.reading import load_rules
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.game import View, deal_game
from fantan.engine.options import GAMES
from fantan.engine.rules import Rules
from fantan.engine.view import known_state
from fantan.support.arrays import Bytes, Flags, Floats
from fantan.support.errors import InputError, quoted

TOLERANCE = 1e-4
BATCHES = (1000, 1)
_VIEWS_A_GAME = 16
_ALONE = 250  # of the positions are also asked about one at a time


class Positions(NamedTuple):
    views: list[View]
    observations: Bytes
    masks: Bytes


def every_preset() -> Iterator[Rules]:
    """Each game and preset, for each number of players that it allows."""
    for rules in map(load_rules, (*GAMES, *preset_files("rules"))):
        for players in range(2, 9):
            with suppress(InputError):
                yield Rules.from_options(rules.game, players, rules.options)


def positions_for(agent: PolicyAgent, games: Iterable[Rules]) -> Positions:
    """Choices from random play of the games that the agent can see, enough for the largest batch."""
    covered = [rules for rules in dict.fromkeys(games) if covers(agent, rules)]
    rng, views = np.random.default_rng(0), list[View]()
    while len(views) < max(BATCHES):
        for rules in covered:
            choices = list(_choices(rules, rng))
            views += [choices[at] for at in rng.permutation(len(choices))[:_VIEWS_A_GAME]]
    seen = [observe_movers(known_state(view)[None], agent.network.layout) for view in views]
    return Positions(views, *map(np.concatenate, zip(*seen, strict=True)))


def _choices(rules: Rules, rng: np.random.Generator) -> Iterator[View]:
    game = deal_game(rules, int(rng.integers(2**31)))
    while (mover := game.current_player) is not None:
        legal = game.legal_actions()
        if len(legal) > 1 or rng.random() < 0.1:
            yield game.view(mover)
        game.apply(legal[int(rng.random() * len(legal))])


def session_for(model: bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or importing it reports to its makers
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for the Windows builds that ignore that variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the arrays are small
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def ask(session: Any, observations: Bytes, masks: Bytes) -> Any:
    inputs = {"observation": observations.astype(np.float32), "action_mask": masks.astype(np.float32)}
    return session.run(None, inputs)


def check_model(model: bytes, agent: PolicyAgent, positions: Positions) -> None:
    """Raise unless onnxruntime gives the agent's probabilities at these positions."""
    views, observations, masks = positions
    wanted = np.array([agent.policy(view) for view in views])
    rows = np.arange(len(views))
    batches = [*(np.roll(rows, -at)[: BATCHES[0]] for at in rows[:: BATCHES[0]])]
    batches += [*rows[:: max(1, len(rows) // _ALONE), None]]
    try:
        session = session_for(model)
        answers = [ask(session, observations[batch], masks[batch])[0] for batch in batches]
    except Exception as error:  # onnxruntime's errors have no class in common
        raise InputError(f"onnxruntime cannot run its network: {quoted(str(error), 300)}") from error
    asked, found = np.concatenate(batches), np.concatenate(answers)
    errors = np.nan_to_num(abs(found - wanted[asked]).max(axis=1), nan=1)
    if not agent.temperature:
        errors[_is_left_to_rounding(agent, positions, asked, found)] = 0
    if errors.max() > TOLERANCE:
        rules = views[asked[errors.argmax()]].rules
        hint = "; so low a temperature magnifies rounding, so use 0" * (0 < agent.temperature < 0.1)
        raise InputError(
            f"under onnxruntime its probabilities differ from the agent's by {errors.max():.2g}, "
            f"in {rules.game} for {rules.players}{hint}"
        )


def _is_left_to_rounding(agent: PolicyAgent, positions: Positions, asked: Any, found: Floats) -> Flags:
    """Whether the file's move is all but as likely as the best. The agent's own varies there by processor.

    Exact ties are not: they go to the first action.
    """
    logits = agent.network.logits(positions.observations, positions.masks)[asked]
    gaps = logits.max(axis=1, keepdims=True) - logits
    is_close_call = ((gaps > 0) & (gaps < CLOSE)).any(axis=1)
    return np.asarray(is_close_call & ((found * (gaps < CLOSE)).sum(axis=1) == 1))
