"""Commands, flags, presets and the keys that `--json` writes. More may come; none may go or change."""

import json
import re

import pytest

import fantan
from tests.common import FIXTURES, run_cli
from tests.released.cases import GAMES
from tests.released.pins import Pins, shape

PINS = Pins("commands")
COMMANDS = [
    *("games", "train", "plot", "match", "tournament", "compare", "ladder", "exploit"),
    *("replay", "export", "play", "advise", "serve", "sheet", "score"),
]
RULES_PRESETS = [
    *("swedish_sjuan", "sjuan_seven_of_clubs", "sevens", "three_passes", "play_or_pay"),
    *("fan_tan_equal_hands", "tiny_fan_tan", "femkamp_fan_tan_last", "femkamp_one_winner"),
]
PAIR = "heuristic-v1 random-v1"
JSON_WRITERS = {
    "games": "games sjuan",
    "match": f"match {PAIR} --game femkamp --deals 2 --sprt 0.1",
    "tournament": f"tournament {PAIR} --game femkamp --deals 2",
    "tournament --mixed": f"tournament {PAIR} --game domino_fan_tan --deals 2 --mixed",
    "compare": f"compare {PAIR} --deals 2",
    "ladder": "ladder random-v1 --game fan_tan --field random",
    "exploit exact": "exploit random-v1 --players 2 --rule suits=1 --rule ranks=5",
    "exploit learned": "exploit random-v1 --game no_queens --steps 1 --deals 2 --threads 1",
}


def output(*words):
    status, out, err = run_cli(*words)
    assert status == 0, err
    return out


def written(folder, *words):
    output(*words, "--json", folder / "out.json")
    return json.loads((folder / "out.json").read_text("utf-8"))


def test_the_flags_without_a_command():
    assert fantan.__version__ in output("--version")
    assert output("-h") == output("--help")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_flags_and_arguments(command):
    text = output(command, "--help")
    listed = re.findall(r"^  (-[\w-]+(?:(?:,| /) -[\w-]+)*)( [^ \n])?", text, re.MULTILINE)
    flags = {
        flag + " VALUE" * bool(value) for names, value in listed for flag in re.findall(r"-[\w-]+", names)
    }
    PINS.check(f"{command}: flags", flags)

    words = text.partition("\n\n")[0].partition("[OPTIONS]")[2].split()
    now = [{"required": word[0] != "[", "many": "..." in word} for word in words]
    released = PINS.released(f"{command}: arguments", now)
    assert len(now) >= len(released)
    for old, new in zip(released, now, strict=False):
        assert new["required"] <= old["required"]
        assert new["many"] >= old["many"]
    assert not any(new["required"] for new in now[len(released) :])


@pytest.mark.slow
@pytest.mark.parametrize("name", JSON_WRITERS)
def test_the_keys_of_json(name, tmp_path):
    PINS.check(f"{name} --json", shape(written(tmp_path, *JSON_WRITERS[name].split())))


def test_the_keys_of_a_score_sheet(tmp_path):
    PINS.check("score --json", shape(written(tmp_path, "score", FIXTURES / "score_sheet.csv")))


def test_the_default_terms_of_a_match(tmp_path):
    result = written(tmp_path, "match", *PAIR.split())
    terms = ("game", "players", "deals", "fresh_deals", "move_time", "start_time", "restarts")
    PINS.check("match: defaults", {key: result[key] for key in terms})


def test_games_and_rules_presets_stand_for_the_same_rules(tmp_path):
    listing = written(tmp_path, "games")
    entries = {entry["game"]: entry for entry in listing["games"]} | listing["presets"]
    for name in GAMES + RULES_PRESETS:
        rules = fantan.load_rules(name)
        for now in ({"game": rules.game, "players": rules.players, "rules": rules.options}, entries[name]):
            PINS.check(f"--game {name}", now)
        seats = range(entries[name]["min_players"], entries[name]["max_players"] + 1)
        PINS.check(f"--game {rules.game} --players", set(seats))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fan_tan", "femkamp", "against_heuristic", "champion"])
def test_a_training_preset_keeps_its_name(name):
    """A misspelt preset gets the nearest, so this needs no training."""
    assert f"did you mean '{name}'" in run_cli("train", f"{name}x").err
