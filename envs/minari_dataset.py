"""Games as a Minari dataset, with an episode for each seat of each game."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from fantan.engine.cards import ACTIONS
from fantan.engine.rules import most_moves
from fantan.envs.one_seat.seen import allow_pass_alone
from fantan.envs.settings import Settings
from fantan.envs.spaces import one_seat_space
from fantan.envs.transitions import Played, Transitions, with_length
from fantan.support.errors import InputError
from fantan.support.extras import require_extra


def write_minari(transitions: Transitions, folder: Path, name: str, reward: str) -> None:
    """Its spaces are those of the Gymnasium environment with `observation="dict"`."""
    require_extra("minari", "minari", "h5py")
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    games = iter(transitions)
    if (first := next(games, None)) is None:
        raise InputError("no move is left to export")
    rules = first.end.rules
    settings = Settings(
        rules.game,
        rules.players,
        rules.options,
        reward,
        False,
        transitions.has_history,
        observation="dict",
        layout=transitions.layout.version,
    )
    storage = MinariStorage.new(folder / "data", one_seat_space(settings), spaces.Discrete(ACTIONS))
    about = {"dataset_id": name, "minari_version": minari.__version__}
    storage.update_metadata(about | {"layout": transitions.layout.name, "reward": reward})
    storage.update_episodes(
        EpisodeBuffer(**episode)
        for played in chain([first], games)
        for episode in episodes(played, settings.history_rows, settings.version)
    )


def episodes(played: Played, history_rows: int, layout: str) -> Iterator[dict[str, Any]]:
    """Minari's fields. Observations and infos have one row more than the rest, for the end of the game."""
    if history_rows and most_moves(played.end.rules) > history_rows:
        raise InputError(
            "a Minari dataset has one shape of history, taken from its first game, and a later game needs a "
            "longer one; put that game's file first"
        )
    for seat, rows in played.episodes():
        view, steps = played.end.view(seat), len(rows["action"])
        seen = {
            "observation": np.vstack([rows["observation"], view.observation(layout)]),
            "action_mask": np.pad(rows["action_mask"], ((0, 1), (0, 0))),
        }
        allow_pass_alone(seen["action_mask"], steps)
        if history_rows:
            seen["history"] = with_length(
                np.vstack([rows["history"], view.ordered_history()[None]]), history_rows
            )
        yield {
            "observations": seen,
            "actions": rows["action"],
            "rewards": rows["step_reward"],
            "terminations": rows["done"],
            "truncations": np.zeros(steps, np.bool_),
            "infos": {name: np.full(steps + 1, rows[name][0]) for name in ("game", "deal", "seat")},
        }
