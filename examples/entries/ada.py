"""An entry as a function: fantan check examples/entries/ada.py"""

import fantan


def choose(view):
    """Play the card that lies furthest from a seven."""
    return max(view.legal_actions, key=lambda action: (action != fantan.PASS, abs(action % 13 - 6)))
