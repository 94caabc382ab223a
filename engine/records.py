"""Records: reading them from JSON Lines, and replaying them through the rules."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from fantan.engine import state as s
from fantan.engine.cards import PASS, card_name
from fantan.engine.damage import sound_only
from fantan.engine.deals import read_deals
from fantan.engine.game import RECORD_FORMAT, Game, game_from_deals, live_state, round_states
from fantan.engine.history import MOST_MOVES
from fantan.engine.options import ALIASES, SPECS
from fantan.engine.position import Position
from fantan.engine.record_files import parse_json, record_texts
from fantan.engine.rules import Rules, contracts_of
from fantan.engine.typed_cards import listed, read_moves
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.parsing import check_format, choose, fold, whole_number, with_known_keys
from fantan.support.text import FilePath, blaming, place

Record = dict[str, Any]

LONGEST_AGENT_NAME = 4096
_MOST_POINTS = 10**6

_RECORD_KEYS = ("format", "game", "players", "rules", "agents", "rounds", "scores", "winners")
_ROUND_KEYS = ("round", "sheet", "dealer", "hands", "stock", "moves", "points")
_KEY_OF_A_RECORD = re.compile(r"""["'] *(hands|winners) *["'] *:|^\{"format": ?1, ?"game"\W""", re.I)
_NO_RECORD = "this is no game record; open a file that --records or the table saved, not packed in an archive"


def read_records(path: FilePath) -> Iterator[Record]:
    """Stream the games of a file, each spelt as `game.record()` spells it.

    The form, rules and deals are checked here; `replay_record` checks the moves and scores. A damaged game
    is skipped with a warning, if the file has a sound one.
    """
    for _, checked in checked_lines(path):
        yield checked.as_dict()


def replay_record(record: Mapping[str, Any]) -> Iterator[Game]:
    """An independent game for each position of a record: before each move, and after the last.

    Raises a ValueError at the first wrong move or score.
    """
    for game, _ in CheckedRecord(record).positions():
        yield game.clone()


def parse_record(text: str) -> Record:
    """One record from its JSON text, checked as by `read_records`."""
    return CheckedRecord(parse_json(text)).as_dict()


def checked_lines(path: FilePath, *, strict: bool = False) -> Iterator[tuple[int, "CheckedRecord"]]:
    """Each record of a file, with the number of the line on which it starts.

    One that cannot be read is skipped with a warning, unless `strict`, or unless the file has no other.
    """
    has_any = False
    for entry in sound_only(_records_or_faults(path, strict), path):
        has_any = True
        yield entry
    if not has_any:
        raise InputError(f"{place(path)} holds no records")


def _records_or_faults(path: FilePath, strict: bool) -> Iterator[tuple[int, "CheckedRecord"] | InputError]:
    for index, (number, text) in enumerate(record_texts(path)):
        try:
            yield number, CheckedRecord(parse_json(text))
        except InputError as error:
            is_foreign = index == 0 and not looks_like_a_record(text)
            fault = InputError(f"{place(path, number)}: {_NO_RECORD if is_foreign else error}")
            if strict or isinstance(error, _NewerFormat):
                raise fault from None
            yield fault


def looks_like_a_record(text: str) -> bool:
    return bool(_KEY_OF_A_RECORD.search(text))


def require_records(content: bytes) -> None:
    """Refuse another kind of file, to which advice on commas or encodings would do no good."""
    if not looks_like_a_record(content.replace(b"\0", b"").decode("latin-1")):  # UTF-16 matches too
        raise InputError(_NO_RECORD)


class _NewerFormat(InputError):
    """It is not damaged, so it is never skipped."""


class CheckedRecord:
    """A record whose form, rules and deals are right. Its moves and scores are checked as it is played."""

    def __init__(self, record: object) -> None:
        if not isinstance(record, Mapping):
            raise InputError(f"a record is a JSON object with game and rounds, not {quoted(record)}")
        parts = with_known_keys(record, _RECORD_KEYS, "key", keep_others=True)
        number = whole_number(parts.get("format", 1), "format", 1, 10**9)
        try:
            check_format(number, RECORD_FORMAT, "record")
        except InputError as error:
            raise _NewerFormat(str(error)) from None
        _require(parts, _RECORD_KEYS, ("game", "rounds", "scores", "winners"), "record")
        self.rules = _read_rules(parts)
        players = self.rules.players
        self.agents = _read_agents(parts.get("agents"), players)
        self.scores = _by_seat(parts["scores"], "scores", players)
        winners = listed(parts["winners"], "winners")
        self.winners = sorted(whole_number(seat, "a winner's seat", 0, players - 1) for seat in winners)
        entries = listed(parts["rounds"], "rounds")
        if not 1 <= len(entries) <= self.rules.most_rounds:
            raise InputError(
                f"there are {len(entries):,} rounds, but this game has 1 to {self.rules.most_rounds}"
            )
        self.rounds = [self._read_round(index, entry) for index, entry in enumerate(entries)]
        self.deals = read_deals(self.rules, [entry.pop("deal") for entry in self.rounds])
        self._others = {key: value for key, value in parts.items() if key not in _RECORD_KEYS}

    def _read_round(self, index: int, entry: object) -> dict[str, Any]:
        sheet, turn = divmod(index, len(self.rules.rounds))
        name = self.rules.rounds[turn]
        with blaming(f"round {index + 1}"):
            if not isinstance(entry, Mapping):
                raise InputError(f"a round is a JSON object with hands and moves, not {quoted(entry)}")
            parts = with_known_keys(entry, _ROUND_KEYS, "key", keep_others=True)
            _require(parts, _ROUND_KEYS, ("hands", "moves", "points"), "round")
            names = [*SPECS, *contracts_of(self.rules)]
            if choose(parts.get("round", name), names, "round", ALIASES) != name:
                raise InputError(f"by the rules this round is {name}, not {quoted(parts['round'])}")
            whole_number(parts.get("sheet", sheet), "sheet", sheet, sheet)
            moves = read_moves(parts["moves"])
            if len(moves) > MOST_MOVES:
                raise InputError(f"a round may have at most {MOST_MOVES:,} moves")
            for number, move in enumerate(moves, 1):
                if move.action > PASS or move.drawn is not None:
                    raise InputError(f"move {number}: a record has a card or pass here, not {move}")
            return {
                "round": name,
                **({"sheet": sheet} if self.rules.get("tie") == "replay" else {}),
                "deal": {
                    key: parts[key] for key in ("dealer", "hands", "stock") if parts.get(key) is not None
                },
                "moves": [card_name(move.action) for move in moves],
                "points": _by_seat(parts["points"], "points", self.rules.players),
            }

    def as_dict(self) -> Record:
        rounds = [entry | deal.as_record() for entry, deal in zip(self.rounds, self.deals, strict=True)]
        return {
            "format": RECORD_FORMAT,
            "game": self.rules.game,
            "players": self.rules.players,
            "rules": self.rules.options,
            "agents": self.agents,
            "rounds": [{key: entry[key] for key in _ROUND_KEYS if key in entry} for entry in rounds],
            "scores": self.scores,
            "winners": self.winners,
            **self._others,
        }

    def check(self) -> Game:
        """Play it through, and return the last position."""
        *_, (game, _) = self.positions()
        return game

    def positions(self) -> Iterator[tuple[Game, str | None]]:
        """One game, changed in place, with the move to come at each position; None at the last."""
        game = game_from_deals(self.rules, self.deals)
        state = live_state(game)
        for index, entry in enumerate(self.rounds):
            where = f"round {index + 1} ({entry['round']})"
            if game.is_over:
                raise InputError(f"{where}: the game was already over")
            ended = False
            for number, move in enumerate(entry["moves"], 1):
                if ended:
                    raise IllegalMove(f"{where}, move {number} ({move}): the round was already over")
                yield game, move
                try:
                    game.apply(move)
                except IllegalMove as error:
                    raise IllegalMove(f"{where}, move {number} ({move}): {error}") from None
                ended = game.is_over or not state.item(s.MOVES)
            if not ended and index + 1 < len(self.rounds):
                raise InputError(f"{where}: it is not finished after its {len(entry['moves'])} moves")
            points = Position(self.rules, round_states(game)[index]).round_points
            _agree(f"{where}: points", entry["points"], points)
        if len(round_states(game)) > len(self.rounds):
            raise InputError(f"the game goes on, but round {len(self.rounds) + 1} is missing")
        _agree("scores", self.scores, game.scores)
        _agree("winners", self.winners, game.winners)
        yield game, None


def _agree(what: str, written: list[int], right: list[int]) -> None:
    if written != right:
        raise InputError(f"{what} are {quoted(written)}, but the moves give {right}")


def _require(parts: Mapping[str, Any], known: Iterable[str], needed: Iterable[str], what: str) -> None:
    """Users may add keys of their own, but one that looks like a missing key is a slip of the pen."""
    missing = [key for key in known if key not in parts]
    for key in parts.keys() - known if missing else ():
        if nearest := get_close_matches(fold(str(key)[:100]), missing, n=1, cutoff=0.8):
            raise InputError(f"unknown key {quoted(key)}; did you mean '{nearest[0]}'?")
    for key in needed:
        if key in missing:
            raise InputError(f"the {what} has no '{key}'")


def _read_rules(parts: Mapping[str, Any]) -> Rules:
    options = {} if parts.get("rules") is None else parts["rules"]
    if not isinstance(options, Mapping):
        raise InputError(f"rules must be a table of options, not {quoted(options)}")
    arguments = parts["game"], parts.get("players"), options
    try:
        text = json.dumps(arguments)
    except (TypeError, ValueError, RecursionError):  # not plain JSON values, so not worth remembering
        return Rules.from_options(*arguments)
    return _rules_of(text)


@lru_cache(maxsize=64)
def _rules_of(text: str) -> Rules:
    return Rules.from_options(*json.loads(text))


def _read_agents(value: object, players: int) -> list[str]:
    if value is None:
        return [f"player_{seat}" for seat in range(players)]
    names = listed(value, "agents")
    texts = [name.strip() for name in names if isinstance(name, str) and len(name) <= LONGEST_AGENT_NAME]
    if not len(texts) == len(names) == players:
        raise InputError(
            f"agents must be {players} names, each up to {LONGEST_AGENT_NAME:,} long, not {quoted(value)}"
        )
    return texts


def _by_seat(value: object, what: str, players: int) -> list[int]:
    numbers = listed(value, what)
    if len(numbers) != players:
        raise InputError(f"{what} has {len(numbers)} numbers for {players} players")
    return [whole_number(number, f"each of {what}", -_MOST_POINTS, _MOST_POINTS) for number in numbers]
