"""Stored work keeps the defaults that it began with, whatever the release, budget or workers are now."""

from collections.abc import Mapping, Sequence
from typing import Any

from fantan.training.catalogue import ALGORITHMS
from fantan.training.config import DEFAULT_SETTINGS, TrainConfig


def with_kept_defaults(
    config: TrainConfig, begun: Sequence[tuple[TrainConfig, Mapping[str, Any]]]
) -> TrainConfig:
    """The config with the set of defaults that best explains the work begun. Today's wins a tie.

    `begun` pairs a config, as it is asked for now, with its stored settings. Whatever no set explains is
    left as a difference, for the caller to refuse.
    """
    entry = ALGORITHMS[config.algorithm]

    def under(defaults: Mapping[str, Any] | None, asked: TrainConfig) -> TrainConfig:
        return asked if defaults is None else asked.with_defaults(defaults)

    def misfits(defaults: Mapping[str, Any] | None) -> int:
        return sum(
            getattr(under(defaults, asked), name) != stored.get(name, DEFAULT_SETTINGS[name])
            for asked, stored in begun
            for name in entry.varying_settings
        )

    return under(min([None, *entry.default_sets], key=misfits), config)
