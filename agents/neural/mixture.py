"""A mixture of policies, as if one were drawn for each round, played as its behaviour strategy.

By Kuhn's theorem the two are the same: at each choice a member counts by its share, times the chance that it
would have made the seat's earlier moves in the round.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fantan.agents.neural.network import FlatNetwork, Network, SuitNetwork, SuitNetworkV2, prefixed, under
from fantan.agents.neural.own_network import GraphNetwork, ModuleNetwork
from fantan.agents.neural.specialists import Specialists
from fantan.engine import state as s
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.log import move_at
from fantan.engine.moves import play
from fantan.engine.rewind import rewind
from fantan.engine.state import State, States, copy_state, empty_states, movers
from fantan.support.arrays import Bytes, Floats, Floats32, Integers
from fantan.support.errors import InputError

MEMBER_KINDS: dict[str, type[Network]] = {
    network.kind: network
    for network in (SuitNetwork, SuitNetworkV2, FlatNetwork, GraphNetwork, ModuleNetwork, Specialists)
}
MOST_MEMBERS = 101
_CHUNK = 256
_USUAL_CHOICES = 32  # of one seat in a round; with gifts there can be hundreds


class Mixture(Network):
    kind = "mixture-v1"

    @staticmethod
    def of(members: Sequence[Network], shares: Sequence[float]) -> "Mixture":
        """Members differ in their weights alone. Those with no share are left out."""
        kept = [(member, share) for member, share in zip(members, shares, strict=True) if share > 0]
        weights: dict[str, Floats32] = {}
        for place, (member, _) in enumerate(kept):
            weights |= prefixed(f"{place}.", member.weights)
        settings: dict[str, Any] = {"network": members[-1].kind, "settings": members[-1].settings}
        mixture = Mixture(weights, settings | {"shares": [float(share) for _, share in kept]})
        mixture.members = [member for member, _ in kept]  # which keeps their classes, if they have any
        return mixture

    def _build(self) -> None:
        kind, settings, shares = (self.settings.get(key) for key in ("network", "settings", "shares"))
        if not (
            kind in list(MEMBER_KINDS)
            and isinstance(settings, Mapping)
            and isinstance(shares, list)
            and 0 < len(shares) <= MOST_MEMBERS
            and all(isinstance(share, float) and 0 < share <= 1 for share in shares)
        ):
            raise InputError("its mixture's members or shares are missing")
        self.shares = np.array(shares) / sum(shares)
        self.members: list[Network] = []
        for place in range(len(shares)):
            self.members.append(MEMBER_KINDS[str(kind)](under(f"{place}.", self.weights), settings))
            self._unused -= prefixed(f"{place}.", self.members[-1].weights).keys()
        self.layout = self.members[0].layout

    def bind(self, source: object, path: str) -> None:
        for member in self.members:
            member.bind(source, path)

    def _forward(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Floats32:
        raise InputError(
            "a mixture of policies depends on what its seat saw earlier, which no observation shows; "
            "ask it with act(view) or policy(view)"
        )

    def state_logits(self, states: States) -> Floats32:
        if len(self.members) == 1 or not len(states):
            return self.members[0].state_logits(states)
        chunks = [self._log_chances(states[at : at + _CHUNK]) for at in range(0, len(states), _CHUNK)]
        return np.concatenate(chunks, dtype=np.float32)

    def _log_chances(self, states: States) -> Floats:
        # What a seat saw is the same in every world that agrees with its view, so any one will do.
        seats = movers(states).tolist()
        worlds = np.concatenate(
            [sample_worlds(state, seat, 0, 1) for state, seat in zip(states, seats, strict=True)]
        )
        room, found = -1, _USUAL_CHOICES * len(states)
        while found > room:
            room = found
            earlier, choices = empty_states(room, states), np.empty((room, 2), np.int64)
            found = _list_own_choices(worlds, np.empty_like(worlds[0]), earlier, choices)
        table, action = choices[:found].T
        asked = np.concatenate([earlier[:found], states])
        reach, now = np.log(self.shares)[:, None].repeat(len(states), axis=1), []
        for place, member in enumerate(self.members):
            logits = member.state_logits(asked).astype(np.float64)
            logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
            np.add.at(reach[place], table, logits[np.arange(found), action])
            now.append(logits[found:])
        reach -= np.logaddexp.reduce(reach, axis=0)
        return np.asarray(np.logaddexp.reduce(reach[:, :, None] + np.array(now), axis=0))


@bulk_kernel
def _list_own_choices(worlds: States, past: State, earlier: States, choices: Integers) -> int:
    """Replay each world, and note the positions in which its mover had a choice, and what it chose.

    Returns how many there are, also if they did not all fit.
    """
    found = 0
    for number in range(len(worlds)):
        world = worlds[number]
        rewind(world, past)
        for place in range(world[s.MOVES]):
            seat, action, _, _ = move_at(world, place)
            if seat == world[s.MOVER] and count(past[s.LEGAL]) > 1:
                if found < len(earlier):
                    copy_state(past, earlier[found])
                    choices[found, 0], choices[found, 1] = number, action
                found += 1
            play(past, action)
    return found
