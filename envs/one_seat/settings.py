"""The keywords of the one-seat forms, with their defaults. `SeatEnv` says what they mean."""

from typing import Any

from fantan.envs.one_seat.opponents import Field
from fantan.envs.settings import Settings
from fantan.envs.tables.one_seat import ANY_SEAT
from fantan.support.parsing import whole_number
from fantan.support.text import FilePath


class SeatSettings(Settings):
    def __init__(
        self,
        game: FilePath,
        players: int | None = None,
        *,
        opponents: Field = "heuristic",
        seat: int | None = None,
        reward: str = "points",
        on_illegal: str = "forfeit",
        skip_forced: bool = False,
        history: bool = False,
        render_mode: str | None = None,
        dtype: object = "int8",
        observation: str = "flat",
        layout: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(
            game,
            players,
            options,
            reward=reward,
            skip_forced=skip_forced,
            history=history,
            on_illegal=on_illegal,
            render_mode=render_mode,
            dtype=dtype,
            observation=observation,
            layout=layout,
        )
        self.opponents = opponents
        self.seat = ANY_SEAT if seat is None else whole_number(seat, "seat", 0, self.rules.players - 1)
