"""Telling real observations from changed ones, by the laws that tie their parts together."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.agents.neural.layouts import BY_SIZE
from fantan.engine.cards import CARDS, HIDDEN, PASS
from fantan.engine.encoding.layout import OBSERVATION, Layout


def contradiction(parts: dict[str, NDArray[Any]]) -> str | None:
    """Why no game could have shown this to its mover, if so. Each part has a row for every table."""
    if any((part % 1 != 0).any() for part in parts.values()):
        return "the numbers are not whole"
    return next((fault for fault, holds in _laws(parts) if not np.all(holds)), None)


def always_one_hot(layout: Layout) -> tuple[str, str]:
    return ("round", "scoring") if layout is OBSERVATION else ("kind", "phase")


def _laws(parts: dict[str, NDArray[Any]]) -> Iterator[tuple[str, Any]]:
    """Each law may rely on those before it."""
    vectors = parts["observation"].astype(np.int64)
    layout = BY_SIZE[vectors.shape[1]]
    yield "the numbers are out of range", (vectors >= layout.low) & (vectors <= layout.high)
    seen = {name: vectors[:, part] for name, part in layout.items()}
    total = {name: part.sum(axis=1) for name, part in seen.items()}
    hand, table, trick = seen["hand"], seen["table"], seen["trick"]
    played_by = seen["seats"].reshape(len(vectors), -1, CARDS) == 1
    for name in always_one_hot(layout):
        yield f"`{name}` is not one-hot", total[name] == 1
    yield "another seat is to move", total["mover"] == 0
    yield "`hand_sizes` does not count `hand`", total["hand"] == seen["hand_sizes"][:, 0]
    yield "a card in `hand` or `open` is out of play", (hand | seen["open"]) * table == 0
    yield "`seats` does not agree with `table`", played_by.sum(axis=1) == (table == 1)
    yield "cards are missing", total["hand_sizes"] + total["stock_size"] == (table == 0).sum(axis=1)
    yield "`trick_size` does not count `trick`", np.abs(trick).sum(axis=1) == total["trick_size"]
    yield "no one card wins `trick`", (trick == 1).sum(axis=1) == (total["trick_size"] > 0)
    is_trick_round = seen["kind"][:, 0] == 1 if "kind" in seen else seen["round"][:, :4].any(axis=1)
    yield "no card is `open`", is_trick_round | (total["open"] > 0)
    in_trick = (table == 1).sum(axis=1) % total["players"]
    yield "`trick` does not agree with `table`", total["trick_size"] == in_trick * is_trick_round
    card_points = (seen["round"][:, 1:3] * seen["points"][:, 1:3]).sum(axis=1)  # for a club or a queen
    agree = np.abs(seen["penalty"]).max(axis=1) == np.abs(card_points)
    if layout is OBSERVATION:  # a contract has points of its own
        yield "`penalty` does not agree with `points`", agree
    if "action_mask" in parts:
        masks = parts["action_mask"]
        yield (
            "`action_mask` is no mask of `hand`",
            np.isin(masks, (0, 1)).all() and (masks[:, :CARDS] <= hand),
        )
    if "history" in parts:
        movers, actions, drawn = np.moveaxis(parts["history"].astype(np.int64), 2, 0)
        yield "`history` is not a list of moves", np.diff((actions < 0).astype(int)) >= 0
        yield (
            "`history` is out of range",
            (movers < played_by.shape[1]) & ((actions <= PASS) | (actions == HIDDEN)),
        )
        tables, _ = is_card = np.nonzero((actions >= 0) & (actions < PASS) & (drawn != actions))  # no gift
        listed = np.zeros_like(played_by)
        listed[tables, movers[is_card], actions[is_card]] = True
        yield "`history` does not agree with `seats`", listed == played_by
