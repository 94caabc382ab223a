"""A suit network for each family of rounds. Only one of them runs for a move."""

from collections.abc import Iterable, Mapping

import numpy as np

from fantan.agents.neural.features.sets import feature_sizes
from fantan.agents.neural.network import Network, SuitNetworkV2, prefixed, under
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.engine.game import deal_game
from fantan.engine.options import TRICK_ROUNDS
from fantan.engine.rules import Rules, single_rounds
from fantan.support.arrays import Bytes, Flags, Floats32, Integers
from fantan.support.errors import InputError

FAMILIES = ("femkamp", "contracts", "rows")
_FINISHERS = "finishers."


class Specialists(Network):
    """They may have `finishers`: a second network for each family, which plays last rounds for the win.

    All other rounds are then played for margin. A network that learns both goals wins no more for it.
    """

    kind = "specialists-v1"
    layout = OBSERVATION_V1
    reads_observation = False

    @staticmethod
    def of(members: Mapping[str, Network]) -> "Specialists":
        weights: dict[str, Floats32] = {}
        for family in FAMILIES:
            weights |= prefixed(f"{family}.", members[family].weights)
        return Specialists(weights, members[FAMILIES[0]].settings)

    def with_finishers(self, finishers: "Specialists") -> "Specialists":
        weights = self.weights | prefixed(_FINISHERS, finishers.weights)
        return Specialists(weights, {"sees_scores": False, "both_goals": True})

    def _build(self) -> None:
        finishing = under(_FINISHERS, self.weights)
        if under(_FINISHERS, finishing):
            raise InputError("finishers cannot have finishers of their own")
        self.finishers = Specialists(finishing, {"sees_scores": True}) if finishing else None
        own = {"sees_scores": False} if self.finishers else self.settings
        self.members = [SuitNetworkV2(under(f"{it}.", self.weights), own) for it in FAMILIES]
        self.players = self.members
        if self.finishers and self.goal == "win":
            self.players = [*self.members, *self.finishers.members]
        known = (*(f"{family}." for family in FAMILIES), _FINISHERS)
        self._unused = {name for name in self._unused if not name.startswith(known)}

    def places(self, observations: Bytes) -> Integers:
        """For each row, the place in `players` of the network that moves. The ONNX export traces this."""
        places = family_of(observations)
        if self.players is not self.members:
            places = places + len(FAMILIES) * _is_last_round(observations)
        return places

    def _forward(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Floats32:
        places = self.places(observations)
        if places.min() == places.max():
            return self.players[places.item(0)]._forward(observations, masks, None)
        logits = np.empty(masks.shape, np.float32)
        for place, player in enumerate(self.players):
            if len(rows := np.flatnonzero(places == place)):
                logits[rows] = player._forward(observations[rows], masks[rows], None)
        return logits

    def for_training(self, has_earlier_rounds: bool = False) -> "Specialists":
        """One network for each family. Where no finisher fits, it starts blind to the totals."""
        if not self.finishers:
            return self
        if self.goal == "win" and not has_earlier_rounds:
            return self.finishers
        sizes = feature_sizes(self.layout)
        weights = {name: array for name, array in self.weights.items() if not name.startswith(_FINISHERS)}
        for name in (f"{family}.table_in.weight" for family in FAMILIES):
            weights[name] = weights[name] * (np.arange(sizes.table) < sizes.scores - 4 * sizes.suit)
        return Specialists(weights, {"sees_scores": self.goal == "win"})


def _is_last_round(observations: Bytes) -> Flags:
    rounds = (observations[:, OBSERVATION_V1["order"]] > 0).sum(axis=1)
    is_last: Flags = (rounds <= 1) | (observations[:, OBSERVATION_V1["round_index"]][:, 0] == rounds - 1)
    return is_last


def family_of(observations: Bytes) -> Integers:
    """Each row's place in FAMILIES. One of Femkamp's rounds in which cards pay counts as a contract."""
    rounds, kinds, costs = (observations[:, OBSERVATION_V1[part]] for part in ("round", "kind", "penalty"))
    is_contract = ~rounds[:, : len(TRICK_ROUNDS)].any(axis=1) | (costs.min(axis=1) < 0)
    return np.where(kinds[:, 0], is_contract, FAMILIES.index("rows"))


def families_in(games: Iterable[Rules]) -> set[str]:
    """Those to which the rounds of these games belong."""
    rounds = {round for rules in games for round in single_rounds(rules)}
    seen = [deal_game(Rules(**round), 0).view(0).observation(layout="v1") for round in rounds]
    return {FAMILIES[family] for family in family_of(np.array(seen))}
