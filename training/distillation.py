"""Teaching a new network another policy's moves, to change its size or its layout.

python -m fantan.training.distillation TEACHER CONFIG OUT.safetensors

The training config gives the games, the steps, and the new network's layout, width and blocks.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import save_network, softmax
from fantan.engine.cards import ACTIONS
from fantan.support.arrays import Floats32
from fantan.support.errors import InputError
from fantan.support.outputs import as_output, check_outputs
from fantan.training.config import TrainConfig, load_training_config
from fantan.training.machine import torch_threads
from fantan.training.muon import Muon
from fantan.training.network import SuitActor, masked_log_probs
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.stored import stored_network, to_stored

_TABLES = 1024
_REUSE = 2  # updates for each position that the teacher is asked about; asking costs more than learning
_MEMORY = 64  # steps of all the tables, from which a batch is drawn
_LEARNING_RATE = 0.02


def distil(teacher: Network, config: TrainConfig, steps: int) -> Network:
    """The config's network, taught the teacher's move probabilities in self-play at the config's games."""
    tables = {
        "tables": _TABLES,
        "self_play": 1.0,
        "past_play": 0.0,
        "past_seats": 0.0,
        "opponents": [],
        "opponent_weights": None,
    }
    env = SelfPlayTables(config.model_copy(update=tables))
    torch.manual_seed(config.seed)
    student = SuitActor(config.width, config.blocks, config.observation_layout)
    optimizer = Muon(student, lr=_LEARNING_RATE)
    teachers = [teacher, teacher.for_goal("win")] if env.has_both_goals else [teacher]
    seen, rng = env.reset(), np.random.default_rng(config.seed)
    features = torch.empty(_MEMORY * _TABLES, seen.features.shape[1], dtype=torch.int8)
    targets = torch.empty(_MEMORY * _TABLES, ACTIONS)
    for step in range(turns := steps // _TABLES):
        chances = _chances_by_slot(teachers, env)
        rows = slice(step % _MEMORY * _TABLES, (step % _MEMORY + 1) * _TABLES)
        features[rows], targets[rows] = torch.from_numpy(seen.features), torch.from_numpy(chances)
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(1 - step / turns, (step + 1) / _MEMORY)
        for batch in torch.randint(min(step + 1, _MEMORY) * _TABLES, (_REUSE, _TABLES)):
            log_probs = masked_log_probs(student(features[batch]), targets[batch] > 0)
            optimizer.zero_grad()
            (-(targets[batch] * log_probs).sum(1).mean()).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
        draws = rng.random((_TABLES, 1)) * chances.sum(axis=1, keepdims=True) * 0.999
        seen = env.step((chances.cumsum(axis=1) > draws).argmax(axis=1))[0]
    return to_stored(student, env)


def _chances_by_slot(teachers: list[Network], env: SelfPlayTables) -> Floats32:
    """Above zero for exactly the legal slots. A second teacher is for the tables that play to win."""
    by_card = np.empty((len(env), ACTIONS))
    for number, teacher in enumerate(teachers):
        own = (env.shows_scores & env.has_both_goals) == number
        by_card[own] = softmax(teacher.state_logits(env.states[own]))
    masks = env.seen.mask
    return np.asarray((np.take_along_axis(by_card, env.seen.cards, axis=1) + 1e-9) * masks, np.float32)


def write_student(teacher: str, config_name: str, out: Path) -> None:
    config = load_training_config(config_name)
    if config.steps is None:
        raise InputError(f"{config_name} needs a budget in steps")
    check_outputs(out, policy=True)
    with torch_threads(1):
        student = distil(stored_network(teacher), config, config.steps)
    with as_output(out, policy=True):
        save_network(student, out, {"imitates": teacher, "steps": config.steps}, half=True)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    write_student(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
