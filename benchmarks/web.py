"""How soon the table answers a move while 20 tables are in play. Needs the dev extra and chromium.

    python benchmarks/web.py [AGENT...] [--seconds S] [--reviewing] [--move-route]

`fantan serve` runs in a process of its own, on loopback. Chromium plays Femkamp at one table. At the other
19, a client makes every move at the page's normal pace, and so takes no time to think. With --reviewing,
one more client has games reviewed all the while.

--move-route times `POST /api/move` instead, one request after another, at every choice of some random games.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import httpx
import numpy as np
from common import machine, print_table
from playwright.sync_api import Page, sync_playwright

import fantan
from fantan.engine.game import position_of

TABLES = 20
PACE = 0.75  # seconds between moves
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# Clicks a legal card whenever it may, and times that until the frame that shows the move has been painted.
_PLAY = """async (seconds) => {
  const [felt, times, end] = [document.getElementById("felt"), [], performance.now() + 1000 * seconds];
  const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  while (performance.now() < end || !times.length) {
    await wait(400);
    if (document.querySelector("#between[open]")) document.getElementById("next-round").click();
    const choice = document.querySelector("#hand button:enabled, #pass:enabled");
    if (!choice) continue;
    const start = performance.now();
    await new Promise((resolve) => {
      const watcher = new MutationObserver(() => resolve(watcher.disconnect()));
      watcher.observe(felt, { attributeFilter: ["data-step"] });
      choice.click();
    });
    await new Promise(requestAnimationFrame);
    await wait(0);
    times.push(performance.now() - start);
  }
  return times;
}"""


@contextmanager
def serving(agent: str) -> Iterator[str]:
    # The page begins with the rows, which have the most cards to draw.
    flags = ["--game=femkamp", "--rule=order=fan_tan,no_tricks,no_clubs,no_queens,grand", "--seed=1"]
    command = [sys.executable, "-m", "fantan", "serve", agent, *flags, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip() or sys.exit("the server did not start")
        finally:
            server.terminate()


def keep_playing(client: httpx.Client, number: int, stop: threading.Event) -> list[tuple[str, float]]:
    """Play at a table of one's own. Returns each request's verb and milliseconds."""
    rng, times = random.Random(number), []
    # The tables begin in different rounds, as they would be in earnest.
    rounds = ["no_tricks", "no_clubs", "no_queens", "fan_tan", "grand"] * 2
    opponents = client.get("setup").json()["opponents"][:1]
    wish = {"game": "femkamp", "rules": {"order": rounds[number % 5 :][:5]}, "opponents": opponents}
    table = "tables/" + client.post("tables", json=wish).raise_for_status().json()["id"]
    scene = client.get(table).json()
    stop.wait(rng.random() * PACE)
    while not stop.wait(PACE) and not scene["winners"]:
        verb, more = ("move", {"action": rng.choice(scene["legal"])}) if scene["legal"] else ("advance", {})
        start = time.perf_counter()
        scene = client.post(f"{table}/{verb}", json={"step": scene["step"], **more}).raise_for_status().json()
        times.append((verb, 1000 * (time.perf_counter() - start)))
    return times


def reviewing(client: httpx.Client) -> Iterator[None]:
    """Each step is one request. The games are new, since the server remembers its verdicts."""
    for seed in count():
        game = fantan.new_game("femkamp", seed=seed)
        while not game.is_over:
            game.apply(game.legal_actions()[0])
        replay = "replays/" + client.post("replays", content=json.dumps(game.record())).json()["id"]
        done, total = 0, 1
        while done < total:
            reply = client.post(f"{replay}/review", json={"game": 0, "seat": 0, "start": done})
            answer = reply.raise_for_status().json()
            done, total = done + len(answer["verdicts"]), answer["total"]
            yield
        client.delete(replay)


def measure(page: Page, agent: str, seconds: float, with_reviews: bool) -> Iterator[list[object]]:
    stop = threading.Event()
    with (
        serving(agent) as url,
        httpx.Client(base_url=url + "api/", trust_env=False, timeout=120) as client,
        ThreadPoolExecutor(TABLES) as pool,
    ):
        reviews = reviewing(client) if with_reviews else iter(())
        next(reviews, None)  # loads the judge
        page.goto(url)
        page.wait_for_selector("#emblem .card")
        page.click("#deal")
        page.select_option("#pace", "fast")
        others = [pool.submit(keep_playing, client, number, stop) for number in range(TABLES - 1)]
        reviewer = pool.submit(any, (stop.is_set() for _ in reviews))
        try:
            clicks = page.evaluate(_PLAY, seconds)
        finally:
            stop.set()
        reviewer.result()
        requests = [timed for other in others for timed in other.result()]
    for what, times in [
        ("click to painted frame", clicks),
        ("server's reply to a move", [taken for verb, taken in requests if verb == "move"]),
        ("a bot's move, with its thinking", [taken for verb, taken in requests if verb == "advance"]),
    ]:
        figures = [f"{figure:.0f}" for figure in np.percentile(times, [50, 95, 100])]
        yield [agent, what, len(times), *figures]


def move_requests(game_name: str, games: int) -> Iterator[dict[str, object]]:
    rng, rules = random.Random(0), fantan.load_rules(game_name)
    for seed in range(games):
        game = fantan.new_game(**rules, seed=seed)
        while not game.is_over:
            view = game.view(game.current_player)
            before = np.roll(np.subtract(view.scores, position_of(view).round_points), -view.seat)
            if len(view.legal_actions) > 1:
                yield {
                    "game": game_name,
                    "hand": " ".join(map(fantan.card_name, view.hand)),
                    "moves": " ".join(fantan.card_name(action) for _, action in view.history),
                    **({"round": view.round, "scores": before.tolist()} if len(rules.rounds) > 1 else {}),
                }
            game.apply(rng.choice(view.legal_actions))


def measure_move_route(agent: str) -> Iterator[list[object]]:
    """Beside each move, the server's time for a request that needs no work."""
    with serving(agent) as url, httpx.Client(base_url=url + "api/", trust_env=False, timeout=120) as client:
        for game_name, games in (("fan_tan", 6), ("femkamp", 1), ("ristiseiska", 3)):
            replies = [
                (client.post("move", json=body).raise_for_status(), client.post("tables/none/leave"))
                for body in move_requests(game_name, games)
            ]
            moves, empty = np.array(
                [[1000 * it.elapsed.total_seconds() for it in pair] for pair in replies]
            ).T
            figures = [*np.percentile(moves, [50, 95, 100]), np.median(empty)]
            yield [agent, game_name, len(moves), *(f"{figure:.1f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("agents", nargs="*", default=["champion", "ismcts"], help="the opponents, a run each")
    parser.add_argument("--seconds", type=float, default=22, help="the length of each run")
    parser.add_argument("--reviewing", action="store_true", help="keep a review running")
    parser.add_argument("--move-route", action="store_true", help="time POST /api/move instead")
    flags = parser.parse_args()
    if flags.move_route:
        print_table(
            "Milliseconds to answer POST /api/move",
            ["Agent", "Game", "Moves", "Median", "95%", "Slowest", "An empty request"],
            (row for agent in flags.agents for row in measure_move_route(agent)),
        )
        print(machine())
        return
    path = shutil.which("chromium") or sys.exit("put chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        page = browser.new_page()
        page.set_default_timeout(120_000)
        print_table(
            f"Milliseconds to answer a move, with {TABLES} tables in play",
            ["Opponents", "Measure", "Moves", "Median", "95%", "Slowest"],
            (row for agent in flags.agents for row in measure(page, agent, flags.seconds, flags.reviewing)),
        )
    print(machine())


if __name__ == "__main__":
    main()
