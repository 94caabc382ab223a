"""Self-play PPO (Schulman et al. 2017, arXiv 1707.06347) in one file, to copy and change.

From fantan it takes the tables, the two networks, the optimiser and the per-seat advantages.

    python one_file_ppo.py --game no_queens --cpu-minutes 1 --out mine.safetensors
"""

import argparse
import time

import numpy as np
import torch

import fantan


def parse_arguments(words=None):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--game", default="no_queens")
    parser.add_argument("--players", type=int)
    parser.add_argument("--cpu-minutes", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="one_file_ppo.safetensors")
    parser.add_argument("--width", type=int, default=64)
    parser.add_argument("--tables", type=int, default=512)
    parser.add_argument("--n-steps", type=int, default=32, help="steps at each table for one update")
    parser.add_argument("--batch-size", type=int, default=1024)
    parser.add_argument("--learning-rate", type=float, default=0.02)
    parser.add_argument("--gae-lambda", type=float, default=0.5)
    parser.add_argument("--clip-range", type=float, default=0.2)
    parser.add_argument("--ent-coef", type=float, default=0.03)
    parser.add_argument("--vf-coef", type=float, default=2.0)
    return parser.parse_args(words)


class ActorCritic(torch.nn.Module):
    """The actor sees one seat's features. The critic sees the other hands too, and never plays."""

    def __init__(self, width, layout):
        super().__init__()
        self.actor = fantan.SuitActor(width, layout=layout)
        self.critic = fantan.SuitCritic(width)

    def forward(self, features, mask, hidden):
        suits, table = self.actor.encode(features)
        log_probs = fantan.masked_log_probs(self.actor.logits(suits, table), mask)
        return log_probs, self.critic(hidden, suits, table)


def at(by_slot, slots):
    return by_slot.gather(1, slots[:, None])[:, 0]


@torch.no_grad()
def gather_rollout(model, tables, settings):
    """Play at every table, and return a tensor for each thing that is known of the decisions.

    Each step is a choice of whichever seat is to move, so one table's steps belong to several seats.
    """
    steps, payouts, seen = [], [], tables.seen
    for _ in range(settings.n_steps):
        step = {name: torch.from_numpy(getattr(seen, name)) for name in ("features", "mask", "hidden")}
        log_probs, values = model(**step)
        slots = torch.multinomial(log_probs.softmax(1), 1)[:, 0]
        steps.append(step | {"slots": slots, "log_probs": at(log_probs, slots), "values": values})
        seen, payout = tables.step(slots.numpy())
        payouts.append(payout)
    rollout = {name: torch.stack([step[name] for step in steps]) for name in steps[0]}
    advantages = fantan.seat_advantages(payouts, rollout["values"].numpy(), settings.gae_lambda)
    rollout["advantages"] = torch.from_numpy(advantages)
    rollout["returns"] = rollout["advantages"] + rollout["values"]
    return {name: tensor.flatten(0, 1) for name, tensor in rollout.items()}


def ppo_loss(model, batch, settings, progress):
    log_probs, values = model(batch["features"], batch["mask"], batch["hidden"])
    advantages = batch["advantages"]
    advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

    ratio = (at(log_probs, batch["slots"]) - batch["log_probs"]).exp()
    clipped = ratio.clamp(1 - settings.clip_range, 1 + settings.clip_range)
    policy_loss = -torch.min(ratio * advantages, clipped * advantages).mean()
    value_loss = (values - batch["returns"]).square().mean()
    entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
    return policy_loss + settings.vf_coef * value_loss - settings.ent_coef * (1 - progress) * entropy


def update(model, optimizer, rollout, settings, progress):
    """One pass over the rollout. The learning rate rises quickly, and then falls to 0."""
    for group in optimizer.param_groups:
        group["lr"] = settings.learning_rate * min(1 - progress, 0.1 + 100 * progress)
    losses = []
    for picked in torch.randperm(len(rollout["slots"])).split(settings.batch_size):
        batch = {name: tensor.index_select(0, picked) for name, tensor in rollout.items()}
        loss = ppo_loss(model, batch, settings, progress)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
    return np.mean(losses)


def train(settings):
    torch.manual_seed(settings.seed)
    tables = fantan.make_self_play(
        settings.game, settings.players, tables=settings.tables, seed=settings.seed
    )
    tables.reset()
    model = ActorCritic(settings.width, tables.observation_layout)
    optimizer = fantan.Muon(model)

    start, decisions, tenths = time.process_time(), 0, 0
    while (progress := (time.process_time() - start) / (60 * settings.cpu_minutes)) < 1:
        rollout = gather_rollout(model, tables, settings)
        loss = update(model, optimizer, rollout, settings, progress)
        decisions += len(rollout["slots"])
        if progress * 10 >= tenths:
            tenths = int(progress * 10) + 1
            print(f"{progress:4.0%} {decisions:>11,} decisions, loss {loss:.3f}")
    return fantan.agent_from_network(model.actor, tables)


def main(words=None):
    settings = parse_arguments(words)
    torch.set_num_threads(1)
    agent = train(settings)
    print("Saved", agent.save(settings.out))
    result = fantan.match(agent, "heuristic", fantan.load_rules(settings.game, settings.players), deals=1000)
    low, high = result.margin_ci95
    print(f"Against heuristic: {result.margin:+.2f} points a game ({low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    main()
