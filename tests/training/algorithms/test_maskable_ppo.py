import pytest
import torch
from sb3_contrib import MaskablePPO

import fantan
from fantan.training.logs import read_log
from tests.training.common import tiny

pytestmark = pytest.mark.slow


def test_the_librarys_own_update_trains_the_policy_that_is_stored(tmp_path, monkeypatch):
    models, update = [], MaskablePPO.train
    monkeypatch.setattr(MaskablePPO, "train", lambda model: (models.append(model), update(model)))
    fantan.train(tiny(algorithm="maskable_ppo", game="hearts", n_epochs=1, evaluations=1), tmp_path)
    model = models[-1]
    assert type(model) is MaskablePPO and type(model.policy) is model.policy_aliases["MlpPolicy"]
    assert (len(models), model.num_timesteps) == (4, 1024)
    assert read_log(tmp_path)["learning_rate"] == [3e-4]

    game = fantan.new_game("hearts", seed=1)
    while len(game.legal_actions()) == 1:
        game.apply(game.legal_actions()[0])
    view = game.view(game.current_player)
    mask = [action in view.legal_actions for action in range(53)]
    with torch.no_grad():
        wanted = model.policy.get_distribution(
            torch.tensor(view.observation())[None], mask
        ).distribution.probs
    found = fantan.load_agent(f"{tmp_path}:temperature=1").policy(view)
    assert found == pytest.approx(wanted[0].numpy(), abs=1e-5)
