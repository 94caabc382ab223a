"""What the searches share: playing a world to the round's end, and which moves are worth trying."""

from fantan.agents.heuristic import heuristic_action
from fantan.engine import state as s
from fantan.engine.cards import ACES, Action, Card, CardSet, Seat
from fantan.engine.compile.bits import beating, count, lowest
from fantan.engine.compile.jit import inner
from fantan.engine.moves import is_trick_round, play
from fantan.engine.state import State, has
from fantan.engine.tricks import cards_cost, trick_number, trick_points

MAX_BUDGET = 1_000_000  # worlds or iterations for one move


@inner
def is_settled(state: State) -> bool:
    """Whether no point of this round is still to be won or lost."""
    if state[s.MOVER] == s.NOBODY:
        return True
    if not is_trick_round(state) or state[s.PENALTY_CARDS] & (~state[s.TABLE] | state[s.TRICK]):
        return False
    if count(state[s.SWEEPERS]) == 1:  # the sweep is paid after the last trick
        return False
    if not has(state, s.UNEVEN_POINTS):
        return bool(state[s.TRICK_POINTS] == 0)
    number, tricks = trick_number(state), count(state[s.DECK]) // state[s.PLAYERS]
    while number < tricks and trick_points(state, number) == 0:
        number += 1
    return bool(number == tricks)


@inner
def roll_out(world: State) -> None:
    """Settle the round with `heuristic` in every seat. No seat looks at another's cards."""
    while not is_settled(world):
        play(world, heuristic_action(world))


@inner
def round_margin(state: State, seat: Seat) -> float:
    """The other seats' mean points in this round, minus the seat's own."""
    total = 0
    for other in range(state[s.PLAYERS]):
        total += state[s.SCORE + other] - state[s.SCORE_BEFORE + other]
    own = state[s.SCORE + seat] - state[s.SCORE_BEFORE + seat]
    return float((total - state[s.PLAYERS] * own) / (state[s.PLAYERS] - 1))


@inner
def distinct_actions(state: State, favourite: Action) -> CardSet:
    """The legal actions, with one card for each run of cards that would do the same. `favourite` is kept."""
    legal: CardSet = state[s.LEGAL]
    if not is_trick_round(state):
        return legal
    in_play = state[s.DECK] & ~state[s.TABLE] | state[s.TRICK]
    distinct = 0
    while legal:
        run, card = 0, lowest(legal & ~ACES if legal & ~ACES else legal)
        price = _price(state, card)
        while legal >> card & 1 and _price(state, card) == price:
            run |= 1 << card
            legal &= ~run
            higher = beating(card) & in_play
            if higher:
                card = lowest(higher & ~ACES if higher & ~ACES else higher)
        distinct |= 1 << favourite if run >> favourite & 1 else run & -run
    return distinct


@inner
def _price(state: State, card: Card) -> tuple[int, int]:
    """Whether it has points, and how many. Those also decide whether a sweep needs it."""
    return state[s.PENALTY_CARDS] >> card & 1, cards_cost(state, 1 << card)


@inner
def rivals_of(state: State, favourite: Action) -> CardSet:
    """The actions worth trying beside this one."""
    return 0 if is_settled(state) else distinct_actions(state, favourite) & ~(1 << favourite)
