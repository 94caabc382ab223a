import json
import signal

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, discounted_cfr, exploitability

import fantan
from fantan.agents.neural.tensor_file import read_tensor_file, write_tensor_file
from fantan.arena.exact.solver import solve
from fantan.arena.exploitability import nash_conv
from fantan.support.errors import InputError
from tests.arena.openspiel_tree import tree_of
from tests.common import FIXTURES, run_cli
from tests.damage import damaged_bytes, each_part_replaced

DOMINO = {"game": "domino", "suits": 1, "ranks": 5, "hand_size": 1, "scoring": "points", "free_passes": 1}
THREE = {"game": "sjuan", "players": 3, "suits": 2, "ranks": 3, "scoring": "pot"}
FAN_TAN = {"game": "fan_tan", "players": 2, "suits": 1, "ranks": 7, "scoring": "first_out"}
TRICKS = {"game": "tricks", "players": 3, "suits": 2, "ranks": 3, "card_points": {"H": 1}, "opening": "QS"}
GIFTS = FAN_TAN | {"ranks": 5, "stuck": "ask", "scoring": "pips"}
STORED = FIXTURES / "solution-1.safetensors"


@pytest.mark.parametrize("options", [DOMINO, THREE, FAN_TAN], ids=lambda options: options["game"])
@pytest.mark.parametrize(
    ("algorithm", "peer"),
    [("cfr", cfr.CFRSolver), ("cfr+", cfr.CFRPlusSolver), ("dcfr", discounted_cfr.DCFRSolver)],
)
def test_each_algorithm_follows_openspiel_s(algorithm, peer, options, tmp_path):
    game = pyspiel.load_efg_game(tree_of(fantan.Rules(**options), 0).text)
    solver, wanted = peer(game), {}
    for iteration in range(1, 6):
        solver.evaluate_and_update_policy()
        wanted[iteration] = exploitability.nash_conv(game, solver.average_policy())
    result = solve(**options, out=tmp_path / "solved", iterations=5, algorithm=algorithm)
    assert dict(result.curve) == pytest.approx({at: wanted[at] for at in (1, 2, 5)}, abs=1e-9)
    assert wanted[5] < wanted[1]


@pytest.mark.parametrize("options", [DOMINO, THREE, TRICKS, GIFTS], ids=lambda options: options["game"])
def test_the_file_plays_the_mixture_whose_nash_conv_was_reported(options, tmp_path):
    result = solve(**options, out=tmp_path / "solved", iterations=7)
    assert nash_conv(tmp_path / "solved", **options).nash_conv == pytest.approx(result.nash_conv, abs=1e-12)
    judged = tree_of(fantan.Rules(**options)).nash_conv(tmp_path / "solved")
    assert judged.nash_conv == pytest.approx(result.nash_conv, abs=1e-9)


@pytest.mark.slow
def test_a_solution_draws_its_moves_and_beats_the_heuristic(tmp_path):
    assert solve("exact_domino_small", out=tmp_path / "solved", iterations=200).nash_conv < 0.001
    rules = fantan.load_rules("exact_domino_small")
    assert fantan.match(tmp_path / "solved", "heuristic", rules, deals=4000, seed=0).margin_ci95[0] > 0
    solve(**DOMINO, out=tmp_path / "even", iterations=1)
    game = fantan.new_game(**DOMINO, deals=[{"dealer": 1, "hands": ["7H", "8H"], "stock": "5H 6H 9H"}])
    agent = fantan.load_agent(tmp_path / "even", seed=0)
    assert 30 < [agent.act(game.view(0)) for _ in range(100)].count(fantan.PASS) < 70


def test_a_resumed_file_is_that_of_an_unbroken_run(tmp_path):
    whole = solve(**DOMINO, out=tmp_path / "whole", iterations=20, algorithm="cfr+")
    solve(**DOMINO, out=tmp_path / "parts", iterations=5, algorithm="cfr+")
    for _ in range(2):
        assert solve(**DOMINO, out=tmp_path / "parts", iterations=20, resume=True) == whole
        assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_file_is_one_runs_at_a_time(tmp_path):
    def second(*_):
        with pytest.raises(InputError, match="another run is using"):
            solve(**DOMINO, out=tmp_path / "solved", resume=(tmp_path / "solved").exists())

    assert solve(**DOMINO, out=tmp_path / "solved", iterations=2, watch=second).iterations == 2
    assert [path.name for path in tmp_path.iterdir()] == ["solved"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_iterations_so_far(tmp_path, number):
    with pytest.raises(KeyboardInterrupt):
        solve(**DOMINO, out=tmp_path / "cut", watch=lambda *_: signal.raise_signal(number))
    assert solve(**DOMINO, out=tmp_path / "cut", iterations=1, resume=True).iterations == 2


def test_a_stored_solution_still_plays_and_resumes(tmp_path):
    header, _ = read_tensor_file(STORED, "solution", 1)
    assert nash_conv(STORED, **DOMINO).nash_conv == pytest.approx(header["curve"][-1][1])
    (tmp_path / "copy").write_bytes(STORED.read_bytes())
    resumed = solve(**DOMINO, out=tmp_path / "copy", iterations=20, resume=True)
    assert resumed.nash_conv == pytest.approx(solve(**DOMINO, out=tmp_path / "new", iterations=20).nash_conv)


@pytest.mark.slow
def test_a_damaged_solution_plays_or_gets_a_message(tmp_path):
    header, arrays = read_tensor_file(STORED, "solution", 1)
    rng, path, refused = np.random.default_rng(0), tmp_path / "damaged", 0
    contents = [damaged_bytes(STORED.read_bytes(), rng) for _ in range(15)]
    changes = [(odd, arrays) for odd in each_part_replaced(header) if isinstance(odd, dict)]
    changes += [
        (header, arrays | {name: odd(arrays[name])}) for name in arrays for odd in (np.negative, np.diff)
    ]
    for odd_header, odd_arrays in changes:
        write_tensor_file(path, "solution", 1, odd_header, odd_arrays)
        contents.append(path.read_bytes())
    for content in contents:
        path.write_bytes(content)
        try:
            assert nash_conv(path, **DOMINO).nash_conv >= 0
        except InputError:
            refused += 1
    assert refused > len(contents) / 2


def test_the_command_reports_resumes_and_says_what_three_players_lack(tmp_path):
    out, report = tmp_path / "løst.safetensors", tmp_path / "solved.json"
    first = run_cli("solve", "--game", "exact_fan_tan_small", "--iterations", 2, "--out", out)
    assert first.status == 0 and first.out.count("Iteration") == 2 and "need not" in first.out
    assert run_cli("solve", "--out", out, "--resume", "--iterations", 10, "--json", report).status == 0
    written = json.loads(report.read_text())
    assert [at for at, _ in written["curve"]] == [1, 2, 5, 10]
    assert written.keys() >= json.loads((FIXTURES / "solve-1.json").read_text()).keys()
    assert f"{written['nash_conv']:.4f}" in run_cli("exploit", out, "--game", "exact_fan_tan_small").out


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("solve", "--game", "exact_domino_small", "--out", "old"), "--resume"),
        (("solve", "--out", "new"), "too large"),
        (("solve", "--out", "new", "--game", "exact_fan_tan_large", "--rule", "stuck=ask"), "gift is hidden"),
        (("solve", "--out", "new", "--resume"), "no solution file"),
        (
            ("solve", "--out", "old", "--resume", "--rule", "ranks=7"),
            "ranks was 5 and is now 7",
        ),
        (("solve", "--out", "old", "--resume", "--algorithm", "cfr"), "algorithm was 'dcfr'"),
        (("solve", "--out", "old", "--resume", "--json", "old"), "name another file"),
        (("solve", "--out", "new", "--json", "new"), "two outputs"),
        (("solve", "--out", "new", "--iterations", 0), "iterations"),
        (("solve", "--out", "new", "--algorithm", "dcrf"), "dcfr"),
        (("solve", "--out", "missing/new"), "cannot write"),
        (("match", "old", "random", "--game", "fan_tan", "--deals", 2), "old is for game=domino_fan_tan"),
        (("exploit", "old:temperature=0", "--game", "exact_domino_small"), "no settings"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(args, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").write_bytes(STORED.read_bytes())
    result = run_cli(*args)
    assert result.status == 2 and message in result.err
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old": STORED.read_bytes()}


def test_a_rules_object_in_the_place_of_a_name_is_explained(tmp_path):
    rules = fantan.load_rules("tiny_fan_tan")
    for take in (fantan.make, lambda game: fantan.solve(game, out=tmp_path / "solution")):
        with pytest.raises(fantan.InputError, match=r"write \*\*rules"):
            take(rules)
    assert fantan.make(**rules).rules == rules
