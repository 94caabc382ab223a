"""A tournament file: the agents and the terms, in TOML."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from fantan.agents.outside.command import MOVE_TIME, START_TIME
from fantan.agents.versions import plain_name
from fantan.arena.api import is_secret
from fantan.arena.contests import enter_all
from fantan.arena.plan import DEFAULT_DEALS, LONGEST_WAIT, MAX_DEALS, MOST_RESTARTS, RESTARTS
from fantan.configs.reading import GameConfig
from fantan.support.errors import InputError, quoted


class TournamentConfig(GameConfig):
    agents: dict[str, str] = Field(default_factory=dict)  # by the name to show; a list shows each as typed
    deals: int = Field(default=DEFAULT_DEALS, ge=1, le=MAX_DEALS)
    seed: int | None = Field(default=None, ge=0, lt=1 << 128)  # None to draw one
    deals_from: str | None = None  # a path, from the config's own folder
    entries: str | None = None  # a folder, likewise
    label: list[str] = Field(default_factory=list)
    per_deal: bool = False
    mixed: bool = False
    fresh_deals: bool = False
    move_time: float = Field(default=MOVE_TIME, gt=0, le=LONGEST_WAIT)
    start_time: float = Field(default=START_TIME, gt=0, le=LONGEST_WAIT)
    restarts: int = Field(default=RESTARTS, ge=0, le=MOST_RESTARTS)
    _source: str | None = None

    @property
    def source(self) -> str | None:
        """`game` as it was written, before a preset or a rules file was spelt out."""
        return self._source

    @model_validator(mode="wrap")
    @classmethod
    def _keep_source(cls, values: dict[str, Any], build: Callable[[Any], Self]) -> Self:
        config = build(values)
        config._source = values.get("game")
        return config

    @field_validator("seed", mode="before")
    @classmethod
    def _read_seed(cls, given: object) -> object:
        return None if is_secret(given) else given

    @field_validator("label", mode="before")
    @classmethod
    def _read_label(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("agents", mode="before")
    @classmethod
    def _read_agents(cls, given: object) -> dict[str, str]:
        if not isinstance(given, list | dict):
            raise InputError(f'agents must be a list, as in ["heuristic", "random"], not {quoted(given)}')
        entries = list(given.items()) if isinstance(given, dict) else [(agent, agent) for agent in given]
        for name, agent in entries:
            if not isinstance(agent, str) or not name.strip():
                raise InputError(f'an agent is a name in quotes, as in "heuristic", not {quoted(agent)}')
        entries = [(name.strip(), agent) for name, agent in entries]
        cls._check_entries(entries)
        return dict(entries)

    @classmethod
    def _check_entries(cls, entries: list[tuple[str, str]]) -> None:
        enter_all(entries)  # here, so that an error names the file and the line


class ResumedTournamentConfig(TournamentConfig):
    """Only the run's folder can say what a plain name stands for, so those are checked later."""

    @classmethod
    def _check_entries(cls, entries: list[tuple[str, str]]) -> None:
        super()._check_entries([(name, agent) for name, agent in entries if not plain_name(agent)])
