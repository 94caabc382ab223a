"""What is played when the seed or the game is not named."""

import json
import shutil
from pathlib import Path

import pytest

import fantan
from fantan.arena.entrants.entrant import enter
from fantan.arena.entrants.games import own_rules
from fantan.engine.rules import Rules
from tests.arena.common import json_of, random_policy, refusal
from tests.common import FIXTURES, run_cli

PAIR = ("heuristic", "random")
QUEENS = FIXTURES / "policy-1-suits.safetensors"
SEVERAL = FIXTURES / "policy-1-suits-v2.safetensors"
SOLUTION = FIXTURES / "solution-1.safetensors"


@pytest.mark.parametrize("command", ["match", "tournament", "compare"])
def test_a_command_draws_its_seed_shows_it_and_keeps_it_on_resuming(command, tmp_path):
    def played(folder, *flags):
        shown = run_cli(command, *PAIR, "--deals", 2, "--out", tmp_path / folder, *flags).out
        stored = json.loads((tmp_path / folder / "result.json").read_text())
        assert str(stored["seed"]) in shown
        return stored

    first = played("first")
    assert played("first", "--resume") == first == played("again", "--seed", first["seed"])
    assert len({first["seed"], played("other")["seed"], played("secret", "--seed", "secret")["seed"]}) == 3


def test_python_draws_its_seed_too(tmp_path):
    first = fantan.match(*PAIR, "grand", deals=20, out=tmp_path)
    assert fantan.match(*PAIR, "grand", deals=20, seed=first.seed) == first
    assert fantan.match(*PAIR, out=tmp_path, resume=True) == first  # with its game and its deals
    others = fantan.compare(*PAIR, deals=1).seed, fantan.tournament(PAIR, deals=1).terms.seed
    assert len({first.seed, *others}) == 3


def test_a_tournament_file_without_a_seed_draws_one(tmp_path):
    (tmp_path / "cup.toml").write_text("deals = 1")
    first, second = (run_cli("tournament", *PAIR, "--config", tmp_path / "cup.toml").out for _ in range(2))
    assert "seed" in first and first.splitlines()[0] != second.splitlines()[0]


def test_a_policy_is_matched_in_its_own_game(tmp_path):
    def game(*arguments):
        found = json_of(tmp_path, *arguments, "--deals", 1)
        return found["game"], found["players"]

    (tmp_path / "cup.toml").write_text("players = 3")
    assert game("match", "random", f"{QUEENS}:temperature=1") == ("no_queens", 4)
    assert game("compare", QUEENS, "random", "--players", 5) == ("no_queens", 5)
    assert game("tournament", QUEENS, "random", "--config", tmp_path / "cup.toml") == ("no_queens", 3)
    assert game("match", QUEENS, "random", "--game", "grand") == ("grand", 4)
    assert fantan.tournament([QUEENS, "random"], deals=1).terms.rules == Rules("no_queens")


def test_a_policy_object_plays_its_own_game_too():
    assert own_rules([fantan.load_agent(QUEENS), fantan.load_agent("champion")]) == Rules("no_queens")


def test_a_search_has_its_policys_game_and_carries_its_file(tmp_path):
    policy = Path(shutil.copy(QUEENS, tmp_path))
    entrant = enter(name := f"search:Policy={policy},effort=100")
    assert own_rules([name]) == Rules("no_queens") and entrant.inputs == (policy.resolve(),)
    policy.unlink()
    assert enter(entrant.loadable_name(is_remote=True)).fingerprint == entrant.fingerprint


def test_where_the_entrants_disagree_the_user_is_asked():
    message = refusal("match", QUEENS, SOLUTION)
    assert "no_queens" in message and own_rules([SOLUTION]).game in message and "--game" in message
    assert "several games" in refusal("match", SEVERAL, "random")


def test_agents_that_were_made_for_no_game_have_no_say(tmp_path):
    assert own_rules(["champion", "cmd:bot", random_policy(tmp_path / "policy.safetensors")]) is None
