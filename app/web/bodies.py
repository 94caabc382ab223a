"""The bodies of requests. Their text is only ever looked up among known names, and never names a file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from fantan.app.table.opponents import Opponent
from fantan.configs.reading import laid_over
from fantan.configs.rule_flags import chosen_options
from fantan.configs.titles import preset_rules
from fantan.engine.options import ALIASES, MAX_PLAYERS, SPECS, read_options
from fantan.engine.rules import Rules
from fantan.support.errors import LONGEST_NAME
from fantan.support.parsing import choose


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ChosenRules(_Body):
    game: str  # or a preset
    players: int | None = None
    rules: dict[str, Any] = {}

    def checked(self) -> Rules:
        game = choose(self.game, [*SPECS, *preset_rules()], "game", ALIASES)
        if game in SPECS:
            return Rules.from_options(game, self.players, self.rules)
        preset = preset_rules()[game]
        options = laid_over(chosen_options(preset), read_options(preset.game, self.rules))
        players = preset.players if self.players is None else self.players
        return Rules.from_options(preset.game, players, options)


class NewTable(ChosenRules):
    opponents: Annotated[list[str], Field(min_length=1, max_length=MAX_PLAYERS - 1)]
    name: Annotated[str, Field(max_length=LONGEST_NAME)] = ""


class Step(_Body):
    step: int


class Move(Step):
    action: str


class Advance(Step):
    stand_in: Literal["move", "game"] | None = None  # for how long a built-in agent plays for a failed bot


class PositionToJudge(_Body):
    game: int
    position: int
    agent: str


class SeatToReview(_Body):
    game: int
    seat: int
    start: int = 0  # how many of its choices to leave out


def offered(opponents: dict[str, Opponent], label: str) -> Opponent:
    return opponents.get(label) or opponents[choose(label, opponents, "opponent")]
