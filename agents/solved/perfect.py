"""`perfect`: the best margin against the best defence, where no card is hidden."""

import numpy as np

from fantan.agents.coverage import Limit, Limited, require_within
from fantan.agents.protocol import Actions, Keys, StatedAgent, require_turn
from fantan.agents.solved.minimax import Minimax
from fantan.engine.cards import Action
from fantan.engine.game import Game, View, game_from_deals, position_of
from fantan.engine.rules import Rules, has_gifts
from fantan.engine.state import State, States
from fantan.engine.view import known_state

_GAMES = ("fan_tan", "sjuan")
_MEMORY_BITS = 21


class Perfect(StatedAgent, Limited):
    """Plays Fan Tan and Sjuan for two. Among equally good moves it takes the one that `heuristic` prefers."""

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._minimax = Minimax(_MEMORY_BITS)

    @property
    def limit(self) -> Limit:
        return _limit

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        _require_open_cards(rules)
        return np.array([self._minimax.best_action(known) for known in states], np.int64)

    def value(self, view: View) -> int:
        """The margin with which the mover ends the game if both seats play perfectly from here."""
        return self._minimax.value(_known(view))

    def move_values(self, view: View) -> dict[Action, int]:
        """The same after each legal action."""
        known = _known(view)
        return {action: self._minimax.value(known, action) for action in view.legal_actions}

    def losses(self, game: Game) -> list[int]:
        """By seat, the points of margin that its moves so far gave away, each against the best move there."""
        _require_open_cards(game.rules)
        played, losses = position_of(game), [0, 0]
        replay = game_from_deals(game.rules, (played.first_deal,))
        for seat, action in played.history:
            if len(replay.legal_actions()) > 1:
                known = known_state(replay.view(seat))
                losses[seat] += self._minimax.value(known) - self._minimax.value(known, action)
            replay.apply(action)
        return losses


def _known(view: View) -> State:
    _require_open_cards(view.rules)
    require_turn(view)
    return known_state(view)


def has_open_cards(rules: Rules) -> bool:
    """Whether `perfect` plays by these rules."""
    return _limit(rules) is None


def _require_open_cards(rules: Rules) -> None:
    require_within(_limit, rules, "perfect")


def _limit(rules: Rules) -> str | None:
    if rules.game not in _GAMES or rules.players != 2:
        return (
            f"plays only {' and '.join(_GAMES)} for two, where no card is hidden, and not "
            f"{rules.game} for {rules.players}"
        )
    if has_gifts(rules):
        return "cannot solve a game with stuck=ask, where the cards that change hands make too many positions"
    return None
