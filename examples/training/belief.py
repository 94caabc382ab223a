"""A belief head: the network also learns to guess who holds each card. belief.toml tests whether it helps."""

from torch import nn


class Net(nn.Module):
    def __init__(self, layout, size=128):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(layout.size, size), nn.ReLU())
        self.moves, self.holders = nn.Linear(size, 53), nn.Linear(size, 7 * 52)

    def forward(self, observation):
        self.found = self.body(observation.float())  # kept for the loss
        return self.moves(self.found)


def guess(batch, weight=0.1):
    held = batch.hands[:, 1:].float()  # by other seat and card
    log_probs = batch.network.holders(batch.network.found).view(-1, 7, 52).log_softmax(1)
    batch.log["guessed_right"] = (held * log_probs.exp()).sum() / held.sum()
    return -weight * (held * log_probs).sum() / held.sum()
