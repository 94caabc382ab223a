"""Reading a model's reply."""

import numpy as np
import pytest

import fantan
from fantan.agents.text.reply import LONGEST_REPLY
from tests.damage import ODD_VALUES, damaged_bytes


def view_of(hand, game="sjuan", after=(), **options):
    own = hand.split()
    rest = [name for card in range(52) if (name := fantan.card_name(card)) not in own]
    deal = {"dealer": 3, "hands": [own, rest[:13], rest[13:26], rest[26:]]}
    return fantan.new_game(game, deals=[deal], **options).view(0)


HAND = "7D 7H 7S 8D 9D TC AS AH QH KD JS 2C 3H"
ROWS = view_of(HAND, free_passes=1)  # legal: 7D 7H 7S pass
LEAD = view_of(HAND, "grand")  # all are legal


@pytest.mark.parametrize(
    "reply",
    [
        *("7D", " 7d.\n", "♦7", "7♦️", "７Ｄ", "🃇", "D7", '"7D"', "seven of diamonds", "7 diamonds"),
        *("I think 7♦ is best", "The Seven of Diamonds, please.", "Jeg spiller ruter 7.", "ruter sjuan"),
        *("Ich spiele die 7♦.", "我出7D。", "Pelaan 7D", "Je joue le 7 ♢ !"),
        *("**Move:** `7D`", "### Final answer\n\n**7♦**", "Move:\n7d", "- **Move**: _7D_", "MOVE = 7D"),
        *('{"reason": "7H is worse than 7S", "move": "7D"}', '```json\n{"card": "7D"}\n```'),
        *(r"7H or 7S? $\boxed{7\diamondsuit}$", r"Not 7H. \boxed{\text{7D}}", "7H, hmm <answer>7d</answer>"),
        "<think>Move: 7H. No, I play 7S.</think>\n7D it is",
        "7H helps seat 1, and 7S helps seat 2.\nMove: 7D (it frees 8D; 7H can wait)",
        "Move: 7H\nWait, that is wrong.\nMove: 7D",
        'Move: 7D\nNext turn I will play 7H. You asked for "Move: X".',
        "Move: 7D\nAlternative move: 7H",
        "Last move: 7C. Legal moves: 7D 7H 7S pass. I choose 7D.",
        "7D\n\nThis is better than the 7H, and 7S can wait.",
        "Options:\n- 7D\n- 7H\n- 7S\n\nI'll go with the 7 of diamonds.",
        "If I play 7H, seat 1 gains. If I pass, I lose time. So the best move is 7D.",
        "I'll play 7D now, and later I will play 7H.",
        *("7D rather than 7H", "Not 7H, but 7D", "7H is too risky. 7D.", "Keep the 7s back; play 7D"),
        "7D, as it opens the way for my 8D and 9D",
        "Ah, as a rule I hold three hearts. 7D to avoid passing",
        "Seat 1 may hold 7C or 6D, so 7♦",
        "Trekk: ruter syv",
        "Decision: although 7H is tempting, I play 7D",
        *('{"card": "7D", "action": "play"}', "Move: I lead with the 7D", "Answer: it's 7D"),
        "Move: 7H\nFinal answer: I think 7D is best",
        "Move: 7D\nActually, 7D is better than 7H by far.",
        *("[THINK]I play 7H[/THINK]7D", "<|channel|>analysis Move: 7H?<|channel|>final<|message|>Move: 7D"),
        *("7H or 7S?\n👉 **Move: 7D**", "7H or 7S → Move: 7D", "7H is poor — Move: 7D"),
        *("7H or 7S?\n**Recommended move:** 7D", "Move: 7D\nCounter-move: 7H"),
        *("The optimal move is 7D, since 7H helps seat 1.", "Between 7H and 7D, I prefer 7D."),
        *("It is close. " * 20 + ending for ending in ("I play 7D", "7D is best.", "Move: 7D, since")),
    ],
)
def test_a_clear_reply_is_read(reply):
    assert fantan.card_name(fantan.parse_reply(reply, ROWS)) == "7D"


@pytest.mark.parametrize(
    ("reply", "view", "move"),
    [
        *((reply, ROWS, "pass") for reply in ("Pass.", "I pass", "I'll pass and keep 7H", "Jag passar")),
        *((reply, LEAD, "AS") for reply in ("as", "Move: As", "I lead A♠ as it wins", "spar ess")),
        *((reply, LEAD, "TC") for reply in ("10c", "I play the 10 of clubs", "10♣ as a start", "♣10")),
        *((reply, LEAD, "QH") for reply in ("♥D", "hjerterdame", "Qh, as I may pass the lead")),
        ("KD", LEAD, "KD"),
        ("I will play 7s", ROWS, "7S"),
    ],
)
def test_words_that_look_like_cards(reply, view, move):
    assert fantan.card_name(fantan.parse_reply(reply, view)) == move


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        *(
            (it, "names no legal move")
            for it in ("", "7", "32", "a seven", "I have 7 diamonds", "17D", "Move: X")
        ),
        *((it, "names no legal move") for it in ("Don't play 7D", "7D is bad", "I would not pass", "\ue013")),
        *((it, "does not choose") for it in ("7D or 7H", "Move: 7D or 7H", "Move: 7D/7H", "I play 7D, 7H")),
        *((it, "does not choose") for it in ("7D\n7H", "- 7D\n- 7H\n- 7S", "Legal moves: 7D 7H 7S pass")),
        ("I would play 7H. Hmm. I will play 7D.", "does not choose between 7H and 7D"),
        ("7H seems best at first, but 7D is safer.", "does not choose between 7H and 7D"),
        ("Move: 7H\nWait, make that 7D.", "does not choose between 7H and 7D"),
        ("7H\nOn second thought, the 7D.", "does not choose between 7H and 7D"),
        ("8D, since 7D only helps the others", "does not choose between 8D and 7D"),
        ("7D is possible.\nMove: 8D", "names 8D, which is not a legal move"),
        ("I play 6C after thinking about 7D", "names 6C, which is not"),
        ("<think>I think 7D is best, but", "still thinking"),
        ("[THINK]I think 7D is best, but", "still thinking"),
        ("Let me think. " * 20 + "First, consider 7H. It opens a row, and", "stops in mid-sentence"),
        ("Option 1\nMove: 7H\nOption 2\nMove: 7S\nSo I will play 7D.", "does not choose between 7S and 7D"),
        ("Move: 7D\nNo, that is wrong.\nMove: none", "no legal move"),
        (None, "no text, but NoneType"),
    ],
)
def test_an_unclear_reply_is_refused_with_the_cause(reply, cause):
    with pytest.raises(fantan.IllegalMove, match=cause):
        fantan.parse_reply(reply, ROWS)


@pytest.mark.parametrize(
    "answer",
    [
        *("Move: none", '{"move": "11H"}', '{"move": null}', "<answer>?</answer>", r"\boxed{32}", "Move:"),
        *("Move: none, since 7S helps", '{"move": "11H", "why": "7S helps"}', "Move: 11H or 7S"),
        *("11H", "I play 1♥"),
    ],
)
@pytest.mark.parametrize("before", ["7D looks weak.", "7D is possible."])
def test_an_answer_that_is_no_move_is_not_replaced_by_an_earlier_card(before, answer):
    with pytest.raises(fantan.IllegalMove, match="no legal move"):
        fantan.parse_reply(f"{before}\n{answer}", ROWS)


def test_a_pass_that_is_not_legal_is_not_replaced_by_a_card_that_was_named():
    with pytest.raises(fantan.IllegalMove, match="no legal move"):
        fantan.parse_reply("2C is my lowest. I pass.", LEAD)


def test_the_prompt_itself_is_no_answer():
    with pytest.raises(fantan.IllegalMove):
        fantan.parse_reply(fantan.prompt_for(ROWS), ROWS)


@pytest.mark.parametrize("filler", [" ", "\n", "Move: ", "7H ", "I play ", "\\text{"])
def test_a_huge_reply_is_read_or_refused(filler):
    long = filler * (LONGEST_REPLY // 5 // len(filler))
    assert fantan.parse_reply(f"{long}\nMove: 7D", ROWS) == 19
    assert fantan.parse_reply(f"<think>{long * 25}</think>7D", ROWS) == 19
    with pytest.raises(fantan.IllegalMove, match="longer than 200,000"):
        fantan.parse_reply(long * 6 + "7D", ROWS)


def test_a_damaged_reply_gives_a_legal_move_or_a_short_cause():
    rng, moves = np.random.default_rng(0), set()
    whole = "<think>7S?</think> Not 7♥, so I play the seven of diamonds.\n**Move:** \\boxed{7D}".encode()
    damaged = (damaged_bytes(whole, rng).decode(errors="surrogateescape") for _ in range(400))
    for reply in (*ODD_VALUES, *damaged):
        try:
            moves.add(fantan.parse_reply(reply, ROWS))
        except fantan.IllegalMove as error:
            assert len(str(error)) < 100
    assert 19 in moves and moves <= set(ROWS.legal_actions)
