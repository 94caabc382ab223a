"""`fantan replay` and `fantan export`."""

import json
import re
import tracemalloc

import gymnasium
import numpy as np
import pytest

import fantan
from fantan.engine.records import read_records, replay_record
from fantan.envs.minari_dataset import episodes
from fantan.envs.rewards import MARGIN
from fantan.envs.transitions import Transitions
from fantan.support.outputs import save_output
from tests.common import FIXTURES, RISTISEISKA, RULE_SETS, V1_RULE_SETS, play_randomly, run_cli

STORED = FIXTURES / "records_format_1.jsonl"
LINES = STORED.read_text(encoding="utf-8").splitlines()


def write(tmp_path, *lines):
    path = tmp_path / "spill på ø.jsonl"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def every_kind(tmp_path_factory):
    rng = np.random.default_rng(0)
    games = [play_randomly(fantan.new_game(**rules, seed=1), rng) for rules in RULE_SETS]
    return write(tmp_path_factory.mktemp("records"), *(json.dumps(game.record()) for game in games))


def test_check_passes_right_games(every_kind):
    assert run_cli("replay", every_kind, "--check")[:2] == (
        0,
        f"{len(RULE_SETS)} games checked: every move and score is right.\n",
    )
    assert "1 of them stopped before the end" in run_cli("replay", STORED, "--check").out


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            '"7S", "7H", "6S"',
            '"7S", "6H", "6S"',
            "line 3: round 1 (domino_fan_tan), move 4 (6H): seat 0 may not",
        ),
        ('"scores": [1, -1]', '"scores": [1, 0]', "line 3: scores are [1, 0], but the moves give [1, -1]"),
    ],
)
def test_check_names_the_first_fault_by_line(tmp_path, right, wrong, message):
    result = run_cli(
        "replay", write(tmp_path, LINES[0], "", LINES[1].replace(right, wrong), "junk"), "--check"
    )
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_damaged_file_is_replayed_and_exported_but_fails_the_check(tmp_path):
    path = write(tmp_path, LINES[0][:200], LINES[1], "\0" * 99)
    for command in (["replay", path], ["export", path, "--out", tmp_path / "all.npz"]):
        result = run_cli(*command)
        assert (result.status, "line 1: the record is cut short" in result.err) == (0, True)
    assert run_cli("replay", path, "--check").status == 2


@pytest.mark.slow
def test_every_move_of_every_kind_of_game_is_shown(every_kind, tmp_path):
    for record in read_records(every_kind):
        shown = run_cli("replay", write(tmp_path, json.dumps(record))).out
        moves = [move for entry in record["rounds"] for move in entry["moves"]]
        assert re.findall(r"^ *\d+\. player_\d #\d  (\w+)", shown, re.MULTILINE) == moves
        assert re.findall(r"has (-?\d+)", shown.splitlines()[-1]) == list(map(str, record["scores"]))


@pytest.mark.parametrize("rules", V1_RULE_SETS[::3], ids=lambda rules: rules.game)
def test_contracts_and_table_rules_are_told_too(rules, tmp_path):
    record = play_randomly(fantan.new_game(**rules, seed=1), np.random.default_rng(1)).record()
    shown = run_cli("replay", write(tmp_path, json.dumps(record))).out
    moves = [move for entry in record["rounds"] for move in entry["moves"]]
    assert re.findall(r"^ *\d+\. player_\d #\d  (\w+)", shown, re.MULTILINE) == moves
    assert ("takes the trick" in shown) == (rules.game != "sjuan")


def test_a_seats_replay_shows_only_the_gifts_that_it_gave_or_got(tmp_path):
    game = play_randomly(fantan.new_game(**RISTISEISKA, seed=1), np.random.default_rng(1))
    path, gifts = write(tmp_path, json.dumps(game.record())), set()
    for seat in range(4):
        shown = run_cli("replay", path, "--seat", seat).out
        told = re.findall(r"#(\d)  (\w+) +given to player_(\d)", shown)
        assert told == [(str(a), fantan.card_name(card), str(b)) for a, b, card in game.view(seat).gifts]
        assert all((card != "hidden") == (str(seat) in (a, b)) for a, card, b in told)
        gifts |= {card for _, card, _ in told}
    assert gifts > {"hidden"}


def test_the_first_of_many_games_comes_with_a_hint(tmp_path):
    assert run_cli("replay", write(tmp_path, LINES[1])).err == ""
    result = run_cli("replay", write(tmp_path, LINES[1], LINES[0]))
    assert (result.status, "--number shows another" in result.err) == (0, True)


def test_tricks_draws_and_points_are_told():
    assert "QC    Åse #0 takes the trick, +5 to Åse #0" in run_cli("replay", STORED, "--number", 3).out
    assert "pass  draws 5H, +1 to random #1" in run_cli("replay", STORED, "--number", 2).out
    assert "The record stops here" in run_cli("replay", STORED, "--number", 4).out


def test_a_seat_is_not_shown_the_card_that_the_other_never_played():
    everything, from_seat = (
        run_cli("replay", STORED, "--number", 2, "--tables", *flags).out for flags in ([], ["--seat", 1])
    )
    assert (everything.count("9♥"), from_seat.count("9♥")) == (10, 0)
    assert "draws 5H" in from_seat
    assert "draws a card" in from_seat


def test_names_stay_text(tmp_path):
    shown = run_cli("replay", write(tmp_path, LINES[1].replace("Åse", "\\u001b[2J\\n\\ud800"))).out
    assert "\\x1b[2J\\n\\ud800" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--number", 5], "holds 4 games"),
        (["--seat", 4], "seat must be"),
        (["--check", "--tables"], "leave out"),
    ],
)
def test_bad_flags_are_refused(flags, message):
    result = run_cli("replay", STORED, *flags)
    assert result.status == 2
    assert message in result.err


def exported(records, out, *flags):
    assert run_cli("export", records, "--out", out, *flags).status == 0
    with np.load(out, allow_pickle=False) as arrays:
        return dict(arrays)


def standing(game, seat, reward):
    others = (sum(game.scores) - game.scores[seat]) / (game.players - 1)
    win = (seat in game.winners) / max(len(game.winners), 1)
    return {"points": -game.scores[seat], "margin": others - game.scores[seat], "win": win}[reward]


@pytest.mark.parametrize("reward", ["points", "margin", "win"])
@pytest.mark.slow
def test_each_row_is_one_decision_with_its_own_seats_return(every_kind, tmp_path, reward):
    arrays = exported(every_kind, tmp_path / "all.npz", "--reward", reward)
    rows, views = [], []
    for index, record in enumerate(read_records(every_kind)):
        *positions, end = replay_record(record)
        moves = [move for entry in record["rounds"] for move in entry["moves"]]
        for game, move in zip(positions, moves, strict=True):
            seat, whole = game.current_player, standing(end, game.current_player, reward)
            rows.append([index, seat, fantan.parse_card(move), whole - standing(game, seat, reward), whole])
            views.append(game.view(seat))
    columns = np.column_stack([arrays[name] for name in ("game", "seat", "action", "return", "game_return")])
    np.testing.assert_allclose(columns, rows, atol=1e-4)
    assert np.array_equal(arrays["observation"], [view.observation() for view in views])
    assert [tuple(np.flatnonzero(mask)) for mask in arrays["action_mask"]] == [v.legal_actions for v in views]
    assert (arrays["reward"], arrays["layout"]) == (reward, fantan.OBSERVATION.name)


@pytest.mark.parametrize("flags", [[], ["--skip-forced"]], ids=str)
def test_a_seats_rows_are_a_chain_whose_rewards_add_up_to_its_return(every_kind, tmp_path, flags):
    arrays = exported(every_kind, tmp_path / "all.npz", "--reward", "margin", *flags)
    for game, seat in set(zip(arrays["game"].tolist(), arrays["seat"].tolist(), strict=True)):
        own = np.flatnonzero((arrays["game"] == game) & (arrays["seat"] == seat))
        assert arrays["next_row"][own].tolist() == [*own[1:], -1]
        assert arrays["done"][own].tolist() == [False] * (len(own) - 1) + [True]
        to_come = arrays["step_reward"][own][::-1].cumsum()[::-1]
        np.testing.assert_allclose(to_come, arrays["return"][own], atol=1e-3)


def test_games_with_the_same_cards_share_a_deal_number_across_files(tmp_path):
    files = [tmp_path / "self.jsonl", tmp_path / "other.jsonl"]
    fantan.match("heuristic", "heuristic", "no_queens", deals=2, seed=1, records=files[0])
    fantan.match("heuristic", "random", "no_queens", deals=3, seed=1, records=files[1])
    fantan.export_records(files, tmp_path / "all")
    assert np.load(tmp_path / "all/deal.npy")[::52].tolist() == np.repeat([0, 1, 0, 1, 2], 4).tolist()


def test_each_rows_history_is_its_movers_padded_to_the_longest(tmp_path):
    arrays = exported(STORED, tmp_path / "all.npz", "--history")
    games = [game for record in read_records(STORED) if record["winners"] for game in replay_record(record)]
    wanted = [game.view(game.current_player).ordered_history() for game in games if not game.is_over]
    assert len({len(history) for history in wanted}) > 1
    assert arrays["history"].shape == (len(wanted), max(map(len, wanted)), 3)
    for row, history in zip(arrays["history"], wanted, strict=True):
        assert np.array_equal(row[: len(history)], history) and (row[len(history) :] == -1).all()


def test_a_minari_episode_is_what_the_gymnasium_environment_shows_and_pays(tmp_path):
    env = gymnasium.make(
        "fantan:fantan/no_queens-v0", observation="dict", history=True, seat=2, reward="margin"
    )
    seen, steps = [env.reset(seed=1)[0]], []
    for _ in range(13):
        action = seen[-1]["action_mask"].argmax()
        observation, reward, terminated, *_ = env.step(action)
        seen.append(observation)
        steps.append((action, reward, terminated))
    (played,) = Transitions([write(tmp_path, json.dumps(env.game.record()))], MARGIN, None, False, True)
    episode = list(episodes(played, 52, "v0"))[2]
    for name, part in episode["observations"].items():
        assert np.array_equal(part, [one[name] for one in seen])
    np.testing.assert_allclose(
        np.c_[episode["actions"], episode["rewards"], episode["terminations"]], steps, atol=1e-9
    )
    with pytest.raises(fantan.InputError, match="one shape of history"):
        next(episodes(played, 20, "v0"))


@pytest.mark.parametrize("name", ["dataset_format_1.npz", "dataset_format_1_linked.npz"])
def test_format_1_is_what_export_still_writes(tmp_path, name):
    arrays = exported(write(tmp_path, LINES[1]), tmp_path / "one.npz", "--history")
    with np.load(FIXTURES / name, allow_pickle=False) as stored:
        assert stored["return"].tolist() == [1, -1, 2, 0, 2, 0, 2, 0, 2]
        for key in stored:
            assert (arrays[key].dtype, arrays[key].tolist()) == (stored[key].dtype, stored[key].tolist())


def test_a_folder_can_be_mapped_and_is_never_overwritten(tmp_path):
    arrays, folder = exported(STORED, tmp_path / "all.npz"), tmp_path / "data ø"
    assert "Left out 1 unfinished game" in run_cli("export", STORED, "--out", folder).err
    again = run_cli("export", STORED, STORED, "--out", folder)
    assert (again.status, "never overwritten" in again.err) == (2, True)
    for name, array in arrays.items():
        assert np.array_equal(np.load(folder / f"{name}.npy", mmap_mode="r"), array)


def test_rows_can_be_kept_by_agent_and_by_choice(tmp_path):
    every = exported(STORED, tmp_path / "all.npz")
    some = exported(STORED, tmp_path / "some.npz", "--agent", "Åse", "--skip-forced")
    kept = (every["seat"] == 0) & (every["action_mask"].sum(axis=1) > 1)
    assert 0 < kept.sum() < (every["seat"] == 0).sum()
    assert all(np.array_equal(some[name], every[name][kept]) for name in ("observation", "action", "return"))


@pytest.mark.parametrize(
    ("lines", "flags", "message"),
    [
        ([LINES[0], LINES[1].replace('"winners": [1]', '"winners": [0]')], [], "line 2: winners are [0]"),
        ([LINES[3]], [], "none of the games is finished"),
        (LINES, ["--agent", "Ola"], "the records name 'random', 'Åse'"),
        (LINES, ["--reward", "margins"], "did you mean 'margin'"),
        (LINES, ["--minari"], "a Minari dataset is a folder"),
    ],
)
def test_a_failed_export_changes_nothing(tmp_path, lines, flags, message):
    records, out = write(tmp_path, *lines), tmp_path / "old.npz"
    save_output(out, b"old")
    result = run_cli("export", records, "--out", out, *flags)
    assert (result.status, out.read_bytes(), set(tmp_path.iterdir())) == (2, b"old", {records, out})
    assert message in result.err


def test_export_from_python_takes_one_file_or_many(tmp_path):
    assert fantan.export_records(str(STORED), str(tmp_path / "one.npz"))[1:] == (3, 1)
    assert fantan.export_records([STORED, STORED], tmp_path / "two", skip_forced=True)[1:] == (6, 2)


@pytest.mark.parametrize("command", [["export", "--out", "all.npz"], ["replay", "--check"]], ids=str)
@pytest.mark.slow
def test_memory_does_not_grow_with_the_games(tmp_path, monkeypatch, command):
    def peak(games):
        records = write(tmp_path, *[LINES[0]] * games)
        tracemalloc.start()
        try:
            assert run_cli(*command, records).status == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.chdir(tmp_path)
    peak(1)  # imports and compiles
    assert peak(300) < peak(30) + 200_000  # held in memory, each game would take over 2,000 bytes
