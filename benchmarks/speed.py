"""Steps a second of the environments and the engine, beside PettingZoo's Leduc and OpenSpiel's hearts.

In the rows of `hearts` OpenSpiel plays the very same game; elsewhere the peers play other card games. A step
is a player's move: dealing takes time and counts for nothing, on both sides. All is for four players and one
core, unless said. Each figure is the median of several short turns, taken in rotation with its peer, so that
a change in the machine's speed meets both. Name the parts to run, or none for all, which takes three minutes.
"""

import random
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from common import openspiel_hearts_rate, print_parts, rate

import fantan
from fantan.engine.blank import blank_state
from fantan.engine.playouts import random_games

TURNS, SECONDS = 5, 0.15
TABLES, LARGE = 1024, 65_536
FORMS: dict[str, dict[str, Any]] = {
    "as by default": {},
    "`copy=False`": {"copy": False},
    "`copy=False`, packed": {"copy": False, "observation": "packed"},
}
VARIANTS: list[dict[str, Any]] = [
    *({"game": game} for game in fantan.GAMES if game != "fan_tan"),
    {"game": "fan_tan", "players": 2},
    {"game": "fan_tan", "players": 8},
    {"game": "fan_tan", "players": 5, "equal_hands": True, "opening": "any_seven"},
    {"game": "sjuan", "scoring": "pot", "free_passes": 3},
    {"game": "free_fan_tan", "base": "per_suit"},
    {"game": "free_fan_tan", "base": "one_row"},
    {"game": "domino_fan_tan", "hand_size": 5},
    {"game": "domino_fan_tan", "suits": 2, "ranks": 5},
    {"game": "femkamp", "players": 5, "tie": "replay"},
]
EVERY_RANK = {rank: points for points, rank in enumerate("23456789TJQKA", 2)}
NEW_RULES: dict[str, dict[str, Any]] = {
    **{f"`{game}`": {"game": game} for game in ("hearts", "sjuan_with_asking", "ristiseiska", "badam_satti")},
    '`fan_tan` with `layout="v1"`': {"game": "fan_tan", "layout": "v1"},
    "No kings": {"game": "tricks", "card_points": {"K": 4}},
    "The last two tricks": {"game": "tricks", "trick_points_at": {-2: 3, -1: 5}},
    "Five players, a trump that must be played": {
        "game": "tricks",
        "players": 5,
        "trick_points": -1,
        "trump": "S",
        "must_trump": True,
    },
    "Three players, other points for every card and every trick, a sweep": {
        "game": "tricks",
        "players": 3,
        "card_points": EVERY_RANK | {"D": 13, "H": 26, "S": 39},
        "trick_points_at": {trick: trick for trick in range(1, 18)},
        "sweep": "others",
    },
    "Eight players, gifts, places, the ace high": {
        "game": "sjuan",
        "players": 8,
        "stuck": "ask",
        "scoring": "places",
        "ace": "high",
    },
    "A Femkamp with two contracts": {
        "game": "femkamp",
        "order": ["no_tricks", "hearts", "asking", "grand"],
        "contracts": {"hearts": {"game": "hearts"}, "asking": {"game": "ristiseiska"}},
    },
}

Work = Callable[[], int]
Measure = Callable[[], float]


def timed(work: Work, clock: Callable[[], float] = time.process_time) -> Measure:
    return partial(rate, work, SECONDS, clock)


def in_rotation(*measures: Measure, turns: int = TURNS) -> list[float]:
    samples = [[measure() for measure in measures] for _ in range(turns)]
    return [median(column) for column in zip(*samples, strict=True)]


def aec_play(env: Any) -> Work:
    """One game in PettingZoo's usual loop. Every call of `step` counts, the closing ones too."""
    env.reset(seed=0)
    fraction = random.Random(0).random

    def play() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = seen["action_mask"].nonzero()[0]
                env.step(legal[int(fraction() * len(legal))])
            steps += 1
        return steps

    return play


def gymnasium_play(name: str) -> Work:
    """One game against `heuristic`, choosing as `aec_play` does. Only the seat's own steps count."""
    env = gymnasium.make(f"fantan:fantan/{name}")
    env.reset(seed=0)
    fraction = random.Random(0).random

    def play() -> int:
        (_, info), terminated, steps = env.reset(), False, 0
        while not terminated:
            legal = info["action_mask"].nonzero()[0]
            _, _, terminated, _, info = env.step(legal[int(fraction() * len(legal))])
            steps += 1
        return steps

    return play


def spread_batch(tables: int, **keywords: Any) -> Any:
    """A batch whose tables have had time to fall out of step with one another."""
    batch = fantan.make_batch(num_envs=tables, seed=0, **keywords)
    batch.reset()
    for _ in range(3000 if tables <= TABLES else 100):
        batch.step(batch.random_actions())
    return batch


def batch_play(tables: int, **keywords: Any) -> Work:
    """Steps with observations, masks and rewards. Drawing the random actions is timed too."""
    batch = spread_batch(tables, **keywords)
    calls = max(1, 8192 // tables)
    held = [None]  # as `t = batch.step(...)` holds the last step; dropping it too would time the allocator

    def play() -> int:
        for _ in range(calls):
            held[0] = batch.step(batch.random_actions())
        return calls * tables

    return play


def playouts(game: str) -> Work:
    rules = fantan.load_rules(game)
    state, scores = blank_state(rules), np.empty((1000, rules.players), np.int64)
    keys = iter(range(1 << 30))
    return lambda: random_games(state, next(keys), next(keys), scores)


def one_seat_play(name: str, tables: int) -> Work:
    env = gymnasium.make_vec(f"fantan:fantan/{name}", num_envs=tables)
    env.reset(seed=0)

    def play() -> int:
        env.step(env.action_masks().argmax(axis=1))  # type: ignore[attr-defined]
        return tables

    return play


def ratio_row(what: str, ours: float, peer: str, theirs: float) -> list[str]:
    return [what, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.2f} x"]


def beside_the_peers() -> Any:
    games = ("hearts", "fan_tan", "femkamp")
    leduc = aec_play(pettingzoo.make("aec", "classic/leduc_holdem-v4"))
    peer, *rates = in_rotation(timed(leduc), *(timed(aec_play(fantan.make(game))) for game in games))
    for game, ours in zip(games, rates, strict=True):
        yield ratio_row(f"AEC, `{game}`", ours, "`leduc_holdem_v4`", peer)
    cases = [(f"Random playouts, `{game}`", playouts(game)) for game in games]
    peer, *rates = in_rotation(partial(openspiel_hearts_rate, SECONDS), *(timed(case[1]) for case in cases))
    for (what, _), ours in zip(cases, rates, strict=True):
        yield ratio_row(what, ours, "OpenSpiel hearts, player moves", peer)


def batch_forms() -> Any:
    for game in ("fan_tan", "femkamp", "hearts"):
        for name, form in FORMS.items():
            works = batch_play(TABLES, game=game, **form), just_writing(TABLES, game=game, **form)
            peer, ours, writing = in_rotation(partial(openspiel_hearts_rate, SECONDS), *map(timed, works))
            speeds = f"{ours:,.0f}", f"{peer:,.0f}", f"{ours / peer:.2f} x"
            yield f"`{game}`, {name}", *speeds, output_bytes(game=game, **form), f"{writing / ours:.1f} x"


def two_threads(tables: int) -> list[str]:
    batches = [spread_batch(tables, threads=threads) for threads in (1, 2)]
    for _ in range(20):
        one, two = (batch.step(batch.random_actions()) for batch in batches)
        if not all(map(np.array_equal, one, two)):
            raise SystemExit("two threads gave other results than one")

    def step_rate(batch: Any) -> float:
        """By the wall clock, and of `step` alone, since the caller draws its actions on one thread."""
        seconds = []
        for _ in range(40):
            actions, start = batch.random_actions(), time.perf_counter()
            _held = batch.step(actions)
            seconds.append(time.perf_counter() - start)
        return len(seconds) * tables / sum(seconds)

    one_rate, two_rate = in_rotation(*(partial(step_rate, batch) for batch in batches))
    return [f"{tables:,}", f"{one_rate:,.0f}", f"{two_rate:,.0f}", f"{two_rate / one_rate:.2f} x"]


def beside_fan_tan(named: dict[str, dict[str, Any]]) -> Any:
    usual = timed(batch_play(TABLES))
    for name, keywords in named.items():
        theirs, ours = in_rotation(usual, timed(batch_play(TABLES, **keywords)))
        yield name, f"{ours:,.0f}", f"{ours / theirs:.2f} x"


def name_of(keywords: dict[str, Any]) -> str:
    words = (str(value) if key == "game" else f"{key}={value}" for key, value in keywords.items())
    return f"`{' '.join(words)}`"


def output_bytes(**keywords: Any) -> int:
    return sum(
        array.nbytes for array in fantan.make_batch(num_envs=1, **keywords).reset() if array is not None
    )


def just_writing(tables: int, **keywords: Any) -> Work:
    """Fill as many bytes as a step returns. Copies take two buffers, as the caller holds the last step."""
    buffers = list(np.empty((1 + keywords.get("copy", True), tables * output_bytes(**keywords)), np.int8))

    def write() -> int:
        for buffer in buffers:
            buffer.fill(1)
        return len(buffers) * tables

    return write


def sizes() -> Any:
    for tables in (4**power for power in range(9)):
        ours, writing = in_rotation(timed(batch_play(tables)), timed(just_writing(tables)), turns=3)
        costs = f"{1e6 * tables / ours:,.1f}", f"{1e9 / ours:,.0f}", f"{1e9 / writing:,.1f}"
        yield f"{tables:,}", *costs, f"{writing / ours:.1f} x"


def memory() -> Any:
    for game in ("fan_tan", "hearts", "ristiseiska"):
        returned = output_bytes(game=game)
        tracemalloc.start()
        batch = fantan.make_batch(game, LARGE)
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        yield f"`{game}`", f"{held / batch.num_envs:,.0f}", f"{returned:,}"


def one_seat() -> Any:
    for name in ("fan_tan-v0", "femkamp-v0", "hearts-v1", "ristiseiska-v1"):
        works = gymnasium_play(name), aec_play(fantan.make(name[:-3])), one_seat_play(name, TABLES)
        alone, aec, batched = in_rotation(*map(timed, works))
        yield f"`fantan/{name}`", f"{alone:,.0f}", f"{alone / aec:.2f} x", f"{batched:,.0f}"


def main() -> None:
    ratios = ["Rules, at 1,024 tables", "Steps a second", "Of `fan_tan`"]
    costs = ["Microseconds a call", "ns a table", "ns to just write its output", "Ratio"]
    forms = ["Steps a second", "OpenSpiel hearts", "Ratio", "Bytes a table", "Time, over just writing those"]
    threads = ["Tables of `fan_tan`", "Steps a second, one thread", "Two threads, same results", "Ratio"]
    seat_steps = ["`gymnasium.make`, steps a second", "Of the AEC's", "`make_vec`, 1,024 tables"]
    print_parts(
        {
            "peers": (["What", "Steps a second", "Peer", "Its steps a second", "Ratio"], beside_the_peers),
            "batch": (["`make_batch`, 1,024 tables", *forms], batch_forms),
            "threads": (threads, partial(map, two_threads, (1024, 2048, 4096, 8192, 16_384, LARGE))),
            "variants": (ratios, partial(beside_fan_tan, {name_of(one): one for one in VARIANTS})),
            "new-rules": (ratios, partial(beside_fan_tan, NEW_RULES)),
            "sizes": (["Tables of `fan_tan`", *costs], sizes),
            "memory": (["Game", "Bytes that a table holds", "Bytes that a step returns for it"], memory),
            "one-seat": (["Against `heuristic`", *seat_steps], one_seat),
        }
    )


if __name__ == "__main__":
    main()
