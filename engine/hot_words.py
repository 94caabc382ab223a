"""Prefetching the words of a state that a step reads. A batch only writes to the log, and leaves it out."""

from fantan.engine import state as s
from fantan.engine.compile.prefetch import prefetcher

fetch_state = prefetcher((8 * s.BUSY, 8 * s.WINNERS), (8 * s.HAND, 8 * s.LOG))
# The further words that the layout v1 shows.
fetch_state_for_v1 = prefetcher((0, 8 * s.STOCK), (8 * s.NO_LEAD, 8 * s.BUSY))
# A training step also reads the round's moves so far.
fetch_state_and_log = prefetcher((8 * s.BUSY, 8 * s.LOG + 128))
