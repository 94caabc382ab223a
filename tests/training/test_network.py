import torch

from fantan.training.model import Model
from fantan.training.network import SuitActor
from fantan.training.self_play.seen import Seen
from fantan.training.self_play.tables import SelfPlayTables
from tests.training.common import tiny


def test_sixteen_bits_give_nearly_the_same_logits_and_values():
    config = tiny(critic_blocks=1, critic_width=16)
    tables = SelfPlayTables(config)
    seen = Seen(torch.as_tensor(tables.examples.rows), tables.layout)
    torch.manual_seed(0)
    model = Model(SuitActor(32, 2), torch.device("cpu"), torch.float32, config)
    exact = model.logits_and_values(seen)
    model.dtype = torch.bfloat16
    for rounded, wanted in zip(model.logits_and_values(seen), exact, strict=True):
        assert 0 < (rounded - wanted).abs().max() < 0.05 * wanted.abs().max()
