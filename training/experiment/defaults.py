"""Methods must differ only in what they set, though a default may depend on a size or on the release."""

from collections.abc import Sequence
from dataclasses import replace

from fantan.configs.reading import check_config
from fantan.training.config import SIZE_SETTINGS, TrainConfig
from fantan.training.experiment.design import Setup
from fantan.training.experiment.plan import StoredPlan
from fantan.training.parts import Values


def lost_defaults(config: TrainConfig, values: Values, shared: Values) -> Values:
    """Those of a long run, which the other methods have and this one lacks only since it sets a size."""
    if SIZE_SETTINGS & shared.keys() or not SIZE_SETTINGS & values.keys():
        return {}
    usual = dict(
        check_config({key: it for key, it in values.items() if key not in SIZE_SETTINGS}, TrainConfig)
    )
    unset = {*SIZE_SETTINGS, "learning_rate"} - values.keys()
    return {key: usual[key] for key in sorted(unset) if usual[key] != getattr(config, key)}


def with_even_defaults(setups: Sequence[Setup], plan: StoredPlan) -> tuple[Setup, ...]:
    """A method goes on with the defaults that it began with, and an added one gets those of its like."""
    stored = {name: method.settings for known in plan.games.values() for name, method in known.items()}
    begun = {it.name: (it, _kept(it, stored[it.name])) for it in setups if it.name in stored}

    def kept_by_its_like(setup: Setup) -> Values:
        return {
            key: value
            for other, kept in begun.values()
            for key, value in kept.items()
            if other.config.algorithm == setup.config.algorithm
            and key not in setup.values
            and _today(other, key) == _today(setup, key)
        }

    def even(setup: Setup) -> Setup:
        kept = _kept(setup, stored[setup.name]) if setup.name in stored else kept_by_its_like(setup)
        changes = setup.lost_defaults | kept
        config = setup.config.model_copy(update=changes).for_workers(setup.config.workers)
        return replace(setup, values=setup.values | changes, config=config)

    return tuple(map(even, setups))


def _kept(setup: Setup, stored: Values) -> Values:
    """The defaults that it began with, where they are not today's."""
    never_had = {key: stored[key] for key in setup.lost_defaults if stored[key] == getattr(setup.config, key)}
    return setup.config.kept_defaults(stored) | never_had


def _today(setup: Setup, key: str) -> object:
    return setup.lost_defaults.get(key, getattr(setup.config, key))
