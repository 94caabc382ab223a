"""All that an experiment's stored results depend on, their seeds aside, and how that is compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from fantan.agents.versions import Versions, begun_versions, warn_of_older
from fantan.support.resuming import Description, Migrations, differences
from fantan.training.config import DEFAULT_SETTINGS, MACHINE_SETTINGS
from fantan.training.experiment.carrying import PackedConfig
from fantan.training.experiment.design import Setup
from fantan.training.kept_defaults import with_kept_defaults
from fantan.training.parts import StoredPart, change_in, split_parts, stored_part

PLAN_FORMAT = 2
FIELD = "evaluate_against"


class StoredMethod(BaseModel):
    settings: dict[str, Any]
    parts: dict[str, StoredPart]

    @classmethod
    def of(cls, packed: PackedConfig, stored: "StoredMethod | None") -> "StoredMethod":
        # An earlier release may have begun it with a bot that does not say which files it reads.
        parts = {
            label: stored.parts[label] if stored and not part.fingerprint else stored_part(part)
            for label, part in packed.parts.items()
        }
        return cls(settings=packed.settings, parts=parts)

    def differences(self, asked: PackedConfig) -> Iterator[str]:
        parts = asked.parts
        for label in parts | self.parts:
            if label not in parts or label not in self.parts:
                yield f"{label} is {'new' if label in parts else 'gone'}"
            elif change := change_in(self.parts[label], parts[label]):
                yield f"{label} has changed: {change}"
        unknown = {key: asked.settings[key] for key in MACHINE_SETTINGS}  # in format 1, with no checkpoint
        yield from differences(self.settings, asked.settings, {**DEFAULT_SETTINGS, **unknown})


class StoredPlan(BaseModel):
    format: int = PLAN_FORMAT
    deals: int
    games: dict[str, dict[str, StoredMethod]] = {}  # by game, and by the name under which runs are stored

    def with_kept_defaults(self, setups: Sequence[Setup]) -> tuple[Setup, ...]:
        """A method keeps the defaults that it began with. An added one gets those of its algorithm's."""
        stored = {name: it.settings for methods in self.games.values() for name, it in methods.items()}
        begun = {it.name: (it.config, stored[it.name]) for it in setups if it.name in stored}

        def kept(setup: Setup) -> Setup:
            alike = (it for it in begun.values() if it[0].algorithm == setup.config.algorithm)
            models = [begun[setup.name]] if setup.name in begun else list(alike)
            return replace(setup, config=with_kept_defaults(setup.config, models))

        return tuple(map(kept, setups))

    def kept_versions(self, setups: Sequence[Setup]) -> Versions:
        """What the plain names stood for when the experiment began. Added methods and games get the same."""
        known = {name: it for methods in self.games.values() for name, it in methods.items()}
        places = []
        for setup in sorted(setups, key=lambda setup: setup.name not in known):
            # An added method can only be held against the others in what it shares with them.
            own_keys = frozenset() if setup.name in known else setup.origin.own_keys
            _, parts = split_parts(
                {key: value for key, value in setup.config if key not in own_keys - {FIELD}}
            )
            for stored in [known[setup.name]] if setup.name in known else known.values():
                places += [(parts[at], it["fingerprint"]) for at, it in stored.parts.items() if at in parts]
        versions = begun_versions(places)
        warn_of_older((agent for agent, _ in places), versions)
        return versions

    def as_final(self, chosen: Setup, packed: PackedConfig) -> Setup:
        """A sweep's choice is stored under its method's name, unless an earlier choice's runs lie there."""
        stored = self.games.get(chosen.game.name, {}).get(chosen.method)
        return chosen if stored and any(stored.differences(packed)) else replace(chosen, name=chosen.method)


def _from_format_1(plan: Description) -> Description:
    """There, each part's bare fingerprint stood among the settings."""

    def method(identity: Mapping[str, Any]) -> Description:
        settings, parts = split_parts(identity)
        return {"settings": settings, "parts": {label: {"fingerprint": it} for label, it in parts.items()}}

    games = {game: {name: method(it) for name, it in known.items()} for game, known in plan["games"].items()}
    return {"deals": plan["deals"], "games": games}


MIGRATIONS: Migrations = {1: _from_format_1}
