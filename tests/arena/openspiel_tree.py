"""A small game's whole tree, written once in Gambit's format, in which OpenSpiel's C++ can solve it.

That is many times faster than letting OpenSpiel walk the Python game. Forced moves are left out, and a
branch in which nobody has a choice becomes one leaf with its expected margins; neither changes any value.
"""

from functools import cache

import numpy as np
import pyspiel

from fantan.agents.driver import driver_for
from fantan.agents.loading import agent_from
from fantan.arena.exploitability import NashConv
from fantan.engine.game import View, live_state, mover_view
from fantan.engine.rules import Rules
from fantan.envs.openspiel.chance import Node

Margins = list[float]


def openspiel_nash_conv(agent, **options):
    """By OpenSpiel's best responses, on every history. The walk is judged and timed against this."""
    return GameTree(Rules(**options)).nash_conv(agent)


class GameTree:
    """In `text`, an information set's name is its place in `views`, and an action's among the legal ones."""

    def __init__(self, rules: Rules, dealer: int | None = None) -> None:
        self.histories = 0
        self.views: list[View] = []
        self._labels: list[dict[str, str]] = [{} for _ in range(rules.players)]
        seats = " ".join(f'"{seat}"' for seat in range(rules.players))
        self._lines = [f'EFG 2 R "{rules.game}" {{ {seats} }}']
        self._write(Node.root(rules) if dealer is None else Node.root(rules).child(dealer))
        self.text = "\n".join(self._lines) + "\n"
        self._lines.clear()

    def nash_conv(self, agent) -> NashConv:
        driver, game = driver_for(agent_from(agent, 0)), pyspiel.load_efg_game(self.text)
        rows = pyspiel.UniformRandomPolicy(game).policy_table()
        for name in rows:
            view = self.views[int(name.rpartition("-")[2])]  # OpenSpiel puts its own numbers before the name
            chances = driver.chances(view) if driver.has_policy else {driver.move(view): 1.0}
            rows[name] = [(at, chances.get(action, 0.0)) for at, action in enumerate(view.legal_actions)]
        policy, root = pyspiel.TabularPolicy(rows), game.new_initial_state()
        gains = tuple(
            pyspiel.TabularBestResponse(game, seat, policy).value_from_state(root) - value
            for seat, value in enumerate(pyspiel.expected_returns(root, policy, -1, True))
        )
        return NashConv(sum(gains), gains, self.histories, len(self.views))

    def _write(self, node: Node) -> Margins | None:
        """Add the node's branch. If it became a leaf, return its margins."""
        self.histories += 1
        if node.is_chance:
            return self._write_chance(node)
        actions = node.game.legal_actions()
        if not actions:
            return self._write_leaf(node.payoffs("margin"))
        if len(actions) == 1:
            return self._write(node.child(actions[0]))
        names = " ".join(f'"{index}"' for index in range(len(actions)))
        self._lines.append(f'p "" {self._label(_movers_view(node))} {{ {names} }} 0')
        for action in actions:
            self._write(node.child(action))
        return None

    def _label(self, view: View) -> str:
        """The seat, the set's number among that seat's, both from 1, and the set's name."""
        labels, key = self._labels[view.seat], view.key()
        if key not in labels:
            labels[key] = f'{view.seat + 1} {len(labels) + 1} "{len(self.views)}"'
            self.views.append(view)
        return labels[key]

    def _write_chance(self, node: Node) -> Margins | None:
        outcomes, chances = zip(*node.chances(), strict=True)
        start = len(self._lines)
        names = " ".join(f'"{index}" {chance!r}' for index, chance in enumerate(chances))
        self._lines.append(f'c "" {start} "" {{ {names} }} 0')
        branches = [self._write(node.child(outcome)) for outcome in outcomes]
        leaves = [margins for margins in branches if margins is not None]
        if len(leaves) < len(branches):
            return None
        del self._lines[start:]
        return self._write_leaf(np.dot(chances, leaves).tolist())

    def _write_leaf(self, margins: Margins) -> Margins:
        self._lines.append(f't "" {len(self._lines)} "" {{ {" ".join(map(repr, margins))} }}')
        return margins


tree_of = cache(GameTree)  # writing a tree takes longer than judging an agent on it


def _movers_view(node: Node) -> View:
    return mover_view(node.game.rules, live_state(node.game))
