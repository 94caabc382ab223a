"""CPU time until a policy beats `heuristic` by +1.0 in no_queens: `fantan train` against stock MaskablePPO.

Both run on one core. Evaluation is off the clock; imports and set-up are off it too, for both alike.
With `--games`, it gives instead what a few CPU-minutes reach in games that need the observation v1.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from common import machine, print_table
from sb3_contrib import MaskablePPO
from training_runs import shown, steps_of

import fantan

GAME, GOAL, DEALS, SEED = "no_queens", 1.0, 3000, 20_001
V1_GAMES = {  # the rules, the CPU-minutes, and the deals on which the policy is judged
    "hearts": (fantan.load_rules("hearts"), 1, DEALS),
    "no_kings": (fantan.Rules("tricks", card_points={"K": 4}), 1, DEALS),
    "ristiseiska": (fantan.load_rules("ristiseiska"), 3, 10_000),
}


def margin(agent, game=GAME, deals=DEALS):
    return fantan.match(agent, "heuristic", game, deals=deals, seed=SEED, workers=1)


def trained(folder, **settings):
    """With one evaluation, the policy kept is the last, so `heuristic` has no part in it."""
    return fantan.train(fantan.TrainConfig(threads=1, evaluations=1, evaluation_deals=2, **settings), folder)


def v1_trial(name, seed, folder):
    rules, minutes, deals = V1_GAMES[name]
    game, run = {"game": rules.game, "rules": rules.options}, Path(folder, f"{name}-{seed}")
    if not (run / "policy.safetensors").exists():
        with TemporaryDirectory() as scratch:
            trained(scratch, **game, steps=1)  # so that no compiling counts against the budget
        trained(run, **game, cpu_minutes=minutes, seed=seed)
    result = margin(run, rules, deals)
    return [name, minutes, seed, f"{steps_of(run):,}", shown(result, 3), f"{result.win_rate:.1%}"]


def print_v1_games(names, seeds, keep):
    with TemporaryDirectory() as scratch:
        print_table(
            "Against heuristic, after self-play",
            ["Game", "CPU-minutes", "Seed", "Decisions", "Margin", "Wins"],
            (v1_trial(name, seed, keep or scratch) for seed in seeds for name in names),
        )


def fantan_train(seed):
    """Its schedules follow the budget, so each try is a whole new run, half as long again as the last."""
    seconds = 8.0
    while True:
        with TemporaryDirectory() as folder:
            result = margin(trained(folder, game=GAME, cpu_minutes=seconds / 60, seed=seed))
        if result.margin >= GOAL:
            return seconds, result
        seconds *= 1.5


def stock(seed, limit):
    import gymnasium

    model = MaskablePPO("MlpPolicy", gymnasium.make(f"fantan:fantan/{GAME}-v0"), seed=seed)
    spent = 0.0
    while True:
        start = time.process_time()
        model.learn(10 * model.n_steps, reset_num_timesteps=False)
        spent += time.process_time() - start
        result = margin(fantan.agent_from_model(model))
        if result.margin >= GOAL or spent >= limit:
            return spent, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=float, default=10, help="stop the peer at this many times our time")
    parser.add_argument("--games", nargs="*", choices=V1_GAMES, help="with no names, all of them")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2], help="for --games")
    parser.add_argument("--keep", help="a folder for the runs of --games; those in it are only judged again")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print(machine(), end="\n\n")
    if arguments.games is not None:
        print_v1_games(arguments.games or V1_GAMES, arguments.seeds, arguments.keep)
        return
    ours = fantan_train(arguments.seed)
    theirs = stock(arguments.seed, arguments.limit * ours[0])
    print_table(
        f"To a margin of +{GOAL} against heuristic in {GAME}",
        ["Learner", "CPU-seconds", "Margin then"],
        [
            [name, f"{seconds:.0f}", shown(result)]
            for name, (seconds, result) in (("fantan train", ours), ("stock MaskablePPO", theirs))
        ],
    )
    ratio = theirs[0] / ours[0]
    unfinished = "" if theirs[1].margin >= GOAL else "more than "
    print(f"The peer needs {unfinished}{ratio:.1f} times as long.")


if __name__ == "__main__":
    main()
