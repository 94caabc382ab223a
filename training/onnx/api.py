"""`fantan.export_model`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from fantan.agents import champion_v1, champion_v2
from fantan.agents.loading import AgentLike, agent_from, built_in_name, command_in, policy_path
from fantan.agents.names import split_settings
from fantan.agents.neural.own_network import NeedsClass
from fantan.agents.neural.policy import PolicyAgent, read_policy
from fantan.engine.cards import ACTIONS, card_name
from fantan.engine.rules import Rules, every_option
from fantan.support.errors import InputError, quoted, under
from fantan.support.extras import require_extra
from fantan.support.outputs import check_outputs, save_output
from fantan.support.text import FilePath
from fantan.support.version import VERSION

FORMAT = 1
_SHIPPED = {champion_v1.Champion: champion_v1.WEIGHTS, champion_v2.ChampionV2: champion_v2.WEIGHTS}


def export_model(policy: AgentLike, out: FilePath) -> Path:
    """Write a policy as one ONNX file, from `observation` and `action_mask` to `probabilities`.

    `policy` is `champion`, a run folder or a policy file, with any settings, or a loaded policy. Nothing is
    written unless onnxruntime gives the agent's own probabilities.
    """
    require_extra("onnx", "onnx", "onnxruntime")
    from onnx.helper import set_model_props

    from fantan.training.onnx.check import check_model, every_preset, positions_for
    from fantan.training.onnx.networks import NEEDS_CLASS, exportable, policy_model

    name = fspath(policy).strip() if isinstance(policy, str | PathLike) else None
    file = policy_path(split_settings(name)[0]) if name and not built_in_name(name) else None
    check_outputs(out, inputs=[file])
    with under(prefix=f"cannot export {'this agent' if name is None else quoted(name, 200)}: "):
        try:
            given = None if name and command_in(name) else agent_from(policy, 0)
        except NeedsClass:  # naming it would not help
            raise InputError(NEEDS_CLASS) from None
        if not isinstance(given, PolicyAgent):
            raise InputError(
                "it is no trained network; name champion, a run folder or a policy file, "
                "or ask it through POST /api/move of fantan serve"
            )
        if type(given) not in (PolicyAgent, *_SHIPPED):
            raise InputError("its own Python class may change its network's moves; name the policy itself")
        agent = PolicyAgent(exportable(given.network), temperature=given.temperature)
        about = read_policy(_SHIPPED[type(given)]).about if type(given) in _SHIPPED else given.about
        games = list(dict.fromkeys(_trained_for(about)))
        positions = positions_for(
            agent, [*every_preset(), *(game for game in games if isinstance(game, Rules))]
        )
        model = policy_model(
            agent.network, agent.temperature, positions.observations[:2], positions.masks[:2]
        )
        model.producer_name, model.producer_version = "fantan", VERSION
        set_model_props(model, _metadata(agent, games))
        check_model(content := model.SerializeToString(), agent, positions)
    save_output(out, content, inputs=[file])
    return Path(out)


def _trained_for(about: object) -> Iterator[Rules | str]:
    """The games in a policy's config, or its specialists'. For games drawn at random it is their family."""
    if not isinstance(about, Mapping):
        return
    if not isinstance(config := about.get("config"), Mapping):
        for member in about.values():
            yield from _trained_for(member)
        return
    with suppress(KeyError, TypeError, AttributeError, InputError):  # a policy plays whatever its notes say
        for table in config.get("mix") or [config]:
            if "random" in table:
                yield str(table["random"])
            else:
                yield Rules.from_options(table["game"], table["players"], table["rules"])


def _plain(game: Rules | str) -> dict[str, Any]:
    if isinstance(game, str):
        return {"random": game}
    return {"game": game.game, "players": game.players, "rules": every_option(game)}


def _metadata(agent: PolicyAgent, games: list[Rules | str]) -> dict[str, str]:
    layout = agent.network.layout
    return {
        "format": str(FORMAT),
        "fantan": VERSION,
        "layout": layout.version,
        "parts": json.dumps({name: [part.start, part.stop - part.start] for name, part in layout.items()}),
        "actions": json.dumps([card_name(action) for action in range(ACTIONS)]),
        "trained_for": json.dumps(list(map(_plain, games))),
        "temperature": f"{agent.temperature:g}",
        "goal": agent.network.goal,
    }
