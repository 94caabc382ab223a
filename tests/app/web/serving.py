"""A real server on loopback that notes its replies, and a client's way of playing at it."""

import json
import re
import threading
import time
from contextlib import contextmanager

import httpx
import numpy as np
import uvicorn

import fantan
from fantan.app.table.opponents import roster
from fantan.app.web.server import build_app, listen, server_config
from fantan.engine.cards import FULL_DECK, names_in
from fantan.engine.records import replay_record
from fantan.engine.rules import Rules
from tests.common import play_randomly

CARD = re.compile(r"\b[A2-9TJQK][CDHS]\b")


class Site(httpx.Client):
    """`replies` holds the path and text of everything that the API has sent to anyone."""

    def __init__(self, url, replies):
        super().__init__(base_url=url + "api/", trust_env=False, timeout=300)
        self.url = url
        self.replies = replies

    def wait_for(self, path):
        deadline = time.monotonic() + self.timeout.read
        while path not in dict(self.replies[:]):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def wish(self, game="fan_tan", opponents=("heuristic",), **more):
        return self.post("tables", json={"game": game, "opponents": opponents, **more})

    def open_table(self, *args, **more):
        return f"tables/{self.wish(*args, **more).raise_for_status().json()['id']}"

    def play(self, table, until=lambda scene: False):
        """Make the first legal move at each turn. Returns the last scene."""
        scene = self.get(table).json()
        while not (scene["winners"] or until(scene)):
            verb, more = ("move", {"action": scene["legal"][0]}) if scene["legal"] else ("advance", {})
            reply = self.post(f"{table}/{verb}", json={"step": scene["step"], **more})
            scene = reply.raise_for_status().json()
        return scene


def record_of(name="fan_tan", moves=None, **options):
    return play_randomly(fantan.new_game(name, seed=4, **options), np.random.default_rng(4), moves).record()


def my_turn(scene):
    return scene["mover"] == 0


def bots_turn(scene):
    return scene["mover"] not in (0, None)


@contextmanager
def serving(agents=("heuristic",), seed=1, **settings):
    app, replies = build_app(roster(agents), Rules("fan_tan"), seed, **settings), []

    async def noting(scope, receive, send):
        async def note(message):
            if message["type"] == "http.response.body" and scope["path"].startswith("/api/"):
                replies.append((scope["path"], message["body"].decode()))
            await send(message)

        await app(scope, receive, note)

    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(server_config(noting))
        with Site(f"http://127.0.0.1:{listener.getsockname()[1]}/", replies) as site:
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                yield site
            finally:
                server.should_exit = True
                thread.join()


def known_cards(record):
    """For each step of a table, the cards that seat 0 has seen in that round."""
    games, known = replay_record(record), []
    game = next(games)
    for entry in record["rounds"]:
        seen = {*entry["hands"][0], *names_in(FULL_DECK & ~game.rules.deck(entry["round"]))}
        known.append(set(seen))
        stock = iter(entry["stock"])
        for move in entry["moves"]:
            card = next(stock, None) if move == "pass" else move
            if move != "pass" or game.current_player == 0:
                seen.add(card)
            known.append(set(seen))
            game = next(games)
    return known


def hidden_cards_sent(replies, record):
    """The cards in a table's replies that seat 0 had not seen. A reply with no step belongs to the latest."""
    known, step, hidden = known_cards(record), 0, set()
    for path, text in replies:
        if path.startswith("/api/tables") and "rounds" not in (reply := json.loads(text)):
            step = reply.get("step", step)
            hidden |= set(CARD.findall(text if "id" not in reply else "")) - known[step]
    assert step == len(known) - 1, "the replies do not reach the game's end"
    return hidden
