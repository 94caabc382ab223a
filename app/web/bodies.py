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


class _RuleChanges(_Body):
    players: int | None = None
    rules: dict[str, Any] = {}

    def laid_over(self, base: Rules) -> Rules:
        options = laid_over(chosen_options(base), read_options(base.game, self.rules))
        return Rules.from_options(base.game, base.players if self.players is None else self.players, options)

    def of_game(self, name: str) -> Rules:
        game = choose(name, [*SPECS, *preset_rules()], "game", ALIASES)
        if game in SPECS:
            return Rules.from_options(game, self.players, self.rules)
        return self.laid_over(preset_rules()[game])


class ChosenRules(_RuleChanges):
    game: str  # or a preset

    def checked(self) -> Rules:
        return self.of_game(self.game)


class MoveWanted(_RuleChanges):
    """`view_from_moves` checks the parts that may be anything, so the reasons are `fantan advise`'s."""

    game: str | None = None
    hand: Any
    moves: Any = ()
    round: Any = None
    dealer: Any = None
    first: Any = None
    scores: Any = None
    agent: str | None = None
    seed: int = 0

    def checked(self, usual: Rules) -> Rules:
        return self.laid_over(usual) if self.game is None else self.of_game(self.game)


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
