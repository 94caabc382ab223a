"""Games as a Minari dataset, with an episode for each seat of each game."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from fantan.engine.cards import ACTIONS
from fantan.engine.rules import Rules, most_moves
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
    rules, layout = first.end.rules, transitions.layout
    keywords: dict[str, Any] = {
        "reward": reward,
        "skip_forced": transitions.skips_forced,
        "history": transitions.has_history,
        "observation": "dict",
        "layout": layout.version,
    }
    settings = Settings(rules.game, rules.players, rules.options, **keywords)
    storage = MinariStorage.new(folder / "data", one_seat_space(settings), spaces.Discrete(ACTIONS))
    storage.update_episodes(
        EpisodeBuffer(**episode)
        for played in chain([first], games)
        for episode in episodes(played, settings.history_rows, settings.version)
    )
    about = {
        "dataset_id": name,
        "minari_version": minari.__version__,
        "layout": layout.name,
        "reward": reward,
    }
    if len(transitions.rule_sets) == 1:  # no one environment plays a mix of rules
        about["env_spec"] = environment_spec(rules, keywords).to_json()
    storage.update_metadata(about)


def environment_spec(rules: Rules, keywords: dict[str, Any]) -> EnvSpec:
    """What `recover_environment()` makes. The opponents are the default, since a record has only labels."""
    spec = gymnasium.spec(f"fantan/{rules.game}-{keywords['layout']}")
    return replace(spec, kwargs={"game": rules.game, "players": rules.players, **rules.options, **keywords})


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
