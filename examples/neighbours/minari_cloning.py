"""Export a match as a Minari dataset, and clone the heuristic from it, choosing among the legal cards."""

import tempfile
from pathlib import Path

import minari
import numpy as np
import torch

import fantan

with tempfile.TemporaryDirectory() as folder:
    records, out = Path(folder, "games.jsonl"), Path(folder, "heuristic-v0")
    fantan.match("heuristic", "random", game="no_queens", deals=100, records=records)
    fantan.export_records(records, out, agent="heuristic", skip_forced=True, minari=True)
    dataset = minari.MinariDataset(out / "data")
    episodes, env = list(dataset), dataset.recover_environment(opponents="random")


def tensors(chosen):
    """An episode has one observation more than it has actions."""
    rows = [
        (one.observations["observation"][:-1], one.observations["action_mask"][:-1], one.actions)
        for one in chosen
    ]
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*rows, strict=True)]


def logits(observations, masks):
    return network(observations.float()).masked_fill(masks == 0, -torch.inf)


# Split by deal, so that no cards are in both sets.
*seen, actions = tensors(one for one in episodes if one.infos["deal"][0] % 5)
*held_out, wanted = tensors(one for one in episodes if not one.infos["deal"][0] % 5)
network = torch.nn.Linear(fantan.OBSERVATION.size, 53)
optimizer = torch.optim.Adam(network.parameters(), 0.01)
for _ in range(50):
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(logits(*seen), actions).backward()
    optimizer.step()

agreement = (logits(*held_out).argmax(1) == wanted).float().mean()
print(f"{agreement:.0%} of the heuristic's choices, on {len(wanted)} held-out moves")

seen, is_over = env.reset()[0], False
while not is_over:
    action = logits(torch.from_numpy(seen["observation"]), torch.from_numpy(seen["action_mask"])).argmax()
    seen, _, is_over, _, info = env.step(action)
print(f"In seat {info['seat']} against random play, its game ended {info['scores']}")
