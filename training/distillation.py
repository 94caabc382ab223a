"""Making the shipped weights from a run: its policy in 16 bits, and a small, fast copy for search.

python -m fantan.training.distillation RUN FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch

from fantan.agents.champion import STAND_IN, WEIGHTS
from fantan.agents.loading import POLICY_FILE
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import load_network, mover_logits, save_network, softmax
from fantan.configs.reading import check_config
from fantan.engine.cards import ACTIONS
from fantan.support.arrays import Floats32
from fantan.training.config import TrainConfig
from fantan.training.machine import torch_threads
from fantan.training.muon import Muon
from fantan.training.network import SuitActor, masked_log_probs
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.stored import to_stored

_TABLES = 1024
_REUSE = 2  # updates for each position that the teacher is asked about; asking costs more than learning
_MEMORY = 64  # steps of all the tables, from which a batch is drawn
_LEARNING_RATE = 0.02


def distil(teacher: Network, config: TrainConfig, steps: int, width: int = 48) -> Network:
    """A one-block network that imitates the teacher's move probabilities in its self-play at these games."""
    tables = {
        "tables": _TABLES,
        "self_play": 1.0,
        "past_play": 0.0,
        "past_seats": 0.0,
        "opponents": [],
        "opponent_weights": None,
        "layout": teacher.layout.version,
    }
    env = SelfPlayTables(config.model_copy(update=tables))
    torch.manual_seed(config.seed)
    student = SuitActor(width, 1, teacher.layout)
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
        by_card[own] = softmax(mover_logits(teacher, env.states[own]))
    masks = env.seen.mask
    return np.asarray((np.take_along_axis(by_card, env.seen.cards, axis=1) + 1e-9) * masks, np.float32)


def write_shipped_weights(run: Path, folder: Path, steps: int = 3_000_000) -> None:
    network, about = load_network(run / POLICY_FILE)
    save_network(network, folder / WEIGHTS.name, about, half=True)
    with torch_threads(1):
        stand_in = distil(network, check_config(about["config"], TrainConfig), steps)
    save_network(stand_in, folder / STAND_IN.name, {"imitates": WEIGHTS.name, "steps": steps}, half=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    write_shipped_weights(Path(sys.argv[1]), Path(sys.argv[2]))
