import json
import warnings

import pytest

import fantan
from fantan.engine.chosen import pbn, reading
from fantan.engine.chosen.pbn import pbn_deals
from fantan.engine.chosen.reading import read_chosen_deals
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from tests.agents.hidden_cards import deals_in
from tests.common import FIXTURES

BOARDS = FIXTURES / "boards.pbn"
FAN_TAN, FEMKAMP = Rules("fan_tan"), Rules("femkamp")


def played(rules, seed):
    game = fantan.new_game(**rules, seed=seed)
    while not game.is_over:
        game.apply(game.legal_actions()[0])
    return game.record()


def records_file(folder, records, **style):
    (folder / "games").write_text("".join(json.dumps(record, **style) + "\n" for record in records))
    return folder / "games"


@pytest.mark.parametrize("indent", [None, 2])
def test_records_give_each_deal_once_and_in_order(indent, tmp_path):
    first, second = played(FEMKAMP, 1), played(FEMKAMP, 2)
    path = records_file(tmp_path, [first, first, second, first], indent=indent)
    chosen = read_chosen_deals(path, Rules("femkamp", opening="7C"))
    assert chosen == read_chosen_deals([deals_in(first), deals_in(second)], FEMKAMP)
    assert chosen != read_chosen_deals([deals_in(second), deals_in(first)], FEMKAMP)


def test_records_may_have_comments_a_damaged_first_game_and_excels_numbers(tmp_path):
    record = played(FAN_TAN, 1)
    line = json.dumps(record | {"format": "1E+00"}).replace('"players": 4', '"players": 4E+00')
    (tmp_path / "games").write_text(f"# from the club\n{line[:20]}\n{line}\n")
    with pytest.warns(UserWarning, match="skipped .*line 2"):
        assert read_chosen_deals(tmp_path / "games", FAN_TAN) == read_chosen_deals(deals_in(record), FAN_TAN)


@pytest.mark.parametrize(
    ("game", "dealer", "different"), [("grand", "E", 1), ("grand", "N", 2), ("fan_tan", "N", 1)]
)
def test_a_board_that_is_turned_round_the_table_is_a_repeat(game, dealer, different, tmp_path):
    """Unless another hand then leads. In fan_tan the seven of hearts opens, whoever deals."""
    hands, path = "AKQJ.T98.765.432 T98.765.432.AKQJ 765432..AKQJ.T98 .AKQJ432.T98.765", tmp_path / "b.pbn"
    path.write_text(f'[Dealer "N"]\n[Deal "N:{hands}"]\n\n[Dealer "{dealer}"]\n[Deal "E:{hands}"]')
    assert len(read_chosen_deals(path, Rules(game))) == different
    deals = [deal.as_record() for deal in pbn_deals(path)]
    with warnings.catch_warnings(action="ignore"):
        assert len(read_chosen_deals(deals, Rules(game), distinct=True)) == different


def test_a_list_keeps_its_repeats_unless_they_are_to_be_distinct():
    deals = deals_in(played(FAN_TAN, 1))
    assert len(read_chosen_deals([deals, deals[0]], FAN_TAN)) == 2
    with pytest.warns(UserWarning, match="1 different deals among its 2"):
        assert len(read_chosen_deals([deals, deals], FAN_TAN, distinct=True)) == 1


def test_a_femkamp_takes_five_boards_each_turned_to_its_dealer(tmp_path):
    path = tmp_path / "boards.pbn"
    path.write_bytes(BOARDS.read_bytes().replace(b'[Dealer "E"]', b'[Dealer "W"]'))
    boards = list(dict.fromkeys(pbn_deals(path)))
    with pytest.warns(UserWarning, match="leaves out the last 1 of 6"):
        [game] = read_chosen_deals(path, FEMKAMP).packed.tolist()
    assert [dealer for dealer, *_ in game] == [0, 1, 2, 3, 0]
    for (dealer, *hands), board in zip(game, boards, strict=False):
        assert (hands * 2)[dealer : dealer + 4] == list(board.hands * 2)[board.dealer : board.dealer + 4]


def test_the_rounds_of_a_game_of_another_length_count_alone(tmp_path):
    record = played(FEMKAMP, 1)
    with pytest.warns(UserWarning, match="each round counts as a deal"):
        chosen = read_chosen_deals(records_file(tmp_path, [record] * 2), FAN_TAN)
        with pytest.raises(InputError, match="takes 5 deals a game, and the file has 1"):
            read_chosen_deals(records_file(tmp_path, [played(FAN_TAN, 1)]), FEMKAMP)
    assert chosen == read_chosen_deals(deals_in(record), FAN_TAN)


@pytest.mark.parametrize(
    ("source", "rules", "message"),
    [
        (BOARDS, Rules("fan_tan", 3), "deals 52 cards to 4 players, and this fan_tan has 52 cards for 3"),
        (BOARDS, Rules("fan_tan", suits=2), "has 26 cards for 4"),
        (FAN_TAN, Rules("fan_tan", 3), "line 1: .* it has 4 players, not 3"),
        (Rules("femkamp", 3), Rules("sjuan", 3), "a round of it has 51 cards, and sjuan has 52"),
        (Rules("sjuan", 2), Rules("domino"), "seat 0 has 26 cards, but gets 13"),
        ([], FAN_TAN, "holds no deals"),
        ([[]], FAN_TAN, "game 1: it has no deal"),
        ([[{"dealer": 0, "hands": []}]], FAN_TAN, "game 1: deal 1: there are 0 hands"),
        (7, FAN_TAN, "must be a list"),
    ],
)
def test_deals_that_do_not_fit_are_refused_by_cause(source, rules, message, tmp_path):
    source = records_file(tmp_path, [played(source, 1)]) if isinstance(source, Rules) else source
    with pytest.raises(InputError, match=message):
        read_chosen_deals(source, rules)


def test_too_much_is_refused(tmp_path, monkeypatch):
    with (tmp_path / "large.pbn").open("wb") as file:
        file.truncate(reading.LARGEST_FILE + 1)
    with pytest.raises(InputError, match="at most 100 MB"):
        read_chosen_deals(tmp_path / "large.pbn", FAN_TAN)
    monkeypatch.setattr(reading, "MOST_ROUNDS", 5)
    with pytest.raises(InputError, match="at most 5 rounds"):
        read_chosen_deals(BOARDS, FAN_TAN)
    monkeypatch.setattr(pbn, "MOST_BOARDS", 6)
    with pytest.raises(InputError, match="at most 6 boards"):
        read_chosen_deals(BOARDS, FAN_TAN)
