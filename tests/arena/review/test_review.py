import json
import math
import re
import signal
from collections import Counter, defaultdict
from concurrent.futures import Future
from contextlib import nullcontext
from itertools import count

import numpy as np
import pytest
from scipy import stats

import fantan
from fantan.agents.search.judge import Judge, strongest_judge
from fantan.arena.reports.terminal import as_text
from fantan.arena.review import api, tally
from fantan.arena.review.choices import choices_in, judged_choices
from fantan.arena.review.findings import AgentLoss, Findings
from fantan.arena.review.games import Games
from fantan.arena.review.report import review_report
from fantan.engine.records import CheckedRecord
from tests.arena.common import ROOT, json_of, python_command, refusal
from tests.common import FAMILY_FEMKAMP, FIXTURES, play_randomly, run_cli

QUICK = {"by": "pimc:worlds=16", "worlds": 32}
UNKNOWN = (-math.inf, math.inf)
TWO = {"game": "fan_tan", "players": 2, "suits": 3}


def random_record(seed=0, names=None, moves=None, **table):
    game = play_randomly(fantan.new_game(**table, seed=seed), np.random.default_rng(seed), moves)
    return game.record() | ({"agents": names} if names else {})


def saved(folder, *records):
    (folder / "games.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / "games.jsonl"


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    """Six deals from both seats, and their review."""
    path = tmp_path_factory.mktemp("duel") / "games.jsonl"
    result = fantan.match("random", "perfect", **TWO, deals=6, seed=0, records=path)
    return path, result, fantan.review(path)


def test_exact_losses_add_up_to_the_margin_of_the_match(duel):
    _, result, review = duel
    perfect, random = review.agents
    assert (perfect.agent, perfect.loss, perfect.mistakes) == ("perfect", 0, 0)
    assert perfect.loss_ci95 == UNKNOWN  # six deals without a loss do not show that there never is one
    assert (random.games, random.seats, random.deals) == (12, 12, 6)
    assert random.loss == pytest.approx(-result.margin) and random.loss > 1
    low, high = (-end for end in reversed(result.margin_ci95))
    assert random.loss_ci95 == pytest.approx((low, high + 2 * review.worst[0].loss / 12))
    assert "is exact" in str(review) and "estimate" not in str(review)


def test_each_mistake_names_its_place_and_the_better_move(duel):
    path, _, review = duel
    records, perfect = list(fantan.read_records(path)), fantan.load_agent("perfect")
    assert len(review.worst) == review.agents[1].mistakes > 3
    assert [it.loss for it in review.worst] == sorted((it.loss for it in review.worst), reverse=True)
    for it in review.worst:
        game = list(fantan.replay_record(records[it.game - 1]))[it.move - 1]
        values = {
            fantan.card_name(move): worth for move, worth in perfect.move_values(game.view(it.seat)).items()
        }
        assert values[it.best] == max(values.values()) == values[it.played] + it.loss
        told = run_cli("replay", path, "--number", it.game).out
        assert re.search(rf"^ *{it.move}\. random #{it.seat} +{it.played}\b", told, re.MULTILINE)


def test_the_json_of_format_1_keeps_its_keys_and_figures(duel, tmp_path):
    def holds(new, old):
        if isinstance(old, dict):
            changed = ("versions", "loss_ci95") if "choices" in old else ("versions",)
            assert old.keys() <= new.keys()
            return all(holds(new[key], part) for key, part in old.items() if key not in changed)
        if isinstance(old, list):
            return all(holds(*pair) for pair in zip(new, old, strict=True))
        return new == (pytest.approx(old) if isinstance(old, float) else old)

    written = json_of(tmp_path, "review", duel[0])
    assert written == duel[2].to_dict()
    assert holds(written, json.loads((FIXTURES / "review-1.json").read_text()))
    assert [judge["fingerprint"] for judge in written["judges"]] == ["perfect-v1"]


def test_each_split_adds_up_and_moves_count_within_their_round():
    record = random_record(game="femkamp", names=["me", "you", "you", "you"])
    review = fantan.review(record, **QUICK, agent="me")
    (me,) = review.agents
    for split in (me.by_round, me.by_stage, me.by_kind):
        assert sum(part.loss for part in split) == pytest.approx(me.loss)
        assert sum(part.choices for part in split) == me.choices
        assert sum(part.mistakes for part in split) == me.mistakes
    assert [part.name for part in me.by_round] == [entry["round"] for entry in record["rounds"]]
    assert [part.name for part in me.by_stage] == ["early", "middle", "late"]
    assert len({it.round for it in review.worst}) > 1
    assert all(record["rounds"][it.round - 1]["moves"][it.move - 1] == it.played for it in review.worst)
    assert "coach's estimate" in str(review)


@pytest.mark.parametrize("deals", [1, 2])
def test_too_few_deals_get_no_interval(duel, tmp_path, deals):
    path = saved(tmp_path, *list(fantan.read_records(duel[0]))[: 2 * deals])
    (agent,) = json_of(tmp_path, "review", path, "--agent", "random", "--html", tmp_path / "r.html")["agents"]
    assert agent["deals"] == deals and agent["loss"] > 0
    assert all(part["loss_ci95"] == [None, None] for part in (agent, *agent["by_stage"], *agent["by_kind"]))
    assert "interval is unknown" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.slow
def test_the_intervals_cover_the_true_loss(tmp_path):
    """The rule of thumb errs seldom, and then by much. The truth is its loss on all the deals."""
    fantan.match("heuristic", "perfect", **TWO, deals=150, seed=2, records=tmp_path / "games.jsonl")
    judge, games = Judge(fantan.Rules(**TWO)), list(Games(tmp_path / "games.jsonl", "heuristic", None, None))
    judged = [list(judged_choices(game.record, judge, game.seats)) for game in games]

    def parts(deals):
        sums = tally.Tally()
        for at in (2 * deal + turn for deal in deals for turn in (0, 1)):
            sums.add(games[at], games[at].seats[0], judged[at])
        (whole,) = sums.agents()
        return {"whole": whole} | {part.name: part for part in (*whole.by_stage, *whole.by_kind)}

    truth, rng, covered = parts(range(150)), np.random.default_rng(0), defaultdict(list)
    for deals in [5, 10, 20] * 60:
        for name, part in parts(rng.choice(150, deals, replace=False)).items():
            if part.loss_ci95 != UNKNOWN:
                covered[name].append(part.loss_ci95[0] <= truth[name].loss <= part.loss_ci95[1])
    assert len(covered["whole"]) > 120 and min(map(np.mean, covered.values())) >= 0.95


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (None, 2)])
@pytest.mark.slow
def test_a_stopped_review_reports_all_that_it_judged(duel, tmp_path, monkeypatch, stop, status):
    records, calls = list(fantan.read_records(duel[0])), count(1)
    meant = fantan.review(records[:7]).to_dict() | {"complete": False}

    def stopping(*arguments):
        if next(calls) == 15:
            if not stop:
                raise fantan.InputError("the judge failed")
            signal.raise_signal(stop)
        return judged_choices(*arguments)

    monkeypatch.setattr(api, "judged_choices", stopping)
    ran = run_cli("review", duel[0], "--json", tmp_path / "r.json", "--html", tmp_path / "r.html")
    assert ran.status == status and json.loads((tmp_path / "r.json").read_text()) == meant
    assert "stopped early" in ran.out and "stopped early" in (tmp_path / "r.html").read_text("utf-8")


def test_a_report_that_cannot_be_written_costs_no_other(duel, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    duel[2].save_json(tmp_path / "r.json")
    monkeypatch.setattr(api.Review, "save_json", refuse)
    ran = run_cli("review", duel[0], "--json", tmp_path / "r.json", "--html", tmp_path / "r.html")
    assert ran.status == 3 and "r.json: Access is denied" in ran.err
    assert "Points lost" in ran.out and (tmp_path / "r.html").exists()
    assert not (tmp_path / "r.json").exists(), "the earlier one would pass for the new"


def test_a_stop_keeps_the_seats_that_waited_for_a_slower_one(duel, monkeypatch):
    class FirstNeverEnds:
        calls = count()

        def room(self):
            return 99

        def call(self, job):
            future, call = Future(), next(self.calls)
            if call == 5:
                raise KeyboardInterrupt
            if call:
                future.set_result(job())
            return future

    monkeypatch.setattr(api, "open_workers", lambda *_: nullcontext(FirstNeverEnds()))
    kept = []
    with pytest.raises(KeyboardInterrupt):
        fantan.review(duel[0], on_stop=kept.append)
    assert (kept[0].games, sum(agent.seats for agent in kept[0].agents)) == (3, 4)


def test_the_kinds_of_move():
    def kinds(**table):
        record = CheckedRecord(random_record(**table))
        return [(it, [fantan.card_name(move) for _, move in it.view.history]) for it in choices_in(record)]

    for it, earlier in (tricks := kinds(game="grand")):
        led = earlier[len(earlier) // 4 * 4 :][:1]
        meant = "lead" if not led else "follow" if led[0][1] == fantan.card_name(it.played)[1] else "discard"
        assert it.kind == meant
    for it, _ in (rows := kinds(game="sjuan", free_passes=2)):
        assert it.kind == {"7": "opening", "p": "passing"}.get(fantan.card_name(it.played)[0], "extending")
    assert len({it.kind for it, _ in tricks + rows}) == 6


def test_contracts_and_gifts_are_reviewed(tmp_path):
    record = random_record(**FAMILY_FEMKAMP, names=["me"] * 4)
    review = fantan.review(record, **QUICK)
    (me,) = review.agents
    assert [part.name for part in me.by_round] == list(FAMILY_FEMKAMP.rounds)
    for it in choices_in(CheckedRecord(record), [0, 1]):
        moves = record["rounds"][it.round - 1]["moves"]
        assert moves[it.move - 1] == fantan.card_name(it.played)
        assert (it.kind in ("lead", "follow", "discard")) == (it.round <= 3)
        if it.kind == "giving":
            assert (it.round, moves[it.move - 2]) == (4, "pass")
    assert {part.name: part.loss for part in me.by_kind}["giving"] > 0
    review.save_json(tmp_path / "review.json")
    review.save_html(tmp_path / "review.html", worst=1000)
    assert " gave " in (tmp_path / "review.html").read_text("utf-8")


def test_an_agent_in_several_seats_is_counted_by_the_seat():
    records = [random_record(seed, ["me", "you", "you"], game="sjuan", players=3) for seed in range(4)]
    judge = Judge(fantan.Rules("sjuan", 3), **QUICK)
    losses = [
        sum(it.loss for _, it in judged_choices(CheckedRecord(one), judge, [1, 2])) / 2 for one in records
    ]
    you = fantan.review(records, **QUICK, agent="you").agents[0]
    assert (you.games, you.seats, you.loss) == (4, 8, pytest.approx(np.mean(losses)))
    low, high = stats.t.interval(0.95, 3, np.mean(losses), stats.sem(losses))
    assert you.loss_ci95[0] == pytest.approx(low) and you.loss_ci95[1] > high


def test_each_game_gets_the_judge_of_its_rules_and_unfinished_ones_are_noted():
    records = [
        random_record(**TWO),
        random_record(game="fan_tan", free_passes=1, moves=6),
        random_record(1, **TWO),
    ]
    review = fantan.review(records, worlds=8)
    assert [(it.exact, it.games) for it in review.judges] == [(True, 2), (False, 1)]
    assert [it.by for it in review.judges] == ["perfect", strongest_judge(review.judges[1].rules)]
    assert (review.games, review.unfinished) == (3, 1) and "1 game stopped before the end" in str(review)


def test_an_unfinished_game_does_not_lower_the_loss(duel):
    path, _, whole = duel
    begun = random_record(3, ["random", "random"], moves=12, **TWO)
    (alone,) = fantan.review(begun).agents
    assert alone.loss > 0 and (alone.deals, alone.loss_ci95) == (0, UNKNOWN)
    both, finished = fantan.review([begun, *fantan.read_records(path)]).agents[1], whole.agents[1]
    assert (both.loss, both.loss_ci95[0]) == (finished.loss, finished.loss_ci95[0])
    assert both.mistakes == finished.mistakes + alone.mistakes


def test_a_deal_that_comes_again_turned_round_the_table_is_one_deal():
    first = random_record(names=["me", "me"], **TWO)
    (dealt,) = first["rounds"]
    turned = {"dealer": 1 - dealt["dealer"], "hands": dealt["hands"][::-1]}
    again = play_randomly(fantan.new_game(**TWO, deals=[turned]), np.random.default_rng(1)).record()
    (me,) = fantan.review([first, again | {"agents": ["me", "me"]}]).agents
    assert (me.games, me.deals) == (2, 1)


def test_a_narrowed_review_gives_the_same_verdicts(tmp_path):
    path = saved(tmp_path, *(random_record(seed, game="femkamp") for seed in range(2)))
    whole, part = fantan.review(path, **QUICK), fantan.review(path, **QUICK, number=2, seat=1)
    assert part.worst == tuple(it for it in whole.worst if (it.game, it.seat) == (2, 1)) != ()
    assert fantan.review(path, **QUICK, number=2, seat=1, seed=1).worst != part.worst


@pytest.mark.slow
def test_workers_change_nothing(duel):
    assert fantan.review(duel[0], workers=2) == duel[2]


def test_games_stream_and_what_is_kept_is_bounded(duel, monkeypatch):
    monkeypatch.setattr(tally, "MOST_MISTAKES", 2)
    monkeypatch.setattr(tally, "GROUPS", 3)
    seen, ahead = Counter(), []

    def records():
        for record in fantan.read_records(duel[0]):
            seen["seats"] += 2
            yield record

    review = fantan.review(records(), progress=lambda done, total: ahead.append(seen["seats"] - done))
    assert max(ahead) == 1 and review.worst == duel[2].worst[:2]
    assert (review.agents[1].deals, review.agents[1].loss) == (3, duel[2].agents[1].loss)


@pytest.mark.slow
def test_a_program_can_judge_and_is_ended(tmp_path):
    import psutil

    before = set(psutil.Process().children(recursive=True))
    record = random_record(game="fan_tan", players=2, suits=1, ranks=7, seed=2)
    review = fantan.review(record, python_command(ROOT / "examples" / "bot.py"), worlds=2)
    assert sum(agent.choices for agent in review.agents) > 0
    assert set(psutil.Process().children(recursive=True)) <= before


def test_the_conclusion_tells_agents_apart_only_if_their_intervals_do():
    def agent(name, low, high):
        return AgentLoss(name, 9, 9, 9, 90, 2, (low + high) / 2, (low, high), (), (), ())

    def report(*agents):
        return review_report(Findings(9, 0, True, 0, (), agents, ()))

    best, near, far = agent("best", -1, 3), agent("near", 2, 6), agent("far", 4, 6.94)
    assert report(best, near, far).conclusion == [
        "best has the smallest loss, 1.00 points a game (95% interval -1.00 to 3.00), "
        "and is clearly ahead of far.",
        "These games cannot tell it apart from near.",
    ]
    assert "below 0" in as_text(report(best)) and "below 0" not in as_text(report(far))
    assert "5.47" in as_text(report(far)) and "+" not in as_text(report(near, far))


def test_names_stay_text_in_the_page_and_the_terminal(tmp_path):
    name = "<script>[bold]\x1b[2J"
    path = saved(tmp_path, random_record(3, [name, name], **TWO))
    status, out, _ = run_cli("review", path, "--html", tmp_path / "page.html", "--worst", 1)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert status == 0 and "<script>[bold]\\x1b[2J" in out and "\x1b" not in out + page
    assert "<script" not in page and "&lt;script&gt;" in page and page.count("<svg") == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--agent", "radnom"], "did you mean 'random'?"),
        (["--agent", "Random"], "spell that agent 'random'"),
        (["--seat", 2], "no game has a seat 2"),
        (["--number", 13], "there is no game 13: the records hold 12"),
        (["--worlds", 1], "worlds must be a whole number from 2"),
        (["--workers", 0], "workers must be"),
        (["--worst", -1], "--worst must be"),
        (["--seed", -1], "a seed must be"),
        (["--by", "champoin"], "did you mean 'champion'?"),
    ],
)
def test_bad_flags_get_a_message(duel, flags, message):
    assert message in refusal("review", duel[0], *flags)


def test_bad_records_are_refused_before_any_is_judged(tmp_path):
    wrong = random_record(**TWO) | {"scores": [99, 99]}
    with pytest.raises(fantan.InputError, match=r"games\.jsonl, line 2: scores are"):
        fantan.review(saved(tmp_path, random_record(**TWO), wrong), progress=lambda *_: pytest.fail("judged"))
    assert "perfect-v1 plays only" in refusal(
        "review", saved(tmp_path, random_record(game="grand")), "--by", "perfect"
    )
    assert "resumed with --records" in refusal("review", tmp_path)
    assert "cannot read" in refusal("review", tmp_path / "none.jsonl")
    for odd in (None, 3, b"x", [], [3], {}, fantan.new_game("grand")):
        with pytest.raises(fantan.InputError):
            fantan.review(odd)
