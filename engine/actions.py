"""Checking the actions that callers and agents give, and saying what is wrong with one."""

from numbers import Integral
from operator import index
from typing import Any

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import PASS, Action, card_name, names_in, parse_card
from fantan.engine.compile.jit import inner, kernel
from fantan.engine.state import State
from fantan.support.arrays import Flags, Integers
from fantan.support.errors import IllegalMove, InputError, quoted

_INT64 = np.dtype(np.int64)
_PLAIN = frozenset({int, np.int64, np.int32})  # what most answers are


class NotAnAction(IllegalMove, TypeError):
    """A value of the wrong type, which may well stand for a legal action. So it never forfeits a game."""


def named_action(answer: Any) -> Action:
    """The action that an integer or a text names, also as the one element of an array or a tensor.

    Anything else raises IllegalMove.
    """
    if type(answer) in _PLAIN and 0 <= (action := index(answer)) <= PASS:
        return action
    value = answer.item() if hasattr(answer, "item") and set(getattr(answer, "shape", [0])) <= {1} else answer
    try:
        return parse_card(value)
    except InputError as error:
        is_integer = isinstance(value, Integral) and not isinstance(value, bool)
        is_name = isinstance(value, str) and not value.strip().isdecimal()
        if is_integer or is_name or value is None:
            raise IllegalMove(str(error)) from None
    raise NotAnAction(
        f"{quoted(answer)} is not a card: give one integer from 0 to 52 or a name like 7H, "
        f"not this {type(value).__name__}"
    )


def legal_action(state: State, answer: object) -> Action:
    """The same, if the mover may make it."""
    action = named_action(answer)
    if not state.item(s.LEGAL) >> action & 1:
        raise IllegalMove(why_illegal(state, action))
    return action


def action_array(actions: object, tables: int) -> Integers:
    """One action for each table, as kernels take them. Whether each is legal is not yet known."""
    if (
        type(actions) is np.ndarray
        and actions.dtype is _INT64
        and actions.shape == (tables,)
        and actions.flags.carray
    ):
        return actions
    try:
        array = np.asarray(actions)
    except ValueError:  # lists of unequal depth
        raise InputError(
            f"give one action for each of the {tables:,} tables, not {quoted(actions)}"
        ) from None
    if array.shape != (tables,):
        if array.shape != (tables, 1) or not hasattr(actions, "shape"):
            raise InputError(
                f"give one action for each of the {tables:,} tables, not the shape {array.shape}"
            )
        array = array[:, 0]  # a column, as `multinomial` and `gather` give
    if array.dtype.kind in "iu":
        return array.astype(np.int64)
    numbers = np.empty(tables, np.int64)
    for table, action in enumerate(actions if isinstance(actions, list | tuple) else array.tolist()):
        try:
            numbers[table] = named_action(action)
        except IllegalMove as error:
            raise type(error)(f"table {table}: {error}") from None
    return numbers


@kernel
def first_illegal(legal: Integers, actions: Integers) -> int:
    """The first table whose action is not in its set of legal ones, or -1."""
    return find_illegal(legal, actions)


@inner
def find_illegal(legal: Integers, actions: Integers) -> int:
    """`first_illegal`, for kernels."""
    all_legal = True
    for table in range(len(actions)):  # with no early exit, so that it is vectorised
        all_legal &= _is_legal(legal[table], actions[table])
    for table in range(0 if all_legal else len(actions)):
        if not _is_legal(legal[table], actions[table]):
            return table
    return -1


@inner
def _is_legal(legal: int, action: int) -> bool:
    """The action is any integer, and a shift by less than 0 or more than 63 is undefined."""
    return (action >> 6 == 0) & (legal >> (action & 63) & 1 == 1)


def are_illegal(legal: Integers, actions: Integers) -> Flags:
    return np.asarray((actions < 0) | (legal >> actions.clip(0, 63) & 1 == 0))


def why_illegal(state: State, action: Action) -> str:
    """The message for a refused action."""
    mover = int(state[s.MOVER])
    if mover == s.NOBODY:
        return "the game is over"
    legal = " ".join(names_in(int(state[s.LEGAL])))
    if not 0 <= action <= PASS:
        return f"{action} is not an action from 0 to 52; legal for seat {mover}: {legal}"
    if action == PASS:
        return f"seat {mover} may not pass now; legal: {legal}"
    refusal = "may not give" if state[s.PHASE] == s.GIVING else "may not play"
    fault = refusal if state[s.HAND + mover] >> action & 1 else "does not hold"
    return f"seat {mover} {fault} {card_name(action)}; legal: {legal}"
