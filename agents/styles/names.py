"""The styles by name and by number. A number is a place in `STYLES`, and is never stored."""

import numpy as np

TRAINING_STYLES = (
    "plain",
    "careless",
    "random",
    "low",
    "high",
    "voider",
    "blocker",
    "generous",
    "cautious",
    "reckoner",
    "sharp",
)
# These measure an agent against players that it never met. So nothing may be trained, chosen or tuned by
# them, and no search may expect them.
KEPT_OUT = ("counter", "hunter", "sprinter", "middler")
STYLES = TRAINING_STYLES + KEPT_OUT

PLAIN, CARELESS, RANDOM, LOW, HIGH, VOIDER, BLOCKER, GENEROUS, CAUTIOUS, RECKONER, SHARP = range(11)
COUNTER, HUNTER, SPRINTER, MIDDLER = range(len(TRAINING_STYLES), len(STYLES))
NO_STYLE = -1  # a seat that something else plays

SLIPS = np.zeros(len(STYLES))  # the chance of a uniformly random move in place of the style's own
SLIPS[CARELESS], SLIPS[RANDOM] = 0.15, 1.0
