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
from fantan.app.table.coach import named_coach
from fantan.app.table.opponents import roster
from fantan.app.web.server import build_app, listen, server_config
from fantan.app.web.tables import Start
from fantan.configs.reading import load_rules
from fantan.engine.cards import FULL_DECK, names_in
from fantan.engine.records import replay_record
from fantan.engine.wording import card_in_words
from tests.common import play_randomly

CARD = re.compile(r"\b[A2-9TJQK][CDHS]\b")
_IN_WORDS = {card_in_words(card): fantan.card_name(card) for card in range(52)}
_CARD_IN_WORDS = re.compile("|".join(_IN_WORDS))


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

    def open_replay(self, content):
        content = json.dumps(content) if isinstance(content, dict) else content
        return f"replays/{self.post('replays', content=content).raise_for_status().json()['id']}"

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
def serving(agents=("heuristic",), seed=1, game="fan_tan", by=None, **settings):
    rules, replies = load_rules(game), []
    app = build_app(Start(rules, roster(agents), named_coach(by, rules), game, seed), **settings)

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


def known_cards(record, seat=0):
    """For each step of a table, or position of a replay, the cards that a seat has seen in that round."""
    games, known = replay_record(record), []
    game = next(games)
    for entry in record["rounds"]:
        seen = {*entry["hands"][seat], *names_in(FULL_DECK & ~game.rules.deck(entry["round"]))}
        known.append(set(seen))
        stock = iter(entry["stock"])
        for move in entry["moves"]:
            card = next(stock, None) if move == "pass" else move
            asking = game.view(0).asking
            if (move != "pass" and asking is None) or seat in (game.current_player, asking):
                seen.add(card)
            known.append(set(seen))
            game = next(games)
    return known


def cards_named(reply):
    """In letters or in words. The rules' own words, which may name the opening card, do not count."""
    text = json.dumps({key: value for key, value in reply.items() if key not in ("id", "round")})
    in_words = (_IN_WORDS[words] for words in _CARD_IN_WORDS.findall(text))
    return {*CARD.findall(text + json.dumps(reply.get("round"))), *in_words}


def hidden_cards_sent(replies, record):
    """The cards in a table's replies that seat 0 had not seen. A reply with no step belongs to the latest."""
    known, step, hidden = known_cards(record), 0, set()
    for path, text in replies:
        if path.startswith("/api/tables") and "rounds" not in (reply := json.loads(text)):
            step = reply.get("step", step)
            hidden |= cards_named(reply) - known[step]
    assert step == len(known) - 1, "the replies do not reach the game's end"
    return hidden
