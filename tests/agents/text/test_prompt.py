"""A prompt holds all that the seat knows, and nothing else."""

import json
import re

import numpy as np
import pytest

import fantan
from fantan.engine.wording import rules_in_full
from tests.common import FAMILY_FEMKAMP, FIXTURES, HEARTS, RISTISEISKA, play_randomly, rules_id, run_cli

CARD = re.compile(r"\b[A2-9TJQK][CDHS]\b")
SOME_RULES = [HEARTS, RISTISEISKA, FAMILY_FEMKAMP, fantan.Rules("domino_fan_tan", hand_size=20)]


@pytest.mark.parametrize("rules", SOME_RULES, ids=rules_id)
def test_it_has_the_rules_the_round_and_the_legal_moves_and_no_hidden_card(rules):
    game, rng = fantan.new_game(**rules, seed=1), np.random.default_rng(1)
    while not game.is_over:
        view = game.view(game.current_player)
        prompt = fantan.prompt_for(view)
        assert all(paragraph in prompt for paragraph in rules_in_full(rules, view.round))
        seen = [fantan.card_name(card) for _, card in view.history if card < fantan.PASS]
        told = prompt.split("The round so far")[1].split("The position")[0]
        assert CARD.findall(re.sub(r"drew \w+", "", told)) == seen
        assert re.findall(r"drew (\w\w)\b", told) == list(map(fantan.card_name, view.draws))
        assert set(CARD.findall(prompt)) == {*seen, *map(fantan.card_name, view.hand)}
        legal = re.search(r"^Legal moves: (.*)", prompt, re.MULTILINE)[1].split()
        assert sorted(map(fantan.parse_card, legal)) == list(view.legal_actions)
        assert ("card that you give" in prompt) == (view.asking is not None)
        play_randomly(game, rng, 3)


def test_only_the_mover_has_a_prompt():
    game = fantan.new_game("grand", seed=1)
    with pytest.raises(fantan.InputError, match="is not to move"):
        fantan.prompt_for(game.view((game.current_player + 1) % 4))


def test_export_writes_each_choices_prompt_with_its_move(tmp_path):
    game, rng, expected = fantan.new_game(**RISTISEISKA, seed=1), np.random.default_rng(1), []
    while not game.is_over:
        view = game.view(game.current_player)
        game.apply(move := int(rng.choice(view.legal_actions)))
        expected += [(view, move)] * (view.seat == 2 and len(view.legal_actions) > 1)
    records, out = tmp_path / "games.jsonl", tmp_path / "prompts.jsonl"
    records.write_text(json.dumps(game.record()))
    ran = run_cli("export", records, "--prompts", "--out", out, "--skip-forced", "--agent", "player_2")
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    assert f"Wrote {len(expected)} moves" in ran.out
    for line, (view, move) in zip(lines, expected, strict=True):
        assert line["prompt"] == fantan.prompt_for(view)
        assert fantan.parse_reply(line["completion"], view) == move == fantan.parse_card(line["move"])
        assert line["game_return"] == -game.scores[2]
    assert json.loads((FIXTURES / "prompts_format_1.jsonl").read_text()).keys() <= lines[0].keys()
    assert "is an input" in run_cli("export", records, "--prompts", "--out", records).err
    assert ".jsonl file" in run_cli("export", records, "--prompts", "--out", tmp_path / "a.npz").err
