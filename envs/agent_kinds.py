"""Which of an agent's methods to call: to ask for its moves, and to let it go."""


def plays_states(agent: object) -> bool:
    """Whether it is a built-in agent. A user's subclass that has its own `act` or `act_batch` is not."""
    return hasattr(agent, "act_states") and not (_has_own(agent, "act") or _has_own(agent, "act_batch"))


def plays_batches(agent: object) -> bool:
    """Whether to ask its `act_batch`. One inherited from a built-in agent would bypass the user's `act`."""
    has_batches = callable(getattr(agent, "act_batch", None))
    return _has_own(agent, "act_batch") or (has_batches and not _has_own(agent, "act"))


def _has_own(agent: object, name: str) -> bool:
    method = getattr(agent, name, None)
    return callable(method) and not str(getattr(method, "__module__", "")).startswith("fantan.")


def dismiss(agent: object) -> None:
    """End an outside bot's process."""
    if hasattr(agent, "close"):
        agent.close()
