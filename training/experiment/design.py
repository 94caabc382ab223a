"""An experiment as it was asked for: its seeds, and a checked training config for each method and game."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from fantan.arena.reports.wording import rules_line
from fantan.configs.rule_flags import rule_flags
from fantan.configs.toml_text import TomlFile
from fantan.engine.options import player_count
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, KeyPath, printable, quoted
from fantan.support.text import FilePath
from fantan.training.config import TrainConfig
from fantan.training.parts import Values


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
    swept_at: Mapping[str, KeyPath] = field(default_factory=dict)  # for each key that a sweep changes
    combination: str = ""  # of the sweep, in words

    def explain(self, cause: object, keys: KeyPath = ()) -> str:
        """The cause, after the file and line of the setting at fault, or else of the method."""
        key = str(keys[0]) if keys else ""
        if key not in self.shared_keys - self.own_keys:
            whose = [] if self.method is None else [f"method {quoted(self.method, 200)}"]
            whose += [f"with {printable(self.combination[:300])}"] if self.combination else []
            cause = f"{' '.join(whose)}: {cause}" if whose else cause
            if key in self.swept_at:
                keys = self.swept_at[key]
            elif self.method is not None:
                keys = ("methods", self.method, *keys)
        return f"{self.file.place_of(keys)}: {cause}" if self.file else str(cause)

    @contextmanager
    def blaming(self, *keys: object) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self.explain(error, (*keys, *getattr(error, "keys", ())))) from None


@dataclass(frozen=True)
class Setup:
    """One method in one game, with one combination if it has a sweep: all of a run's config but its seed."""

    method: str
    name: str  # under which its runs are stored
    swept: Values  # the combination, as plain values
    game: Game
    values: Values
    config: TrainConfig
    origin: Origin


@dataclass(frozen=True)
class Design:
    seeds: tuple[int, ...]
    tuning_seeds: tuple[int, ...]
    deals: int  # on which each run is judged
    field: str  # as it is shown
    setups: tuple[Setup, ...]  # by game, then by method, then by combination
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
