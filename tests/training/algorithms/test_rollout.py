from contextlib import contextmanager

import numpy as np
import pytest
import torch

import fantan
from fantan.arena.exploitability import nash_conv
from fantan.engine.state import movers
from fantan.training.algorithms.rollout.learner import logit_steps
from fantan.training.algorithms.rollout.playouts import Playouts, Positions
from fantan.training.checkpoint import read_checkpoint
from fantan.training.logs import read_log
from fantan.training.model import Model
from fantan.training.network import masked_log_probs
from fantan.training.self_play.tables import SelfPlayTables
from tests.training.common import interrupt_at, same_weights, tiny, weights_of

CPU, NEVER = torch.device("cpu"), np.zeros(8)
SMALL = {"game": "exact_domino_small"}
SHORT = {"game": "tricks", "suits": 2, "ranks": 6, "trick_points": 1}
TWO_SHORT_ROUNDS = {"order": ["one", "two"], "contracts": {"one": SHORT, "two": SHORT}}


class LastSlot(torch.nn.Module):
    """Sure of its move, so that a playout has one result."""

    def __init__(self):
        super().__init__()
        self.slope, self.rows = torch.nn.Parameter(torch.tensor(100.0)), 0

    def forward(self, features):
        self.rows += len(features)
        return self.slope * torch.arange(53.0).expand(len(features), -1)


class Listener(LastSlot):
    def forward(self, features, history):
        return super().forward(features)


def first_legal(view):
    return view.legal_actions[0]


def last_slots(tables):
    return 52 - tables.seen.mask[:, ::-1].argmax(1)


@contextmanager
def playing(network, steps=3, **settings):
    """Tables some random moves into their games, and playouts at them."""
    config, rng = tiny(**settings), np.random.default_rng(0)
    tables = SelfPlayTables(config, observation=True, history=isinstance(network, Listener))
    try:
        tables.reset()
        for _ in range(steps):
            tables.step((tables.seen.mask * (1 + rng.random(tables.seen.mask.shape))).argmax(1))
        model = Model(network, CPU, torch.float32, config)
        yield tables, model, Playouts(model, tables, CPU), Positions(tables.states, np.arange(len(tables)))
    finally:
        tables.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        SMALL,
        {"game": "exact_tricks_small", "reward": "points"},
        {"game": "exact_domino_pot", "self_play": 0.5, "opponents": [first_legal]},
        {"game": "femkamp", "players": 3, "rules": TWO_SHORT_ROUNDS, "reward": "win"},
    ],
    ids=lambda settings: settings["game"],
)
def test_a_playout_gives_what_the_table_goes_on_to_pay(settings):
    with playing(Listener(), **settings) as (tables, _, playouts, now):
        actions = tables.seen.cards[now.tables, last_slots(tables)].astype(np.int64)
        results = playouts.results(now, now.tables, actions, now.tables)
        paid, is_over = np.zeros(len(tables)), np.zeros(len(tables), bool)
        for _ in range(500):
            payout = tables.step(last_slots(tables))[1]
            paid += payout.rewards[:, 0] * ~is_over
            is_over |= payout.ended
    assert is_over.all()
    assert len(set(paid)) > 1
    assert results == pytest.approx(paid)


def test_with_many_cards_left_the_critic_values_the_next_decision_of_seat_0():
    with playing(LastSlot(), steps=0, opponents=[first_legal]) as (tables, model, playouts, now):
        actions = tables.seen.cards[now.tables, last_slots(tables)].astype(np.int64)
        results = playouts.results(now, now.tables, actions, now.tables)
        seen, payout = tables.step(last_slots(tables))
        assert not movers(tables.states).any()
        values = model.logits_and_values(type(seen)(torch.tensor(seen.rows), seen.layout))[1]
    assert results == pytest.approx(payout.rewards[:, 0] + values.detach().numpy(), abs=1e-5)


@pytest.mark.parametrize(("kind", "layout"), [(LastSlot, "v0"), (LastSlot, "v1"), (Listener, "v0")])
def test_the_network_is_asked_once_about_each_thing_that_it_can_tell_apart(kind, layout):
    with playing(network := kind(), tables=2000, layout=layout, **SMALL) as (tables, _, playouts, now):
        different = len(np.unique(tables.seen.rows[:, : tables.layout["hidden"].start], axis=0))
        for _ in range(2):
            actions = playouts.choose(now, now.tables, NEVER, now.tables)
            assert (actions == tables.seen.cards[now.tables, last_slots(tables)]).all()
        assert network.rows == different < 1500
        playouts.forget()
        playouts.choose(now, now.tables, NEVER, now.tables)
        assert network.rows == 2 * different


def test_only_a_seat_with_an_epsilon_strays_from_the_policy():
    with playing(LastSlot(), tables=400, **SMALL) as (tables, _, playouts, now):
        actions = playouts.choose(now, now.tables, np.eye(8)[0], now.tables)
        strays = actions != tables.seen.cards[now.tables, last_slots(tables)]
        is_seat_0, chances = movers(tables.states) == 0, 1 - 1 / tables.seen.mask.sum(1)
    assert not strays[~is_seat_0].any()
    assert strays[is_seat_0].mean() == pytest.approx(chances[is_seat_0].mean(), abs=0.1)


def test_the_steps_end_at_the_soft_best_response_even_from_a_move_that_has_died_out():
    values, mask = torch.tensor([[0.3, 0.1, 0.2, 9.0]]), torch.tensor([[1, 1, 1, 0]])
    logits = torch.tensor([[-20.0, 0, 0, 0]])
    for _ in range(400):
        log_probs = masked_log_probs(logits, mask)
        logits += 5 * logit_steps(log_probs, mask, values - 0.1 * log_probs)
    assert logits[0, :3].softmax(0) == pytest.approx((values[0, :3] / 0.1).softmax(0), abs=1e-3)


@pytest.mark.slow
def test_it_comes_nearer_to_an_equilibrium_than_the_heuristic(tmp_path):
    size = {"tables": 128, "batch_size": 512, "steps": 60_000, "width": 32, "evaluations": 1}
    policy = fantan.train(tiny(algorithm="rollout", **SMALL, **size), tmp_path)
    assert nash_conv(policy, **SMALL).nash_conv < 0.25  # `heuristic` has 0.50, and `random` 2.02
    assert fantan.load_agent(policy).temperature == 1


@pytest.mark.slow
def test_it_learns_the_full_deck(tmp_path):
    size = {"tables": 64, "batch_size": 512, "steps": 60_000, "width": 32, "evaluations": 1}
    policy = fantan.train(tiny(algorithm="rollout", learning_rate=0.1, **size), tmp_path)
    assert fantan.match(policy, "random", "no_queens", deals=300, seed=5).margin_ci95[0] > 0.5
    assert fantan.load_agent(policy).temperature == 0


@pytest.mark.slow
def test_a_mixed_run_among_rivals_resumes_exactly(tmp_path):
    mix = [{"game": "no_queens"}, {"game": "ristiseiska", "reward": "win"}, SMALL]
    rivals = {
        "self_play": 0.4,
        "past_play": 0.2,
        "pool_size": 1,
        "opponents": ["random", "style:name=careless"],
    }
    config = tiny(algorithm="rollout", game=None, mix=mix, evaluations=1, evaluation_deals=2, **rivals)
    fantan.train(config, tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        fantan.train(config, tmp_path / "resumed", watch=interrupt_at(512))
    fantan.train(config, tmp_path / "resumed", resume=True)
    assert same_weights(*(read_checkpoint(tmp_path / it).arrays for it in ("unbroken", "resumed")))


@pytest.mark.slow
def test_a_trained_policy_waits_for_its_new_critic_and_then_takes_a_users_loss(tmp_path):
    def loss(batch):
        assert batch.mask.gather(1, batch.actions[:, None]).all()
        assert batch.values.shape == batch.returns.shape == batch.advantages.shape == (len(batch.hidden),)
        return batch.network.passing.bias.sum()

    def callback(update):
        biases.append(update.network.passing.bias.item())

    biases, start = [], fantan.train(tiny(steps=256, evaluations=1), tmp_path / "start")
    fantan.train(tiny(algorithm="rollout", init=start, loss=loss, callback=callback), tmp_path / "tuned")
    assert biases[0] == weights_of(tmp_path / "start")["passing.bias"].item() > biases[1] > biases[-1]


@pytest.mark.slow
def test_an_update_in_which_seat_0_has_few_choices_or_none_does_no_harm(tmp_path):
    size = {"tables": 1, "batch_size": 16, "n_epochs": 2, "steps": 320}
    fantan.train(tiny(algorithm="rollout", game="fan_tan", players=8, **size), tmp_path)
    assert np.isfinite(read_log(tmp_path)["value_loss"]).all()


@pytest.mark.slow
def test_a_critics_setting_gets_a_warning_on_a_deck_that_needs_none(tmp_path):
    with pytest.warns(UserWarning, match=r"critic_sees.*no critic"):
        fantan.train(tiny(algorithm="rollout", critic_sees="view", steps=256, **SMALL), tmp_path)


def test_shaping_is_refused():
    with pytest.raises(ValueError, match=r"rollout.*shaping"):
        tiny(algorithm="rollout", shaping=len)
