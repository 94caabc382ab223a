"""OpenSpiel's game and state classes over the engine, and each game's registration."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any, NoReturn

import numpy as np

from fantan.configs.named_rules import named_rules
from fantan.engine.cards import ACTIONS, CARDS, Action, Seat
from fantan.engine.encoding.layout import layout_for
from fantan.engine.game import View
from fantan.engine.options import GAMES, SPECS, player_count, read_options
from fantan.engine.rules import Rules, every_option, most_moves, warn_of_idle_options
from fantan.envs.forfeits import forfeit_total
from fantan.envs.openspiel.chance import Node, resampled_path
from fantan.envs.openspiel.observers import KEPT_NODES, Observer, RecallObserver
from fantan.envs.openspiel.parameters import options_of, parameters_of
from fantan.envs.rewards import MARGIN, POINTS, REWARDS
from fantan.support.errors import InputError
from fantan.support.extras import require_extra
from fantan.support.parsing import choose
from fantan.support.text import FilePath

require_extra("openspiel", "pyspiel")

import pyspiel  # noqa: E402

_DEFAULT_REWARD = "margin"  # the zero-sum one, which OpenSpiel's solvers expect
_BY_RULES = "auto"  # stands for the default layout, since a parameter cannot be None
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_UTILITIES = {
    "points": pyspiel.GameType.Utility.GENERAL_SUM,
    "margin": pyspiel.GameType.Utility.ZERO_SUM,
    "win": pyspiel.GameType.Utility.CONSTANT_SUM,
}
_child = lru_cache(KEPT_NODES)(Node.child)


def load_game(
    game: FilePath,
    players: int | None = None,
    reward: str = _DEFAULT_REWARD,
    *,
    layout: str | None = None,
    **options: Any,
) -> "SpielGame":
    """An OpenSpiel game, from the arguments of `fantan.make`."""
    return SpielGame(named_rules(game, players, options), reward, layout)


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """One choice of rules and reward. Games come from `load_game` or `pyspiel.load_game`."""

    def __init__(self, rules: Rules, reward: str, layout: str | None = None) -> None:
        self.rules = rules
        self.reward = reward = choose(reward, REWARDS, "reward")
        self._layout = layout_for(rules, layout)
        self._root = Node.root(rules)
        low, high = _payoff_range(rules, reward)
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=CARDS,
            num_players=rules.players,
            min_utility=low,
            max_utility=high,
            utility_sum={"margin": 0.0, "win": 1.0}.get(reward),
            max_game_length=rules.most_rounds * most_moves(rules),  # it bounds the moves of chance too
        )
        parameters = parameters_of({"players": rules.players, "reward": reward, **every_option(rules)})
        if self._layout is not layout_for(rules):
            parameters["layout"] = self._layout.version
        super().__init__(_game_type(rules.game, reward), info, parameters)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def state_from(self, view: View) -> "SpielState":
        """A state in which the seat has this view. Its hidden cards are made up from the view alone."""
        rng, is_first_round = np.random.default_rng(0), view.round_index == 0
        state = SpielState(self) if is_first_round else _LaterRound(self)
        state._node = Node(view.sample(rng))
        return state.resample_from_infostate(view.seat, rng.random) if is_first_round else state

    def make_py_observer(self, kind: Any = None, params: Mapping[str, Any] | None = None) -> Observer | None:
        """One seat's observer, with or without perfect recall. None, as in OpenSpiel, for other kinds."""
        if params:
            raise InputError(f"the observers take no parameters, not {', '.join(params)}")
        if not isinstance(kind, pyspiel.IIGObservationType):  # OpenSpiel's C++ passes the parameters here
            return Observer(self.rules, self._layout)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return (RecallObserver if kind.perfect_recall else Observer)(self.rules, self._layout)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.rules, self.reward, self._layout.version)

    def __deepcopy__(self, memo: object) -> "SpielGame":
        return self


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A position with all its cards. Give agents a `view`, never the state."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._node = game._root

    def current_player(self) -> int:
        if self._node.is_chance:
            return _CHANCE
        mover = self._node.game.current_player
        return _TERMINAL if mover is None else mover

    def is_terminal(self) -> bool:
        return self._node.game.is_over

    def _legal_actions(self, player: Seat) -> list[Action]:
        return self._node.game.legal_actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self._node.chances()

    def _apply_action(self, action: int) -> None:
        self._node = _child(self._node, action)

    def _action_to_string(self, player: int, action: int) -> str:
        return self._node.describe(action) if player == _CHANCE else self._node.describe_move(action)

    def returns(self) -> list[float]:
        return self._node.payoffs(self.get_game().reward)

    def view(self, player: Seat) -> View:
        """What this seat knows of the round in play, as fantan's agents take it."""
        if self._node.is_chance:
            raise InputError("chance is to move, and a seat has a view only once its cards are dealt")
        return self._node.game.view(player)

    def resample_from_infostate(self, player: Seat, sampler: Callable[[], float]) -> "SpielState":
        """A state that this seat cannot tell from this one, with a history that leads to it."""
        rng = np.random.default_rng([int(sampler() * 2**53) for _ in range(2)])
        return _replay(self.get_game(), resampled_path(self._node, self._node.checked(player), rng))

    def __str__(self) -> str:
        return str(self._node)

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self.get_game(), self.history())

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()


class _LaterRound(SpielState):
    """A state from a view, which shows the earlier rounds' scores and not their play."""

    def _forgotten(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise InputError(
            "a view holds only the round in play, so after the first round a policy can read observations, "
            "but no information state or history"
        )

    information_state_string = information_state_tensor = resample_from_infostate = _forgotten
    history = full_history = history_str = _forgotten


def _replay(game: SpielGame, actions: Iterable[int]) -> SpielState:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def _payoff_range(rules: Rules, reward: str) -> tuple[float, float]:
    """Safe bounds, not tight ones. A forfeit pays one less than the lower bound."""
    least_points, least_margin = (forfeit_total(rules, kind) + 1 for kind in (POINTS, MARGIN))
    ranges = {"points": (least_points, least_points - least_margin), "margin": (least_margin, -least_margin)}
    return ranges.get(reward, (0.0, 1.0))


def _from_parameters(game: str, parameters: Mapping[str, Any]) -> SpielGame:
    options = options_of(parameters)
    reward, layout = options.pop("reward", _DEFAULT_REWARD), options.pop("layout", _BY_RULES)
    rules = Rules.from_options(game, options.pop("players", None), options)
    warn_of_idle_options(rules, read_options(game, options))
    return SpielGame(rules, reward, None if layout == _BY_RULES else layout)


def _game_type(game: str, reward: str) -> Any:
    spec = SPECS[game]
    settings = {"players": player_count(game, None), "reward": _DEFAULT_REWARD, "layout": _BY_RULES}
    return pyspiel.GameType(
        short_name=f"fantan_{game}",
        long_name=f"fantan: {game}",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=_UTILITIES[reward],
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=spec.max_players,
        min_num_players=spec.min_players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters_of({**settings, **spec.defaults}),
        default_loadable=game in GAMES,
    )


def _register(game: str) -> None:
    factory = partial(_from_parameters, game)
    # OpenSpiel drops its reference after Python has shut down, and aborts if that was the last one.
    vars(factory)["keep_alive"] = factory
    pyspiel.register_game(_game_type(game, _DEFAULT_REWARD), factory)


for _game in SPECS:
    _register(_game)
