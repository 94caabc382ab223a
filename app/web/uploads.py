"""An uploaded file of records. It is kept as text, and a game is checked when it is opened."""

import tempfile
from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path

from fantan.agents.loading import NEWEST
from fantan.app.table.game import Moment
from fantan.app.table.names import seat_names
from fantan.app.web.limits import MAX_SKIPPED_GAMES, MAX_UPLOADED_GAMES
from fantan.arena.review.choices import Choice, choices_in
from fantan.configs.titles import game_title
from fantan.engine.cards import Seat
from fantan.engine.game import Game, round_states
from fantan.engine.record_files import record_texts
from fantan.engine.records import CheckedRecord, parse_record, replay_record, require_records
from fantan.render.scene import round_title
from fantan.support.errors import InputError
from fantan.support.parsing import whole_number
from fantan.support.text import blaming

_SHORT_NAMES = {versioned: name for name, versioned in NEWEST.items()}


class Replay:
    """One game. Each round has a position before each of its moves, and one after the last."""

    def __init__(self, text: str) -> None:
        record = parse_record(text)
        self.names = seat_names([_SHORT_NAMES.get(name, name) for name in record["agents"]])
        self._moves: list[list[str]] = [entry["moves"] for entry in record["rounds"]]
        *self._starts, end = accumulate((len(moves) + 1 for moves in self._moves), initial=0)
        self.last = end - 1
        firsts = {start - at for at, start in enumerate(self._starts)}
        self._deals: list[Game] = [game for made, game in enumerate(replay_record(record)) if made in firsts]
        self.rules = self._deals[0].rules
        self._title = game_title(self.rules)
        self.rounds = [
            {
                "start": start,
                "moves": len(entry["moves"]),
                "title": f"{at + 1}. {round_title(self.rules, entry['round'], self._title)}",
            }
            for at, (start, entry) in enumerate(zip(self._starts, record["rounds"], strict=True))
        ]
        self._record = CheckedRecord(record)
        self.is_unfinished = not self._record.check().is_over
        self._choices: dict[Seat, list[tuple[int, Choice]]] = {}

    def choices(self, seat: Seat) -> list[tuple[int, Choice]]:
        """A seat's turns with more than one legal action, each with its position."""
        if whole_number(seat, "the seat", 0, self.rules.players - 1) not in self._choices:
            found = choices_in(self._record, [seat])
            self._choices[seat] = [(self._starts[it.round - 1] + it.move - 1, it) for it in found]
        return self._choices[seat]

    def at(self, number: int) -> tuple[Moment, str | None]:
        """A position, and the move that was made in it."""
        round = bisect_right(self._starts, whole_number(number, "the position", 0, self.last)) - 1
        game, moves, made = self._deals[round].clone(), self._moves[round], number - self._starts[round]
        for move in moves[:made]:
            game.apply(move)
        moment = Moment(game.rules, round_states(game)[: round + 1], self._title)
        return moment, moves[made] if made < len(moves) else None


class Upload:
    """A file in which no sound game is found is refused."""

    def __init__(self, content: bytes) -> None:
        self.games = _split(content)
        self._open: tuple[int, Replay] | None = None
        self.find(0, 1)

    def game(self, number: int) -> Replay:
        line, text = self.games[whole_number(number, "the game", 0, len(self.games) - 1)]
        opened = self._open  # read once, since another thread may replace it
        if not opened or opened[0] != number:
            with blaming(f"line {line}"):
                opened = self._open = number, Replay(text)
        return opened[1]

    def find(self, wanted: int, skip: int) -> tuple[int, str | None]:
        """The first sound game from `wanted`, by steps of `skip`, and a message if any were passed over."""
        try:
            self.game(wanted)
        except InputError as fault:
            for number in _onward(wanted, skip, len(self.games)):
                with suppress(InputError):
                    self.game(number)
                    return number, f"{_damaged(*sorted((wanted, number - skip)))}; {fault}"
            raise
        return wanted, None


def _onward(first: int, skip: int, games: int) -> range:
    if not (skip and 0 <= first < games):
        return range(0)
    return range(first + skip, games if skip > 0 else -1, skip)[:MAX_SKIPPED_GAMES]


def _damaged(first: int, last: int) -> str:
    if first == last:
        return f"game {first + 1} is damaged, and was skipped"
    return f"games {first + 1} to {last + 1} are damaged, and were skipped"


def _split(content: bytes) -> list[tuple[int, str]]:
    """Each record's line number and text. It goes through a file, to be read as the commands read one."""
    require_records(content)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content)
        try:
            games = list(islice(record_texts(path), MAX_UPLOADED_GAMES + 1))
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the file")) from None
    if not 1 <= len(games) <= MAX_UPLOADED_GAMES:
        raise InputError(f"a file of records must hold 1 to {MAX_UPLOADED_GAMES:,} games")
    return games
