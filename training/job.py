"""From a config, and perhaps a checkpoint, to a run that may go ahead."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fantan.agents.coverage import limit_of, require_within
from fantan.agents.loading import built_in_name, full_name
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.versions import Versions, warn_of_older
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import Fingerprint
from fantan.support.errors import quoted
from fantan.support.resuming import Place, differences
from fantan.training.changes import change_in, entered_parts, named_parts, object_fingerprint, stored_parts
from fantan.training.checkpoint import Checkpoint
from fantan.training.config import BUDGETS, TrainConfig, budget_flag, shown, warn_of_idle_settings
from fantan.training.start import check_kind, fitted_to, starting_network


class Job(NamedTuple):
    """All that a worker needs in order to join a run."""

    config: TrainConfig  # with the version of each built-in agent
    as_typed: TrainConfig  # as the run's files have it
    parts: dict[str, Fingerprint]  # the agents and code that the config names, as the run began with them
    field: Any  # of the evaluations, as it was loaded, whatever happens to its files
    start: Network | None  # the network of `init`
    stored: Checkpoint | None


def new_job(config: TrainConfig) -> Job:
    if start := starting_network(config):
        check_kind(config, start)
        config = fitted_to(config, start)
    entrants = entered_parts(config)
    _check_playable(config, entrants)
    parts = stored_parts(config, entrants)
    if start:
        parts["init"] = {"fingerprint": _init_fingerprint(config)}
    field = entrants.get("evaluate_against", config.yardstick)
    return Job(config.with_versions({}), config, parts, field, start, None)


def resumed_job(config: TrainConfig, stored: Checkpoint, place: Place) -> Job:
    """It may have a larger budget or another machine, and nothing else may differ."""
    if stored.start and config.init is not None:
        config = fitted_to(config, stored.start)
    entrants = entered_parts(config, stored.versions)
    place.require_same(_changes(stored, config, entrants))
    warn_of_older([*config.named_agents().values(), config.init], stored.versions)
    _check_playable(config, entrants)
    added = {name: it for name, it in entrants.items() if name not in stored.parts and it.fingerprint}
    parts = stored_parts(config, added) | dict(stored.parts)
    field = entrants.get("evaluate_against", config.yardstick)
    return Job(config.with_versions(stored.versions), config, parts, field, stored.start, stored)


def _check_playable(config: TrainConfig, entrants: Mapping[str, Entrant]) -> None:
    warn_of_idle_settings(config)
    for setting, agent in config.named_agents().items():
        limit = entrants[setting].limit if setting in entrants else limit_of(agent)
        for rules, _ in config.weighted_rules():
            require_within(limit, rules, shown(agent))


def _changes(stored: Checkpoint, given: TrainConfig, entrants: Mapping[str, Entrant]) -> Iterator[str]:
    """Named agents and code go by their fingerprints, since a file may be named from another folder."""
    (unit, budget), (given_unit, given_budget) = stored.config.budget, given.budget
    if given_unit != unit or given_budget < budget:
        yield f"it has {unit} = {budget:.14g}, which can only grow, with a larger {budget_flag(unit)}"
    before, now = (_settings(config, stored.versions) for config in (stored.config, given))
    for setting in named_parts(given):
        if setting not in stored.parts:
            continue
        change = change_in(given, setting, stored.parts[setting], entrants)
        if not change and setting in entrants:
            now[setting] = before.get(setting)
        elif change and now[setting] == before.get(setting):
            yield f"{quoted(now[setting], 200)} ({setting}) has changed since the run began: {change}"
    is_renamed = "init" in stored.parts and now["init"] not in (None, before["init"])
    if is_renamed and stored.parts["init"]["fingerprint"] == _init_fingerprint(given):
        now["init"] = before["init"]
    yield from differences(before, now)


def _settings(config: TrainConfig, versions: Versions) -> dict[str, Any]:
    config = config.with_versions(versions)
    settings = {name: it for name, it in config.identity().items() if name not in (*BUDGETS, "opponents")}
    return settings | {setting: shown(agent) for setting, agent in config.named_agents().items()}


def _init_fingerprint(config: TrainConfig) -> str | None:
    if built_in_name(name := shown(config.init).strip()):
        return full_name(name)
    start = starting_network(config)
    return object_fingerprint(PolicyAgent(start)) if start else None
