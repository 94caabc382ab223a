"""The coach's routes: hints, a move's cost, and a seat's review."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import fantan
from fantan.agents.search.judge import Judge, strongest_judge
from fantan.app.table.coach import Coach
from fantan.app.web import analyses, replays
from fantan.engine.records import replay_record
from tests.app.web.serving import my_turn, record_of, serving
from tests.common import FIXTURES


def reviewed(site, replay, seat):
    verdicts, total = [], None
    while len(verdicts) != total:
        answer = site.post(f"{replay}/review", json={"game": 0, "seat": seat, "start": len(verdicts)}).json()
        verdicts, total = verdicts + answer["verdicts"], answer["total"]
    return verdicts


@pytest.mark.slow
@pytest.mark.parametrize("judge", ["usual"], indirect=True)
def test_a_review_and_a_hint_are_those_of_the_commands(site):
    contracts = {name: {"card_points": {"K": 4}, "ranks": 4} for name in ("one", "two")}
    record = record_of("femkamp", order=list(contracts), contracts=contracts)
    replay, review = site.open_replay(record), fantan.review(record, seat=1)
    verdicts = reviewed(site, replay, 1)
    assert sum(it["loss"] for it in verdicts) == pytest.approx(review.agents[0].loss)
    mistakes = [(it["round"], it["move"], it["best"], it["loss"]) for it in verdicts if it["is_mistake"]]
    assert sorted(mistakes) == sorted((it.round_name, it.move, it.best, it.loss) for it in review.worst)
    assert any(it["loss"] for it in verdicts)
    assert [it["position"] for it in verdicts] == site.get(replay, params={"seat": 1}).json()[
        "choice_positions"
    ]

    last = verdicts[-1]
    question = {"game": 0, "position": last["position"], "agent": "random"}
    answer = site.post(f"{replay}/judgement", json=question).json()
    assert last["round"] == "two" and answer["verdict"].items() < last.items()
    view = list(replay_record(record))[last["position"] - 1].view(1)
    assert {it["action"]: it["margin"] for it in answer["values"]} == {
        fantan.card_name(it.action): it.margin for it in Judge(view.rules).values(view)
    }
    assert strongest_judge(view.rules).startswith(answer["judge"]) and "coach's estimate" in answer["caveat"]


@pytest.mark.slow
@pytest.mark.parametrize("judge", ["usual"], indirect=True)
@pytest.mark.parametrize(("players", "name"), [(2, "perfect"), (4, "champion_search")])
def test_to_follow_a_hint_costs_nothing(site, players, name):
    table = site.open_table(players=players)
    scene = site.play(table, lambda scene: len(scene["legal"]) > 1 and len(scene["hand"]) < 8)
    hint = site.post(f"{table}/hint", json={"step": scene["step"]}).json()
    assert hint["judge"].startswith(name) and ("exact" in hint["caveat"]) == (name == "perfect")
    assert sorted(it["action"] for it in hint["values"]) == sorted(scene["legal"])
    site.post(f"{table}/move", json={"step": scene["step"], "action": hint["values"][0]["action"]})
    site.play(table)
    replay = site.open_replay(site.get(f"{table}/record").json())
    answer = site.post(f"{replay}/judgement", json={"game": 0, "position": scene["step"], "agent": "random"})
    assert answer.json()["verdict"]["loss"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("judge", ["usual"], indirect=True)
def test_a_runs_folder_gives_the_hints_and_costs_under_the_rules_that_it_can_see(tmp_path):
    run = tmp_path / "family"
    run.mkdir()
    shutil.copy(FIXTURES / "policy-1-mlp.safetensors", run / "policy.safetensors")
    record = record_of("sjuan", ranks=3)
    with serving(by=str(run)) as site:
        replay = site.open_replay(record)
        seat, view = next(
            (game.current_player, game.view(game.current_player))
            for game in replay_record(record)
            if game.legal_actions()[1:]
        )
        (first, *_) = reviewed(site, replay, seat)
        assert first["loss"] == Judge(view.rules, run).verdict(view, first["played"]).loss
        hints = []
        for game, rules in [
            ("sjuan", {"ranks": 3}),
            ("tricks", {"trick_points": 1, "trump": "S", "ranks": 2}),
        ]:
            table = site.open_table(game, rules=rules)
            hints.append(site.post(f"{table}/hint", json={"step": site.play(table, my_turn)["step"]}).json())
        assert hints[0]["judge"] == "family" != hints[1]["judge"] and "by family." in hints[0]["caveat"]
        assert [len(hint["notes"]) for hint in hints] == [0, 1]
        assert not any(str(tmp_path) in text for _, text in site.replies)


@pytest.mark.slow
def test_the_coach_names_the_move_that_its_table_has_first_and_explains_a_cost_below_zero(site):
    record = record_of("no_tricks")
    replay, below_zero = site.open_replay(record), []
    for position, game in enumerate(list(replay_record(record))[:24]):
        question = {"game": 0, "position": position, "agent": "random"}
        answer = site.post(f"{replay}/judgement", json=question).json()
        if verdict := answer["verdict"]:
            rows = {it["action"]: it for it in answer["values"]}
            assert verdict["best"] == next(iter(rows)) and f"Play {verdict['best']}" in answer["conclusion"]
            assert rows[verdict["played"]]["loss_ci95"] == pytest.approx(verdict["loss_ci95"])
            below_zero.append(any(f"{it['loss']:z.2f}".startswith("-") for it in rows.values()))
            assert ("below 0" in answer["legend"]) == below_zero[-1] and "95%" in answer["legend"]
            view = game.view(game.current_player)
            assert Coach().verdict(view, Coach().ranking(view).moves[0].action).loss == 0
    assert set(below_zero) == {True, False}


def test_a_request_judges_little_and_bad_ones_are_refused(site, monkeypatch):
    monkeypatch.setattr(analyses, "REVIEW_SECONDS", 0)
    replay = site.open_replay(record_of("grand"))
    site.get(replay)
    answer = site.post(f"{replay}/review", json={"game": 0, "seat": 0}).json()
    assert answer["total"] > len(answer["verdicts"]) == 1
    for change in ({"game": 1}, {"seat": 4}, {"seat": -1}, {"start": -1}, {"start": 14}, {"by": "random"}):
        assert site.post(f"{replay}/review", json={"game": 0, "seat": 0} | change).status_code == 400


@pytest.fixture
def two_reviews(monkeypatch):
    monkeypatch.setattr(replays, "MAX_REVIEWS", 2)


def test_reviews_take_turns_and_hold_up_no_table_and_no_hint(two_reviews, site, monkeypatch):
    begun, may_end = threading.Semaphore(0), threading.Event()

    def slowly(coach, choices):
        begun.release()
        assert may_end.wait(120)
        return []

    monkeypatch.setattr(replays, "first_verdicts", slowly)
    replay, table = site.open_replay(record_of("grand")), site.open_table("grand")
    with ThreadPoolExecutor(3) as pool:
        asked = [pool.submit(site.post, f"{replay}/review", json={"game": 0, "seat": 0}) for _ in range(3)]
        try:
            site.wait_for(f"/api/{replay}/review")  # the refusal
            assert begun.acquire(timeout=120)
            assert (
                site.post(f"{table}/hint", json={"step": site.play(table, my_turn)["step"]}).status_code
                == 200
            )
            assert not begun.acquire(blocking=False)
        finally:
            may_end.set()
    assert sorted(reply.result().status_code for reply in asked) == [200, 200, 429]
