"""Hands and moves in three languages, grouped by suit or numbered."""

import warnings

import numpy as np
import pytest

import fantan
from fantan.engine.cards import RANK_LETTERS, card_set, names_in
from fantan.engine.notation.view import read_hand
from fantan.engine.records import CheckedRecord
from fantan.engine.typed_cards import read_moves
from fantan.support.errors import InputError
from tests.damage import damaged_bytes
from tests.engine.test_card_words import FIRST_SPELLINGS

pytestmark = pytest.mark.filterwarnings("error")


def hand(text):
    return " ".join(names_in(read_hand(text)))


def moves(text):
    return " ".join(map(str, read_moves(text)))


def test_every_spelling_of_the_first_release_keeps_its_card_among_others():
    rng = np.random.default_rng(0)
    spellings = list(FIRST_SPELLINGS)
    for attempt in range(1500):
        typed = {FIRST_SPELLINGS[spellings[n]]: spellings[n] for n in rng.integers(len(spellings), size=5)}
        text = (" ", ", ", "\n")[attempt % 3].join(typed.values())
        assert [move.action for move in read_moves(text)] == list(typed)
        if fantan.PASS not in typed:
            with warnings.catch_warnings(action="ignore"):
                assert read_hand(text) == card_set(typed)


@pytest.mark.parametrize(
    "text",
    [
        "♣A 4 10 ♦2 Q K ♥J",
        "♣ A 4 10 ♦ 2 D K ♥ Kn ♠ –",
        "♣A4T♦KQ2♥J",
        "♠ -\n♥ J\n♦ KD2\n♣ A104",
        "Kløver: ess, 4, 10. Ruter: 2, dame, konge. Hjerter: knekt.",
        "klöver E 4 10, ruter K D 2, hjärter Kn",
        "Kl E 4 10 Ru 2 D K Hj Kn",
        "K: E 4 10 R: 2 D K H: Kn",
        "K E 4 10 R 2 D K H Kn",
        "C A 4 10 D 2 Q K H J",
        "CA 4 10 D2 Q K HJ",
        "A 4 10 ♣ K Q 2 ♦ J ♥",
        "ace 4 10 of clubs, 2 queen king of diamonds, jack of hearts",
        "KE K4 K10 R2 RD RK HKn",
        "♣A 4 10 2D QD K♦ JH",
        "kløver ess, kløver 4, kløver ti, ruter to, ruter dame, ruter konge, hjerter knekt",
        "ace of clubs 4 of clubs ten of clubs 2♦ ♦D king of diamonds jack of hearts",
        ["kløver ess", "4 of clubs", "♣10", "R2", "♦D", "KD", 36],
    ],
    ids=ascii,
)
def test_a_hand_is_read_as_people_type_it(text):
    assert hand(text) == "AC 4C TC 2D QD KD JH"


@pytest.mark.parametrize(
    ("suits", "ranks", "gap"),
    [
        ("♣♦♥♠", RANK_LETTERS, " "),
        ("♣♦♥♠", RANK_LETTERS, ""),
        (["♣ ", "♦ ", "♥ ", "♠ "], [*"E23456789", "10", "Kn", "D", "K"], " "),
        (["♣ ", "♦ ", "♥ ", "♠ "], [*"E23456789", "10", "Kn", "D", "K"], ""),
        (["kløver ", "ruter ", "hjerter ", "spar "], [*"A23456789", "10", "J", "D", "K"], " "),
        (["C: ", "D: ", "H: ", "S: "], RANK_LETTERS, " "),
        (["K: ", "R: ", "H: ", "S: "], [*"E23456789", "10", "Kn", "D", "K"], " "),
    ],
)
def test_any_dealt_hand_can_be_grouped_by_suit(suits, ranks, gap):
    rng = np.random.default_rng(1)
    for _ in range(150):
        cards = rng.permutation(52)[:13].tolist()
        groups = [[ranks[card % 13] for card in cards if card // 13 == suit] for suit in range(4)]
        text = " ".join(suits[suit] + gap.join(groups[suit]) for suit in rng.permutation(4) if groups[suit])
        assert read_hand(text) == card_set(cards), text


@pytest.mark.parametrize(
    "text",
    [
        "1. 7H 2. pass 3. QC 4. TH",
        "1) ♥7\n2) p\n3) ♣D\n4) ♥10",
        "(1) 7 of hearts (2) pass (3) queen of clubs (4) ten of hearts",
        "1.7H pass 2.QC 10H",
        "1. hjerter 7. 2. passer. 3. kløver dame. 4. hjerter 10.",
        "hjärter sju, passar, klöver dam, hjärter tio",
        "Hj 7 pass Kl D Hj 10",
    ],
    ids=ascii,
)
def test_moves_are_read_in_three_languages_and_with_numbers(text):
    assert moves(text) == "7H pass QC TH"


@pytest.mark.parametrize("text", ["pass: hjerter 8 7S", "passar (8 of hearts) spader 7", "1. p:H8 2. 7S"])
def test_a_draw_is_read_in_words(text):
    assert moves(text) == "pass:8H 7S"


@pytest.mark.parametrize(
    ("read", "text", "reading", "notice"),
    [
        (moves, "7H - 8H", "7H pass 8H", "dash.*7H pass 8H"),
        (moves, "hjerter 7 – ♥8 – ♥9", "7H pass 8H pass 9H", "dash is read as a pass"),
        (moves, "R7 KD", "7D KD", "KD is read as the king of diamonds"),
        (hand, "K7 KD", "7C KD", "KD is read as the king of diamonds"),
        (hand, "♣A 4 KD", "AC 4C KD", "KD is read as the king of diamonds"),
        (hand, "♠A K D", "KD AS", "a D on its own is read as diamonds"),
    ],
)
def test_a_documented_reading_is_kept_with_a_warning(read, text, reading, notice):
    with pytest.warns(UserWarning, match=notice) as caught:
        assert read(text) == reading
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (hand, "H7 K 8", "may be 7H 8C, or 7H KH 8H"),
        (hand, "HJ 7", "may be 7H, or JH 7H"),
        (hand, "S A 4 D 2 3 H 5", "'D' may name a rank or a suit"),
        (hand, "♥7 9 K8", "'K8' may name a rank or a suit"),
        (hand, "♣A 4 7♥ 8 9", "'8' is not a card"),
        (hand, "♣ 2 - 5", "is not a card"),
        (hand, "♣ A 4 9 ♦ ♥ 2 3", "is not a card"),
        (hand, "♣A 4 4", "4C is in the hand twice"),
        (moves, "♥7 8 9", "move 2: '8' is not a card"),
        (moves, "1. 7H 3. 8H", "move 2: '3' is not a card"),
        (moves, "hjerter 7 hjerter", "move 2: 'hjerter' is not a card"),
        (moves, "R7 hj 7 hj", "can be read with"),
    ],
)
def test_what_is_ambiguous_gets_a_message(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_deals_and_records_read_the_same_text():
    deal = {"dealer": 1, "hands": ["♥5 7", "hjerter 6, hjerter ni"], "stock": "8 of hearts"}
    game = fantan.new_game("domino", suits=1, ranks=5, hand_size=2, deals=[deal])
    for move in ("hjärter sju", "6H", "5H"):
        game.apply(move)
    record = game.record()
    typed = record | {"rounds": [record["rounds"][0] | deal | {"moves": "1. ♥7 2. hjerter 6 3. 5H"}]}
    assert record["rounds"][0]["hands"] == [["5H", "7H"], ["6H", "9H"]]
    assert CheckedRecord(typed).as_dict() == record


def test_damaged_text_gives_a_short_error_or_cards():
    rng = np.random.default_rng(0)
    samples = ["♣A 4 9 ♦2 D K ♠ -", "K: E 4 R: 2 D", "1. hjerter 7 2. pass (8 of hearts)", "A 4 of clubs"]
    refused = 0
    for attempt in range(2000):
        text = damaged_bytes(samples[attempt % 4].encode(), rng).decode(errors="surrogateescape")
        try:
            with warnings.catch_warnings(action="ignore"):
                (moves if attempt % 4 == 2 else hand)(text)
        except InputError as error:
            assert len(str(error)) < 300
            refused += 1
    assert 800 < refused < 2000
