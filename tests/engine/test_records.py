"""Records replay to the same result, read as people save them, and name their first fault."""

import json
import re
import tracemalloc
import warnings

import numpy as np
import pytest

import fantan
from fantan.engine.record_files import LONGEST_RECORD
from fantan.engine.records import checked_lines, parse_record, read_records, replay_record
from fantan.support.errors import InputError
from tests.common import FIXTURES, play_randomly, rules_id
from tests.damage import damaged_bytes, each_part_replaced
from tests.engine.refereed import MANY_RULE_SETS

STORED = FIXTURES / "records_format_1.jsonl"
TEXT = STORED.read_text(encoding="utf-8")


def stored(index=None):
    records = [json.loads(line) for line in TEXT.splitlines()]
    return records if index is None else records[index]


def read_back(tmp_path, content):
    path = tmp_path / "spill på ø.jsonl"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_records(path))


def test_format_1_opens_and_replays():
    assert list(read_records(STORED)) == stored()
    ends = [list(replay_record(record))[-1] for record in read_records(STORED)]
    assert [game.scores for game in ends[1:3]] == [[1, -1], [10, 11, 1]]
    assert [game.is_over for game in ends] == [True, True, True, False]


@pytest.mark.parametrize("rules", MANY_RULE_SETS, ids=rules_id)
def test_a_record_replays_through_the_same_positions(rules):
    rng = np.random.default_rng(0)
    game = fantan.new_game(**rules, seed=6)
    views = [game.view(1)]
    while not game.is_over:
        views.append(play_randomly(game, rng, 1).view(1))
    replayed = list(replay_record(parse_record(json.dumps(game.record()))))
    assert [position.view(1) for position in replayed] == views
    assert replayed[-1].record() == game.record()


@pytest.mark.parametrize("moves", [0, 1, 51, 52, 53])
def test_an_unfinished_game_replays_as_far_as_it_went(moves):
    game = play_randomly(fantan.new_game("femkamp", seed=0), np.random.default_rng(0), moves)
    assert [position.record() for position in replay_record(game.record())][moves:] == [game.record()]


def retyped(text):
    for plain, typed in [
        ('"TC"', '"10c"'),
        ('H"', '♥\ufe0f"'),
        ('S"', '♠ "'),
        ('"pass"]', '"PASS"]'),
        ('"no_queens"', '"Damer"'),
        ('"fan_tan"', '"Fan-Tan"'),
        ('"free_passes"', '"free-passes"'),
        ('"random"', '" random "'),
        ('"moves"', '" Moves"'),
        ('"format": 1', '"FORMAT": "1"'),
    ]:
        text = text.replace(plain, typed)
    return text


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("\ufeff" + TEXT.replace("\n", "\r\n"), id="mark and CRLF"),
        pytest.param(TEXT.replace("\n", "\r"), id="CR"),
        pytest.param("\n \n" + TEXT.replace("\n", " \n\n\t").rstrip(), id="blank lines and spaces"),
        pytest.param(TEXT.replace("\n", "\n\ufeff"), id="files joined"),
        pytest.param(TEXT.encode("utf-16"), id="UTF-16"),
        pytest.param(TEXT.encode("cp1252"), id="Windows-1252"),
        pytest.param(re.sub(r"(\d)([],])", r"\1.0\2", TEXT), id="whole numbers with a point"),
        pytest.param("# club night\n" + TEXT.replace("\n", "\n// next\n"), id="comments"),
        pytest.param(TEXT.replace("\n", ""), id="joined without line ends"),
        pytest.param(retyped(TEXT), id="other spellings"),
        pytest.param("\n".join(json.dumps(record, indent=1) for record in stored()), id="indented"),
        pytest.param(json.dumps(stored(), indent=2), id="one list"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read_back(tmp_path, content) == stored()


def test_keys_of_ones_own_are_kept_and_what_follows_from_the_rules_may_be_left_out():
    record = stored(0)
    short = {key: record[key] for key in ("game", "agents", "scores", "winners")}
    short["rounds"] = [{key: record["rounds"][0][key] for key in ("dealer", "hands", "moves", "points")}]
    assert parse_record(json.dumps({**short, "table": "kitchen"})) == {**record, "table": "kitchen"}


def first_round(record):
    return record["rounds"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(format=2, rounds="new"), "has format 2, and this fantan reads up to format 1"),
        (lambda r: r.update(game="femkanp"), "did you mean 'femkamp'"),
        (lambda r: r.update(rule=r.pop("rules")), "unknown key 'rule'; did you mean 'rules'"),
        (lambda r: r["rules"].update(game="sjuan"), "unknown rule option 'game'"),
        (lambda r: r.pop("scores"), "the record has no 'scores'"),
        (lambda r: r["agents"].pop(), "agents must be 3 names"),
        (lambda r: r.update(scores=[10, 11, 2]), "scores are [10, 11, 2], but the moves give [10, 11, 1]"),
        (lambda r: r.update(winners=[0]), "winners are [0], but the moves give [2]"),
        (lambda r: r["rounds"].pop(), "round 2 is missing"),
        (
            lambda r: r["rounds"].extend([{**first_round(r), "sheet": 1, "dealer": 2}]),
            "the game was already over",
        ),
        (lambda r: r["rounds"].reverse(), "round 1: by the rules this round is no_queens"),
        (lambda r: first_round(r).update(sheet=1), "round 1: sheet must be 0"),
        (lambda r: first_round(r).update(points=[5, 15, 0]), "round 1 (no_queens): points are [5, 15, 0]"),
        (lambda r: first_round(r)["moves"].insert(1, "7X"), "round 1: move 2: '7X' is not a card"),
        (lambda r: first_round(r)["moves"].insert(1, "7H"), "move 2 (7H): seat 2 may not play 7H"),
        (lambda r: first_round(r)["moves"].pop(), "not finished after its 50 moves"),
        (lambda r: first_round(r)["moves"].append("7H"), "move 52 (7H): the round was already over"),
        (lambda r: first_round(r).update(moves=["pass"] * 1001), "at most 1,000 moves"),
        (lambda r: first_round(r)["hands"][0].append("8S"), "deal 1: 8S is dealt twice"),
    ],
)
def test_the_first_fault_is_named(change, message):
    record = stored(2)
    change(record)
    with pytest.raises(InputError, match=re.escape(message)):
        list(replay_record(record))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (TEXT[:300], "cut short"),
        ("{'game': 'sjuan'}", "this is not JSON"),
        ('{"game": "sjuan", "game": "grand"}', "'game' is given twice"),
        (TEXT.splitlines()[1].replace('"dealer": 0', '"dealer": 0.5'), "dealer must be a whole number"),
        ("[]", "a record is a JSON object"),
        ('{"a": ' + "[" * 100_000, "nested at most 32 deep"),
        ('{"a": ' + "1" * 5000 + "}", "number that is too long"),
        ("x" * (LONGEST_RECORD + 1), "at most 4,000,000 characters"),
        ("{\n" + ('"' + "x" * 100_000 + '",\n') * 50, "at most 4,000,000 characters"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_line_is_named_with_its_file_and_number(tmp_path, line, message):
    (path := tmp_path / "spill på ø.jsonl").write_text(f"{TEXT}\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"spill på ø.jsonl, line 6: .*{re.escape(message)}"):
        list(checked_lines(path, strict=True))


LINES = TEXT.encode().splitlines(keepends=True)


@pytest.mark.parametrize(
    ("content", "kept", "line"),
    [
        ([*LINES, bytes(5000)], [0, 1, 2, 3], 5),
        ([*LINES[:3], LINES[3][:100], bytes(5000)], [0, 1, 2], 4),
        ([LINES[0], LINES[1][:100], bytes(50), *LINES[2:]], [0, 2, 3], 2),
        ([LINES[0][:100], b"\n", *LINES[1:]], [1, 2, 3], 1),
        *(
            ([LINES[0], LINES[1].replace(b'"7H"', b'"7' + bad + b'"', 1), *LINES[2:]], [0, 2, 3], 2)
            for bad in (b"\0", b"\xff", b"\x81", b"x")
        ),
    ],
    ids=range(8),
)
def test_the_sound_games_of_a_damaged_file_open(tmp_path, content, kept, line):
    with pytest.warns(UserWarning, match=f"skipped .*ø.jsonl, line {line}\\b"):
        assert read_back(tmp_path, b"".join(content)) == [stored(index) for index in kept]


def test_one_bad_byte_anywhere_costs_at_most_its_own_game(tmp_path):
    for at in (*range(0, len(LINES[1]), 7), len(LINES[1]) - 1):
        with warnings.catch_warnings(action="ignore"):
            read = read_back(tmp_path, LINES[1][:at] + b"\xff" + LINES[1][at + 1 :] + LINES[3])
        assert read[-1]["rounds"] == stored(3)["rounds"]
    assert read[0]["rounds"] == stored(1)["rounds"]  # only its line's end was lost


def test_many_damaged_games_are_counted_and_a_newer_format_is_never_skipped(tmp_path):
    with pytest.warns(UserWarning) as caught:
        assert read_back(tmp_path, LINES[1] + b"junk\n" * 50) == [stored(1)]
    assert len(caught) == 4 and "skipped 50 " in str(caught[-1].message)
    with pytest.raises(InputError, match=r"line 2: .*format 2"):
        read_back(tmp_path, LINES[1] + LINES[1].replace(b'"format": 1', b'"format": 2'))


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b'{"format": 1, "rounds": []}', b"a,b"]
)
@pytest.mark.filterwarnings("ignore:skipped")
def test_another_kind_of_file_is_no_game_record(tmp_path, content):
    (tmp_path / "x").write_bytes(content)
    with pytest.raises(InputError, match="x, line 1: this is no game record"):
        next(read_records(tmp_path / "x"))


def test_an_empty_or_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no records"):
        read_back(tmp_path, "\n")
    with pytest.raises(InputError, match=r"cannot read .*nowhere"):
        next(read_records(tmp_path / "nowhere"))


def test_the_longest_game_is_well_within_the_limits():
    rules = {"order": ["fan_tan"] * 20, "tie": "replay", "points": {"pass": 0, "card_left": 0}}
    record = play_randomly(fantan.new_game("femkamp", 5, seed=0, **rules), np.random.default_rng(0)).record()
    text = json.dumps(record, indent=4)
    assert (len(record["rounds"]), parse_record(text)) == (400, record)
    assert len(text) < LONGEST_RECORD / 2


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(games):
        path = tmp_path / f"{games}.jsonl"
        path.write_text((json.dumps(stored(1)) + "\n") * games)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_records(path)) == games
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1000) < peak(50) + 150_000  # the longer file alone has 450,000 bytes


@pytest.mark.filterwarnings("ignore:skipped")
def test_damaged_files_give_a_short_error_or_a_true_game(tmp_path):
    rng = np.random.default_rng(0)
    refused = 0
    for attempt in range(600):
        content = damaged_bytes(TEXT.splitlines()[attempt % 4].encode(), rng)
        try:
            for record in read_back(tmp_path, content):
                assert list(replay_record(record))[-1].scores == record["scores"]
        except InputError as error:
            assert len(str(error)) < 500
            refused += 1
    assert 400 < refused < 600


@pytest.mark.parametrize("index", range(4))
def test_any_value_in_any_place_gives_a_short_error_or_a_true_game(index):
    refused = 0
    for record in each_part_replaced(stored(index)):
        try:
            assert list(replay_record(record))[-1].scores == stored(index)["scores"]
        except InputError as error:
            assert len(str(error)) < 300
            refused += 1
    assert refused > 300


def test_a_number_that_may_hold_thousands_gets_a_warning():
    record = fantan.new_game("sjuan", seed=0).record()
    with pytest.warns(UserWarning, match="such as 1.000, which is read as 1"):
        assert parse_record(json.dumps(record).replace('"players": 4', '"players": 4.000')) == record
