"""`fantan review` of Femkamp for four. Name the parts to run: ranking, own, blunders."""

import time
from itertools import count

import numpy as np
from common import print_parts
from scipy import stats

import fantan
from fantan.agents.search.judge import Judge
from fantan.arena.review.choices import choices_in
from fantan.engine.records import CheckedRecord

POLICY, JUDGE = "champion-v1", "champion_search-v1:effort=20000"
RULES = fantan.Rules("femkamp", 4)
AGENTS = [POLICY, "pimc:worlds=8", "heuristic", "random"]
BLUNDER = 2.0  # points


def played(names, seed):
    game = fantan.new_game(**RULES, seed=seed)
    agents = [fantan.load_agent(name, seed=4 * seed + seat) for seat, name in enumerate(names)]
    while not game.is_over:
        game.apply(agents[game.current_player].act(game.view(game.current_player)))
    return game.record() | {"agents": names}


def estimate(value, interval):
    return f"{value:.2f} ({interval[0]:.2f} to {interval[1]:.2f})"


def share(part, whole):
    low, high = stats.binomtest(part, whole).proportion_ci()
    return f"{part} of {whole:,}: {part / whole:.1%} ({low:.1%} to {high:.1%})"


def ranking_rows(games=20, deals=300):
    """The four agents at one table, moving one seat on for each game."""
    records = [played(np.roll(AGENTS, seed).tolist(), 1000 + seed) for seed in range(games)]
    fantan.review(played(AGENTS, 0), agent=POLICY, by=JUDGE, worlds=8)  # load the kernels
    for name in AGENTS:
        clock = []
        found = fantan.review(
            records, agent=name, by=JUDGE, progress=lambda *_, clock=clock: clock.append(time.process_time())
        )
        seconds, row = np.diff(clock), found.agents[0]
        match = fantan.match(name, "heuristic", RULES, deals=deals, seed=0)
        figures = estimate(match.margin, match.margin_ci95), estimate(row.loss, row.loss_ci95)
        mistakes = f"{row.mistakes} of {row.choices}"
        yield f"`{name}`", *figures, mistakes, f"{seconds.mean():.1f}", f"{seconds.max():.1f}"


def planted():
    """In games of four champions, a random other move in the place of one, where that truly costs BLUNDER.

    The truth is the champion's own network on 2,048 deals. Two quick looks first drop the moves that clearly
    cost less. None of the three shares a deal with another, or with the judge under test.
    """
    looks = [Judge(RULES, JUDGE, worlds, seed) for worlds, seed in ((64, 1), (384, 2))]
    truth, rng = Judge(RULES, POLICY, 2048, seed=3), np.random.default_rng(0)
    for seed in count(2000):
        for _, _, view, sound in choices_in(CheckedRecord(played([POLICY] * 4, seed))):
            if rng.random() > 1 / 8:  # so that they come from many games
                continue
            move = int(rng.choice([action for action in view.legal_actions if action != sound]))
            costs = (look.cost(view, move, sound) for look in looks)
            if all(loss + 2 * error >= BLUNDER for loss, error in costs):
                loss, error = truth.cost(view, move, sound)
                if loss >= BLUNDER:
                    yield view, move, loss, error


def blunder_rows(blunders=80):
    judge, rows = Judge(RULES, JUDGE), []
    for _, (view, move, loss, error) in zip(range(blunders), planted(), strict=False):
        verdict = judge.verdict(view, move)
        rows.append((verdict.is_mistake, loss, error, verdict.loss))
    found, losses, errors, judged = np.array(rows).T
    for name, among in (("2 or more", losses >= BLUNDER), ("2 to 3", losses < 3)):
        means = (f"{column[among].mean():.2f}" for column in (losses, errors, judged))
        yield name, share(int(found[among].sum()), int(among.sum())), *means


def own_rows(games=20):
    """The judge's search in one seat against three champions, with other draws than those of the review."""
    name = JUDGE
    records = [played([name, *[POLICY] * 3], 3000 + seed) for seed in range(games)]
    row = fantan.review(records, agent=name, by=JUDGE).agents[0]
    yield f"`{name}`", games, estimate(row.loss, row.loss_ci95), share(row.mistakes, row.choices)


PARTS = {
    "ranking": (
        ("Agent", "Margin against `heuristic`", "Loss", "Mistakes", "CPU seconds a seat", "At most"),
        ranking_rows,
    ),
    "own": (("Player", "Games", "Loss", "Mistakes"), own_rows),
    "blunders": (("True cost", "Found", "Its mean", "Its standard error", "Judged cost"), blunder_rows),
}

if __name__ == "__main__":
    print_parts(PARTS)
