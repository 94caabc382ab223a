"""The agents that a person may play against, under the short labels by which they are chosen."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fantan.agents.coverage import Limit, limit_of, no_limit
from fantan.agents.driver import Driver, Way, dismiss
from fantan.agents.faults import position_text, raised_at
from fantan.agents.loading import FOR_EVERY_GAME, NEWEST, POLICY_FILE, built_in_name, command_in, load_agent
from fantan.agents.names import split_settings
from fantan.agents.protocol import Agent
from fantan.engine.game import View
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, printable
from fantan.support.paths import keeping_working_folder, starting_in, working_folder


class BotFailure(InputError):
    """An agent raised an error or chose an illegal move. The message names no card, but `cause` does."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause
        self.stand_in: str | None = None  # at a table, the label of the agent that can move instead


class Opponent(NamedTuple):
    label: str
    source: str  # for `load_agent`; it comes from the command line, and no browser ever sees it
    home: Path | None = None  # the folder in which it was named
    limit: Limit = no_limit

    @property
    def record_name(self) -> str:
        versioned = built_in_name(self.source)
        return versioned + "".join(self.source.partition(":")[1:]) if versioned else self.label

    def load(self, seed: int) -> Agent:
        with starting_in(self.home):
            return load_agent(self.source, seed)

    def driver(self, seed: int) -> Driver:
        """Every agent gets views here, so that a built-in one draws its random choices from this seed."""
        driver = Driver(self.load, Way.VIEW)
        driver.begin(seed)
        return driver

    @contextmanager
    def blamed(self, view: View) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            lines = [f"{self.label} failed: {error!r}", *raised_at(error), *position_text(view).split("\n")]
            raise BotFailure(f"{self.label} failed", "\n  ".join(map(printable, lines))) from error


# It plays by any rules, so it is the default opponent, and stands in for a bot that fails.
CHAMPION = Opponent("champion", "champion")


def named_opponents(sources: Sequence[str]) -> list[Opponent]:
    """One for each name, in order. Each is loaded once, so that a bad name is refused before any game."""
    labels: dict[str, str] = {}
    limits: dict[str, Limit] = {}
    for source in dict.fromkeys(sources):
        with keeping_working_folder():
            agent = load_agent(source, seed=0)
            limits[source] = limit_of(agent)
            dismiss(agent)
        label = stem = _label(source)
        taken = {*labels.values(), *(name for name in NEWEST if name != source)}
        while label in taken:
            label = f"{stem} ({len(labels) + 1})" if label == stem else f"{label}+"
        labels[source] = label
    return [Opponent(labels[source], source, working_folder(), limits[source]) for source in sources]


def roster(sources: Sequence[str] = ()) -> dict[str, Opponent]:
    """The named agents and then the built-in ones, by label."""
    return {
        opponent.label: opponent for opponent in named_opponents([*sources, CHAMPION.source, *FOR_EVERY_GAME])
    }


def able_to_play(opponents: Mapping[str, Opponent], rules: Rules) -> list[str]:
    """The labels of those in a roster that can play by these rules. The first is the default."""
    return [label for label, opponent in opponents.items() if not opponent.limit(rules)]


def _label(source: str) -> str:
    """A name without its folders or a command's arguments."""
    if built_in_name(source):
        return source.strip()
    if command_in(source.strip()) is not None:
        return "program"
    head, settings = split_settings(source.strip())
    path = PureWindowsPath(head)  # which knows both kinds of slash
    if path.name == POLICY_FILE:
        path = path.parent
    stem = path.name.rpartition(":")[2].removesuffix(".safetensors") or "policy"
    shown = ",".join(f"{key}={PureWindowsPath(value).name}" for key, value in settings.items())
    return f"{stem}:{shown}" if shown else stem
