"""Records as prompts with their moves, a line of JSON for each, to train a language model on."""

import json
from typing import BinaryIO

from fantan.agents.text.prompt import model_reply, prompt_for
from fantan.engine.cards import card_name
from fantan.engine.game import mover_view
from fantan.envs.transitions import Transitions

PROMPTS_FORMAT = 1
_AS_IN_THE_ARRAYS = ("seat", "game", "deal", "return", "game_return")


def write_prompts(transitions: Transitions, file: BinaryIO) -> None:
    for rows, end in transitions:
        for row, action in enumerate(rows["action"].tolist()):
            view = mover_view(end.rules, rows["state"][row])
            line = {
                "format": PROMPTS_FORMAT,
                "prompt": prompt_for(view),
                "completion": model_reply(action),
                "move": card_name(action),
                "legal_moves": list(map(card_name, view.legal_actions)),
                **{name: rows[name][row].item() for name in _AS_IN_THE_ARRAYS},
            }
            file.write(json.dumps(line).encode() + b"\n")
