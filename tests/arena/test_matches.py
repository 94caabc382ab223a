import json
from collections import Counter
from threading import Lock

import numpy as np
import pytest
from scipy import stats

import fantan
from fantan.agents.baselines import HeuristicAgent, RandomAgent
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent
from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind
from fantan.arena.play import lockstep
from fantan.engine import state as s
from fantan.engine.records import read_records, replay_record
from tests.arena.common import FirstLegal, compare, match, random_policy, tournament
from tests.common import RULE_SETS, rules_id, run_cli


class OneMoveAtATime:
    def act(self, view):
        return HeuristicAgent().act(view)


class FirstLegalInBatches:
    def act(self, view):
        raise AssertionError("act_batch is there to be used")

    def act_batch(self, observations, action_masks):
        assert observations.shape == (len(action_masks), fantan.OBSERVATION.size)
        return action_masks.argmax(axis=1)


def margin_of(points, seat):
    return (sum(points) - points[seat]) / (len(points) - 1) - points[seat]


def cards_of(record):
    return json.dumps([record["rounds"][0][part] for part in ("dealer", "hands", "stock")])


def played(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("rules", RULE_SETS, ids=rules_id)
@pytest.mark.slow
def test_a_result_is_what_its_records_say(rules, tmp_path):
    deals, players = 4, rules.players
    result = match("heuristic", "random", rules, deals=deals, seed=3, records=tmp_path / "games.jsonl")
    records = played(tmp_path / "games.jsonl")
    seats = [record["agents"].index("heuristic") for record in records]
    assert seats == list(range(players)) * deals
    assert [cards_of(record) for record in records] == [
        cards_of(r) for r in records[::players] for _ in seats[:players]
    ]

    def by_deal(value):
        return np.reshape([value(*pair) for pair in zip(records, seats, strict=True)], (deals, -1)).mean(
            axis=1
        )

    margins = by_deal(lambda record, seat: margin_of(record["scores"], seat))
    reach = stats.t.ppf(0.975, deals - 1) * stats.sem(margins)
    assert result.margin == pytest.approx(margins.mean())
    assert result.margin_ci95 == pytest.approx((margins.mean() - reach, margins.mean() + reach))
    assert result.mean_score == pytest.approx(by_deal(lambda record, seat: record["scores"][seat]).mean())
    wins = by_deal(lambda record, seat: (seat in record["winners"]) / len(record["winners"]))
    assert result.win_rate == pytest.approx(wins.mean())
    assert result.moves == sum(len(round["moves"]) for record in records for round in record["rounds"])
    assert [part.round for part in result.rounds] == list(rules.get("order", ()))
    for place, part in enumerate(result.rounds, -len(result.rounds)):
        share = by_deal(lambda record, seat, at=place: margin_of(record["rounds"][at]["points"], seat))
        assert part.margin == pytest.approx(share.mean())


def test_records_replay_and_begin_with_the_deal_of_the_seed(tmp_path):
    match("heuristic", "random", "femkamp", deals=2, seed=9, records=tmp_path / "games.jsonl")
    records = list(read_records(tmp_path / "games.jsonl"))
    for record in records:
        *_, game = replay_record(record)
        assert game.is_over and game.scores == record["scores"]
    assert cards_of(played(tmp_path / "games.jsonl")[0]) == cards_of(
        fantan.new_game("femkamp", seed=9).record()
    )


@pytest.mark.parametrize("game", fantan.GAMES)
def test_each_way_of_asking_an_agent_gives_the_same_games(game):
    def figures(agent):
        result = match(agent, "random", game, deals=3)
        return result.margin_ci95, result.moves, result.win_rate, result.faults

    assert figures(OneMoveAtATime) == figures("heuristic")
    assert figures(FirstLegalInBatches()) == figures(FirstLegal())


def test_a_subclass_of_a_built_in_agent_plays_by_its_own_method(tmp_path):
    class OwnMoves(FirstLegal, HeuristicAgent):
        pass

    class OwnMovesOverANetwork(FirstLegal, PolicyAgent):
        pass

    network = fantan.load_agent(random_policy(tmp_path / "policy.safetensors")).network
    expected = match(FirstLegal, "random", deals=3).margin_ci95
    for agent in (OwnMoves(), OwnMovesOverANetwork(network)):
        assert match(agent, "random", deals=3).margin_ci95 == expected


def test_a_policy_plays_in_batches(tmp_path, monkeypatch):
    sizes, logits = [], Network.logits
    monkeypatch.setattr(Network, "logits", lambda *given: sizes.append(len(given[1])) or logits(*given))
    match(random_policy(tmp_path / "policy.safetensors"), "random", "no_tricks", deals=100)
    assert np.mean(sizes) > 30


def test_a_result_depends_on_the_seed_and_not_on_the_blocks(monkeypatch):
    whole = match("random", "heuristic", deals=100, seed=1)
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.BASELINE, 7)
    monkeypatch.setattr(lockstep, "_TABLES", 5)
    assert match("random", "heuristic", deals=100, seed=1) == whole
    assert match("random", "heuristic", deals=100, seed=2) != whole


def test_an_agent_that_never_varies_draws_exactly_with_itself():
    result = match("heuristic", "heuristic", "femkamp", deals=20)
    assert (result.margin, result.margin_ci95, result.win_rate) == (0, (0, 0), 0.25)


@pytest.mark.parametrize("game", ["femkamp", "domino_fan_tan"])
def test_agents_get_nothing_that_is_hidden(game):
    class Spy(RandomAgent):
        def act_states(self, rules, states, keys):
            for state in states:
                assert (
                    state == fantan.engine.view.known_state(fantan.View(rules, state, state[s.MOVER]))
                ).all()
                assert np.count_nonzero(state[s.HAND : s.PLAYED]) == 1 and state[s.KEY] == 0
            seen.extend(keys.tolist())
            return super().act_states(rules, states, keys)

    seen = []
    match(Spy(), Spy(), game, deals=2)
    assert len(set(seen)) == len(seen) > 20


def test_each_seat_has_its_own_instance_and_a_reset_before_each_game():
    class Careful(FirstLegal):
        def reset(self, seed):
            self.seats = set()
            resets.append((self, seed))

        def act(self, view):
            self.seats.add(view.seat)
            assert len(self.seats) == 1
            return super().act(view)

    for agent in (Careful, Careful()):
        resets = []
        match(agent, agent, deals=3, strict=True)
        assert len({seed for _, seed in resets}) == len(resets) == 3 * 4 * 4
        assert len({id(instance) for instance, _ in resets}) == 4


def test_a_built_in_agent_cannot_slip_in_an_illegal_move():
    class Broken(RandomAgent):
        def act_states(self, rules, states, keys):
            return np.full(len(states), -1)

    with pytest.raises(fantan.IllegalMove, match="-1 is not an action"):
        match(Broken(), "random", deals=1)


def test_fresh_deals_are_never_shown_twice_and_widen_the_interval(tmp_path):
    agents = ["heuristic", "random", FirstLegalInBatches]
    tournament(agents, deals=5, fresh_deals=True, records=tmp_path / "games.jsonl")
    records = played(tmp_path / "games.jsonl")
    assert len({cards_of(record) for record in records}) == len(records) == 6 * 5 * 4
    fresh, duplicate = (match("heuristic", "random", deals=3000, fresh_deals=flag) for flag in (True, False))
    assert np.ptp(fresh.margin_ci95) > np.ptp(duplicate.margin_ci95)
    assert fresh.margin == pytest.approx(duplicate.margin, abs=0.15)


def test_a_tournament_is_a_match_for_every_ordered_pair():
    results = tournament({"first": FirstLegalInBatches(), "random": "random", "best": "heuristic"}, deals=200)
    margins = {(result.agent, result.field): result.margin for result in results.matches}
    assert len(margins) == 6
    assert margins["random", "best"] == match("random", "heuristic", deals=200).margin
    top = results.ranking[0]
    assert (top.agent, top.rank_ci95, top.tied_with_next) == ("best", (1, 1), False)
    assert top.rating == pytest.approx((margins["best", "first"] + margins["best", "random"]) / 2)


def test_a_rating_is_split_by_round():
    results = tournament(["random", FirstLegalInBatches, "heuristic"], "femkamp", deals=20)
    for standing in results.ranking:
        own = [[part.margin for part in m.rounds] for m in results.matches if m.agent == standing.agent]
        assert [part.margin for part in standing.rounds] == pytest.approx(np.mean(own, axis=0))
        assert sum(part.margin for part in standing.rounds) == pytest.approx(standing.rating)
        assert all(part.margin_ci95[0] < part.margin < part.margin_ci95[1] for part in standing.rounds)


def test_a_ranking_says_that_twins_cannot_be_told_apart():
    results = tournament([HeuristicAgent(), HeuristicAgent(), "random"], deals=100)
    assert [standing.tied_with_next for standing in results.ranking] == [True, False, False]
    assert [standing.rank_ci95 for standing in results.ranking] == [(1, 2), (1, 2), (3, 3)]
    assert "not clearly ahead of HeuristicAgent 2" in " ".join(str(results).split())


@pytest.mark.parametrize("entered", [3, 5])
def test_at_mixed_tables_everyone_has_every_seat_of_every_deal(entered, tmp_path):
    agents = {"best": "heuristic"} | {f"other {number}": RandomAgent() for number in range(entered - 1)}
    results = tournament(agents, players=3, deals=30, mixed=True, records=tmp_path / "games.jsonl")
    records = played(tmp_path / "games.jsonl")
    assert all(len(set(record["agents"])) == 3 for record in records)
    seatings = Counter((cards_of(r), *seated) for r in records for seated in enumerate(r["agents"]))
    assert len(seatings) == 30 * 3 * entered and set(seatings.values()) == {1}
    assert len({tuple(record["agents"][:2]) for record in records}) == entered * (entered - 1)
    for standing in results.ranking:
        own = [
            margin_of(r["scores"], r["agents"].index(standing.agent))
            for r in records
            if standing.agent in r["agents"]
        ]
        assert standing.rating == pytest.approx(np.mean(own))
    assert results.ranking[0].agent == "best"


def test_a_paired_comparison_cancels_the_luck_that_both_share():
    paired = compare("heuristic", FirstLegalInBatches, "random", deals=600)
    first, second = (match(agent, "random", deals=600) for agent in ("heuristic", FirstLegalInBatches))
    assert paired.difference == pytest.approx(first.margin - second.margin)
    assert (
        0 < np.ptp(paired.difference_ci95) < np.hypot(np.ptp(first.margin_ci95), np.ptp(second.margin_ci95))
    )
    assert compare("random", "random", deals=50).difference_ci95 == (0, 0)


def test_a_sequential_match_stops_when_it_is_decided():
    assert "biases" in run_cli("match", "heuristic", "random", "--sprt", 0.5, "--seed", 0).out
    better = match("heuristic", "random", deals=10_000, sprt=0.5)
    assert (better.sprt.verdict, better.deals) == ("better", 50)
    assert better.margin == match("heuristic", "random", deals=50).margin
    assert match("random", "random", deals=10_000, sprt=0.3).sprt.verdict == "not better"
    assert match("heuristic", "random", deals=10_000, sprt=(2.5, 3)).sprt.verdict == "not better"
    assert match("random", "random", deals=100, sprt=0.001).sprt.verdict == "undecided"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: match("random", "random", worker=2), "did you mean 'workers'"),
        (lambda: match("random", 5), "is no agent"),
        (lambda: match("random", "random", deals=2.5), "deals must be"),
        (lambda: match("random", "random", tie="share"), "has no option"),
        (
            lambda: match(type("Locked", (FirstLegal,), {"lock": Lock()}), "random", workers=2),
            "cannot be sent",
        ),
        (lambda: match(FirstLegal(), "random", out="unused"), "could not be noticed"),
        (lambda: tournament("random"), "as a list"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
