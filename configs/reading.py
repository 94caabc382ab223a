"""Configs: a TOML file or a preset, checked against a model, with errors that name the line."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from fantan.configs.checking import CONFIG_FORMAT, tidy_table
from fantan.configs.presets import PRESETS, preset_files
from fantan.configs.toml_text import TomlFile
from fantan.engine.options import ALIASES, SPECS, player_count, read_options
from fantan.engine.rules import Rules, every_option, warn_of_idle_options
from fantan.support.errors import InputError, SettingError, quoted, under
from fantan.support.parsing import choose, fold
from fantan.support.text import FilePath, place

M = TypeVar("M", bound=BaseModel)


class GameConfig(BaseModel):
    """The base of every config. A rules preset given as `game` is spelt out into the three fields."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: int = CONFIG_FORMAT
    game: str = "fan_tan"
    players: int | None = None
    rules: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, values: Any) -> Any:
        return tidy_table(values, cls) if isinstance(values, Mapping) else values

    @model_validator(mode="after")
    def _settle_rules(self, info: ValidationInfo) -> Self:
        with under("game"):
            preset = game_keywords(self.game)
        game, players = preset.pop("game"), preset.pop("players", None)
        players = players if self.players is None else self.players
        with under("players"):
            player_count(game, players)
        with under("rules"):
            own = read_options(game, self.rules)
            options = with_presets_spelt_out(laid_over(preset, own))
            rules = Rules.from_options(game, players, options)
        if (where := (info.context or {}).get("warn_as", "")) is not None:
            warn_of_idle_options(rules, options if is_users_file(self.game) else own, where)
        plain = every_option(rules)
        # Past pydantic's own setter, which a frozen subclass would refuse.
        self.__dict__.update(game=game, players=players, rules={name: plain[name] for name in options})
        # What a preset gave counts as given, or a dump of the given settings would be of another game.
        self.model_fields_set.update(name for name in ("players", "rules") if getattr(self, name))
        return self

    def to_rules(self) -> Rules:
        return Rules.from_options(self.game, self.players, self.rules)


class RulesFile(GameConfig):
    """A table's house rules: what `--game` takes in place of a game."""

    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _check_game(cls, values: dict[str, Any]) -> dict[str, Any]:
        if "game" not in values:
            raise InputError('a rules file must name its game, as in game = "sjuan"')
        if _names_a_file(values["game"]):
            raise SettingError("a rules file names a game or a preset, not another file", ("game",))
        return values


def load_config(source: FilePath, model: type[M], presets: str | None = None) -> M:
    """Read a TOML file, or the preset of this name in configs/<presets>/."""
    file = open_config(source, presets)
    try:
        if not file.values:
            raise SettingError("this file holds no settings")
        values = tidy_config(file.values, model, Path(file.path).parent)
        # Whether a rules file's options have an effect is known only once the players are.
        is_final = model is not RulesFile and is_users_file(file.path)
        return check_config(values, model, warn_as=place(file.path) if is_final else None)
    except SettingError as error:
        raise InputError(f"{file.place_of(error.keys)}: {error}") from None


def open_config(source: FilePath, presets: str | None = None) -> TomlFile:
    if presets is None or _names_a_file(source):
        return TomlFile(Path(source))
    name, files = os.fspath(source), preset_files(presets)
    if fold(name) not in map(fold, files) and os.path.isfile(name):  # noqa: PTH113 - it never raises
        return TomlFile(Path(name))
    return TomlFile(files[choose(name, files, "preset")])


def tidy_config(values: Mapping[str, Any], model: type[BaseModel], folder: Path | None) -> dict[str, Any]:
    """A config from a file in `folder`, or a part that is to be joined with others, for `check_config`."""
    tidied = tidy_table(values, model)
    if folder:
        _anchor_rules_files(tidied, folder)
    return tidied


def check_config(values: Mapping[str, Any], model: type[M], warn_as: str | None = None) -> M:
    """The model of these values, or the first of its errors, with the keys that lead to it.

    They may be stored ones, so a rule option with no effect gets a warning only if `warn_as` says where.
    """
    try:
        return model.model_validate(values, context={"warn_as": warn_as})
    except ValidationError as failure:
        error = failure.errors()[0]
    keys = error["loc"]
    if isinstance(cause := error.get("ctx", {}).get("error"), ValueError):
        raise SettingError(str(cause), (*keys, *getattr(cause, "keys", ())))
    name = ".".join(key for key in keys if isinstance(key, str))
    given = "" if error["type"] == "missing" else f" (got {quoted(error['input'])})"
    raise SettingError(f"{name}: {error['msg']}{given}", keys)


def load_rules(name: FilePath, players: int | None = None, **options: Any) -> Rules:
    """The rules of a game, a preset or a rules file, with any of their options changed."""
    keywords = game_keywords(name)
    if players is not None:
        keywords["players"] = players
    changes = read_options(keywords["game"], options)
    rules = rules_of(changed := laid_over(keywords, changes))
    warn_of_idle_options(rules, changed if is_users_file(name) else changes)
    return rules


def rules_of(keywords: Mapping[str, Any]) -> Rules:
    """`Rules(**keywords)` with no warning, for a caller that knows which of them the user chose."""
    options = with_presets_spelt_out(keywords)
    return Rules.from_options(options.pop("game"), options.pop("players", None), options)


def with_presets_spelt_out(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A contract's `game` may be a preset, of which the engine knows nothing. Its players do not count."""
    contracts = keywords.get("contracts")
    if not isinstance(contracts, Mapping):
        return dict(keywords)
    presets, spelt_out = set(map(fold, preset_files("rules"))), dict(contracts)
    for name, entry in contracts.items():
        keys = entry if isinstance(entry, Mapping) else ()
        game_key = next((key for key in keys if fold(str(key)) == "game"), None)
        if game_key and isinstance(game := entry[game_key], str) and fold(game) in presets:
            preset = {key: value for key, value in game_keywords(game).items() if key != "players"}
            with under("contracts", name, prefix=f"in the contract {quoted(name)}: "):
                own = read_options(preset["game"], {key: entry[key] for key in entry if key != game_key})
            spelt_out[name] = laid_over(preset, own)
    return {**keywords, "contracts": spelt_out}


def is_users_file(name: FilePath) -> bool:
    """Whether this is the path of a file other than the presets."""
    return _names_a_file(name) and Path(name).resolve().parent.parent != PRESETS.resolve()


def game_keywords(name: FilePath) -> dict[str, Any]:
    """The keywords of `Rules` that a game's name, a rules preset or the path of a rules file stands for."""
    if isinstance(name, Rules):
        raise InputError("this takes a game by name; to give it a Rules object, write **rules")
    if not _names_a_file(name):
        name = _game_or_preset(name)
        if name in SPECS:
            return {"game": name}
    config = load_config(name, RulesFile, "rules")
    players = {} if config.players is None else {"players": config.players}
    return {"game": config.game, **players, **config.rules}


def laid_over(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords of `Rules` with some changed. A table is changed an entry at a time."""
    merged = dict(base)
    for name, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(merged.get(name), Mapping)
        merged[name] = laid_over(merged[name], value) if both_tables else value
    return merged


def _game_or_preset(name: FilePath) -> str:
    try:
        return choose(name, [*SPECS, *preset_files("rules")], "game", ALIASES)
    except InputError:
        if os.path.isfile(file := f"{name}.toml"):  # noqa: PTH113 - it never raises
            raise InputError(f"unknown game {quoted(name)}; did you mean the file {quoted(file)}?") from None
        raise


def _names_a_file(name: object) -> bool:
    return isinstance(name, os.PathLike) or (isinstance(name, str) and bool(re.search(r"[/\\]|\.\w", name)))


def _anchor_rules_files(table: dict[str, Any], folder: Path) -> None:
    """A rules file that a config names lies beside the config, wherever the command is run."""
    if _names_a_file(table.get("game")):
        table["game"] = os.fspath(folder / os.path.expanduser(table["game"]))  # noqa: PTH111 - it never raises
    for entries in table.values():
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict):
                _anchor_rules_files(entry, folder)
