import copy

import torch

import fantan


def test_a_step_with_a_closure_is_the_step_after_it():
    first = torch.nn.Linear(16, 16)
    second, before = copy.deepcopy(first), first.weight.clone()

    def backward(layer):
        loss = layer(torch.eye(16)).square().mean()
        loss.backward()
        return loss

    loss = backward(first)
    fantan.Muon(first).step()
    assert fantan.Muon(second).step(lambda: backward(second)) == loss
    assert second.weight.equal(first.weight) and not second.weight.equal(before)
