"""Taking a round back to before its first move."""

from fantan.engine import state as s
from fantan.engine.compile.jit import inner
from fantan.engine.history import dealt_to
from fantan.engine.rounds import open_round, start_round
from fantan.engine.state import State, copy_state


@inner
def rewind(world: State, past: State) -> None:
    """Make `past` this world as it was before the round's first move."""
    copy_state(world, past)
    for seat in range(world[s.PLAYERS]):
        past[s.SCORE + seat] = world[s.SCORE_BEFORE + seat]
    start_round(past)  # clears the table; the cards that it deals are replaced
    for word in range(s.STOCK, s.KEY):
        past[word] = world[word]
    for seat in range(world[s.PLAYERS]):
        past[s.HAND + seat] = dealt_to(world, seat)
    open_round(past)
