"""Three kept-out styles, which play by the maxims of the card table."""

from fantan.agents.styles.facts import InRow, InTrick
from fantan.engine.cards import SEVEN
from fantan.engine.compile.jit import inner


@inner
def hunter_in_trick(card: InTrick) -> float:
    """Smoke the dear cards out by leading under them. Where tricks pay, drive out the others' top cards."""
    if card.stake < 0:
        if card.leads:
            has_winners_to_make = card.higher == 1 and card.length > 2
            return 30 * has_winners_to_make + 20 * (card.higher == 0) + card.length - 0.5 * card.height
        if card.takes and (card.behind <= 1 or card.higher == 0):  # second hand low, third hand high
            return 30 + (card.height if card.behind and card.follows else -card.height)
        return card.length - 2 * card.height
    if card.leads:
        is_hunting = card.price_above > 0 and card.price_below <= 0 and card.lower < card.higher
        return 12 * is_hunting + card.higher - 3 * card.lower - 20 * (card.higher == 0)
    if card.takes:
        return -40 - 5 * card.price + (card.height if card.behind == 0 else -card.height)
    return 10 * card.price + card.lower - 2 * card.guards * (not card.follows) + 0.1 * card.height


@inner
def hunter_in_row(card: InRow) -> float:
    """Head for the hand's most distant card. With none to head for, keep the sevens and their neighbours."""
    return 10 * (card.gaps + card.own) + abs(card.rank - SEVEN)


@inner
def sprinter_in_trick(card: InTrick, players: int) -> float:
    """Spend the high cards while everyone still follows suit and nothing dear can fall, and then lie low."""
    is_fresh = card.lower + card.higher + (players - 1 - card.behind) >= 2 * players
    if card.stake < 0:
        is_worth_a_try = card.takes and (card.higher == 0 or card.behind == 0 or card.higher + is_fresh <= 1)
        return 40 - card.height - card.length * card.leads if is_worth_a_try else -card.height
    if not card.takes:
        return 20 + card.height + 15 * (card.price > 0) - 2 * card.length
    is_free = card.cost <= 0 and (card.behind == 0 or (is_fresh and card.price_below <= 0))
    if is_free:
        return 40 + card.height
    return card.height - 3 * card.cost if card.behind == 0 else 2 * card.higher - card.lower - 3 * card.cost


@inner
def sprinter_in_row(card: InRow, turns_left: int) -> float:
    """Early on, open the suits in which it is long. Near the end, give the others nothing."""
    if turns_left > 5:
        return 3 * card.own + card.length + card.gaps - card.opens_others
    return 4 * (card.gaps > 0) - 3 * card.opens_others - 0.1 * card.freed


@inner
def middler_in_trick(card: InTrick) -> float:
    """Middle cards neither win nor lose when one wants them to: spend those, and keep both ends."""
    from_middle = abs(card.lower - card.higher)
    if card.stake < 0:
        if card.leads:
            return 6 * (card.higher == 0) - abs(card.higher - 2) + 0.5 * card.length - 0.1 * card.height
        return 30 - card.height if card.takes and card.higher <= card.behind else -card.lower
    if card.leads:
        return -abs(2 * card.lower + 2 - card.higher) - card.lower - 8 * (card.price > 0)
    if card.takes:
        return -30 - 10 * (card.price > 0) + (card.height if card.behind == 0 else -from_middle)
    is_bare = card.guards == 0 and card.lower > card.higher
    return 20 * (card.price > 0) + 6 * is_bare + card.lower + 0.1 * card.height


@inner
def middler_in_row(card: InRow) -> float:
    """Go by the share of the waiting cards that are its own. One that nothing waits for is a spare move."""
    waiting = card.own + card.gaps + card.freed
    return (card.own + 0.5 * card.gaps) / waiting - 0.01 * card.freed if waiting else 0.25


@inner
def kept_out_gift(card: InRow) -> float:
    """The card with the longest way to go, unless the hand has others behind it."""
    return 2 * card.waits + 0.1 * abs(card.rank - SEVEN) - 20 * (card.own > 0)
