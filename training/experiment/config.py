"""An experiment file, spelt out into a checked training config for each method and game."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, Field

from fantan.agents.neural.layouts import as_setting
from fantan.arena.plan import MAX_DEALS
from fantan.arena.reports.wording import rules_line
from fantan.configs.reading import GameConfig, check_config, laid_over, open_config, tidy_config
from fantan.configs.rule_flags import rule_flags
from fantan.configs.toml_text import TomlFile
from fantan.engine.encoding.layout import beyond_v0, layout_for
from fantan.engine.options import player_count
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, KeyPath, quoted
from fantan.support.parsing import fold
from fantan.support.text import FilePath
from fantan.training.config import BUDGETS, Algorithm, TrainConfig, anchored, shown
from fantan.training.parts import Values

MOST_RUNS = 10_000
LONGEST_NAME = 100
_TABLE_KEYS = ("game", "players", "rules", "mix")
_FIELD_KEYS = ("evaluate_against", "opponents", "self_play", "past_play")


class _OwnKeys(BaseModel):
    """What an experiment file has beside a training config."""

    seeds: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(default_factory=list, max_length=1000)
    games: list[Any] = Field(default_factory=list, max_length=50)
    methods: dict[str, Any] = Field(default_factory=dict, max_length=50)
    deals: int = Field(3000, ge=2, le=MAX_DEALS)


class _AllKeys(TrainConfig, _OwnKeys):
    """For spelling the keys alone: the top of the file need not be a whole config without its methods."""


@dataclass(frozen=True)
class Game:
    """Where runs are judged: one kind of table, or those of a `mix`."""

    tables: tuple[Rules, ...]

    @property
    def title(self) -> str:
        return "; ".join(map(rules_line, self.tables))

    @property
    def name(self) -> str:
        """A short title, which no other game has."""
        return " + ".join(map(_short_name, self.tables))


def _short_name(rules: Rules) -> str:
    is_usual = rules.players == player_count(rules.game, None)
    return " ".join([rules.game, *([] if is_usual else [f"for {rules.players}"]), *rule_flags(rules)])


@dataclass(frozen=True)
class Origin:
    """Where a method's settings were typed."""

    file: TomlFile | None
    method: str | None = None
    own_keys: frozenset[str] = frozenset()  # those that the method sets
    shared_keys: frozenset[str] = frozenset()

    def explain(self, cause: object, keys: KeyPath = ()) -> str:
        """The cause, after the file and line of the setting at fault, or else of the method."""
        if self.method is not None and not (keys and keys[0] in self.shared_keys - self.own_keys):
            cause, keys = f"method {quoted(self.method, 200)}: {cause}", ("methods", self.method, *keys)
        return f"{self.file.place_of(keys)}: {cause}" if self.file else str(cause)

    @contextmanager
    def blaming(self, *keys: object) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self.explain(error, (*keys, *getattr(error, "keys", ())))) from None


@dataclass(frozen=True)
class Setup:
    """One method in one game: all of a run's config but its seed."""

    method: str
    game: Game
    values: Values
    config: TrainConfig
    origin: Origin


@dataclass(frozen=True)
class Design:
    seeds: tuple[int, ...]
    deals: int  # on which each run is judged
    field: str  # as it is shown
    setups: tuple[Setup, ...]  # by game, then by method
    file: FilePath | None

    @property
    def games(self) -> list[Game]:
        return list({setup.game.name: setup.game for setup in self.setups}.values())

    @property
    def measure(self) -> str:
        return self.setups[0].config.measure

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(setup.method for setup in self.setups))


def read_design(source: FilePath | Mapping[str, Any]) -> Design:
    """From a TOML file, the name of a preset, or the same keys in a mapping."""
    if not isinstance(source, str | os.PathLike | Mapping):
        raise InputError(
            f"give an experiment as a file, a preset or a dict, not as a {type(source).__name__}"
        )
    file = None if isinstance(source, Mapping) else open_config(source, "experiments")
    top, folder = Origin(file), Path(file.path).absolute().parent if file else None
    with top.blaming():
        shared = tidy_config(file.values if file else source, _AllKeys, folder)  # type: ignore[arg-type]
        own = check_config({key: shared.pop(key) for key in _OwnKeys.model_fields if key in shared}, _OwnKeys)
    with top.blaming("seeds"):
        _check_seeds(own.seeds)
    if shared.pop("seed", own.seeds[0]) not in own.seeds:
        warnings.warn(top.explain("seed is not used, as seeds takes its place", ("seed",)), stacklevel=3)
    shared = {"threads": 1} | shared | {"evaluate_against": _field(shared)}  # so --workers changes no result
    games = _read_games(own.games, shared, top, folder)
    if (runs := len(games) * len(own.seeds) * len(own.methods)) > MOST_RUNS:
        raise InputError(top.explain(f"an experiment may have {MOST_RUNS:,} runs, and this has {runs:,}"))
    methods = _read_methods(own.methods, shared, bool(own.games), top, folder)
    setups = []
    for game, in_game in games:
        for name, (changes, origin) in methods.items():
            values = _changed(in_game, changes)
            with origin.blaming("layout"):
                values |= _layout_to_judge_in(game, values.get("layout"))
            with origin.blaming():
                config = check_config(values, TrainConfig, warn_as=file.place_of(()) if file else "")
            setups.append(Setup(name, game, values, anchored(config, folder) if folder else config, origin))
    _warn_of_idle_settings(setups)
    _warn_of_equal_methods(setups[: len(methods)])
    return Design(
        tuple(own.seeds),
        own.deals,
        shown(setups[0].config.yardstick),
        tuple(setups),
        file.path if file else None,
    )


def _layout_to_judge_in(game: Game, asked: object) -> Values:
    """A policy must be able to see the game in which it is judged, whatever it trains on."""
    unseen = [rules for rules in game.tables if beyond_v0(rules)]
    return as_setting(layout_for(unseen[0], asked)) if unseen else {}


def _check_seeds(seeds: list[int]) -> None:
    if len(seeds) < 2:
        raise InputError(
            "an experiment needs at least two seeds, since its intervals come from how the runs differ; "
            "write seeds = [1, 2, 3, 4, 5]"
        )
    seed, count = Counter(seeds).most_common(1)[0]
    if count > 1:
        raise InputError(f"the seed {seed} is given twice")


def _warn_of_idle_settings(setups: list[Setup]) -> None:
    """A shared setting is idle only if no method uses it."""
    idle, messages = [setup.config.idle_settings() for setup in setups], {}
    for setup, reasons in zip(setups, idle, strict=True):
        for key, reason in reasons.items():
            if key in setup.origin.own_keys or (key in setup.values and all(key in other for other in idle)):
                messages[setup.origin.explain(f"{key} has no effect: {reason}", (key,))] = True
    for message in messages:
        warnings.warn(message, stacklevel=4)


def _warn_of_equal_methods(setups: list[Setup]) -> None:
    """The setups are those of one game."""
    for place, setup in enumerate(setups):
        if twins := [earlier for earlier in setups[:place] if dict(earlier.config) == dict(setup.config)]:
            cause = f"it has the same settings as {quoted(twins[0].method, 200)}"
            warnings.warn(setup.origin.explain(cause), stacklevel=4)


def require_true_name(setup: Setup) -> None:
    """A method's name sets nothing, so `[methods.mmd]` alone would report PPO's figures as MMD's."""
    name, algorithm = fold(setup.method), setup.config.algorithm
    if name != algorithm and name in get_args(Algorithm) and "algorithm" not in setup.origin.own_keys:
        cause = (
            f'it would train {algorithm}, since a name sets nothing; add algorithm = "{name}", or rename it'
        )
        raise InputError(setup.origin.explain(cause))


def _field(shared: Values) -> Any:
    """The field of the shared settings. A method's own opponents must not change what it is judged by."""
    with suppress(InputError):  # what is wrong shows in each method, with its line
        return check_config({key: shared[key] for key in _FIELD_KEYS if key in shared}, TrainConfig).yardstick
    return shared.get("evaluate_against") or check_config({}, TrainConfig).yardstick


def _read_games(
    entries: list[Any], shared: Values, top: Origin, folder: Path | None
) -> list[tuple[Game, Values]]:
    """Each game, with the shared settings as they are in it."""
    if not entries:
        with top.blaming():
            return [(_game_of(shared), shared)]
    if shared.get("mix"):
        raise InputError(top.explain("give games or mix, not both; a method may have a mix", ("games",)))
    games: dict[str, tuple[Game, Values]] = {}
    for index, entry in enumerate(entries):
        with top.blaming("games", index):
            named = tidy_config(entry if isinstance(entry, Mapping) else {"game": entry}, GameConfig, folder)
            values = _changed(shared | {"game": named.pop("game", shared.get("game", "fan_tan"))}, named)
            game = _game_of(values)
            if game.name in games:
                raise InputError(f"the game {game.name} is given twice")
        games[game.name] = game, values
    if "game" in shared and not any(values["game"] == shared["game"] for _, values in games.values()):
        warnings.warn(top.explain("game is not used, as games takes its place", ("game",)), stacklevel=4)
    return list(games.values())


def _game_of(values: Values) -> Game:
    config = check_config({key: values[key] for key in _TABLE_KEYS if key in values}, TrainConfig)
    return Game(tuple(rules for rules, _ in config.weighted_rules()))


def _read_methods(
    tables: Values, shared: Values, has_games: bool, top: Origin, folder: Path | None
) -> dict[str, tuple[Values, Origin]]:
    if not tables:
        return {"default": ({}, top)}
    methods: dict[str, tuple[Values, Origin]] = {}
    for name, table in tables.items():
        with top.blaming("methods", name):
            if not name.strip() or len(name) > LONGEST_NAME:
                raise InputError(f"a method's name must have 1 to {LONGEST_NAME} characters")
            if not isinstance(table, Mapping):
                raise InputError(f"put {quoted(name)} under a method's name, as in [methods.mine]")
        origin = Origin(top.file, name)
        for key, value in table.items():
            with origin.blaming(key):
                _check_method_key(fold(str(key)), value, shared, has_games)
        with origin.blaming():
            changes = tidy_config(table, TrainConfig, folder)
        methods[name] = changes, Origin(top.file, name, frozenset(changes), frozenset(shared))
    return methods


def _check_method_key(key: str, value: object, shared: Values, has_games: bool) -> None:
    if key in ("seed", "measure", *_OwnKeys.model_fields) or (
        key == "evaluate_against" and value != shared[key]
    ):
        raise InputError(
            f"all methods share {'seeds' if key == 'seed' else key}; put it above the first of them"
        )
    if key in ("game", "mix") and not (has_games or {"game", "mix"} & shared.keys()):
        raise InputError(
            "all methods are judged in one game, whatever they train on; name it above the first of them, "
            "or several as games = [...]"
        )
    if key[:1].isdigit() and isinstance(value, Mapping):
        raise InputError('put a name that has a dot in quotes, as in [methods."rate 0.01"]')


def _changed(base: Values, changes: Values) -> Values:
    """A budget replaces the budget, and a game or a mix all the tables. Rules change an option at a time."""
    dropped = [
        *(BUDGETS if changes.keys() & set(BUDGETS) else ()),
        *(_TABLE_KEYS if changes.keys() & {"game", "mix"} else ()),
    ]
    kept = {key: value for key, value in base.items() if key not in dropped}
    if all(isinstance(values.get("rules"), Mapping) for values in (kept, changes)):
        return kept | changes | {"rules": laid_over(kept["rules"], changes["rules"])}
    return kept | changes
