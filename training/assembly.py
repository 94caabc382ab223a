"""Joining a specialist and a finisher for each family of rounds into one policy file, in 16 bits.

python -m fantan.training.assembly FEMKAMP CONTRACTS ROWS FEMKAMP_WIN CONTRACTS_WIN ROWS_WIN OUT.safetensors
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from fantan.agents.loading import policy_path
from fantan.agents.neural.network import SuitNetworkV2
from fantan.agents.neural.policy import read_policy, save_network
from fantan.agents.neural.specialists import FAMILIES, Specialists
from fantan.support.errors import InputError
from fantan.support.outputs import as_output

PARTS = {f"{family}{end}": goal for end, goal in (("", "margin"), ("_win", "win")) for family in FAMILIES}


def assemble(runs: Sequence[str], out: Path) -> None:
    """`runs` are folders or policy files, in the order of PARTS."""
    networks, about = {}, {}
    for (part, goal), run in zip(PARTS.items(), runs, strict=True):
        networks[part], about[part], _ = read_policy(policy_path(run) or Path(run))
        if not isinstance(networks[part], SuitNetworkV2) or networks[part].goal != goal:
            raise InputError(f"{run} must be a suits-v2 policy that plays for the goal {goal}")
    finishers = Specialists.of({family: networks[f"{family}_win"] for family in FAMILIES})
    with as_output(out, policy=True):
        save_network(Specialists.of(networks).with_finishers(finishers), out, about, half=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 + len(PARTS):
        sys.exit(__doc__)
    assemble(sys.argv[1:-1], Path(sys.argv[-1]))
