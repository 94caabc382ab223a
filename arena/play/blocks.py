"""A block of deals: the unit that is played, sent between machines and stored.

Each deal is played once for each place in a ring of agents. In game g, seat s is taken by place s - g, so
every place has every seat once. A match's ring is the agent and then its field, whose agents take the
other places in turn; at mixed tables it is all the agents, in an order drawn anew for each deal.
"""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fantan.agents.driver import Driver, Way
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.sources import Conditions
from fantan.arena.plan import Lineup, Terms
from fantan.arena.play.lockstep import Games, Outcome, keys_from, play_games
from fantan.arena.play.players import Conduct, OutOfRestarts, Player, Referee
from fantan.engine.chosen.packed import PackedDeals, no_deals
from fantan.engine.record_lines import record_lines
from fantan.engine.rng import stream_key
from fantan.engine.state import States
from fantan.support.arrays import Integers
from fantan.support.paths import keeping_working_folder

# The columns of a sample, each summed over one agent's games on one deal. A lead is the margin times the
# number of other seats, and a whole win is WIN_PARTS, so that all are integers.
LEAD, SCORE, WINS, ROUND_LEADS = range(4)
WIN_PARTS = 840  # any number of winners divides it


@dataclass(frozen=True)
class Task:
    terms: Terms
    match: int | str  # what its fresh deals go by
    lineup: Lineup
    first: int
    count: int
    strict: bool = False
    with_records: bool = False
    chosen: PackedDeals | None = field(default=None, compare=False)

    def with_own_deals(self) -> "Task":
        """To travel, it keeps no more of the chosen deals than it plays."""
        if self.terms.deals_from is None:
            return self
        own = self.terms.deals_from.packed[self.first : self.first + self.count]
        return replace(self, terms=replace(self.terms, deals_from=None), count=len(own), chosen=own)


@dataclass
class Block:
    samples: NDArray[np.int32]  # by deal, measured entrant (a match measures its first alone) and column
    moves: int
    conduct: list[Conduct]  # by entrant of the lineup
    records: bytes | None = None

    @property
    def is_whole(self) -> bool:
        """False if it was given up, because an entrant had no restarts left."""
        return len(self.samples) > 0


def lead_unit(terms: Terms) -> int:
    """A sample's lead divided by this is its margin."""
    return terms.rules.players * (terms.rules.players - 1)


def sample_shape(terms: Terms, entrants: int, deals: int) -> tuple[int, int, int]:
    return deals, entrants if terms.mixed else 1, ROUND_LEADS + len(terms.rules.rounds)


def play_block(task: Task, *entrants: Entrant, is_remote: bool = False) -> Block:
    task = task.with_own_deals()
    terms = task.terms
    in_field = [1 + place % (len(entrants) - 1) for place in range(terms.rules.players - 1)]
    owners = list(range(len(entrants))) if terms.mixed else [0, *in_field]
    chosen = no_deals(task.count) if task.chosen is None else task.chosen
    rings = _rings(task, len(owners))
    places = (np.arange(terms.rules.players) - np.arange(len(owners))[:, None]) % len(owners)
    instances = rings[:, places].reshape(-1, terms.rules.players)
    conduct = [Conduct() for _ in entrants]
    names = np.array([entrants[owner].name for owner in owners], object)
    lines: list[bytes] = []

    def record(games: slice, rounds: States) -> None:
        lines.append(record_lines(terms.rules, rounds, names[instances[games]].tolist()))

    with keeping_working_folder(), ExitStack() as stack:
        players, player_of_instance = _seat(task, entrants, owners, conduct, is_remote, stack)
        seating = np.array(player_of_instance)[instances]
        games = Games(*_keys(task, len(owners)), seating, chosen.repeat(len(owners), axis=0))
        try:
            outcome = play_games(terms.rules, games, players, record if task.with_records else None)
        except OutOfRestarts:
            return Block(np.empty(sample_shape(terms, len(entrants), 0), np.int32), 0, conduct)
    samples = _samples(outcome, rings, len(entrants) if terms.mixed else 1)
    return Block(samples, int(outcome.moves.sum()), conduct, b"".join(lines) or None)


def _rings(task: Task, size: int) -> Integers:
    """By deal and place in the ring, which of the lineup's instances stands there."""
    if not task.terms.mixed:
        return np.broadcast_to(np.arange(size), (task.count, size))
    keys = keys_from(stream_key(task.terms.seed, "seating"), task.first * size, task.count * size)
    return np.argsort(keys.reshape(task.count, size), axis=1, kind="stable")


def _keys(task: Task, size: int) -> tuple[Integers, Integers]:
    """Each game's keys, for its cards and for its choices. The two streams say nothing of each other."""
    seed, games = task.terms.seed, (task.first * size, task.count * size)
    choices = keys_from(stream_key(seed, "choices"), *games)
    if task.terms.fresh_deals:
        return keys_from(stream_key(seed, f"fresh deals of match {task.match}"), *games), choices
    return keys_from(stream_key(seed), task.first, task.count).repeat(size), choices


def _seat(
    task: Task,
    entrants: tuple[Entrant, ...],
    owners: list[int],
    conduct: list[Conduct],
    is_remote: bool,
    stack: ExitStack,
) -> tuple[list[Player], list[int]]:
    """The players, and which of them plays each instance."""
    terms = task.terms

    def name_game(game: int) -> str:
        deal, rotation = divmod(game, len(owners))
        return f"seed {terms.seed}, deal {task.first + deal}, rotation {rotation}"

    players: list[Player] = []
    player_of_instance = []
    for instance, owner in enumerate(owners):
        entrant = entrants[owner]
        # One instance of a built-in agent plays all its seats.
        if entrant.way is not Way.STATES or owner not in owners[:instance]:
            is_first = all(entrants[other].identity != entrant.identity for other in owners[:instance])
            conditions = Conditions(is_remote, is_first, terms.move_time, terms.start_time)
            driver = Driver(partial(entrant.source.build, conditions=conditions), entrant.way)
            referee = Referee(
                terms.rules, entrant.name, terms.restarts, task.strict, name_game, conduct[owner]
            )
            players.append(Player(driver, referee))
            stack.callback(players[-1].close)
        player_of_instance.append(len(players) - 1)
    return players, player_of_instance


def _samples(outcome: Outcome, rings: Integers, measured: int) -> NDArray[np.int32]:
    deals, size = rings.shape
    _, rounds, players = outcome.points.shape
    seats = np.arange(players)
    places = np.argsort(rings, axis=1)[:, :measured, None]
    games = size * np.arange(deals)[:, None, None] + (seats - places) % size  # by deal, instance and seat
    own = outcome.points[games, :, seats].sum(axis=2)
    leads = outcome.points.sum(axis=2)[games].sum(axis=2) - players * own
    winners = outcome.winners[games]
    samples = np.empty((deals, measured, ROUND_LEADS + rounds), np.int32)
    samples[..., LEAD] = leads.sum(axis=2)
    samples[..., SCORE] = own.sum(axis=2)
    samples[..., WINS] = ((winners >> seats & 1) * WIN_PARTS // np.bitwise_count(winners)).sum(axis=2)
    samples[..., ROUND_LEADS:] = leads
    return samples
