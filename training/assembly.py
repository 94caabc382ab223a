"""Joining a specialist for each family of rounds into one policy file, in 16 bits.

python -m fantan.training.assembly FEMKAMP CONTRACTS ROWS OUT.safetensors
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from fantan.agents.loading import policy_path
from fantan.agents.neural.network import SuitNetworkV2
from fantan.agents.neural.policy import read_policy, save_network
from fantan.agents.neural.specialists import FAMILIES, SHORT_GAMES, Specialists
from fantan.support.errors import InputError
from fantan.support.outputs import as_output


def assemble(runs: Sequence[str], out: Path) -> None:
    """`runs` are folders or policy files, in the order of FAMILIES, from the champion's presets."""
    policies = [read_policy(policy_path(run) or Path(run)) for run in runs]
    for run, (network, _, _) in zip(runs, policies, strict=True):
        if not isinstance(network, SuitNetworkV2) or network.settings != policies[0].network.settings:
            raise InputError(f"{run} must be a suits-v2 policy that has learned the same goals as {runs[0]}")
    members = dict(zip(FAMILIES, policies, strict=True))
    network = Specialists.of({family: policy.network for family, policy in members.items()})
    network = Specialists(network.weights, network.settings | {SHORT_GAMES: True})
    with as_output(out, policy=True):
        save_network(network, out, {family: policy.about for family, policy in members.items()}, half=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 + len(FAMILIES):
        sys.exit(__doc__)
    assemble(sys.argv[1:-1], Path(sys.argv[-1]))
