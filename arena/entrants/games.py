"""The game that is played when none is named: the one that the entered policies were made for."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any

from fantan.agents.loading import built_in_name, command_in, policy_path, policy_searched
from fantan.agents.names import split_settings
from fantan.configs.rule_flags import rule_flags
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, quoted

USUAL_GAME = "fan_tan"


def own_rules(agents: Iterable[object], players: int | None = None) -> Rules | None:
    """The one game that all the policies and solutions among these were made for. None if none says.

    `players` takes the place of their own number of seats. This runs no code of the user's.
    """
    made_for = [(agent, _games(tables, players)) for agent in agents if (tables := _tables_of(agent))]
    if not made_for:
        return None
    shared = set.intersection(*(games for _, games in made_for))
    if len(shared) == 1:
        return shared.pop()
    if (usual := Rules(USUAL_GAME, players)) in shared:
        return usual
    told = dict.fromkeys(f"{_shown(agent)} was made for {_named(games)}" for agent, games in made_for)
    raise InputError(f"{'; '.join(list(told)[:5])}. Say which game to play, with --game (game= in Python)")


def _tables_of(agent: object) -> list[Mapping[str, Any]]:
    config = _config_in_file(fspath(agent).strip()) if isinstance(agent, str | PathLike) else _config(agent)
    if not isinstance(config, Mapping):
        return []
    tables = config.get("mix") or ([config] if "game" in config else [])
    return tables if isinstance(tables, list) else []


def _config(agent: object) -> object:
    about = getattr(agent, "about", None)
    return about.get("config") if isinstance(about, Mapping) else None


def _config_in_file(name: str) -> object:
    if command_in(name):
        return None
    path = policy_searched(name) if built_in_name(name) else policy_path(split_settings(name)[0])
    if path is None:
        return None
    from fantan.agents.neural.policy import read_policy  # only now, since its kernels take a while to load
    from fantan.agents.neural.tensor_file import holds
    from fantan.agents.solved.solution import KIND, load_solution

    if holds(path, KIND):
        rules = load_solution(path).rules
        return {"game": rules.game, "players": rules.players, "rules": rules.options}
    return _config(read_policy(path)) if holds(path, "policy") else None


def _games(tables: list[Mapping[str, Any]], players: int | None) -> set[Rules]:
    try:
        return {
            Rules.from_options(table["game"], players or table["players"], table["rules"])
            for table in tables
            if "random" not in table  # a new game for each deal
        }
    except (KeyError, TypeError, AttributeError):
        return set()


def _shown(agent: object) -> str:
    return quoted(fspath(agent), 200) if isinstance(agent, str | PathLike) else "a policy"


def _named(games: set[Rules]) -> str:
    if len(games) != 1:
        return "several games"
    (rules,) = games
    return " ".join([rules.game, *rule_flags(rules), f"with {rules.players} players"])[:200]
