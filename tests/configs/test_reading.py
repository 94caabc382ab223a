"""Configs read as people type them, and a fault is named with its line."""

import re
from typing import Literal

import numpy as np
import pytest
from pydantic import Field

from fantan import Rules, load_rules, new_game
from fantan.arena.config import TournamentConfig
from fantan.configs.reading import GameConfig, RulesFile, check_config, load_config, preset_files
from fantan.configs.rule_flags import chosen_options
from fantan.engine.options import ALIASES, GAMES
from fantan.support.errors import InputError
from fantan.training.config import TrainConfig
from tests.common import FIXTURES
from tests.damage import damaged_bytes, each_part_replaced


class Tuning(GameConfig):
    learning_rate: float = Field(0.1, gt=0)


class Job(GameConfig):
    deals: int | None = Field(None, ge=1)
    reward: Literal["points", "first_out"] = "points"
    agents: list[str] = Field(default_factory=list)
    resume: bool = False
    tuning: Tuning = Tuning()


CLEAN = """\
format = 1
game = "femkamp"  # five rounds
players = 3
deals = 1000
reward = "first_out"
agents = ["random", "pimc:worlds=8"]
resume = true

[rules]
order = ["no_clubs", "fan_tan"]
opening = "7C"

[rules.points]
card_left = -2

[tuning]
learning_rate = 3e-3
"""
TYPED = """
  Game = "Femkamp" # five rounds
PLAYERS = "3"
deals = 1E+03
Reward = 'First-Out'
agents = [
    " random ",
    "pimc:worlds=8",
]
resume = "True"
[Rules]
order = ["Kløver", "fan tan"]
opening = "♣\ufe0f7"
points = {Card-Left = "−2"}
[ TUNING ]
"learning rate" = 0.003
"""
MEANT = Job(
    game="femkamp",
    players=3,
    deals=1000,
    reward="first_out",
    agents=["random", "pimc:worlds=8"],
    resume=True,
    rules={"order": ["no_clubs", "fan_tan"], "opening": "7C", "points": {"card_left": -2}},
    tuning=Tuning(learning_rate=0.003),
)


MIXED = """\
minutes = 2.5
opponents = ["heuristic"]

[[mix]]
game = "femkamp"
weight = 2
rules.opening = "7C"

[[mix]]
game = "sjuan"
weight = 3

[mix.rules]
opening = "7D"

[[mix]]
game = "grand"
weight = 4
"""
TOURNAMENT = """\
game = "swedish_sjuan"
deals = 20
mixed = false

[agents]
"Tilfeldig Åse" = "random"
heuristic = "heuristic"

[rules]
free_passes = 1
"""


def load(tmp_path, content, model=Job):
    path = tmp_path / "bord ø.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_config(path, model)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\ufeff" + CLEAN.replace("\n", " \r\n\r\n"), id="mark, CRLF, blanks"),
        pytest.param(CLEAN.encode("utf-16"), id="UTF-16"),
        pytest.param(CLEAN.replace("no_clubs", "Kløver").encode("cp1252"), id="Windows-1252"),
        pytest.param(CLEAN.replace('["no_clubs", "fan_tan"]', '"klover, Fan-Tan"'), id="list as text"),
        pytest.param(TYPED, id="typed"),
        pytest.param(
            CLEAN.replace("1000", '"1\u00a0000"').replace("3e-3", '"0,003"').replace("true", '"Ja"'),
            id="Nordic",
        ),
    ],
)
def test_a_config_reads_the_same_however_it_was_typed(tmp_path, content):
    assert load(tmp_path, content) == MEANT


def test_a_config_survives_being_stored_as_plain_values():
    assert check_config(MEANT.model_dump(mode="json"), Job) == MEANT


@pytest.mark.parametrize(
    ("right", "wrong", "line", "message"),
    [
        ("format = 1", "novelty = 1\nformat = 2", 2, "upgrade fantan"),
        ('"femkamp"', '"femkap"', 2, "did you mean 'femkamp'"),
        ('"femkamp"', '"femkamp."', 2, "did you mean 'femkamp'"),
        ("players = 3", "players = 6", 3, "from 3 to 5, not 6"),
        ("players = 3", "players = true", 3, "must be a number"),
        ("players = 3", "playres = 3", 3, "did you mean 'players'"),
        ("players = 3", "players = 3\nPlayers = 4", 4, "given twice"),
        ("players = 3", "players = 3\nplayers = 4", 4, "not TOML"),
        ("players = 3", "tie = 'share'", 3, "put it under [rules]"),
        ("1000", '"1,000"', 4, "1000 or 1"),
        ("1000", "10.000", 4, "write 10000 or 10"),
        ("1000", '"10.000"', 4, "write 10000 or 10"),
        ("1000", '"1,5"', 4, "integer"),
        ("3e-3", '"1,500"', 17, "1,500 may mean 1500 or 1.5"),
        ("3e-3", "[0,02]", 17, "not TOML"),
        ("1000", "0", 4, "greater than or equal to 1"),
        ('"first_out"', '"point"', 5, "did you mean 'points'"),
        ('"random"', "4", 6, "string"),
        ('"no_clubs"', '"no_club"', 10, "did you mean 'no_clubs'"),
        ('opening = "7C"', "deals = 5", 11, "put it above [rules]"),
        ('opening = "7C"', "free_passes = 1", 11, "femkamp has no option 'free_passes'"),
        ("card_left = -2", "queen = 4\ncard_left = 21", 15, "from -20 to 20"),
        ("learning_rate", "learningrate", 17, "did you mean 'learning_rate'"),
        ("3e-3", '"0,0,3"', 17, "tuning.learning_rate"),
        ("1000", "1" * 4096, 4, "at most 4,096 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_file_and_line(tmp_path, right, wrong, line, message):
    with pytest.raises(InputError, match=f"bord ø.toml, line {line}: .*{re.escape(message)}"):
        load(tmp_path, CLEAN.replace(right, wrong))


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ('"femkamp"', '"femkap"', 5),
        ('"7C"', '"8C"', 7),
        ('"sjuan"', '"sjua"', 10),
        ("weight = 3", "weight = true", 11),
        ('"7D"', '"8D"', 14),
        ("weight = 4", "weight = 0", 18),
        ('"heuristic"', '"heuristic", 5', 2),
    ],
)
def test_a_fault_in_a_list_of_tables_is_blamed_on_its_own_entry(tmp_path, right, wrong, line):
    with pytest.raises(InputError, match=f"line {line}: "):
        load(tmp_path, MIXED.replace(right, wrong), TrainConfig)


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "holds no settings"), ("# to do\n", "holds no settings"), ("players = 3", "must name its game")],
)
def test_an_empty_file_does_not_pass_for_fan_tan(tmp_path, content, message):
    with pytest.raises(InputError, match=f"bord ø.toml: .*{message}"):
        load(tmp_path, content, RulesFile)


@pytest.mark.parametrize(
    "line",
    [
        *("game = Femkamp", "game = “femkamp”", 'game = "femkamp', 'game = "C:\\Users\\x.toml"'),
        *("deals = 10 000", "deals = 0,5", "resume = True", "free passes = 1", "rules = {"),
    ],
)
def test_a_line_that_is_not_toml_is_shown(tmp_path, line):
    with pytest.raises(InputError, match=f"line 2: .*not TOML.*\n +{re.escape(line)}\n.*quotes"):
        load(tmp_path, f"players = 3\n{line}\nformat = 1")


def test_a_fault_is_not_blamed_on_a_line_inside_a_string(tmp_path):
    with pytest.raises(InputError, match=r"line 5: .*players"):
        load(tmp_path, 'game = "sjuan"\ndescription = """\nplayers = many\n"""\nplayers = 9\n', RulesFile)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("agents = [\n'a',\n4,\n'b',\n]\nplayers = 4", 3),
        ("deals = 0\nrules = { order = [\n" + "'grand',\n" * 9 + "] }\ngame = 'femkamp'", 1),
        ("agents = ['''\ndeals = 5\n''']\n\ndeals = 0", 5),
    ],
)
def test_a_fault_is_found_among_values_of_several_lines(tmp_path, text, line):
    with pytest.raises(InputError, match=f"line {line}: "):
        load(tmp_path, text)


@pytest.mark.parametrize("depth", [17, 2000])
def test_deep_nesting_is_refused(tmp_path, depth):
    for text in ("a." * depth + "a = 1", "a = " + "[" * depth + "]" * depth):
        with pytest.raises(InputError, match="16 deep"):
            load(tmp_path, text)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("width", 8.5, "integer"),
        ("minutes", "soon", "number"),
        ("minutes", float("inf"), "finite"),
        ("minutes", 0, "greater than 0"),
        ("rules", 3, "dictionary"),
        ("opponents", "random", "list"),
    ],
)
def test_a_wrong_value_is_named_with_its_key_and_the_cause(key, value, cause):
    with pytest.raises(InputError, match=f"^{key}: .*{cause}.*{value!r}"):
        check_config({key: value}, TrainConfig)


def test_options_that_clash_are_blamed_on_their_line(tmp_path):
    with pytest.raises(InputError, match="line 3: ranks must be odd"):
        load(tmp_path, "[rules]\nsuits = 2\nranks = 4\n")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="at most 100,000 characters"):
        load(tmp_path, "# remark\n" * 20_000)


def test_format_1_of_a_rules_file_opens():
    rules = load_config(FIXTURES / "rules_format_1.toml", RulesFile).to_rules()
    assert rules == Rules(
        "femkamp", 5, order=["no_clubs", "grand", "fan_tan"], opening="7C", points={"queen": 5}
    )


@pytest.mark.parametrize("name", preset_files("rules"))
def test_a_preset_is_described_and_differs_from_its_game(name):
    preset = load_config(name.upper().replace("_", "-"), RulesFile, "rules")
    assert name not in (*GAMES, *ALIASES)
    assert preset.description
    assert chosen_options(preset.to_rules())


def test_a_misspelt_preset_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean 'swedish_sjuan'"):
        load_config("swedish_sjua", RulesFile, "rules")


def test_a_config_builds_on_a_preset_or_on_a_rules_file_beside_it(tmp_path):
    (tmp_path / "ours.toml").write_text("game = 'swedish_sjuan'\nplayers = 6\nrules.free_passes = 1")
    job = load(tmp_path, "game = 'ours.toml'\n[rules]\nopening = '7S'")
    assert job.to_rules() == Rules("sjuan", 6, scoring="pot", free_passes=1, opening="7S")
    run = load(tmp_path, "[[mix]]\ngame = 'ours.toml'", TrainConfig)
    assert run.mix[0].to_rules() == Rules("sjuan", 6, scoring="pot", free_passes=1)


def test_rules_load_by_game_preset_or_path_with_changes_laid_over():
    assert load_rules("Kløver", 3) == Rules("no_clubs", 3)
    assert load_rules("swedish_sjuan", Scoring="points", suits=2) == Rules("sjuan", scoring="points", suits=2)
    rules = load_rules(FIXTURES / "rules_format_1.toml", points={"club": 2})
    assert (rules.players, rules.points["queen"], rules.points["club"]) == (5, 5, 2)


def test_a_rules_file_cannot_name_itself(tmp_path):
    (tmp_path / "loop.toml").write_text("game = 'loop.toml'")
    with pytest.raises(InputError, match="not another file"):
        load(tmp_path, "game = 'loop.toml'")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "model"),
    [(CLEAN, Job), (TYPED, Job), (MIXED, TrainConfig), (TOURNAMENT, TournamentConfig)],
    ids=["clean", "typed", "training", "tournament"],
)
def test_damaged_files_give_a_short_error_or_rules(tmp_path, text, model):
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(200):
        try:
            load(tmp_path, damaged_bytes(text.encode(), rng), model).to_rules()
        except InputError as error:
            assert "bord ø.toml" in str(error)
            assert len(str(error)) < 700
            refused += 1
    assert 80 < refused < 200


def test_any_value_in_any_place_gives_an_error_or_rules():
    refused = 0
    for values in each_part_replaced(MEANT.model_dump()):
        try:
            if isinstance(values, dict):
                check_config(values, Job).to_rules()
        except InputError:
            refused += 1
    assert refused > 200


def test_a_game_is_dealt_from_a_preset_or_a_rules_file(tmp_path):
    (file := tmp_path / "ours.toml").write_text("game = 'sjuan'\nplayers = 6\nrules.scoring = 'pot'")
    for name in ("hearts", file):
        assert new_game(name, seed=1).view(0).hand == new_game(**load_rules(name), seed=1).view(0).hand
        assert new_game(name, 3).rules == load_rules(name, 3)
