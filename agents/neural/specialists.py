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

FAMILIES = ("femkamp", "contracts", "rows")
# A setting, for specialists that learned to win in short games alone. Other totals would only confuse them.
SHORT_GAMES = "learned_to_win_short_games"


class Specialists(Network):
    kind = "specialists-v1"
    layout = OBSERVATION_V1
    reads_observation = False

    @staticmethod
    def of(members: Mapping[str, Network]) -> "Specialists":
        weights: dict[str, Floats32] = {}
        for family in FAMILIES:
            weights |= prefixed(f"{family}.", members[family].weights)
        return Specialists(weights, members[FAMILIES[0]].settings)

    def _build(self) -> None:
        self.members = [SuitNetworkV2(under(f"{it}.", self.weights), self.settings) for it in FAMILIES]
        self.players = self.members
        if self.goal == "win" and self.settings.get(SHORT_GAMES):
            self.players = [*self.members, *(member.for_goal("margin") for member in self.members)]
        self._unused = {name for name in self._unused if name.partition(".")[0] not in FAMILIES}

    def places(self, observations: Bytes) -> Integers:
        """For each row, the place in `players` of the network that moves. The ONNX export traces this."""
        places = family_of(observations)
        if self.players is not self.members:
            places = places + len(FAMILIES) * ~_has_known_totals(observations, places)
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

    def blind_to_totals(self) -> "Specialists":
        """Their play for margin, whatever totals they are shown."""
        sizes, weights = feature_sizes(self.layout), dict(self.weights)
        for name in (f"{family}.table_in.weight" for family in FAMILIES):
            weights[name] = weights[name] * (np.arange(sizes.table) < sizes.scores - 4 * sizes.suit)
        return self.with_weights(weights)


def _has_known_totals(observations: Bytes, families: Integers) -> Flags:
    """Whether it is a game's only round, or its last and one of Femkamp's trick rounds."""
    rounds = (observations[:, OBSERVATION_V1["order"]] > 0).sum(axis=1)
    is_last = observations[:, OBSERVATION_V1["round_index"]][:, 0] == rounds - 1
    known: Flags = (rounds <= 1) | (is_last & (families == FAMILIES.index("femkamp")))
    return known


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
