"""An experiment file, read and checked."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from fantan.agents.neural.layouts import as_setting
from fantan.arena.plan import MAX_DEALS
from fantan.configs.reading import GameConfig, check_config, laid_over, open_config, tidy_config
from fantan.engine.encoding.layout import beyond_v0, layout_for
from fantan.support.errors import InputError, KeyPath, quoted
from fantan.support.parsing import fold
from fantan.support.text import FilePath
from fantan.training.catalogue import ALGORITHMS
from fantan.training.config import BUDGETS, SIZE_SETTINGS, TrainConfig, anchored, shown
from fantan.training.experiment import sweeps
from fantan.training.experiment.design import Design, Game, Origin, Setup
from fantan.training.experiment.sweeps import Sweep
from fantan.training.parts import Values

MOST_RUNS = 10_000
LONGEST_NAME = 100
_TABLE_KEYS = ("game", "players", "rules", "mix")
_FIELD_KEYS = ("evaluate_against", "opponents", "self_play", "past_play")

_Seed = Annotated[int, Field(ge=0, lt=2**63)]


class _OwnKeys(BaseModel):
    """What an experiment file has beside a training config."""

    seeds: list[_Seed] = Field(default_factory=list, max_length=1000)
    tuning_seeds: list[_Seed] = Field(default_factory=list, max_length=1000)
    sweep: Any = {}
    games: list[Any] = Field(default_factory=list, max_length=50)
    methods: dict[str, Any] = Field(default_factory=dict, max_length=50)
    deals: int = Field(3000, ge=2, le=MAX_DEALS)


class _AllKeys(TrainConfig, _OwnKeys):
    """For spelling the keys alone: the top of the file need not be a whole config without its methods."""


class _MethodKeys(TrainConfig):
    sweep: Any = None


class _Method(NamedTuple):
    changes: Values
    sweep: Sweep
    origin: Origin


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
    with top.blaming("tuning_seeds"):
        _check_tuning_seeds(own)
    if shared.pop("seed", own.seeds[0]) not in own.seeds:
        warnings.warn(top.explain("seed is not used, as seeds takes its place", ("seed",)), stacklevel=3)
    shared = {"threads": 1} | shared | {"evaluate_against": _field(shared)}  # so --workers changes no result
    games = _read_games(own.games, shared, top, folder)
    methods = _read_methods(own, shared, top, folder)
    _check_size(own, methods, len(games), top)
    setups = [
        setup
        for game, in_game in games
        for name, method in methods.items()
        for setup in _setups(name, method, game, in_game, folder)
    ]
    _warn_of_idle_settings(setups)
    _warn_of_equal_methods([it for it in setups if it.game is setups[0].game and not it.swept])
    for setup in setups:
        if setup.swept and setup.name in methods:
            raise InputError(
                top.explain(f"rename the method {quoted(setup.name, 200)}: a sweep's runs have that name")
            )
    return Design(
        tuple(own.seeds),
        tuple(own.tuning_seeds),
        own.deals,
        shown(setups[0].config.yardstick),
        tuple(setups),
        file.path if file else None,
    )


def _setups(name: str, method: _Method, game: Game, shared: Values, folder: Path | None) -> Iterator[Setup]:
    warn_as = method.origin.file.place_of(()) if method.origin.file else ""
    for combination in sweeps.combinations(method.sweep):
        words = sweeps.in_words(combination)
        origin = replace(method.origin, combination=words)
        with origin.blaming():
            swept = tidy_config(sweeps.config_changes(combination), TrainConfig, folder)
            values = sweeps.with_code_settings(
                _changed(shared, laid_over(method.changes, swept)), combination
            )
        with origin.blaming("layout"):
            values |= _layout_to_judge_in(game, values.get("layout"))
        with origin.blaming():
            sweeps.refuse_stray_lists(values)
            config = check_config(values, TrainConfig, warn_as=warn_as)
            config = anchored(config, folder) if folder else config
        if not SIZE_SETTINGS & shared.keys():  # a method's own size must not cost it the others' defaults
            sizes = ALGORITHMS[config.algorithm].sizes_for(config.budget, config.workers)
            config = config.with_defaults(sizes)
        stored_as = f"{name}: {words}" if words else name
        yield Setup(name, stored_as, sweeps.as_plain(combination), game, values, config, origin)


def _check_size(own: _OwnKeys, methods: Mapping[str, _Method], games: int, top: Origin) -> None:
    combinations = sum(sweeps.size_of(method.sweep) for method in methods.values() if method.sweep)
    if combinations and not own.tuning_seeds:
        origin = next(method.origin for method in methods.values() if method.sweep)
        cause = "a sweep is decided on seeds of its own; add tuning_seeds = [101, 102] beside seeds"
        raise InputError(origin.explain(cause, tuple(origin.swept_at)[:1]))
    if own.tuning_seeds and not combinations:
        cause = "tuning_seeds is not used, as no method has a sweep"
        warnings.warn(top.explain(cause, ("tuning_seeds",)), stacklevel=4)
    if (runs := games * (len(own.seeds) * len(methods) + len(own.tuning_seeds) * combinations)) > MOST_RUNS:
        raise InputError(top.explain(f"an experiment may have {MOST_RUNS:,} runs, and this has {runs:,}"))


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
    _require_distinct(seeds)


def _check_tuning_seeds(own: _OwnKeys) -> None:
    _require_distinct(own.tuning_seeds)
    if both := set(own.seeds) & set(own.tuning_seeds):
        raise InputError(
            f"the seed {min(both)} is in both seeds and tuning_seeds; a run that chose the settings would "
            "flatter them, so give tuning_seeds of their own"
        )


def _require_distinct(seeds: list[int]) -> None:
    for seed, count in Counter(seeds).items():
        if count > 1:
            raise InputError(f"the seed {seed} is given twice")


def _warn_of_idle_settings(setups: list[Setup]) -> None:
    """A shared setting is idle only if no method uses it."""
    idle, messages = [setup.config.idle_settings() for setup in setups], {}
    for setup, reasons in zip(setups, idle, strict=True):
        for key, reason in reasons.items():
            if key in setup.origin.own_keys or (key in setup.values and all(key in other for other in idle)):
                origin = replace(setup.origin, combination="")
                messages[origin.explain(f"{key} has no effect: {reason}", (key,))] = True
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
    if name != algorithm and name in ALGORITHMS and "algorithm" not in setup.origin.own_keys:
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


def _read_methods(own: _OwnKeys, shared: Values, top: Origin, folder: Path | None) -> dict[str, _Method]:
    def read_sweep(table: object, origin: Origin) -> Sweep:
        with origin.blaming("sweep"):
            sweep = sweeps.read_sweep(table)
        for key, values in sweep.items():
            with origin.blaming("sweep", key):
                for value in values:
                    _check_method_key(key, value, shared, bool(own.games))
        return sweep

    for_all = read_sweep(own.sweep, top)
    if not own.methods:
        return {"default": _method({}, {}, for_all, top)}
    methods = {}
    for name, table in own.methods.items():
        with top.blaming("methods", name):
            if not name.strip() or len(name) > LONGEST_NAME:
                raise InputError(f"a method's name must have 1 to {LONGEST_NAME} characters")
            if not isinstance(table, Mapping):
                raise InputError(f"put {quoted(name)} under a method's name, as in [methods.mine]")
        origin = Origin(top.file, name)
        for key, value in table.items():
            with origin.blaming(key):
                _check_method_key(fold(str(key)), value, shared, bool(own.games))
        with origin.blaming():
            changes = tidy_config(table, _MethodKeys, folder)
        sweep = read_sweep(changes.pop("sweep", {}), origin)
        with origin.blaming():
            methods[name] = _method(changes, sweep, for_all, replace(origin, shared_keys=frozenset(shared)))
            replaced = [key for key in sweep if sweeps.is_set_in(changes, key)]
        for key in replaced:
            warnings.warn(origin.explain(f"{key} is not used, as sweep takes its place"), stacklevel=4)
    return methods


def _method(changes: Values, sweep: Sweep, for_all: Sweep, origin: Origin) -> _Method:
    """It takes the shared sweep too, but for the keys that it sets itself."""
    taken = {key: values for key, values in for_all.items() if not sweeps.is_set_in(changes, key)}
    places: dict[str, KeyPath] = {sweeps.config_key(key): ("sweep", key) for key in taken}
    places |= {sweeps.config_key(key): ("methods", origin.method, "sweep", key) for key in sweep}
    return _Method(
        changes, taken | sweep, replace(origin, own_keys=frozenset(changes | places), swept_at=places)
    )


def _check_method_key(key: str, value: object, shared: Values, has_games: bool) -> None:
    if key in {"seed", "measure", *_OwnKeys.model_fields} - {"sweep"} or (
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
