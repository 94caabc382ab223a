"""Between a torch network and the stored one, which plays in matches and lies in a policy file."""

import copy
import inspect
import json
import re
import warnings
from collections.abc import Callable, Mapping
from os import PathLike, fspath
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fantan.agents.loading import AgentLike, agent_from, built_in_name, policy_path
from fantan.agents.neural.features.planes import ONE
from fantan.agents.neural.features.sets import feature_sizes
from fantan.agents.neural.inputs import INPUT_NAMES
from fantan.agents.neural.layouts import as_setting
from fantan.agents.neural.mixture import Mixture
from fantan.agents.neural.network import FlatNetwork, Network, SuitNetwork, SuitNetworkV2
from fantan.agents.neural.own_network import GraphNetwork, ModuleNetwork, OwnNetwork, build_module
from fantan.agents.neural.policy import PolicyAgent, read_policy
from fantan.agents.neural.specialists import Specialists
from fantan.agents.neural.tensor_file import Arrays
from fantan.agents.own_code import load_code
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.support.arrays import Bytes
from fantan.support.errors import InputError, quoted
from fantan.training.changes import blamed
from fantan.training.config import shown
from fantan.training.layers import uncompiled
from fantan.training.network import FlatActor, MlpActor, SpecialistActors, SuitActor
from fantan.training.self_play.seen import Seen
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.tracing import as_stored, trace

ACTORS = {"suits": SuitActor, "flat": FlatActor}
_IN_EIGHTHS = ("suit_in.weight", "table_in.weight")  # the stored suit network takes its features undivided


def inputs_of(module: nn.Module) -> list[str]:
    """A network says what it reads by the names of the parameters of its `forward`."""
    parameters = inspect.signature(uncompiled(module).forward).parameters
    unknown = [name for name, it in parameters.items() if name not in INPUT_NAMES and it.default is it.empty]
    if unknown or not parameters.keys() & set(INPUT_NAMES):
        raise InputError(
            f"the network's forward takes {quoted(unknown[0]) if unknown else 'nothing'}; "
            f"name its parameters from {', '.join(INPUT_NAMES)}"
        )
    return [name for name in parameters if name in INPUT_NAMES]


def slot_logits(module: Callable[..., Any], inputs: list[str], seen: Seen[Tensor]) -> Tensor:
    with blamed("network"):
        logits = module(**{name: getattr(seen, name) for name in inputs})
    if not isinstance(logits, Tensor) or logits.shape != (len(seen), ACTIONS):
        found = tuple(logits.shape) if isinstance(logits, Tensor) else f"a {type(logits).__name__}"
        raise InputError(
            f"the network must return logits of the shape ({len(seen)}, {ACTIONS}) for {len(seen)} rows, "
            f"not {found}"
        )
    return logits.float() if "features" in inputs else logits.float().gather(1, seen.cards.long())


def agent_from_network(network: nn.Module, tables: SelfPlayTables, temperature: float = 0.0) -> PolicyAgent:
    """A copy of a torch network that learned at these tables, as an agent. Its `save(path)` writes a file."""
    if not isinstance(network, nn.Module) or not isinstance(tables, SelfPlayTables):
        raise InputError("give a torch.nn.Module, and the tables from make_self_play at which it has played")
    return PolicyAgent(to_stored(uncompiled(network), tables), temperature=temperature)


def to_stored(
    module: nn.Module,
    tables: SelfPlayTables,
    made_by: Mapping[str, Any] | None = None,
    like: Network | None = None,
) -> Network:
    """A copy of the module that plays as it does at these tables.

    `made_by` has its class's name and size. `like` is an earlier copy, whose graph will probably still do.
    """
    weights = {name: as_stored(tensor) for name, tensor in module.state_dict().items()}
    layout = tables.observation_layout
    if type(module) is SuitActor:
        module.check_width(feature_sizes(layout).total)
        scaled = {name: weights[name] / ONE for name in _IN_EIGHTHS}
        kind = SuitNetwork if layout is OBSERVATION else SuitNetworkV2
        return kind(weights | scaled, _goal_settings(tables))
    if type(module) is SpecialistActors:
        return Specialists.of({family: to_stored(actor, tables) for family, actor in module.items()})
    if type(module) is MlpActor:
        return FlatNetwork(weights, {"activation": module.activation, **as_setting(layout)})
    with torch.compiler.set_stance("force_eager"):  # the copy is not worth compiling
        return _own_network(module, weights, tables, made_by, like)


def _own_network(
    module: nn.Module,
    weights: Arrays,
    tables: SelfPlayTables,
    made_by: Mapping[str, Any] | None,
    like: Network | None,
) -> Network:
    """As a graph if one can hold it, and otherwise as weights that need its class."""
    frozen, layout = frozen_copy(module).cpu(), tables.observation_layout
    some = tables.examples
    inputs = {name: np.ascontiguousarray(getattr(some, name)) for name in inputs_of(module)}
    _check_fit(frozen, some, layout)
    settings = {"name": shown(module), "size": {}, **(made_by or {}), "inputs": list(inputs)}
    settings |= _goal_settings(tables) | as_setting(layout)
    settings["history_rows"] = inputs["history"].shape[1] if "history" in inputs else 0
    if not isinstance(like, ModuleNetwork):
        try:
            if like and _agree(again := like.with_weights(like.weights | weights), frozen, inputs):
                return again
            steps, constants = trace(frozen, inputs)
            graph = GraphNetwork(weights | constants, settings | {"steps": json.loads(json.dumps(steps))})
            if _agree(graph, frozen, inputs):
                return graph
            cause = "traced, it gives other numbers"
        except Exception as error:
            cause = (
                "it branches on its data"
                if "tracing tensor" in str(error)
                else str(error).split("\n")[0][:100]
            )
        warnings.warn(
            f"a policy file cannot hold this network's steps ({cause}), so name its class wherever the "
            "policy plays, as in RUN:network=my.py:Net",
            stacklevel=1,
        )
    named = ModuleNetwork(weights, settings)
    named.bind(frozen_copy(module), "the run")
    return named


def _goal_settings(tables: SelfPlayTables) -> dict[str, Any]:
    return {"sees_scores": tables.sees_scores} | ({"both_goals": True} if tables.has_both_goals else {})


def _check_fit(module: nn.Module, examples: Seen[Bytes], layout: Layout) -> None:
    try:
        with torch.no_grad():
            slot_logits(module, inputs_of(module), Seen(torch.from_numpy(examples.rows), examples.layout))
    except InputError as error:
        if not isinstance(error.__cause__, RuntimeError):
            raise
        if re.search(r"\bchar", str(error.__cause__), re.IGNORECASE):  # torch's name for int8
            raise InputError(f"{error}; the inputs are int8, so call .float() or .long() on them") from error
        if layout is OBSERVATION:
            raise
        raise InputError(
            f"{error}; this run has the observation v1, with {layout.size} numbers and "
            f"{feature_sizes(layout).total} features"
        ) from error


def frozen_copy(module: nn.Module) -> nn.Module:
    """A module may have kept some of its outputs for a loss, and torch copies no tensor with a gradient."""
    kept = (it for part in module.modules() for it in vars(part).values() if isinstance(it, Tensor))
    with blamed("network"):
        return copy.deepcopy(module, {id(it): it.detach() for it in kept if not it.is_leaf}).eval()


def _agree(graph: Network, module: nn.Module, inputs: Mapping[str, Bytes]) -> bool:
    assert isinstance(graph, OwnNetwork)
    for rows in (1, len(next(iter(inputs.values())))):
        with torch.no_grad():
            wanted = module(**{name: torch.tensor(array[:rows]) for name, array in inputs.items()}).numpy()
        found = graph.run({name: array[:rows] for name, array in inputs.items()}, rows)
        scale = np.median(np.abs(wanted[np.isfinite(wanted)]))
        if not np.allclose(found, wanted, rtol=1e-3, atol=1e-3 * scale + 1e-6):
            return False
    return True


def stored_network(policy: AgentLike) -> Network:
    """The network of a policy's name or object. Of a mixture, it is the member with the largest share."""
    name = fspath(policy).strip() if isinstance(policy, str | PathLike) else None
    if name is not None and not built_in_name(name) and (path := policy_path(name)):
        network = read_policy(path).network  # no class is needed just to read the weights
    elif isinstance(agent := agent_from(policy, 0), PolicyAgent):
        network = agent.network
    else:
        raise InputError(
            f"{quoted(name or shown(policy), 200)} is no policy; name champion, a run or a policy file"
        )
    if isinstance(network, Mixture):
        return network.members[int(network.shares.argmax())]
    return network


def size_of(network: Network) -> dict[str, int]:
    """The `width` and `blocks` that it was built with, as far as it has them."""
    if isinstance(network, Specialists):
        return size_of(network.members[0])
    if isinstance(network, SuitNetwork):
        blocks = sum(name.endswith(".gather.weight") for name in network.weights)
        return {"width": len(network.weights["suit_in.weight"]), "blocks": blocks}
    return network.size if isinstance(network, OwnNetwork) else {}


def torch_network(policy: AgentLike, network: Any = None) -> nn.Module:
    """A policy's network in torch. If that was a user's own, `network` is its class, or the name of that."""
    stored = stored_network(policy)
    return to_module(
        stored, None if network is None else load_code(network, "network", stored.settings.get("name"))
    )


def to_module(stored: Network, source: Any = None) -> nn.Module:
    """A module with the stored weights. One from `source` may have further layers, which start afresh."""
    if isinstance(stored, Specialists) and source:
        raise InputError(
            "it has a network for each family of rounds, so a class of your own can take its weights only "
            "in a run whose rounds are all Femkamp's trick rounds, all contracts of tricks, or all of rows"
        )
    weights = module_weights(stored)
    module = new_module(source or _own_class(stored), size_of(stored), stored.layout)
    places = uncompiled(module).state_dict()
    for name, tensor in weights.items():
        if name not in places or places[name].shape != tensor.shape:
            found = f"the shape {tuple(places[name].shape)}" if name in places else "no such layer"
            needed = "fantan.SuitActor" if isinstance(stored, SuitNetwork) else "the class that made it"
            raise InputError(
                f"its {quoted(name)} has the shape {tuple(tensor.shape)}, and the network has {found}; "
                f"that policy's weights need {needed}, or a subclass"
            )
    uncompiled(module).load_state_dict(weights, strict=False)
    return module


def module_weights(stored: Network) -> dict[str, Tensor]:
    stored = stored.for_training() if isinstance(stored, Specialists) else stored
    weights = {name: torch.tensor(array) for name, array in stored.weights.items() if " " not in name}
    if isinstance(stored, SuitNetwork | Specialists):
        weights |= {name: tensor * ONE for name, tensor in weights.items() if name.endswith(_IN_EIGHTHS)}
    return weights


def _own_class(stored: Network) -> Any:
    if isinstance(stored, FlatNetwork):
        layers = sum(name.endswith(".weight") for name in stored.weights) - 1
        sizes = [stored.layout.size, *(len(stored.weights[f"hidden.{at}.weight"]) for at in range(layers))]
        return MlpActor(sizes, stored.settings["activation"])
    if isinstance(stored, Specialists):
        return SpecialistActors(**size_of(stored))
    name = stored.name if isinstance(stored, OwnNetwork) else "suits"
    if name not in ACTORS:
        raise InputError(f"that policy has a network of its own, {name}; name its class too, with --network")
    return ACTORS[name]


def new_module(source: Any, size: Mapping[str, int], layout: Layout) -> nn.Module:
    with blamed("network"):
        module = build_module(source, size, layout)
    if not isinstance(module, nn.Module) or next(module.parameters(), None) is None:
        raise InputError(f"the network must be a torch.nn.Module with weights, not {quoted(module)}")
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError("a TorchScript network cannot be trained here; give it plain, or from torch.compile")
    return module
