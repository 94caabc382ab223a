import warnings

import numpy as np
import pytest

from fantan.engine.cards import names_in
from fantan.engine.chosen.pbn import pbn_deals
from fantan.engine.chosen.reading import read_chosen_deals
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from tests.common import FIXTURES
from tests.damage import damaged_bytes

NORTH, EAST, SOUTH, WEST = "AKQJ.T98.765.432", "T98.765.432.AKQJ", "765432..AKQJ.T98", ".AKQJ432.T98.765"
HANDS = f"{NORTH} {EAST} {SOUTH} {WEST}"
BOARD = f'[Dealer "E"]\n[Deal "N:{HANDS}"]\n'
OTHER = f'[Deal "S:{HANDS}"]\n'


@pytest.fixture
def read(tmp_path):
    def deals(text, encoding="utf-8"):
        (tmp_path / "boards.pbn").write_bytes(text.encode(encoding))
        return list(pbn_deals(tmp_path / "boards.pbn"))

    return deals


def test_a_hand_is_spades_to_clubs_and_north_is_seat_0(read):
    [deal] = read(BOARD)
    assert (deal.dealer, deal.stock) == (1, ())
    assert " ".join(names_in(deal.hands[0])) == "2C 3C 4C 5D 6D 7D 8H 9H TH AS JS QS KS"
    assert " ".join(names_in(deal.hands[3])) == "5C 6C 7C 8D 9D TD AH 2H 3H 4H JH QH KH"


@pytest.mark.parametrize(
    "text",
    [
        f'[Deal "E:{EAST} {SOUTH} {WEST} {NORTH}"]',
        f'[Dealer "?"] [Deal "E:{EAST} {SOUTH} {WEST} {NORTH}"]',
        f'[ Deal\n"W: {WEST}  {NORTH} {EAST} {SOUTH} " ][Dealer"East"]',
        '[Dealer "E"]\n' + BOARD.replace('"E"', '"W"'),
        BOARD.lower(),
        BOARD.replace("T", "10"),
        BOARD.replace("AKQJ", "JQAK"),
        BOARD.replace("..", ".-."),
        BOARD.replace(SOUTH, "-"),
        BOARD.replace(' "', " “").replace('"', "”"),
        BOARD.replace("\n", "\r\n\r\n"),
        BOARD.replace("\n", "\r") + "\x1a",
        f"% {OTHER}; {{ {OTHER}{{ ; \n\n{OTHER} }}{BOARD}",
        '[Event "a ; { \\" b"]\n[Site "C:\\"]\n[Note "the "big" one"]\n[Unended "\n' + BOARD,
        '[Event "a \\"] {"]\n' + BOARD,
        '[Site "C:\\"] ' + BOARD,
        BOARD + '[ScoreTable "Names\\20L;Score"]\n"Ås {" 420\n',
    ],
)
def test_a_board_reads_alike_however_it_is_written(text, read):
    assert read(text) == read(BOARD)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_any_common_encoding_is_read(encoding, read):
    assert read(f'[Site "Tromsø"]\n{BOARD}', encoding) == read(BOARD)


@pytest.mark.parametrize(
    ("text", "dealers"),
    [
        (f"{BOARD}\n{OTHER}", [1, 2]),
        (f"{OTHER}{OTHER}", [2, 2]),
        (f'[Board "1"]\n{BOARD}[Board "2"]\n{OTHER}', [1, 2]),
        (f'[Board "1"]\n[Dealer "W"]\n\n{OTHER}', [2]),
        (f'[Board "1"]\n[Dealer "W"]\n[Board "2"]\n{OTHER}', [2]),
        (f'{BOARD}[Dealer "W"]\n{OTHER}', [1, 3]),
        (f'{OTHER} \n[Dealer "W"]\n{OTHER}', [2, 3]),
        (f'[Dealer "W"]\n\n{BOARD}', [1]),
        (f'{BOARD}\n[Dealer "#"]\n{OTHER}', [1, 1]),
        (f'{BOARD}\n[Dealer "W"]\n[Deal "#"]', [1, 3]),
        (f'[Dealer "##W"]\n{OTHER}\n{OTHER}\n{BOARD}', [3, 3, 1]),
    ],
)
def test_each_board_has_its_own_dealer_unless_it_inherits_one(text, dealers, read):
    assert [deal.dealer for deal in read(text)] == dealers


@pytest.mark.parametrize(
    "deal",
    [
        "",
        "?",
        f"N:{NORTH} - {SOUTH} -",
        "N:A... K... Q... J...",
        "N:... ... ... ...",
        "N:AQ2... K5... 43... JT98...",
    ],
)
def test_a_board_without_all_its_cards_is_left_out_with_a_warning(deal, read):
    with pytest.warns(UserWarning, match=r"line 4: .*all its cards"):
        assert read(f'{BOARD}\n[Deal "{deal}"]') == read(BOARD)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("AKQJ.T98.765.432", "AKQT.T98.765.432", "line 5: TS is dealt twice"),
        ("AKQJ.T98.765.432", "AKQ.T98.765.432", "line 5: .*all its cards.*51"),
        ("AKQJ.T98.765.432", "AKQx.T98.765.432", "line 5: a hand is its spades"),
        (f" {WEST}", "", "line 5: .*four hands"),
        ("N:", "X:", "the seat before the colon must be N, E, S or W"),
        ('"E"', '"Ö"', "the dealer must be N, E, S or W"),
        ('765"]', "765", "line 5: a tag is written"),
    ],
)
def test_a_wrong_board_is_skipped_by_its_line_and_refused_if_it_is_alone(old, new, message, read):
    with pytest.warns(UserWarning, match=message):
        assert read(f"{BOARD}\n{BOARD.replace(old, new)}\n{OTHER}") == read(f"{BOARD}\n{OTHER}")
    with pytest.raises(InputError, match=message):
        read(f"\n\n\n{BOARD.replace(old, new)}")


def test_a_comment_that_would_hide_the_later_boards_is_refused(read):
    with pytest.raises(InputError, match="line 4: this comment has no }"):
        read(f"{BOARD}\n{{{BOARD}")


def test_a_boards_first_deal_tag_counts(read):
    with pytest.warns(UserWarning, match="line 3: a board has one Deal"):
        assert read(BOARD + OTHER) == read(BOARD)


@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused(tmp_path):
    rng, content, refused = np.random.default_rng(1), (FIXTURES / "boards.pbn").read_bytes(), 0
    for _ in range(300):
        (tmp_path / "boards.pbn").write_bytes(damaged_bytes(content, rng))
        try:
            with warnings.catch_warnings(action="ignore"):
                packed = read_chosen_deals(tmp_path / "boards.pbn", Rules("fan_tan")).packed
            assert (packed[..., 1:].sum(axis=2) == 2**52 - 1).all()
        except InputError:
            refused += 1
    assert 0 < refused < 100
