"""What a round is called, and what a player should try to do in it."""

from fantan.engine.cards import names_in, parse_card
from fantan.engine.options import DEFAULT_POINTS
from fantan.engine.rules import Rules

_SUITS = ("clubs", "diamonds", "hearts", "spades")
_PENALTIES = {
    "no_tricks": ("trick", "trick"),
    "no_clubs": ("club", "club"),
    "no_queens": ("queen", "queen"),
    "grand": ("grand_trick", "trick"),
}
_BASES = {
    "shared": "every row starts at the rank of the first card",
    "per_suit": "any card starts a row",
    "one_row": "one row at a time",
}


def seven(card: str) -> str:
    return f"seven of {_SUITS[parse_card(card) // 13]}"


def taken_out(rules: Rules, round: str) -> list[str]:
    """The cards that were put aside to make the hands even."""
    whole = Rules("sjuan", 2, suits=rules.get("suits", 4), ranks=rules.get("ranks", 13)).deck("sjuan")
    return names_in(whole & ~rules.deck(round))


def aim(rules: Rules, round: str) -> str:
    """What to try for, in a newcomer's words."""
    if round in _PENALTIES:
        kind, thing = _PENALTIES[round]
        points = rules["points"][kind]
        goal = f"{'Take' if points < 0 else 'Avoid'} {thing}s" if points else "Nothing is at stake"
    else:
        ace = "the ace follows the king" if "base" in rules else "the ace is low"
        goal = "Empty your hand" + f"; {ace}" * (rules.get("ranks", 13) == 13)
    is_race = "scoring" in rules  # won by going out, whatever the scores
    return f"{goal}. {'First out wins, and the lowest score is best' if is_race else 'Lowest wins'}."


def task(rules: Rules, round: str) -> str:
    """A round's play and its points under these rules, in a line or two."""
    points = rules.get("points", DEFAULT_POINTS)
    if round in _PENALTIES:
        kind, thing = _PENALTIES[round]
        return f"Follow suit; ace is high. Each {thing} that you take counts {points[kind]:+}."
    play = f"Build upward; {_BASES[rules['base']]}." if "base" in rules else "Build out from the sevens."
    if rules.get("opening", "any_seven") != "any_seven":
        play = f"Build out from the sevens; the {seven(rules['opening'])} opens."
    scoring = {
        "points": f"A pass counts {points['pass']:+}, and a card left {points['card_left']:+}.",
        "first_out": "Going out gives each other seat +1.",
        "pot": "A pass puts a chip in the pot, which the first seat out takes.",
    }[rules.get("scoring", "points")]
    parts = [play, scoring]
    if "hand_size" in rules:
        parts.append("A pass draws a card.")
    if free := rules.get("free_passes"):
        parts.append(
            f"You may pass at will until you have passed {'once' if free == 1 else f'{free} times'}."
        )
    return " ".join(parts)
