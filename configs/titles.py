"""What a game is called in a heading: by its rules file or preset, of which the engine knows nothing."""

from functools import cache, lru_cache
from pathlib import Path

from fantan.configs.presets import preset_files
from fantan.configs.reading import is_users_file, load_rules
from fantan.engine.rules import Rules
from fantan.engine.wording import title
from fantan.support.errors import printable
from fantan.support.parsing import fold


def game_title(rules: Rules, source: str | None = None) -> str:
    """`source` is what `--game` named. Without a file or a preset there, the options tell the preset."""
    if source is not None and is_users_file(source):
        return name_title(Path(source).stem)
    preset = next((name for name in preset_rules() if fold(name) == fold(source or "")), preset_of(rules))
    return name_title(preset) if preset else title(rules.game)


def name_title(name: str) -> str:
    """`svarte_maja` as `Svarte maja`."""
    return printable(name[:1].upper() + name[1:].replace("_", " "))


def are_same_game(one: Rules, other: Rules) -> bool:
    """Whatever the number of players."""
    return (one.game, one.options) == (other.game, other.options)


@lru_cache(maxsize=256)
def preset_of(rules: Rules) -> str | None:
    return next((name for name, it in preset_rules().items() if are_same_game(it, rules)), None)


@cache
def preset_rules() -> dict[str, Rules]:
    return {name: load_rules(path) for name, path in preset_files("rules").items()}
