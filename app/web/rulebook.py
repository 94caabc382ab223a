"""How a round is played, for someone who has never seen it. Its aim and its points are in the task."""

from fantan.engine.rules import Rules
from fantan.render.scene import title

_TRICKS = (
    "The seat to the dealer's left leads any card, and each of the others adds one, clockwise. "
    "You must play the suit that was led if you have it, and may otherwise play any card.",
    "The highest card of the suit that was led takes the trick. There is no trump. "
    "The taker leads to the next trick, until the hands are empty.",
)
_FROM_SEVENS = (
    "Each suit has a row, which starts with its seven and grows by one rank at a time, upward and downward. "
    "In your turn, play a seven or the next card at either end of a row."
)
_UPWARD = (
    "Each suit has a row, which grows upward by one rank at a time, and goes on from the king to the ace. "
    "In your turn, start a row or play the next card of one."
)


def how_to_play(rules: Rules, has_rows: bool) -> list[str]:
    """A few paragraphs."""
    paragraphs = _rows(rules) if has_rows else [*_TRICKS]
    if len(rules.rounds) > 1:
        rounds = ", ".join(map(title, rules.rounds))
        tie = "brings a new sheet" if rules.get("tie") == "replay" else "is shared"
        paragraphs.append(
            f"The rounds are {rounds}. Their points add up, and the lowest total wins. A tie {tie}."
        )
    return paragraphs


def _rows(rules: Rules) -> list[str]:
    building = _UPWARD if "base" in rules else _FROM_SEVENS
    if rules.get("base") == "one_row":
        building += " Whoever completes a row moves again."
    duty = "Once your free passes are used, you" if rules.get("free_passes") else "You"
    passing = f"{duty} must play if a card fits. If none does, you pass."
    if "hand_size" in rules:
        passing += " A pass draws a card from the stock, for as long as that lasts."
    return [building, f"{passing} Play goes clockwise, and stops as soon as one hand is empty."]
