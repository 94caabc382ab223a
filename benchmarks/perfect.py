"""Fan Tan and Sjuan for two, with perfect play. Name the parts to run: first, sevens, losses, times."""

import time

import numpy as np
from common import mean, print_parts

import fantan

PERFECT = fantan.load_agent("perfect")
TABLES = {
    "`fan_tan`": {"game": "fan_tan", "players": 2},
    "`sjuan`": {"game": "sjuan", "players": 2},
    "`sjuan scoring=pot`": {"game": "sjuan", "players": 2, "scoring": "pot"},
}
OPTIONS = [
    *(("scoring", scoring) for scoring in ("points", "first_out", "pot", "pips", "places")),
    *{"ace": "high", "row_order": "six_first", "extra_turn": "true"}.items(),
]
SEVENS = {fantan.parse_card(f"7{suit}") for suit in "CDHS"}


def share(parts, wholes):
    """A ratio of sums over games, whose positions are not independent; the interval is the delta method's."""
    ratio = parts.sum() / wholes.sum()
    return mean(ratio + (parts - ratio * wholes) / wholes.mean(), ".1%")


def mirrored(game, table, rng):
    """The deal with the hands exchanged, so that most of the cards' luck cancels. It is as likely as any.

    A named opening card stays with the first mover, who leaves a random card behind in its place.
    """
    first = game.current_player
    hands = [set(game.view(seat).hand) for seat in (1, 0)]
    if game.rules.opening != "any_seven":
        exchanged = {fantan.parse_card(game.rules.opening), int(rng.choice(sorted(hands[first])))}
        hands = [hand ^ exchanged for hand in hands]
    return fantan.new_game(**table, deals=[{"dealer": game.view(0).dealer, "hands": hands}])


def deal_value(game):
    return PERFECT.value(game.view(game.current_player))


def first_rows(pairs=400):
    rng = np.random.default_rng(0)
    for name, table in TABLES.items():
        games = [fantan.new_game(**table, seed=seed) for seed in range(pairs)]
        values = np.array([[deal_value(game), deal_value(mirrored(game, table, rng))] for game in games])
        ahead = mean((values > 0).mean(axis=1), ".1%")
        yield name, pairs, mean(values.mean(axis=1), "+.2f"), ahead


def sevens_rows(deals=100):
    for name, table in list(TABLES.items())[:2]:
        counts = np.zeros((deals, 3))  # holding back is better; no matter; a seven is better
        for seed in range(deals):
            game = fantan.new_game(**table, seed=seed)
            while not game.is_over:
                view, legal = game.view(game.current_player), set(game.legal_actions())
                if legal & SEVENS and legal - SEVENS:
                    values = PERFECT.move_values(view)
                    seven, other = (max(map(values.get, cards)) for cards in (legal & SEVENS, legal - SEVENS))
                    counts[seed, 1 + np.sign(seven - other)] += 1
                game.apply(PERFECT.act(view))
        yield name, deals, f"{counts.sum():,.0f}", *(share(part, counts.sum(axis=1)) for part in counts.T)


def losses_rows(deals=50):
    for agent in ("random", "heuristic", "pimc", "champion-v1", "champion-v2"):
        result = fantan.match(agent, "perfect", "fan_tan", 2, deals=deals, seed=0)
        yield f"`{agent}`", deals, f"{-result.margin:.2f} ± {result.margin_ci95[1] - result.margin:.2f}"


def times_rows(deals=200):
    deal_value(fantan.new_game("fan_tan", 2, suits=1))  # load the kernels
    for option, value in OPTIONS:
        games = [fantan.new_game("fan_tan", 2, seed=seed, **{option: value}) for seed in range(deals)]
        start = time.process_time()
        for game in games:
            deal_value(game)
        yield f"`{option}={value}`", deals, f"{(time.process_time() - start) / deals:.3f}"


PARTS = {
    "first": (("Game", "Pairs", "First mover's margin", "It is ahead in"), first_rows),
    "sevens": (("Game", "Games", "Positions", "Hold back", "No matter", "Play a seven"), sevens_rows),
    "losses": (("Agent", "Deals", "Loss a game"), losses_rows),
    "times": (("`fan_tan` with", "Deals", "CPU seconds a deal"), times_rows),
}

if __name__ == "__main__":
    print_parts(PARTS)
