"""The records of many finished games at once, as JSON Lines. Each is what `game.record()` gives.

A kernel spells the lists of cards and numbers, which are nearly all of the text. They fill the gaps in forms.
"""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import ACTIONS, Action, card_name
from fantan.engine.compile.bits import lowest
from fantan.engine.compile.jit import inner, kernel
from fantan.engine.game import RECORD_FORMAT
from fantan.engine.history import dealt_to
from fantan.engine.log import move_at
from fantan.engine.rows import first_stock_size, stock_card
from fantan.engine.rules import Rules
from fantan.engine.state import State, States
from fantan.support.arrays import Bytes, Integers

_NAMES = np.array([f'"{card_name(action)}",' for action in range(ACTIONS)], "S8")[:, None].view(np.int8)
_OPEN, _CLOSE, _COMMA, _MINUS, _ZERO, _FIELD_END = b"[],-0\n"
_ROOM_FOR_A_MOVE = len('"pass",')
_ROOM_FOR_A_ROUND = 1024  # 52 cards take 260 bytes, and 8 points, 8 scores and 8 winners at most 360


def record_lines(rules: Rules, games: States, agents: Sequence[Sequence[str]]) -> bytes:
    """By game, `games` has the state in which each round ended, and then rows of zeros."""
    lengths = (games[:, :, s.WINNERS] != 0).argmax(axis=1) + 1
    room = _ROOM_FOR_A_ROUND * lengths.sum() + _ROOM_FOR_A_MOVE * games[:, :, s.MOVES].sum()
    text = np.empty(room, np.int8)
    *fields, _ = text[: _spell_fields(games, lengths, text)].tobytes().split(b"\n")
    start = f'{{"format":{RECORD_FORMAT},"game":{_json(rules.game)},"players":{rules.players}'
    start += f',"rules":{_json(rules.options)}'
    rounds = [_round_form(rules, number) for number in range(lengths.max())]

    @cache
    def form(names: tuple[str, ...], length: int) -> bytes:
        played = ",".join(rounds[:length])
        return f'{start},"agents":{_json(names)},"rounds":[{played}],"scores":%b,"winners":%b}}\n'.encode()

    return b"".join(map(form, map(tuple, agents), lengths.tolist())) % tuple(fields)


def _round_form(rules: Rules, number: int) -> str:
    sheet, index = divmod(number, len(rules.rounds))
    which = _json(rules.rounds[index]) + (f',"sheet":{sheet}' if rules.get("tie") == "replay" else "")
    return f'{{"round":{which},"dealer":%b,"hands":%b,"stock":%b,"moves":%b,"points":%b}}'


def _json(value: object) -> str:
    """For a form, in which a name's % must stay text."""
    return json.dumps(value, separators=(",", ":")).replace("%", "%%")


@kernel
def _spell_fields(games: States, lengths: Integers, text: Bytes) -> int:
    """A line for each gap in the forms. This and its pieces return where the text now ends."""
    at = 0
    for game in range(len(games)):
        for number in range(lengths[game]):
            at = _put_round(text, at, games[game, number])
        last = games[game, lengths[game] - 1]
        at = _put(text, at, _OPEN)
        for seat in range(last[s.PLAYERS]):
            at = _put_number(text, at, last[s.SCORE + seat])
        at = _put(text, _end_list(text, at), _OPEN)
        for seat in range(last[s.PLAYERS]):
            if last[s.WINNERS] >> seat & 1:
                at = _put_number(text, at, seat)
        at = _end_list(text, at)
    return at


@inner
def _put_round(text: Bytes, at: int, state: State) -> int:
    at = _put(text, _put(text, at, _ZERO + state[s.DEALER]), _FIELD_END)
    at = _put(text, at, _OPEN)
    for seat in range(state[s.PLAYERS]):
        at, hand = _put(text, at, _OPEN), dealt_to(state, seat)
        while hand:
            at = _put_name(text, at, lowest(hand))
            hand &= hand - 1
        at = _put(text, _close(text, at), _COMMA)
    at = _put(text, _end_list(text, at), _OPEN)
    for place in range(first_stock_size(state) - 1, -1, -1):
        at = _put_name(text, at, stock_card(state, place))
    at = _put(text, _end_list(text, at), _OPEN)
    for place in range(state[s.MOVES]):
        at = _put_name(text, at, move_at(state, place)[1])
    at = _put(text, _end_list(text, at), _OPEN)
    for seat in range(state[s.PLAYERS]):
        at = _put_number(text, at, state[s.SCORE + seat] - state[s.SCORE_BEFORE + seat])
    return _end_list(text, at)


@inner
def _put(text: Bytes, at: int, character: int) -> int:
    text[at] = character
    return at + 1


@inner
def _put_name(text: Bytes, at: int, action: Action) -> int:
    """With a comma after it, as after a number."""
    for character in _NAMES[action]:
        if not character:
            break
        at = _put(text, at, character)
    return at


@inner
def _put_number(text: Bytes, at: int, number: int) -> int:
    if number < 0:
        at, number = _put(text, at, _MINUS), -number
    unit = 1
    while unit <= number // 10:
        unit *= 10
    while unit:
        at = _put(text, at, _ZERO + number // unit % 10)
        unit //= 10
    return _put(text, at, _COMMA)


@inner
def _close(text: Bytes, at: int) -> int:
    """The bracket takes the place of the last member's comma."""
    return _put(text, at - (text[at - 1] == _COMMA), _CLOSE)


@inner
def _end_list(text: Bytes, at: int) -> int:
    return _put(text, _close(text, at), _FIELD_END)
