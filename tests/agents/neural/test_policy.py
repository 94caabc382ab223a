import pickle
import subprocess
import sys

import numpy as np
import pytest

import fantan
from fantan.agents.neural.policy import PolicyAgent, softmax
from fantan.agents.neural.tensor_file import read_tensor_file, write_tensor_file
from fantan.support.errors import InputError
from tests.common import FIXTURES

SUITS, FLAT = FIXTURES / "policy-1-suits.safetensors", FIXTURES / "policy-1-mlp.safetensors"
SUITS_V2 = FIXTURES / "policy-1-suits-v2.safetensors"


@pytest.mark.parametrize(
    ("path", "moves"),
    [
        (SUITS, "4H 9H 5H 6H 4D 3D 7D 2D 4C 6C 2C 7C 7H 8H 2H TH 5D KD QD 9D"),
        (FLAT, "AC 2C JC 9C 2D 4D 3D 7D 5C 6C QC 8C 9H 7H AH 4H 8H 2H TH 3H"),
        (SUITS_V2, "4H TH 5H 6H 4D KD 7D 9D 4S 5S JS 3S 7S 8S 6S 9S 4C KC 2C JC"),
    ],
)
def test_policies_of_format_1_play_as_they_did(path, moves):
    agent, game = fantan.load_agent(path), fantan.new_game("no_queens", seed=1)
    for move in moves.split():
        assert fantan.card_name(agent.act(game.view(game.current_player))) == move
        game.apply(move)


def test_a_suit_network_of_v1_plays_the_same_from_rows_of_v0():
    batch, agent = fantan.make_batch("femkamp", 30, seed=1), fantan.load_agent(SUITS_V2)
    batch.reset()
    for step in range(300):
        turn = batch.step(batch.random_actions())
        if step % 55 == 0:
            wanted = [agent.act(batch.view(table)) for table in range(30)]
            assert agent.act_batch(turn.observation, turn.action_mask).tolist() == wanted


@pytest.mark.slow
def test_a_policy_plays_without_torch():
    script = f"import fantan, sys; fantan.match({str(SUITS)!r}, 'champion', deals=2); "
    script += "print('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


def test_with_a_temperature_moves_are_drawn_as_policy_says():
    agent = PolicyAgent.load(SUITS, seed=0, temperature=1.0)
    game = fantan.new_game("no_queens", seed=1)
    view = game.view(game.current_player)
    chances = agent.policy(view)
    assert np.flatnonzero(chances).tolist() == list(view.legal_actions)
    drawn = agent.act_batch(np.tile(view.observation(), (4000, 1)), np.tile(chances > 0, (4000, 1)))
    assert np.bincount(drawn, minlength=53) / 4000 == pytest.approx(chances, abs=0.03)


@pytest.mark.parametrize(
    ("header_change", "array_change", "message"),
    [
        ({"format": 3}, {}, "policy format 3"),
        ({"kind": "checkpoint"}, {}, "not a policy"),
        ({"observation": "other-v9"}, {}, "needs the observation 'other-v9'"),
        ({"observation": "fantan-observation-v1"}, {}, "its network does not read fantan-observation-v1"),
        ({"network": "suits-v2"}, {}, "'suit_in' is missing or has the wrong shape"),
        ({"network": ["suits-v1"]}, {}, "needs the network"),
        ({"settings": None}, {}, "header is incomplete"),
        ({}, {"cards.weight": np.zeros((12, 16), np.float32)}, "'cards' is missing or has the wrong shape"),
        ({}, {"passing.bias": np.array([np.inf], np.float32)}, "not finite"),
        ({}, {"extra": np.zeros(1, np.float32)}, "belong to no layer"),
    ],
)
def test_a_mismatched_policy_is_refused_by_name(header_change, array_change, message, tmp_path):
    header, arrays = read_tensor_file(SUITS, "policy", 1)
    write_tensor_file(tmp_path / "odd", "policy", 1, header | header_change, arrays | array_change)
    with pytest.raises(InputError, match=message):
        fantan.load_agent(tmp_path / "odd")


def test_a_cut_off_or_foreign_file_is_refused(tmp_path):
    whole, path = SUITS.read_bytes(), tmp_path / "policy.safetensors"
    for content in (b"", whole[:5], whole[:200], whole[:-1], pickle.dumps({"weights": 1})):
        path.write_bytes(content)
        with pytest.raises(InputError, match="is damaged, or is no policy file"):
            fantan.load_agent(tmp_path)


def test_a_stable_baselines_model_is_refused_with_the_way_to_convert_it(tmp_path):
    (tmp_path / "model.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match="save_policy"):
        fantan.load_agent(tmp_path / "model.zip")


@pytest.mark.parametrize("temperature", [0, 1])
def test_rounding_that_depends_on_the_batch_changes_no_move(temperature, monkeypatch):
    agent, rng = PolicyAgent.load(SUITS, temperature=temperature), np.random.default_rng(0)
    logits = np.full((200, 53), -np.inf, np.float32)
    logits[:, 5:25] = rng.integers(3, size=(len(logits), 20))  # so most rows have a tie

    def rounded(rules, rows):
        return logits[rows] + rng.uniform(-5e-5, 5e-5, (len(rows), 53)).astype(np.float32) * (len(rows) > 1)

    monkeypatch.setattr(agent, "_logits", rounded)
    rows, borders = np.arange(len(logits)), softmax(logits)[:, :15].sum(axis=1)
    keys = (borders * 2**53).astype(np.int64) << 11  # each draw falls between two moves
    wanted = agent._pick(logits[rows], keys)[0]
    assert (agent._pick(rounded(None, rows), keys)[0] != wanted).any()
    assert (agent.act_states(None, rows, keys) == wanted).all()


def test_of_two_cards_that_tie_it_plays_the_first_in_any_batch():
    agent, suits = (
        fantan.load_agent("champion-v1"),
        {suit: [r + suit for r in "23456789TJQKA"] for suit in "CDHS"},
    )
    own = ["8D", "TD", "8H", "TH", *suits["C"][8:], *suits["S"][9:]]
    rest = [card for suit in suits.values() for card in suit if card not in own]
    game = fantan.new_game(
        "no_tricks", deals=[{"dealer": 3, "hands": [own, rest[::3], rest[1::3], rest[2::3]]}]
    )
    view = game.view(0)
    seen, mask = view.observation(), np.isin(np.arange(53), view.legal_actions)
    assert fantan.card_name(agent.act(view)) in ("8D", "TD")
    for size in (2, 7, 300):
        assert set(agent.act_batch([seen] * size, [mask] * size)) == {agent.act(view)}
