"""The champion's figures, on deals that took no part in its training. Name the parts to run.

They are: femkamp, strangers, games, contracts, winning, search and time.
"""

import time
import warnings
from contextlib import suppress

import numpy as np
from common import mean, name_of, print_parts, rate

import fantan
from fantan.agents.coverage import covers
from fantan.agents.styles.names import KEPT_OUT
from fantan.configs.presets import preset_files
from fantan.configs.random_games import random_contract
from fantan.engine.options import GAMES
from fantan.engine.view import known_state

SEED = 20_261_231
POLICY, SEARCH, FIRST = "champion-v2", "champion_search-v2", "champion-v1"
FEMKAMP = fantan.Rules("femkamp")

warnings.filterwarnings("ignore", "champion-v1 was not trained")


def shown(figure, interval, digits=2):
    return f"{figure:+.{digits}f} ± {interval[1] - figure:.{digits}f}"


def mean_of_matches(figures, reaches):
    return f"{figures.mean():+.2f} ± {np.linalg.norm(reaches) / len(reaches):.2f}"


def margin(agent, field, rules, deals, digits=2):
    result = fantan.match(agent, field, rules, deals=deals, seed=SEED)
    return shown(result.margin, result.margin_ci95, digits)


def lead(first, second, field, deals):
    """The first agent's margin, and how far that is above the second's on the same deals."""
    own, other = (
        fantan.match(agent, field, FEMKAMP, deals=deals, seed=SEED, per_deal=True)
        for agent in (first, second)
    )
    return shown(own.margin, own.margin_ci95), mean(np.subtract(own.deal_margins, other.deal_margins), "+.2f")


def femkamp_rows(deals=3000):
    for players in (3, 4, 5):
        yield players, f"{deals:,}", margin(POLICY, FIRST, fantan.Rules("femkamp", players), deals)


def stranger_rows():
    fields = {f"style:name={name}": 2000 for name in KEPT_OUT} | {"pimc": 250, "heuristic": 2000}
    for field, deals in fields.items():
        yield f"`{field}`", f"{deals:,}", *lead(POLICY, FIRST, field, deals)


def game_rows(deals=500):
    """Every game and preset, for every number of players that it allows."""
    for name in [*GAMES, *preset_files("rules")]:
        for players in range(2, 9):
            with suppress(fantan.InputError):
                rules = fantan.load_rules(name, players)
                is_seen = covers(fantan.load_agent(FIRST), rules)
                against_first = margin(POLICY, FIRST, rules, deals, 3) if is_seen else ""
                yield f"`{name}`", players, margin(POLICY, "heuristic", rules, deals, 3), against_first


def contract_rows():
    rng, found = np.random.default_rng(SEED), []
    for rules in [random_contract(rng) for _ in range(10)]:
        result = fantan.match(POLICY, "pimc:worlds=32", rules, deals=300, seed=SEED + len(found))
        found.append((result.margin, result.margin_ci95[1] - result.margin))
        against_search = shown(result.margin, result.margin_ci95)
        yield name_of(rules), rules.players, margin(POLICY, "heuristic", rules, 1000), against_search
    means, reaches = np.array(found).T
    yield "Their mean", "", "", mean_of_matches(means, reaches)


def winning_rows():
    sevens = fantan.load_rules("sevens", 6, scoring="pips")
    games = {FEMKAMP: 6000, fantan.Rules("fan_tan"): 6000, fantan.load_rules("hearts"): 6000, sevens: 4000}
    for rules, deals in games.items():
        result = fantan.match(f"{POLICY}:goal=win", POLICY, rules, deals=deals, seed=SEED)
        wins = f"{result.win_rate:.2%} ± {100 * (result.win_rate_ci95[1] - result.win_rate):.2f}"
        yield name_of(rules), f"{deals:,}", wins, shown(result.margin, result.margin_ci95)
    rng, found = np.random.default_rng(SEED), []
    for rules in [random_contract(rng) for _ in range(10)]:
        result = fantan.match(f"{POLICY}:goal=win", POLICY, rules, deals=400, seed=SEED + len(found))
        found.append((result.win_rate - 1 / rules.players, result.win_rate_ci95[1] - result.win_rate))
    gains, reaches = 100 * np.array(found).T
    yield "Ten contracts, over an even share", 400, mean_of_matches(gains, reaches), ""


def search_rows():
    for field, deals in {FIRST: 100, "heuristic": 60}.items():
        yield f"`{field}`", deals, *lead(SEARCH, POLICY, field, deals)


def choices(rules, games):
    """The positions with a choice in the champion's self-play, concealed for their movers."""
    champion, found = fantan.load_agent(POLICY), []
    for seed in range(games):
        game = fantan.new_game(**rules, seed=seed)
        while not game.is_over:
            view = game.view(game.current_player)
            if len(view.legal_actions) > 1:
                found.append(known_state(view))
            game.apply(champion.act(view))
    return np.array(found)


def move_times(name, rules, games):
    """CPU milliseconds for each move, asked one at a time."""
    agent, states, taken = fantan.load_agent(name), choices(rules, games), []
    for key, state in enumerate([*states[:20], *states]):  # the first load the kernels
        start = time.process_time()
        agent.act_states(rules, state[None], np.array([key]))
        taken.append(1e3 * (time.process_time() - start))
    return np.array(taken[20:])


def time_rows():
    states, policy = choices(FEMKAMP, 2), fantan.load_agent(POLICY)
    peer = move_times("pimc", FEMKAMP, 2).mean()
    batched = 1e3 / rate(lambda: len(policy.act_states(FEMKAMP, states, np.arange(len(states)))))
    yield "`pimc`", "`femkamp`", f"{peer:.2f}", "", "1"
    yield "`champion`, in batches", "`femkamp`", f"{batched:.3f}", "", f"{batched / peer:.3f}"
    tables = [("femkamp", 4), ("hearts", 4), ("ristiseiska", 4), ("fan_tan", 8), ("domino_fan_tan", 2)]
    for game, players in tables:
        taken = move_times(SEARCH, fantan.load_rules(game, players), 2)
        figures = f"{taken.mean():.0f}", f"{taken.max():.0f}", f"{taken.mean() / peer:.0f}"
        yield "`champion_search`", f"`{game}` for {players}", *figures


PARTS = {
    "femkamp": (("Players", "Deals", "Against `champion-v1`"), femkamp_rows),
    "strangers": (("Field", "Deals", "Margin", "Above `champion-v1`'s"), stranger_rows),
    "games": (("Game", "Players", "Against `heuristic`", "Against `champion-v1`"), game_rows),
    "contracts": (("Contract", "Players", "Against `heuristic`", "Against `pimc:worlds=32`"), contract_rows),
    "winning": (("Game", "Deals", "Wins", "Margin"), winning_rows),
    "search": (("Field", "Deals", "Margin", "Above `champion`'s"), search_rows),
    "time": (("Agent", "Game", "Mean CPU ms", "Slowest", "Mean over `pimc`'s"), time_rows),
}

if __name__ == "__main__":
    print_parts(PARTS)
