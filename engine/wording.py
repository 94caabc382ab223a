"""A round in English, made from its description: its title, its aim, what costs what, and its rules.

No kernel may import this file, or a changed sentence would compile it again.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from fantan.engine.cards import (
    HIDDEN,
    RANK_LETTERS,
    SUIT_LETTERS,
    Card,
    CardSet,
    card_name,
    cards_in,
    names_in,
    parse_card,
)
from fantan.engine.description import Round, RowRound, TrickRound, cards_keyed
from fantan.engine.options import SPECS
from fantan.engine.rules import Rules, described
from fantan.engine.stakes import entries, swept_points

if TYPE_CHECKING:  # it needs numba, and a help page does not
    from fantan.engine.history import LoggedMove

SUITS = ("clubs", "diamonds", "hearts", "spades")
_RANKS = (
    *("ace", "two", "three", "four", "five", "six", "seven"),
    *("eight", "nine", "ten", "jack", "queen", "king"),
)
_KINDS = dict(zip(SUIT_LETTERS + RANK_LETTERS, [*(suit[:-1] for suit in SUITS), *_RANKS], strict=True))
_TRICKS_BY_NAME = {1: "the first trick", -1: "the last trick", -2: "the last trick but one"}
_MOST_IN_AN_AIM = 4
_BASES = {
    "shared": "every row starts at the rank of the first card",
    "per_suit": "any card starts a row",
    "one_row": "one row at a time",
}
_BASES_IN_FULL = {
    "shared": "The round's first card may be any card, and the other rows start at the same rank.",
    "per_suit": "Any card of a suit that has no row starts one.",
    "one_row": "Any card starts a row, but not while a row is unfinished. "
    "Whoever completes a row moves again.",
}


def title(name: str) -> str:
    """A game's or a round's name in a heading. A contract's is the user's text, and stays as typed."""
    return name.replace("_", " ").title() if name in SPECS else name


def card_in_words(card: Card | str) -> str:
    """As in `seven of clubs`."""
    suit, rank = divmod(parse_card(card), 13)
    return f"{_RANKS[rank]} of {SUITS[suit]}"


def move_in_words(move: "LoggedMove", names: Sequence[str], card: Callable[[Card], str] = card_name) -> str:
    """As in `Anna played 7H`. A gift's card is named only if the move still holds it."""
    if move.receiver is not None:
        gift = "a card" if move.action == HIDDEN else card(move.action)
        return f"{names[move.seat]} gave {gift} to {names[move.receiver]}"
    if move.kind == "play":
        return f"{names[move.seat]} played {card(move.action)}"
    return f"{names[move.seat]} {'passed' if move.kind == 'pass' else 'declined the extra turn'}"


def taken_out(rules: Rules, round: str) -> list[str]:
    """The cards that were put aside to make the hands even."""
    it = described(rules, round)
    return names_in(it.whole_deck & ~it.deck)


def aim(rules: Rules, round: str) -> str:
    """What to try for, in a newcomer's words."""
    it = described(rules, round)
    goal = _trick_goal(it) if isinstance(it, TrickRound) else _row_goal(it)
    ending = "First out wins, and the lowest score is best" if _is_race(rules, it) else "Lowest wins"
    return f"{goal}. {ending}."


def task(rules: Rules, round: str) -> str:
    """A round's play and its points, in a line or two."""
    it = described(rules, round)
    return " ".join(_trick_task(it) if isinstance(it, TrickRound) else _row_task(it))


def rules_in_full(rules: Rules, round: str) -> list[str]:
    """Paragraphs from which someone who has never seen the game can play this round."""
    it = described(rules, round)
    if isinstance(it, TrickRound):
        paragraphs = [_leading(it), _following(it), _trick_scoring(it)]
    else:
        chips = ["A chip that you put in counts +1, and one that you take -1."] * (it.scoring == "pot")
        paragraphs = [_building(it), _passing(it), _row_scoring(it) + chips]
    return [" ".join(sentences) for sentences in (_dealing(it), *paragraphs)] + [winning(rules)]


def winning(rules: Rules) -> str:
    """Who wins the whole game."""
    if "order" in rules:
        tie = "brings a new sheet" if rules["tie"] == "replay" else "is shared"
        rounds = ", ".join(map(title, rules.rounds))
        return f"The rounds are {rounds}. Their points add up, and the lowest total wins. A tie {tie}."
    if _is_race(rules, described(rules, rules.game)):
        return "The first seat out wins. Points are penalties, so a lower score is better."
    return "The lowest score wins, and equal scores share the win."


def listed(things: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), *things[-1:]]))


def _is_race(rules: Rules, it: Round) -> bool:
    """Whether the game is won by going out, whatever the scores."""
    return isinstance(it, RowRound) and "order" not in rules


def _suit(cards: CardSet) -> str:
    return SUITS[cards_in(cards)[0] // 13]


def _the(card: CardSet) -> str:
    return f"the {card_in_words(cards_in(card)[0])}"


def _dealing(it: Round) -> list[str]:
    size = it.whole_deck.bit_count()
    sentences = [f"{it.players} seats play, and the turn goes clockwise, to the left."]
    if size < 52:
        cards = cards_in(it.whole_deck)
        is_ace_high = isinstance(it, TrickRound) or it.ace_high
        ranks = sorted({card % 13 for card in cards}, key=lambda rank: (rank - is_ace_high) % 13)
        span = " to ".join(dict.fromkeys(_RANKS[rank] for rank in (ranks[0], ranks[-1])))
        suits = listed(list(dict.fromkeys(SUITS[card // 13] for card in cards)))
        sentences.append(f"The deck has {size} cards: {span} of {suits}.")
    if aside := [_the(1 << card) for card in cards_in(it.whole_deck & ~it.deck)]:
        sentences.append(f"{listed(aside).capitalize()} {'is' if len(aside) == 1 else 'are'} taken out.")
    if isinstance(it, RowRound) and it.hand_size:
        return [*sentences, f"Each seat is dealt {it.hand_size}, and the rest is the stock, face down."]
    return [*sentences, "All the cards are dealt." if not aside else "The rest are all dealt."]


class _Cost(NamedTuple):
    each: str  # "each heart", or "the last trick"
    all: str  # "hearts"
    points: int
    totals: list[int]


def _costs(it: TrickRound) -> list[_Cost]:
    return [_Cost(*_names(key, it), points, totals) for key, points, totals in entries(it) if points]


def _names(key: str | int | None, it: TrickRound) -> tuple[str, str]:
    if isinstance(key, int):
        return (_TRICKS_BY_NAME.get(key, f"trick {key % (it.tricks + 1)}"),) * 2
    if key and len(key) == 2:
        return (f"the {card_in_words(key)}",) * 2
    one = _KINDS[key] if key else "trick"
    return f"each {one}", one + ("es" if one == "six" else "s")


def _trick_goal(it: TrickRound) -> str:
    goals = []
    for verb, sign, general in (("avoid", 1, "what costs points"), ("take", -1, "what takes points off")):
        things = [
            cost.all
            for cost in _costs(it)
            if sign * cost.points > 0 and any(sign * total > 0 for total in cost.totals)
        ]
        if things := list(dict.fromkeys(things)):
            goals.append(f"{verb} {listed(things) if len(things) <= _MOST_IN_AN_AIM else general}")
    if swept_points(it):
        goals.append("or take every card that costs")
    return "; ".join(goals).capitalize() or "Nothing is at stake"


def _trick_task(it: TrickRound) -> list[str]:
    trumps = f", and {_suit(it.trumps)} are trumps" if it.trumps else ""
    sentences = [f"Follow suit{', or else trump' * it.must_trump}; ace is high{trumps}."]
    if it.no_lead:
        until = " until one has been played" * it.until_broken
        sentences.append(f"Lead no {_suit(it.no_lead)}{until}.")
    return sentences + _trick_scoring(it)


def _trick_scoring(it: TrickRound) -> list[str]:
    costs = _costs(it)
    if not costs:
        return ["Nothing counts in this round."]
    first, *others = costs
    taken = " that you take" if first.each.startswith("each") else ", if you take it,"
    parts = [f"{first.each.capitalize()}{taken} counts {first.points:+}"]
    parts += [f"{cost.each} {cost.points:+}" for cost in others]
    sentences = [", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]])) + "."]
    if any(total != cost.points for cost in costs for total in cost.totals):
        sentences.append("Where several of these apply, they add up.")
    if swept := swept_points(it):
        others_pay = f", and each other seat gets {swept:+}" * (it.sweep == "others")
        sentences.append(f"A seat that takes every card that costs points pays for none of them{others_pay}.")
    return sentences


def _leading(it: TrickRound) -> list[str]:
    sentences = [
        f"Whoever holds {_the(it.opening)} must lead it to the first trick."
        if it.opening
        else "The seat to the dealer's left leads to the first trick.",
        "Each of the others adds a card in turn, and nobody may pass.",
    ]
    if it.no_lead:
        suit = _suit(it.no_lead)
        until = f"Until a {suit[:-1]} has been played, you" if it.until_broken else "You"
        sentences.append(f"{until} may lead {suit} only if you hold nothing else.")
    return sentences


def _following(it: TrickRound) -> list[str]:
    otherwise = "and may otherwise play any card."
    if it.must_trump:
        otherwise = "and otherwise a trump, of any rank. With neither, play any card."
    taking = "There is no trump: the highest card of the suit that was led takes the trick."
    if it.trumps:
        taking = (
            f"{_suit(it.trumps).capitalize()} are trumps: the highest trump takes the trick, "
            "or else the highest card of the suit that was led."
        )
    return [
        f"You must play the suit that was led if you have it, {otherwise}",
        taking,
        "The ace is high. The taker leads to the next trick, until the hands are empty.",
    ]


def _row_goal(it: RowRound) -> str:
    if not it.whole_deck & cards_keyed("A"):
        return "Empty your hand"
    ace = "follows the king" if it.base else "is high" if it.ace_high else "is low"
    return f"Empty your hand; the ace {ace}"


def _row_ends(it: RowRound) -> str:
    return f"an ace or a {'two' if it.ace_high else 'king'}"


def _has_extra_turns(it: RowRound) -> bool:
    """A shortened row lacks the ranks that bring one."""
    return it.extra_turn and bool(it.deck & (cards_keyed("A") | cards_keyed("2") * it.ace_high))


def _row_task(it: RowRound) -> list[str]:
    opens = f"; {_the(it.opening)} opens" if it.opening else ""
    sentences = [f"Build upward; {_BASES[it.base]}." if it.base else f"Build out from the sevens{opens}."]
    sentences += ["A row goes 7, 6, 8."] * it.six_first + _row_scoring(it)
    sentences += ["A pass draws a card."] * bool(it.hand_size)
    sentences += ["A seat that passes is given a card."] * it.asks
    sentences += [f"After {_row_ends(it)} you may move again."] * _has_extra_turns(it)
    return sentences + _free_passes(it)


def _free_passes(it: RowRound) -> list[str]:
    times = "once" if it.free_passes == 1 else f"{it.free_passes} times"
    return [f"You may pass at will until you have passed {times}."] * bool(it.free_passes)


def _row_scoring(it: RowRound) -> list[str]:
    if it.scoring == "pips":
        points = {_RANKS[card % 13]: it.card_points[card] for card in cards_in(it.deck)}
        named = [f"{rank} {points[rank]}" for rank in ("jack", "queen", "king", "ace") if rank in points]
        return [f"Each card left counts its rank{': ' * bool(named)}{', '.join(named)}."]
    return [
        {
            "points": f"A pass counts {it.per_pass:+}, and a card left {it.per_card_left:+}.",
            "first_out": "Going out gives each other seat +1.",
            "pot": "A pass puts a chip in the pot, which the first seat out takes.",
            "places": "The first seat out scores 0, the next +1, and so on, up to the one that is left.",
        }[it.scoring]
    ]


def _building(it: RowRound) -> list[str]:
    if it.base:
        return [
            "Each suit has a row, which grows upward by one rank at a time, and goes on from the king to the "
            "ace. In your turn, start a row or play the next card of one.",
            _BASES_IN_FULL[it.base],
            *["A row skips a card that is taken out."] * (it.deck != it.whole_deck),
            "The seat to the dealer's left begins.",
        ]
    sentences = [
        "Each suit has a row, which starts with its seven and grows by one rank at a time, upward and "
        "downward. In your turn, play a seven or the next card at either end of a row."
    ]
    if it.whole_deck & cards_keyed("A"):
        sentences.append(f"The ace is {'high, above the king' if it.ace_high else 'low, below the two'}.")
    if it.six_first:
        sentences.append("A row's first cards must be its 7, its 6 and its 8, in that order.")
    if _has_extra_turns(it):
        sentences.append(
            f"Whoever lays {_row_ends(it)} moves again, and may decline that with a pass, "
            "which then has no cost and no effect."
        )
    opening = f"Whoever holds {_the(it.opening)} begins, and must play it." if it.opening else ""
    return [*sentences, opening or "The seat to the dealer's left begins."]


def _passing(it: RowRound) -> list[str]:
    duty = "After that you" if it.free_passes else "You"
    sentences = [*_free_passes(it), f"{duty} must play if a card fits. If none does, you pass."]
    if it.hand_size:
        sentences.append(
            "A pass draws a card from the stock, for as long as that lasts. It is not shown, "
            "and cannot be played before your next turn."
        )
    if it.asks:
        sentences.append(
            "After a pass, the nearest seat to the right that holds cards gives the passer one of its own "
            "choice, face down, and the turn goes on to the passer's left. A seat with one card is not "
            "asked, and a card that fits may not be given on just after it was received."
        )
    if it.scoring == "places":
        return [*sentences, "A seat with an empty hand is out, and play goes on until one seat is left."]
    return [*sentences, "Play stops as soon as one hand is empty."]
