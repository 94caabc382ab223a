"""The network that a run starts with: a new one, or that of `init`."""

from torch import nn

from fantan.agents.coverage import limit_of_reading, require_within
from fantan.agents.neural.layouts import as_setting
from fantan.agents.neural.network import FlatNetwork, Network, SuitNetwork
from fantan.agents.neural.own_network import OwnNetwork
from fantan.agents.neural.specialists import FAMILIES, Specialists, families_in
from fantan.support.errors import InputError, quoted
from fantan.training.changes import loaded
from fantan.training.config import BUILT_IN_NETWORKS, TrainConfig, shown
from fantan.training.stored import ACTORS, new_module, size_of, stored_network, to_module


def starting_network(config: TrainConfig) -> Network | None:
    """That of `init`. If it has specialists and one will do, it is that one, which learns faster alone."""
    if config.init is None:
        return None
    start = stored_network(config.init)
    if start.settings.get("both_goals"):
        start = start.for_goal("win" if config.plays_to_win else "margin")
    if isinstance(start, Specialists):
        games = [rules for rules, _ in config.weighted_rules()]
        start = start.for_training(any(len(rules.rounds) > 1 for rules in games))
        families = families_in(games)
        return start.members[FAMILIES.index(min(families))] if len(families) == 1 else start
    return start


def fitted_to(config: TrainConfig, start: Network) -> TrainConfig:
    """The config with the size and layout of the network that it starts from, and its kind if built in."""
    for rules, _ in config.weighted_rules():
        require_within(limit_of_reading(start.layout), rules, f"init {quoted(shown(config.init), 200)}")
    if config.layout not in (None, start.layout.version):
        raise _contradiction(config, f"layout = {quoted(start.layout.version)}", "layout")
    found: dict[str, object] = {**size_of(start)}
    if isinstance(start, OwnNetwork) and start.name in ACTORS and isinstance(config.network, str):
        found |= {"network": start.name} if config.network in ACTORS else {}
    for name, value in found.items():
        if name in config.model_fields_set and getattr(config, name) != value:
            raise _contradiction(config, f"{name} = {quoted(value)}", name)
    return config.model_copy(update=found | as_setting(start.layout))


def check_kind(config: TrainConfig, start: Network) -> None:
    """Raise if a new run asks for a built-in network, or a size of one, that its `init` does not have."""
    if isinstance(start, FlatNetwork):
        kind, wrong = "the plain layers of an MlpPolicy", ["width", "blocks"]
        wrong += ["network"] * (config.network in BUILT_IN_NETWORKS)
    elif isinstance(start, SuitNetwork | Specialists):
        kind, wrong = "network = 'suits'", ["network"] * (config.network == "flat")
    else:
        return
    for name in wrong:
        if name in config.model_fields_set:
            raise _contradiction(config, kind, name)


def _contradiction(config: TrainConfig, found: str, name: str) -> InputError:
    return InputError(
        f"init {quoted(shown(config.init), 200)} has {found}, not {name} = {quoted(getattr(config, name))}; "
        f"leave {name} out, since init sets it"
    )


def first_actor(config: TrainConfig, start: Network | None) -> nn.Module:
    is_built_in = isinstance(config.network, str) and config.network in ACTORS
    source = ACTORS[config.network] if is_built_in else loaded(config, "network")
    if start is None:
        return new_module(source, {"width": config.width, "blocks": config.blocks}, config.observation_layout)
    try:
        return to_module(start, None if config.network == "suits" else source)
    except InputError as error:
        raise InputError(f"cannot start from {quoted(shown(config.init), 200)}: {error}") from error
