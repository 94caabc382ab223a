"""The training styles that have one simple habit each. A style plays the card with the highest merit."""

from fantan.agents.styles import names
from fantan.agents.styles.facts import InRow, InTrick
from fantan.engine.cards import SEVEN
from fantan.engine.compile.jit import inner


@inner
def habit_in_trick(style: int, card: InTrick) -> float:
    if style == names.LOW:
        return -card.height
    if style == names.HIGH:
        return card.height
    if card.stake < 0:
        return _taking(style, card)
    return _leading(style, card) if card.leads else _ducking(style, card)


@inner
def _leading(style: int, card: InTrick) -> float:
    if style == names.VOIDER:
        return -20 * card.length + (card.height if card.length <= 2 else -card.height)
    if style == names.BLOCKER:  # its longest suit, from the second card up
        return 20 * card.length - 5 * abs(card.guards - 1)
    if style == names.GENEROUS:  # a suit in which nobody can be hurt
        return -20 * (card.price + card.price_above + card.price_below > 0) - card.height
    return -20 * card.lower + card.higher


@inner
def _ducking(style: int, card: InTrick) -> float:
    if card.takes:
        if style == names.BLOCKER and card.cost <= 1:  # pays a little to keep its low cards
            return 30 + card.height
        return -50 + (-card.height if style == names.CAUTIOUS else card.height) - 20 * (card.price > 0)
    if style == names.VOIDER:
        return card.height - 3 * card.length + 8 * (card.price > 0)
    if style == names.GENEROUS:
        return card.height - 20 * (card.price > 0)
    if style == names.BLOCKER:
        return card.lower - card.higher + 15 * (card.price > 0)
    return card.height + 20 * (card.price > 0)


@inner
def _taking(style: int, card: InTrick) -> float:
    is_sure = card.takes and (card.higher == 0 or card.behind == 0)
    if style == names.VOIDER:
        return 40 * is_sure - 5 * card.length - card.height
    if style == names.BLOCKER:  # holds its winners back, unless it is the last to play
        return 40 * (card.takes and card.behind == 0) + 2 * card.length - card.height
    if style == names.GENEROUS:  # spends its best card on any chance
        return card.height if card.takes else -card.height
    return 40 * is_sure - card.height


@inner
def habit_in_row(style: int, card: InRow) -> float:
    if style == names.LOW:
        return -card.rank
    if style == names.HIGH:
        return card.rank
    if style == names.VOIDER:
        return -10 * card.length + card.own
    if style == names.BLOCKER:
        return -10 * (card.freed + card.gaps * (card.own == 0)) + card.own
    if style == names.GENEROUS:
        return card.freed + card.gaps
    return 10 * card.opens_own - 5 * card.opens_others + card.own


@inner
def habit_in_giving(style: int, card: InRow) -> float:
    if style == names.GENEROUS:
        return -card.waits
    if style == names.BLOCKER:
        return card.waits - 3 * (card.freed + card.gaps + card.own)
    if style == names.CAUTIOUS:
        return abs(card.rank - SEVEN)
    return habit_in_row(style, card)
