"""Drawing moves from a network's logits. Few slots are legal, so this is far quicker than a softmax."""

import numpy as np

from fantan.agents.neural.features.packing import legal_actions
from fantan.engine.compile.bits import lowest
from fantan.engine.compile.jit import bulk_kernel
from fantan.support.arrays import Bytes, Floats, Floats32, Integers


def drawn_slots(logits: Floats32, masks: Bytes, rng: np.random.Generator) -> tuple[Integers, Floats32]:
    """A legal slot for each row, and the logarithm of its chance, which is NaN if the logits are unfit."""
    slots, log_probs = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    logits, masks = np.ascontiguousarray(logits), np.ascontiguousarray(masks)
    _draw(logits, masks, rng.random(len(masks)), np.empty(masks.shape[1]), slots, log_probs)
    return slots, log_probs


@bulk_kernel
def _draw(
    logits: Floats32, masks: Bytes, draws: Floats, running: Floats, slots: Integers, log_probs: Floats32
) -> None:
    for row in range(len(masks)):
        legal = rest = legal_actions(masks[row])
        best, total = logits[row, lowest(legal)], 0.0
        while rest:
            best, rest = max(best, logits[row, lowest(rest)]), rest & rest - 1
        rest = legal
        while rest:
            total += np.exp(logits[row, lowest(rest)] - best)
            running[lowest(rest)], rest = total, rest & rest - 1
        while running[lowest(legal)] <= draws[row] * total and legal & legal - 1:
            legal &= legal - 1
        slots[row], log_probs[row] = lowest(legal), logits[row, lowest(legal)] - best - np.log(total)
