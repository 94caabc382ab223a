"""Exports of games that need the observation v1. The command's tests have the rest."""

import json
import os
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import fantan
from fantan import HIDDEN, OBSERVATION_V1, InputError, Rules
from fantan.envs.minari_dataset import environment_spec, episodes
from fantan.envs.one_seat.env import SeatEnv
from fantan.envs.rewards import POINTS
from fantan.envs.transitions import Transitions
from tests.common import FAMILY_FEMKAMP, FIXTURES, HEARTS, RISTISEISKA, play_randomly, run_cli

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


@pytest.mark.parametrize(("rules", "layout"), [(GRAND, "v0"), (GRAND, "v1"), (FAMILY_FEMKAMP, "v1")])
def test_the_spec_in_a_minari_dataset_makes_the_games_environment(rules, layout):
    stored = environment_spec(rules, {"layout": layout, "observation": "dict"}).to_json()
    env = gymnasium.make(EnvSpec.from_json(stored), opponents="random")  # as Minari does
    assert env.rules == rules
    assert env.observation_space == SeatEnv(**rules, layout=layout, observation="dict").observation_space


@pytest.mark.parametrize(("name", "prompts"), [("mine.npz", False), ("mine.jsonl", True)])
def test_an_export_replaces_an_earlier_export_and_no_other_work(tmp_path, name, prompts):
    path, out = recorded(tmp_path, TINY_GIFTS), tmp_path / name
    for _ in range(2):
        fantan.export_records(path, out, prompts=prompts)
    out.write_text("my own")
    with pytest.raises(InputError, match="other work"):
        fantan.export_records(path, out, prompts=prompts)
    assert out.read_text() == "my own"


def test_a_later_match_does_not_judge_on_the_deals_of_an_export(tmp_path):
    files = [tmp_path / "to learn from.jsonl", tmp_path / "to judge on.jsonl"]
    for file in files:
        fantan.match("random", "random", "grand", deals=2, records=file)
    fantan.export_records(files, tmp_path / "both")
    assert len(set(np.load(tmp_path / "both/deal.npy"))) == 4


def test_a_deal_has_one_number_from_whichever_seats_it_is_played(tmp_path):
    hands = fantan.new_game("grand", seed=1).record()["rounds"][0]["hands"]
    games = [
        fantan.new_game("grand", deals=[{"dealer": 0, "hands": hands[at:] + hands[:at]}]) for at in (0, 1)
    ]
    records = [json.dumps(play_randomly(game, np.random.default_rng(0)).record()) for game in games]
    (tmp_path / "games.jsonl").write_text("\n".join(records))
    assert set(exported(tmp_path / "games.jsonl")["deal"]) == {0}


def test_a_dataset_in_v1_is_what_export_still_writes(tmp_path):
    arrays = exported(recorded(tmp_path, TINY_GIFTS), history=True)
    with np.load(FIXTURES / "dataset_format_1_v1.npz", allow_pickle=False) as stored:
        assert HIDDEN in stored["history"]
        for key in stored:
            assert (arrays[key].dtype, arrays[key].tolist()) == (stored[key].dtype, stored[key].tolist())
