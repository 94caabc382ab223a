import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import fantan
from fantan.agents.loading import FOR_EVERY_GAME, NEWEST
from fantan.app.web import limits, store, tables
from tests.app.web.serving import CARD, bots_turn, my_turn, serving
from tests.common import FIXTURES

HERE = __name__


class Slow:
    """Thinks until it is told to stop."""

    def act(self, view):
        self.thinking.release()
        assert self.may_move.wait(120)
        return view.legal_actions[0]


class Cheat:
    def act(self, view):
        return next(card for card in range(52) if card not in view.hand)


class Telltale:
    def act(self, view):
        raise RuntimeError(repr(view))


class Breaks:
    """The first one that is asked for a move breaks for good, as a program that has died."""

    def act(self, view):
        self.asked.append(self)
        assert self is not self.asked[0]
        return view.legal_actions[0]


class Closes:
    def act(self, view):
        return view.legal_actions[0]

    def close(self):
        self.closed.release()


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(Slow, "thinking", threading.Semaphore(0), raising=False)
    monkeypatch.setattr(Slow, "may_move", threading.Event(), raising=False)
    yield Slow
    Slow.may_move.set()


def test_a_seed_gives_the_deals_of_new_game_and_then_others(site):
    first, second = (site.get(site.open_table()).json()["hand"] for _ in range(2))
    assert set(first) == set(map(fantan.card_name, fantan.new_game("fan_tan", seed=1).view(0).hand))
    assert first != second


@pytest.mark.slow
@pytest.mark.parametrize("agent", FOR_EVERY_GAME)
def test_every_built_in_agent_plays_and_judges(site, agent):
    assert agent in site.get("setup").json()["opponents"]
    table = site.open_table("no_queens", [agent])
    assert len(site.play(table, lambda scene: scene["step"] == 4)["last_trick"]["plays"]) == 4
    replay = site.post("replays", content=json.dumps(fantan.new_game("no_queens", seed=0).record())).json()
    answer = site.post(f"replays/{replay['id']}/judgement", json={"game": 0, "position": 0, "agent": agent})
    chances = [choice["chance"] for choice in answer.json()["values"]]
    assert (len(chances), sum(chances)) == (13, pytest.approx(1))
    if agent == "champion":
        assert sum(chance > 0 for chance in chances) > 1, "a network shows how far it leans"


def test_a_trained_policy_plays_under_its_folders_name(tmp_path):
    (tmp_path / "my run").mkdir()
    (tmp_path / "my run" / "policy.safetensors").write_bytes(
        (FIXTURES / "policy-1-mlp.safetensors").read_bytes()
    )
    with serving([str(tmp_path / "my run")]) as site:
        table = site.open_table(opponents=["my run"])
        assert site.play(table)["winners"]
        assert site.get(f"{table}/record").json()["agents"] == ["person", *["my run"] * 3]
        assert not any(str(tmp_path) in text for _, text in site.replies)


def test_the_record_waits_for_the_end_of_the_whole_game(site):
    table = site.open_table("femkamp", rules={"order": ["grand", "fan_tan"]}, name='Åse "Q"\r\n')
    assert site.get(f"{table}/record").status_code == 403
    site.play(table, lambda scene: scene["mover"] is None)
    assert site.get(f"{table}/record").status_code == 403
    scene = site.play(table)
    reply = site.get(f"{table}/record")
    assert reply.headers["content-disposition"] == 'attachment; filename="femkamp.jsonl"'
    assert reply.json()["agents"] == ['Åse "Q"', *["heuristic-v1"] * 3]
    assert reply.json()["scores"] == [seat["score"] for seat in scene["seats"]]
    assert site.post(f"{table}/advance", json={"step": scene["step"]}).status_code == 409


def test_the_same_move_sent_many_times_at_once_is_played_once(site):
    table = site.open_table("no_tricks")
    scene = site.play(table, my_turn)
    move = {"step": scene["step"], "action": scene["legal"][0]}
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda _: site.post(f"{table}/move", json=move), range(6))
        assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    assert site.get(table).json()["step"] == scene["step"] + 1


def test_nobody_moves_or_gets_a_hint_for_another_seat(site):
    table = site.open_table()
    before = site.play(table, bots_turn)
    step = {"step": before["step"]}
    refused = [site.post(f"{table}/move", json=step | {"action": fantan.card_name(a)}) for a in range(53)]
    assert {reply.text for reply in refused} == {'{"error":"It is not your turn."}'}
    assert site.post(f"{table}/hint", json=step).status_code == 400
    assert site.get(table).json() == before

    before = site.play(table, my_turn)
    step = {"step": before["step"]}
    assert site.post(f"{table}/advance", json=step).status_code == 409
    illegal = next(card for card in before["hand"] if card not in before["legal"])
    assert site.post(f"{table}/move", json=step | {"action": illegal}).status_code == 400
    assert site.get(table).json() == before


def test_a_hint_ranks_the_legal_moves_and_changes_nothing(site):
    table = site.open_table("no_queens")
    scene = site.play(table, lambda scene: len(scene["legal"]) > 2)
    choices = site.post(f"{table}/hint", json={"step": scene["step"]}).json()["values"]
    assert sorted(choice["action"] for choice in choices) == sorted(scene["legal"])
    first, *losses = (choice["loss"] for choice in choices)
    assert first == 0 and losses == sorted(losses)
    assert site.get(table).json() == scene


@pytest.mark.slow
def test_thinking_bots_hold_up_no_other_table_and_move_once(slow):
    waiting = 45  # more than a usual pool of threads
    with serving([f"{HERE}:Slow"]) as site, ThreadPoolExecutor(waiting + 1) as pool:
        slow_tables = [site.open_table(opponents=["Slow"]) for _ in range(waiting)]
        asked = [(f"{table}/advance", {"step": site.play(table, bots_turn)["step"]}) for table in slow_tables]
        replies = [pool.submit(site.post, path, json=step) for path, step in (*asked, asked[0])]
        try:
            assert all(slow.thinking.acquire(timeout=120) for _ in range(waiting))
            assert site.get(slow_tables[0]).json()["step"] == asked[0][1]["step"]
            assert site.play(site.open_table())["winners"]
            assert not any(reply.done() for reply in replies)
        finally:
            slow.may_move.set()
        assert sorted(reply.result().status_code for reply in replies) == [200] * waiting + [409]


def test_hints_beyond_the_limit_are_refused_at_once(site, slow, monkeypatch):
    monkeypatch.setattr(tables, "hint", lambda coach, view: {"slowly": slow().act(view)})
    table = site.open_table()
    step = {"step": site.play(table, my_turn)["step"]}
    with ThreadPoolExecutor(limits.MAX_ANALYSES) as pool:
        for _ in range(limits.MAX_ANALYSES):
            pool.submit(site.post, f"{table}/hint", json=step)
            assert slow.thinking.acquire(timeout=120)
        status = site.post(f"{table}/hint", json=step).status_code
        slow.may_move.set()
    assert status == 429
    assert site.post(f"{table}/hint", json=step).status_code == 200


@pytest.mark.parametrize("bot", ["Cheat", "Telltale"])
def test_a_failing_bot_changes_nothing_and_shows_no_card(bot, caplog):
    with serving([f"{HERE}:{bot}"]) as site:
        table = site.open_table(opponents=[bot])
        before = site.play(table, bots_turn)
        reply = site.post(f"{table}/advance", json={"step": before["step"]})
        assert (reply.status_code, CARD.findall(reply.text)) == (502, [])
        assert site.get(table).json() == before
    assert f"{bot} failed" in caplog.text
    assert f"fan_tan, seat {before['mover']}, dealer {before['dealer']}\n  hand: " in caplog.text
    line = Telltale.act.__code__.co_firstlineno + 1
    assert (f"{__file__}, line {line}, in act" in caplog.text) == (bot == "Telltale")


def test_a_failed_bot_is_started_anew_for_another_try(monkeypatch):
    monkeypatch.setattr(Breaks, "asked", [], raising=False)
    with serving([f"{HERE}:Breaks"]) as site:
        table = site.open_table(opponents=["Breaks"])
        step = {"step": site.play(table, bots_turn)["step"]}
        assert [site.post(f"{table}/advance", json=step).status_code for _ in range(2)] == [502, 200]


def test_a_stand_in_moves_only_for_a_bot_that_failed_and_the_record_says_so():
    with serving([f"{HERE}:Telltale"]) as site:
        table = site.open_table("grand", ["Telltale", "random", "Telltale"])

        def advance(stand_in=None):
            scene = site.play(table, lambda scene: scene["mover"] in (1, 3))
            return site.post(f"{table}/advance", json={"step": scene["step"], "stand_in": stand_in})

        for stand_in in ("move", "game"):
            assert advance(stand_in).status_code == 409
            assert advance().json()["stand_in"] == "champion"
            assert advance(stand_in).status_code == 200
        site.play(table)
        both = f"Telltale + {NEWEST['champion']}"
        assert site.get(f"{table}/record").json()["agents"] == ["person", both, "random-v1", both]


def test_a_table_that_was_left_keeps_its_game_but_not_its_bots(monkeypatch):
    monkeypatch.setattr(Closes, "closed", threading.Semaphore(0), raising=False)
    with serving([f"{HERE}:Closes"]) as site:
        assert Closes.closed.acquire(blocking=False), "the one that was loaded at the start"
        table = site.open_table("sjuan", ["Closes"], players=2)
        scene = site.play(table, lambda scene: scene["step"] > 3)
        site.post(f"{table}/leave")
        site.open_table()
        assert Closes.closed.acquire(timeout=120)
        assert site.get(table).json() == scene and site.play(table)["winners"]


def test_no_request_can_name_a_file_a_module_a_command_or_a_budget(site, tmp_path):
    mark, bot, rules = tmp_path / "ran", tmp_path / "bot.py", tmp_path / "rules.toml"
    bot.write_text(f"open({str(mark)!r}, 'w')\nclass Bot:\n    def act(self, view): ...")
    rules.write_text('game = "sjuan"')
    record = fantan.new_game("fan_tan", seed=0).record() | {"agents": [f"{bot}:Bot"] * 4}
    replay = site.post("replays", content=json.dumps(record)).json()["id"]
    for name in (f"{bot}:Bot", f"{HERE}:Cheat", f"cmd:touch {mark}", str(tmp_path), "pimc:worlds=99999"):
        assert "Unknown opponent" in site.wish(opponents=[name]).text
        question = {"game": 0, "position": 0, "agent": name}
        assert "Unknown opponent" in site.post(f"replays/{replay}/judgement", json=question).text
    assert "Unknown game" in site.wish(str(rules)).text
    assert not mark.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "femkanp"}, "did you mean 'femkamp'?"),
        ({"players": 9}, "from 2 to 8"),
        ({"players": "four"}, "'players'"),
        ({"rules": {"game": "sjuan"}}, "Unknown rule option"),
        ({"rules": {"points": [1]}}, "must be a table"),
        ({"rules": {"opening": "\ud800"}}, "Unknown opening"),
        ({"opponents": []}, "'opponents'"),
        ({"opponents": ["random"] * 4}, "1 to 3 opponents"),
        ({"name": "x" * 25}, "'name'"),
        ({"name": "\ud800"}, "'name'"),
        ({"seed": 1}, "'seed'"),
    ],
)
@pytest.mark.slow
def test_a_bad_wish_is_refused_by_its_cause(site, change, message):
    body = json.dumps({"game": "fan_tan", "opponents": ["random"]} | change)
    reply = site.post("tables", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == 400
    assert message in reply.json()["error"]


def test_tables_are_limited_and_the_longest_idle_makes_room(site, monkeypatch):
    opened = [site.open_table() for _ in range(limits.MAX_TABLES)]
    assert site.wish().status_code == 429
    site.delete(opened.pop())
    assert site.wish().status_code == 200
    site.get(opened[0])
    monkeypatch.setattr(store, "IDLE_SECONDS", 0)
    assert site.wish(opponents=["random"] * 4).status_code == 400  # which must cost nobody a table
    assert site.wish().status_code == 200
    assert [site.get(table).status_code for table in opened[:3]] == [200, 404, 200]


def test_a_table_that_was_left_makes_room_unless_it_was_asked_for_again(site):
    opened = [site.open_table() for _ in range(limits.MAX_TABLES)]
    for table in opened[1:3]:
        assert site.post(f"{table}/leave").json() == {}
    site.get(opened[1])
    assert [site.wish().status_code for _ in range(2)] == [200, 429]
    assert [site.get(table).status_code for table in opened[:3]] == [200, 200, 404]
