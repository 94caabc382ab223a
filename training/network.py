"""The built-in networks in torch. agents/neural/network.py plays the same ones in numpy."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from fantan.agents.neural.features.planes import ONE
from fantan.agents.neural.features.sets import feature_sizes
from fantan.agents.neural.layouts import layout_named
from fantan.agents.neural.own_network import layout_being_built
from fantan.agents.neural.specialists import FAMILIES
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1, Layout
from fantan.engine.options import TRICK_ROUNDS
from fantan.support.errors import InputError
from fantan.training.self_play.rows import HIDDEN_FEATURES
from fantan.training.self_play.seen import Seen

_ILLEGAL = -1e4  # a logit whose probability is exactly 0, yet finite, so that the entropy is too


def _linear(inputs: int, outputs: int, gain: float = 1.0, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.normal_(layer.weight, std=gain / inputs**0.5)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def _by_suit(features: Tensor, dtype: torch.dtype) -> Tensor:
    """(N, 4 * F) bytes as (4, N, F) numbers. With suits first, sums over them run along whole rows."""
    suits = torch.unflatten(features, 1, (4, -1)).transpose(0, 1)
    return suits.to(dtype, copy=True, memory_format=torch.contiguous_format).mul_(1 / ONE)


def _pooled(suits: Tensor) -> Tensor:
    """The sum over the suits. In 16 bits, a processor adds several times as fast as it sums."""
    if suits.dtype != torch.bfloat16 or not suits.is_cpu:
        return suits.sum(0)
    first, second = torch.add(*suits.chunk(2))
    return torch.add(first, second)


def masked_log_probs(logits: Tensor, masks: Any) -> Tensor:
    """Log-probabilities under which an illegal slot has the chance 0."""
    illegal = torch.as_tensor(masks, device=logits.device).reshape(logits.shape) == 0
    return logits.masked_fill(illegal, _ILLEGAL).log_softmax(1)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gather = _linear(width, width, 0.4)
        self.spread = _linear(width, width, 0.7)
        self.suit = _linear(width, width, 0.7, bias=False)

    def forward(self, suits: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        table = (table + self.gather(_pooled(suits))).relu_()
        return suits + self.suit(suits).add_(self.spread(table)).relu_(), table


class SuitActor(nn.Module):
    """One small network for all four suits, with blocks in which they pool what they found.

    It sees one seat's suit features, and nothing else. `layout` is that of the observation from which they
    come: by default v0, or in a network that a run builds, the run's.
    """

    precision = torch.float32

    def __init__(self, width: int = 64, blocks: int = 1, layout: str | Layout | None = None) -> None:
        super().__init__()
        self._layout = layout_named(layout or layout_being_built.get()).version
        self._sizes = feature_sizes(layout_named(self._layout))
        self.suit_in = _linear(self._sizes.suit, width, 2.0, bias=False)
        self.table_in = _linear(self._sizes.table, width, 0.0)  # so that unseen features do no harm
        self.steps_by_adam = ("table_in",)  # see muon.py
        self.suit_mix = _linear(width, width, 1.4, bias=False)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(blocks))
        self.cards = _linear(width, 13, 0.01, bias=False)
        self.passing = _linear(width, 1, 0.01)

    def forward(self, features: Tensor, context: Tensor | None = None) -> Tensor:
        """The logits by slot. `context`, (N, width), brings in whatever else a larger network has found."""
        return self.logits(*self.encode(features, context))

    def encode(self, features: Tensor, context: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """What it makes of the suits, (4, N, width), and of the table, (N, width)."""
        self.check_width(features.shape[1])
        table_start = 4 * self._sizes.suit
        table = self.table_in(features[:, table_start:].to(self.precision, copy=True).mul_(1 / ONE))
        table = table if context is None else table + context
        suits = self.suit_in(_by_suit(features[:, :table_start], self.precision)).add_(table).relu_()
        suits = self.suit_mix(suits).relu_()
        for block in self.blocks:
            suits, table = block(suits, table)
        return suits, table

    def check_width(self, features: int) -> None:
        if features != self._sizes.total:
            raise InputError(
                f"a SuitActor for the observation {self._layout} takes {self._sizes.total} features, not "
                f"{features}; it needs the layout of the tables at which it plays"
            )

    def logits(self, suits: Tensor, table: Tensor) -> Tensor:
        if self.precision == torch.float32:
            return self._slots(suits, table)
        with torch.autocast(suits.device.type, enabled=False):  # 16 bits would blur close calls
            return self._slots(suits.float(), table.float())

    def _slots(self, suits: Tensor, table: Tensor) -> Tensor:
        return torch.cat([self.cards(suits).transpose(0, 1).flatten(1), self.passing(table)], dim=1).float()


class SpecialistActors(nn.ModuleDict):
    """A `SuitActor` for each family of rounds."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__({family: SuitActor(width, blocks, OBSERVATION_V1) for family in FAMILIES})

    def forward(self, features: Tensor, observation: Tensor) -> Tensor:
        if observation.shape[1] != OBSERVATION_V1.size:
            raise InputError('these specialists read the observation v1; give the run layout = "v1"')
        families = _family_of(observation)
        if torch.compiler.is_exporting():  # an export cannot branch on its data
            each = [
                actor(features) * (families == family)[:, None] for family, actor in enumerate(self.values())
            ]
            return torch.stack(each).sum(0)
        logits = torch.empty(len(features), ACTIONS, device=features.device)
        for family, actor in enumerate(self.values()):
            if (rows := families == family).any():
                logits[rows] = actor(features[rows])
        return logits


def _family_of(observation: Tensor) -> Tensor:
    rounds, kinds, costs = (observation[:, OBSERVATION_V1[part]] for part in ("round", "kind", "penalty"))
    is_contract = (rounds[:, : len(TRICK_ROUNDS)] == 0).all(1) | (costs < 0).any(1)
    return torch.where(kinds[:, 0] != 0, is_contract.long(), FAMILIES.index("rows"))


def layout_read_by(module: nn.Module) -> Layout | None:
    """None if it is not built on one of ours."""
    if isinstance(module, SuitActor):
        return layout_named(module._layout)
    return OBSERVATION_V1 if isinstance(module, SpecialistActors) else None


class SuitCritic(nn.Module):
    """Values what a `SuitActor` has encoded. It sees the other hands too, which takes out much luck."""

    def __init__(self, width: int = 64, head: int = 64) -> None:
        """`width` is the actor's, and `head` its own for each suit."""
        super().__init__()
        self.hidden_in = _linear(HIDDEN_FEATURES, head, 2.0, bias=False)
        self.suit_in = _linear(width, head, bias=False)
        self.suit_mix = _linear(head, head, 1.4, bias=False)
        self.gather = _linear(head, width, 0.4)
        self.table_in = _linear(width, width, bias=False)
        self.value = _linear(width, 1, 0.1)

    def forward(self, hidden: Tensor, suits: Tensor, table: Tensor) -> Tensor:
        suits = self.hidden_in(_by_suit(hidden, suits.dtype)).add_(self.suit_in(suits)).relu_()
        summary = self.gather(_pooled(self.suit_mix(suits).relu_())) + self.table_in(table)
        value: Tensor = self.value(summary.relu_())
        return value[:, 0].float()

    def values(self, seen: Seen[Tensor], suits: Tensor, table: Tensor) -> Tensor:
        """As the trainer asks either critic."""
        return self.forward(seen.hidden, suits, table)


class DeepCritic(nn.Module):
    """A critic with blocks of its own, which reads the features itself. No policy file pays for its size."""

    def __init__(self, actor_width: int, width: int, blocks: int, layout: Layout) -> None:
        super().__init__()
        sizes = self._sizes = feature_sizes(layout)
        self.suit_in = _linear(sizes.suit + HIDDEN_FEATURES + actor_width, width, 1.4, bias=False)
        self.table_in = _linear(sizes.table + actor_width, width, 0.5)
        self.suit_mix = _linear(width, width, 1.4, bias=False)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(blocks))
        self.gather = _linear(width, width, 0.2)
        self.value = _linear(width, 1, 0.1)

    def values(self, seen: Seen[Tensor], suits: Tensor, table: Tensor) -> Tensor:
        features, hidden = seen.features, seen.hidden
        table_start, dtype = 4 * self._sizes.suit, suits.dtype
        table = self.table_in(torch.cat([features[:, table_start:].to(dtype) / ONE, table], 1))
        suits = torch.cat([_by_suit(features[:, :table_start], dtype), _by_suit(hidden, dtype), suits], 2)
        suits = self.suit_mix(self.suit_in(suits).add_(table).relu_()).relu_()
        for block in self.blocks:
            suits, table = block(suits, table)
        value: Tensor = self.value((table + self.gather(_pooled(suits))).relu_())
        return value[:, 0].float()


class FlatActor(nn.Module):
    """`network = "flat"`: dense layers on the suit features, with nothing shared between the suits."""

    def __init__(self, width: int = 64, blocks: int = 1, layout: Layout = OBSERVATION) -> None:
        super().__init__()
        sizes = [feature_sizes(layout).total, *[2 * width] * (blocks + 1)]
        self.hidden = nn.ModuleList(_linear(inputs, outputs, 1.4) for inputs, outputs in pairwise(sizes))
        self.slots = _linear(2 * width, ACTIONS, 0.01)

    def forward(self, features: Tensor) -> Tensor:
        values = features.float() / ONE
        for layer in self.hidden:
            values = layer(values).relu()
        logits: Tensor = self.slots(values)
        return logits


class MlpActor(nn.Module):
    """The network of a file from `save_policy`, so that a run can start from one."""

    def __init__(self, sizes: Sequence[int], activation: str) -> None:
        super().__init__()
        self.activation = activation
        self.hidden = nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in pairwise(sizes))
        self.actions = nn.Linear(sizes[-1], ACTIONS)

    def forward(self, observation: Tensor) -> Tensor:
        values = observation.float()
        for layer in self.hidden:
            values = layer(values).relu() if self.activation == "relu" else layer(values).tanh()
        logits: Tensor = self.actions(values)
        return logits
