"""How soon the table answers a move while 20 tables are in play. Needs the dev extra and chromium.

    python benchmarks/web.py [AGENT...] [--seconds S] [--reviewing]

`fantan serve` runs in a process of its own, on loopback. Chromium plays Femkamp at one table. At the other
19, a client makes every move at the page's normal pace, and so takes no time to think. With --reviewing,
one more client has games reviewed all the while.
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("agents", nargs="*", default=["champion", "ismcts"], help="the opponents, a run each")
    parser.add_argument("--seconds", type=float, default=22, help="the length of each run")
    parser.add_argument("--reviewing", action="store_true", help="keep a review running")
    flags = parser.parse_args()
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
