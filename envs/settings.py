"""What every environment is told besides the rules, checked."""

from typing import Any

import numpy as np

from fantan.configs.named_rules import named_rules
from fantan.engine.encoding.layout import layout_for
from fantan.engine.options import OPTIONS
from fantan.engine.rules import most_moves
from fantan.envs.rewards import REWARDS
from fantan.envs.tables.dealing import MAX_REDEALS
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose, truth
from fantan.support.text import FilePath

RENDER_MODES = ("ansi", "human", "rgb_array")
MAX_TABLES = 1 << 20
_SETTINGS = (
    *("players", "reward", "skip_forced", "history", "on_illegal", "render_mode", "layout"),
    *("opponents", "seat", "num_envs", "threads", "copy", "deals_from", "dtype", "observation"),
    *("max_episode_steps", "autoreset_mode"),
)


class Settings:
    """The keywords that the environments share. All others are rule options."""

    def __init__(
        self,
        game: FilePath,
        players: int | None,
        options: dict[str, Any],
        reward: str,
        skip_forced: bool,
        history: bool,
        *,
        on_illegal: str = "raise",
        render_mode: str | None = None,
        dtype: object = "int8",
        observation: str = "flat",
        layout: str | None = None,
    ) -> None:
        _refuse_stray_keywords(options)
        self.rules = named_rules(game, players, options)
        self.reward = REWARDS.index(choose(reward, REWARDS, "reward"))
        self.skip_forced = truth(skip_forced, "skip_forced")
        self.layout = layout_for(self.rules, layout)
        self.version = self.layout.version
        self.history_rows = most_moves(self.rules) if truth(history, "history") else 0
        self.forfeits = choose(on_illegal, ("raise", "forfeit"), "on_illegal") == "forfeit"
        self.render_mode = None if render_mode is None else choose(render_mode, RENDER_MODES, "render_mode")
        self.dtype = _checked_dtype(dtype)
        self.is_float = self.dtype.kind == "f"
        self.observes_mask = choose(observation, ("flat", "dict"), "observation") == "dict"
        # Whether the observation is the int8 vector alone.
        self.is_plain = not (self.history_rows or self.is_float or self.observes_mask)

    def no_turn_error(self, who: str) -> InputError:
        if self.skip_forced:
            return InputError(
                f"{who} had no choice to make in {MAX_REDEALS:,} games in a row; "
                "use a larger deck, or skip_forced=False"
            )
        return InputError(f"{who} had no turn in {MAX_REDEALS:,} games in a row; use a larger deck")


def _checked_dtype(dtype: object) -> np.dtype[Any]:
    is_numpys = isinstance(dtype, np.dtype) or (isinstance(dtype, type) and issubclass(dtype, np.generic))
    name = np.dtype(dtype).name if is_numpys else dtype  # type: ignore[call-overload]
    if name not in ("int8", "float32"):
        raise InputError(f'dtype must be "int8" or "float32", not {quoted(dtype)}')
    return np.dtype(str(name))


def _refuse_stray_keywords(options: dict[str, Any]) -> None:
    """A keyword that is no rule option is more often a misspelt or misplaced setting."""
    for keyword in options:
        if keyword == "seed":
            raise InputError("this environment does not take seed; give the seed to reset()")
        if keyword == "autoreset_mode":
            raise InputError(
                "only the batched form of gymnasium.make_vec takes autoreset_mode; "
                "with another vectorization_mode, give it in vector_kwargs"
            )
        name = choose(keyword, (*_SETTINGS, *OPTIONS), "setting or rule option")
        if name in _SETTINGS:
            hint = "" if name == keyword else f"; did you mean '{name}'?"
            raise InputError(f"this environment does not take {keyword}{hint}")


def not_reset_error() -> InputError:
    return InputError("no game is in play: call reset() first")
