import numpy as np
import pytest

from fantan.training.self_play.drawing import drawn_slots


def test_legal_slots_are_drawn_by_their_chances():
    logits, masks = np.full((20_000, 53), np.nan, np.float32), np.zeros((20_000, 53), np.int8)
    legal, chances = [0, 17, 30, 52], np.array([0.1, 0.6, 0, 0.3])
    masks[:, legal] = 1
    logits[:, legal] = 500 + np.log(chances, out=np.full(4, -np.inf), where=chances > 0)
    slots, log_probs = drawn_slots(logits, masks, np.random.default_rng(0))
    shares = np.bincount(slots, minlength=53) / len(slots)
    assert shares[legal] == pytest.approx(chances, abs=0.01) and shares[[0, 17, 52]].sum() == pytest.approx(1)
    assert np.exp(log_probs) == pytest.approx(chances[np.searchsorted(legal, slots)], abs=1e-4)


@pytest.mark.parametrize("unfit", [np.nan, np.inf])
@pytest.mark.parametrize("slot", [0, 20, 52])
def test_an_unfit_logit_shows_in_the_chance_of_a_legal_slot(unfit, slot):
    logits, masks = np.zeros((1, 53), np.float32), np.zeros((1, 53), np.int8)
    logits[0, slot], masks[0, [0, 20, 52]] = unfit, 1
    slots, log_probs = drawn_slots(logits, masks, np.random.default_rng(0))
    assert masks[0, slots[0]] and np.isnan(log_probs[0])
