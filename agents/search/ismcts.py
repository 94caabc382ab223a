"""`ismcts`: one tree over the searcher's information sets, in which each seat seeks its own margin.

This is single-observer information-set MCTS, with availability counts, and two changes for small budgets.
All the root's actions are tried on the same worlds. Below the root, a bonus that fades with the visits
favours the move that `heuristic` would make with the cards of the world in play.
"""

from math import inf, log, sqrt

import numpy as np
from numpy.typing import NDArray

from fantan.agents.heuristic import heuristic_action
from fantan.agents.protocol import Actions, BatchedAgent, Keys
from fantan.agents.search.elimination import LATEST, LOOKS, add_world, leader, thin
from fantan.agents.search.rollouts import MAX_BUDGET, is_settled, roll_out, round_margin
from fantan.agents.search.root import begin_search, search_each
from fantan.engine import state as s
from fantan.engine.beliefs.counting import Plan, Ways
from fantan.engine.beliefs.sampling import sample_world
from fantan.engine.cards import ACTIONS, PASS, Action, Seat
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import bulk_kernel, inner
from fantan.engine.moves import play
from fantan.engine.rng import Key, derive
from fantan.engine.rows import asker
from fantan.engine.rules import Rules
from fantan.engine.state import State, States, copy_state
from fantan.support.arrays import Floats
from fantan.support.parsing import whole_number

Tree = NDArray[np.int32]  # a row for each node; its summed payoffs lie in a float array beside it

_LABEL, _ACTOR, _VISITS, _AVAILABLE, _PARENT, _FIRST_CHILD, _NEXT_SIBLING = range(7)
_ROOT = _NO_NODE = 0  # the root is nobody's child or sibling
_NODES = _LABEL  # the root has no label, so the tree's size is kept there

# In standard deviations of the payoff.
_EXPLORATION = 0.7
_HEURISTIC_BONUS = 1.5
_BONUS_VISITS = 100.0  # past these, the bonus falls with the square root of the visits
_PRIOR_VISITS = 4.0  # a child's mean starts as its siblings', with this weight


class IsmctsAgent(BatchedAgent):
    """Information-set Monte Carlo tree search to the end of the round.

    `iterations` is the most descents for a move; each of the distinct actions gets at least one.
    """

    def __init__(self, seed: int | None = None, iterations: int | str = 1500) -> None:
        super().__init__(seed)
        self.iterations = whole_number(iterations, "iterations", 1, MAX_BUDGET)

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        nodes = 2 * (self.iterations + ACTIONS)  # a descent adds a node, and another for a card drawn
        tree = np.empty((nodes, _NEXT_SIBLING + 1), np.int32), np.empty(nodes)
        return search_each(_search, states, keys, self.iterations, *tree)


@bulk_kernel
def _search(
    known: State,
    key: Key,
    iterations: int,
    plan: Plan,
    ways: Ways,
    race: Floats,
    world: State,
    trial: State,
    tree: Tree,
    payoffs: Floats,
) -> Action:
    seat = known[s.MOVER]
    favourite, candidates = begin_search(known, plan, ways, race)
    if candidates == 0:
        return favourite
    tree[_ROOT, _NODES], tree[_ROOT, _FIRST_CHILD] = 1, _NO_NODE
    worlds = done = looks = 0
    total = squares = 0.0
    while count(candidates) > 1 and (done == 0 or done + count(candidates) <= iterations):
        worlds += 1
        sample_world(known, seat, plan, ways, derive(key, worlds), world)
        spread = sqrt(max(squares / done - (total / done) ** 2, 0.0)) if done else 0.0
        untried = candidates
        while untried:
            copy_state(world, trial)
            _descend(tree, payoffs, trial, lowest(untried), max(spread, 0.01))
            margin = race[LATEST, lowest(untried)] = round_margin(trial, seat)
            total, squares, done = total + margin, squares + margin * margin, done + 1
            untried &= untried - 1
        add_world(race, candidates)
        if done * LOOKS // iterations > looks:
            looks = done * LOOKS // iterations
            candidates = thin(race, candidates, favourite, worlds)
    return leader(race, candidates, favourite)


@inner
def _descend(tree: Tree, payoffs: Floats, world: State, action: Action, spread: float) -> None:
    """Follow the tree from a root action until it grows, roll out, and pay each node its actor's margin."""
    searcher, node, size = world[s.MOVER], np.int64(_ROOT), tree[_ROOT, _NODES]
    is_secret = False
    while True:
        actor, hand = world[s.MOVER], world[s.HAND + searcher]
        if not is_secret:
            node = _child(tree, payoffs, node, action, actor)
        play(world, action)
        drawn = world[s.HAND + searcher] & ~hand if action == PASS else 0
        if drawn:  # the searcher sees its own draw, so each card leads to another information set
            node = _child(tree, payoffs, node, lowest(drawn), actor)
        if tree[_ROOT, _NODES] > size or is_settled(world):
            break
        # A gift between two others makes no node, or the searcher's later moves could depend on the card.
        is_secret = world[s.PHASE] == s.GIVING and searcher != world[s.MOVER] and searcher != asker(world)
        action = heuristic_action(world) if is_secret else _select(tree, payoffs, node, world, spread)
    roll_out(world)
    while node != _ROOT:
        tree[node, _VISITS] += 1
        payoffs[node] += round_margin(world, np.int64(tree[node, _ACTOR]))  # type: ignore[arg-type]
        node = np.int64(tree[node, _PARENT])


@inner
def _child(tree: Tree, payoffs: Floats, parent: np.int64, label: int, actor: Seat) -> np.int64:
    """The child with this label, made if there is none."""
    node = np.int64(tree[parent, _FIRST_CHILD])
    while node != _NO_NODE and tree[node, _LABEL] != label:
        node = np.int64(tree[node, _NEXT_SIBLING])
    if node == _NO_NODE:
        node = np.int64(tree[_ROOT, _NODES])
        tree[_ROOT, _NODES] += 1
        tree[node, _LABEL], tree[node, _ACTOR], tree[node, _PARENT] = label, actor, parent
        tree[node, _VISITS], tree[node, _AVAILABLE], payoffs[node] = 0, 1, 0.0
        tree[node, _FIRST_CHILD], tree[node, _NEXT_SIBLING] = _NO_NODE, tree[parent, _FIRST_CHILD]
        tree[parent, _FIRST_CHILD] = node
    return node


@inner
def _select(tree: Tree, payoffs: Floats, parent: np.int64, world: State, spread: float) -> Action:
    """Of the actions that are legal in this world, the one with the highest upper bound for its actor."""
    legal, favourite = world[s.LEGAL], heuristic_action(world)
    untried, visits, total = legal, 0, 0.0
    node = tree[parent, _FIRST_CHILD]
    while node != _NO_NODE:
        if legal >> tree[node, _LABEL] & 1:
            untried &= ~(1 << tree[node, _LABEL])
            tree[node, _AVAILABLE] += 1
            visits, total = visits + tree[node, _VISITS], total + payoffs[node]
        node = tree[node, _NEXT_SIBLING]
    if visits == 0 or count(legal) == 1 or untried >> favourite & 1:
        return favourite
    usual, bonus = total / visits, _HEURISTIC_BONUS / sqrt(1 + visits / _BONUS_VISITS)
    choice, best = lowest(untried), _EXPLORATION * sqrt(log(visits)) if untried else -inf
    node = tree[parent, _FIRST_CHILD]
    while node != _NO_NODE:
        if legal >> tree[node, _LABEL] & 1:
            tries = tree[node, _VISITS]
            bound = (payoffs[node] - tries * usual) / (tries + _PRIOR_VISITS) / spread
            bound += _EXPLORATION * sqrt(log(tree[node, _AVAILABLE]) / (tries + 1))
            bound += bonus if tree[node, _LABEL] == favourite else 0.0
            if bound > best:
                choice, best = tree[node, _LABEL], bound
        node = tree[node, _NEXT_SIBLING]
    return choice
