"""A `deals_from` argument: a file of records, a PBN file, or a list of games' deals."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from fantan.engine.cards import CARDS
from fantan.engine.chosen.packed import PackedDeals, pack_deals
from fantan.engine.chosen.pbn import SEATS, pbn_deals
from fantan.engine.deals import Deal, deal_key, read_deal, read_deals
from fantan.engine.record_files import record_texts
from fantan.engine.records import checked_lines, looks_like_a_record
from fantan.engine.rules import Rules
from fantan.engine.typed_cards import listed
from fantan.support.errors import InputError
from fantan.support.parsing import warn
from fantan.support.paths import absolute_path
from fantan.support.text import FilePath, blaming, place

LARGEST_FILE = 100_000_000  # bytes
MOST_ROUNDS = 500_000  # with each game counted as long as the longest

_LINES_TO_TELL_BY = 100  # whether a file holds records or PBN

GameDeals = tuple[Deal, ...]  # one for each round in turn; any later rounds come from the seed


@dataclass(frozen=True)
class ChosenDeals:
    fingerprint: str  # of the deals and their order, and not of how they were written
    packed: PackedDeals = field(compare=False, repr=False)
    path: Path | None = field(compare=False)

    def __len__(self) -> int:
        return len(self.packed)


def read_chosen_deals(source: object, rules: Rules, *, distinct: bool = False) -> ChosenDeals:
    """The games' deals, checked against the rules.

    A file gives each once, however often and from whichever seats it was played.
    A list keeps its repeats, unless `distinct`.
    """
    path = None
    if isinstance(source, str | PathLike):
        path = absolute_path(source)
        games = _from_file(source, path, rules)
    else:
        games = _from_list(source, rules, distinct)
    _check_size(len(games) * max(map(len, games)))
    packed = pack_deals(games)
    digest = hashlib.sha256(repr(packed.shape).encode() + packed.astype("<i8", copy=False).tobytes())
    return ChosenDeals(f"sha256:{digest.hexdigest()}", packed, path)


def _from_list(source: object, rules: Rules, distinct: bool) -> list[GameDeals]:
    entries = listed(source, "deals_from, unless it is a path,")
    if not entries:
        raise InputError("deals_from holds no deals")
    _check_size(len(entries))
    games = []
    for number, entry in enumerate(entries, 1):
        with blaming(f"deals_from, game {number:,}"):
            games.append(read_deals(rules, [entry] if isinstance(entry, Mapping) else entry))
            if not games[-1]:
                raise InputError("it has no deal")
    kept = _each_once(games, rules) if distinct else games
    if len(kept) < len(games):
        warn(
            f"deals_from has {len(kept):,} different deals among its {len(games):,}; each is played once, "
            "since a repeat would make the intervals too narrow"
        )
    return kept


def _from_file(name: FilePath, path: Path, rules: Rules) -> list[GameDeals]:
    if path.exists() and not path.is_file():
        raise InputError(f"cannot read deals from {place(name)}: it is not a file")
    if path.exists() and path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{place(name)}: a file of deals may have at most {LARGEST_FILE // 10**6} MB")
    return _from_records(name, rules) if _holds_records(name) else _from_pbn(name, rules)


def _holds_records(name: FilePath) -> bool:
    return any(looks_like_a_record(text) for _, text in islice(record_texts(name), _LINES_TO_TELL_BY))


def _from_pbn(name: FilePath, rules: Rules) -> list[GameDeals]:
    boards = pbn_deals(name)
    if (first := next(boards, None)) is None:
        raise InputError(f"{place(name)} holds no deals: give records, or PBN with whole [Deal ...] tags")
    cards = min(rules.deck(round).bit_count() for round in rules.rounds)
    if (rules.players, cards) != (len(SEATS), CARDS):
        raise InputError(
            f"{place(name)}: a PBN file deals {CARDS} cards to {len(SEATS)} players, "
            f"and this {rules.game} has {cards} cards for {rules.players}"
        )
    different = _each_once(((board,) for board in chain([first], boards)), rules)
    return _in_games(name, [board for (board,) in different], rules)


def _from_records(name: FilePath, rules: Rules) -> list[GameDeals]:
    """A record of a game as long as ours gives its deals whole. Of any other, each round counts alone."""
    loose: dict[Deal, Deal] = {}  # by their keys

    def whole_games() -> Iterator[GameDeals]:
        for line, record in checked_lines(name):
            if record.rules == rules:
                yield record.deals
                continue
            with blaming(f"{place(name, line)}: this record does not fit the {rules.game} played"):
                if record.rules.players != rules.players:
                    raise InputError(f"it has {record.rules.players} players, not {rules.players}")
                if len(record.rules.rounds) == len(rules.rounds):
                    yield _checked(record.deals[: rules.most_rounds], rules)
                    continue
                for deal in record.deals:
                    if (key := deal_key(deal, rules)) not in loose:
                        for round in dict.fromkeys(rules.rounds):
                            _check_fit(deal, round, rules)
                        loose[key] = deal
            _check_size(len(loose))

    games = _each_once(whole_games(), rules)
    if loose:
        warn(f"{place(name)} holds games of another length than {rules.game}, so each round counts as a deal")
        games += _in_games(name, list(loose.values()), rules, may_be_none=bool(games))
    return games


def _checked(deals: GameDeals, rules: Rules) -> GameDeals:
    for index, deal in enumerate(deals):
        _check_fit(deal, rules.rounds[index % len(rules.rounds)], rules)
    return deals


def _check_fit(deal: Deal, round: str, rules: Rules) -> None:
    dealt, deck = sum(hand.bit_count() for hand in deal.hands) + len(deal.stock), rules.deck(round)
    if dealt != deck.bit_count():
        raise InputError(f"a round of it has {dealt} cards, and {round} has {deck.bit_count()}")
    read_deal(rules, round, deal.as_record())


def _in_games(name: FilePath, deals: list[Deal], rules: Rules, may_be_none: bool = False) -> list[GameDeals]:
    """Deals in a row make a game. Each later one is turned round the table, to the dealer who is due."""
    rounds = len(rules.rounds)
    whole, over = divmod(len(deals), rounds)
    takes = f"{place(name)}: this {rules.game} takes {rounds} deals a game"
    if not whole and not may_be_none:
        raise InputError(f"{takes}, and the file has {over}")
    if over:
        warn(f"{takes}, which leaves out the last {over} of {len(deals):,}")
    return [
        tuple(deals[first + later].turned(deals[first].dealer + later) for later in range(rounds))
        for first in range(0, whole * rounds, rounds)
    ]


def _each_once(games: Iterable[GameDeals], rules: Rules) -> list[GameDeals]:
    """Games with the same first sheet are one, of which a replayed tie shows the most."""
    longest: dict[GameDeals, GameDeals] = {}
    for deals in games:
        key = tuple(deal_key(deal, rules) for deal in deals[: len(rules.rounds)])
        longest[key] = max(longest.get(key, ()), deals, key=len)
        _check_size(len(longest))
    return list(longest.values())


def _check_size(rounds: int) -> None:
    if rounds > MOST_ROUNDS:
        raise InputError(f"deals_from may have at most {MOST_ROUNDS:,} rounds; give a part of it")
