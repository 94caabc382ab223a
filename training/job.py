"""From a config, and perhaps a checkpoint, to a run that may go ahead."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fantan.agents.coverage import limit_of, require_within
from fantan.agents.loading import built_in_name, full_name
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.versions import Versions, warn_of_older
from fantan.arena.entrants.entrant import Entrant
from fantan.support.errors import quoted
from fantan.support.resuming import Place, differences
from fantan.training.checkpoint import Checkpoint
from fantan.training.config import BUDGETS, TrainConfig, budget_flag, shown, warn_of_idle_settings
from fantan.training.kept_defaults import with_kept_defaults
from fantan.training.object_state import object_state
from fantan.training.parts import (
    ObjectPart,
    StoredPart,
    change_in,
    enter_part,
    object_fingerprint,
    parts_in_use,
    stored_part,
)
from fantan.training.start import check_kind, fitted_to, starting_network

Parts = Mapping[str, Entrant | ObjectPart]


class Job(NamedTuple):
    """All that a worker needs in order to join a run."""

    config: TrainConfig  # with the version of each built-in agent
    as_typed: TrainConfig  # as the run's files have it
    parts: Mapping[str, StoredPart]  # as the run began with them
    field: Any  # of the evaluations, as it was loaded, whatever happens to its files
    start: Network | None  # the network of `init`
    stored: Checkpoint | None

    def parts_to_store(self) -> dict[str, StoredPart]:
        """A run may change the very object that it is given, so it resumes with it as it was or as it is."""
        parts = dict(self.parts)
        for label, given in parts_in_use(self.config).items():
            if label in parts and not isinstance(given, str):
                states = [*parts[label].get("states", ())[:1], _state_of(label, given)]
                parts[label] = parts[label] | {"states": states}
        return parts


def new_job(config: TrainConfig) -> Job:
    if start := starting_network(config):
        check_kind(config, start)
        config = fitted_to(config, start)
    parts = _loaded_parts(config, {})
    _check_playable(config, parts)
    noted = {label: stored_part(part) for label, part in parts.items()}
    if start:
        noted["init"] = {"fingerprint": _init_fingerprint(config)}
    return Job(config.with_versions({}), config, noted, _field(config, parts), start, None)


def resumed_job(config: TrainConfig, stored: Checkpoint, place: Place) -> Job:
    """It may have a larger budget or another machine, and nothing else may differ."""
    config = with_kept_defaults(config, [(config, dict(stored.config))])
    if stored.start and config.init is not None:
        config = fitted_to(config, stored.start)
    parts = _loaded_parts(config, stored.versions)
    place.require_same(_changes(stored, config, parts))
    warn_of_older([*config.named_agents().values(), config.init], stored.versions)
    _check_playable(config, parts)
    # An earlier release noted fewer parts, and took bots that do not say which files they read.
    noted = {label: stored_part(part) for label, part in parts.items() if part.fingerprint} | dict(
        stored.parts
    )
    return Job(
        config.with_versions(stored.versions), config, noted, _field(config, parts), stored.start, stored
    )


def _loaded_parts(config: TrainConfig, versions: Versions) -> Parts:
    return {
        label: enter_part(label, given, versions)
        if isinstance(given, str)
        else ObjectPart(object_fingerprint(given), _state_of(label, given))
        for label, given in parts_in_use(config).items()
    }


def _state_of(label: str, given: object) -> str | None:
    """A network is what its checkpoint says, and a callback may well hold a clock or a log."""
    if label in ("network", "callback"):
        return None
    return object_state(given, reads_outside=False, with_parameters=False)


def _field(config: TrainConfig, parts: Parts) -> Any:
    return parts["evaluate_against"] if isinstance(config.yardstick, str) else config.yardstick


def _check_playable(config: TrainConfig, parts: Parts) -> None:
    warn_of_idle_settings(config)
    for label, agent in config.named_agents().items():
        limit = part.limit if isinstance(part := parts[label], Entrant) else limit_of(agent)
        for rules, _ in config.weighted_rules():
            require_within(limit, rules, shown(agent))


def _changes(stored: Checkpoint, given: TrainConfig, parts: Parts) -> Iterator[str]:
    """Named agents and code go by their fingerprints, since a file may be named from another folder."""
    (unit, budget), (given_unit, given_budget) = stored.config.budget, given.budget
    if given_unit != unit or given_budget < budget:
        yield f"it has {unit} = {budget:.14g}, which can only grow, with a larger {budget_flag(unit)}"
    before, now = (_settings(config, stored.versions) for config in (stored.config, given))
    for label, part in parts.items():
        if label not in stored.parts:
            continue
        change = change_in(stored.parts[label], part)
        if not change and isinstance(part, Entrant):
            now[label] = before.get(label)
        elif change and now[label] == before.get(label):
            yield f"{quoted(now[label], 200)} ({label}) has changed since the run began: {change}"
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
