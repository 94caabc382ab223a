"""A bot as a Python class: fantan match examples/class_bot.py:LowestCard random"""


class LowestCard:
    """Plays its lowest legal card, counting the ace as low."""

    def act(self, view):
        return min(view.legal_actions, key=lambda action: (action == 52, action % 13))
