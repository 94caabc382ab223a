"""An entry as a class, which may keep something from move to move."""

import fantan


class SameSuit:
    """Stays in the suit that it last played, if it can."""

    def reset(self, seed):
        self.suit = None

    def act(self, view):
        action = max(view.legal_actions, key=lambda card: (card != fantan.PASS, card // 13 == self.suit))
        self.suit = action // 13
        return action
