"""Exports of games that need the observation v1. The command's tests have the rest."""

import json
import os
import threading

import numpy as np
import pytest

import fantan
from fantan import HIDDEN, OBSERVATION_V1, InputError, Rules
from fantan.envs.minari_dataset import episodes
from fantan.envs.one_seat import SeatEnv
from fantan.envs.rewards import POINTS
from fantan.envs.transitions import Transitions
from tests.common import FIXTURES, HEARTS, RISTISEISKA, play_randomly, run_cli

GRAND = Rules("grand")
TINY_GIFTS = Rules("sjuan", 3, suits=2, ranks=7, stuck="ask", opening="7H")


def recorded(folder, *rule_sets):
    games = [play_randomly(fantan.new_game(**rules, seed=1), np.random.default_rng(1)) for rules in rule_sets]
    path = folder / "games.jsonl"
    path.write_text("\n".join(json.dumps(game.record()) for game in games))
    return path


def exported(path, **keywords):
    fantan.export_records(path, path.with_suffix(".npz"), **keywords)
    with np.load(path.with_suffix(".npz")) as arrays:
        return dict(arrays)


def movers_views(path):
    games = (game for record in fantan.read_records(path) for game in fantan.replay_record(record))
    return [game.view(game.current_player) for game in games if not game.is_over]


@pytest.mark.parametrize(
    ("rule_sets", "layout"), [([HEARTS, GRAND], None), ([GRAND, RISTISEISKA], None), ([GRAND], "v1")]
)
def test_all_rows_are_in_v1_if_any_game_needs_it_or_it_is_asked_for(tmp_path, rule_sets, layout):
    path = recorded(tmp_path, *rule_sets)
    arrays = exported(path, layout=layout)
    assert arrays["layout"] == OBSERVATION_V1.name
    assert np.array_equal(arrays["observation"], [view.observation("v1") for view in movers_views(path)])


def test_v0_is_refused_by_line_and_cause(tmp_path):
    path = recorded(tmp_path, GRAND, RISTISEISKA)
    result = run_cli("export", path, "--out", tmp_path / "all.npz", "--layout", "v0")
    assert (result.status, list(tmp_path.iterdir())) == (2, [path])
    assert "line 2: the observation v0 cannot show stuck=ask" in result.err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_pipe_is_not_read_twice(tmp_path):
    text, pipe = recorded(tmp_path, GRAND, HEARTS).read_text(), tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
    with pytest.raises(InputError, match=r"line 2: .* give --layout v1"):
        exported(pipe)


def test_no_row_shows_a_gift_between_two_others(tmp_path):
    path, shown = recorded(tmp_path, RISTISEISKA), set()
    for history, view in zip(exported(path, history=True)["history"], movers_views(path), strict=True):
        places = [place for place, kind in enumerate(view.move_kinds) if kind == "give"]
        for place in places:
            is_party = 0 in history[place - 1 : place + 1, 0]  # the seat that passed, and the giver
            shown.add((is_party, *(history[place, 1:] != HIDDEN).tolist()))
    assert shown == {(True, True, True), (False, False, False)}


def test_minari_episodes_with_gifts_lie_in_the_environments_space(tmp_path):
    space = SeatEnv(**RISTISEISKA, opponents="random", history=True, observation="dict").observation_space
    (played,) = Transitions([recorded(tmp_path, RISTISEISKA)], POINTS, None, False, True)
    for seat, episode in enumerate(episodes(played, space["history"].shape[0], "v1")):
        last = {name: part[-1] for name, part in episode["observations"].items()}
        assert last in space
        assert np.array_equal(last["history"], played.end.view(seat).ordered_history())
    assert seat == 3


def test_a_dataset_in_v1_is_what_export_still_writes(tmp_path):
    arrays = exported(recorded(tmp_path, TINY_GIFTS), history=True)
    with np.load(FIXTURES / "dataset_format_1_v1.npz", allow_pickle=False) as stored:
        assert HIDDEN in stored["history"]
        for key in stored:
            assert (arrays[key].dtype, arrays[key].tolist()) == (stored[key].dtype, stored[key].tolist())
