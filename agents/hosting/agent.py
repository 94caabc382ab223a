"""A Python bot that fantan itself puts in a process of its own, as it does a contest's entries."""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from fantan.agents.loading import load_agent
from fantan.agents.outside.command import HOST, CommandAgent, Process, load_host_kernels
from fantan.engine.game import deal_game
from fantan.engine.rules import Rules


class HostedAgent(CommandAgent):
    """Its words are the host's arguments: a file or module, and perhaps a class or function in it."""

    def _new_process(self) -> Process:
        if sys.platform == "win32":  # which cannot fork
            load_bots_kernels()
            return self._run([sys.executable, "-P", "-m", HOST, *self._words])
        from fantan.agents.hosting.forking import ForkedHost

        return ForkedHost(self._words, self._home or Path("/"))


@cache
def load_bots_kernels() -> None:
    """Those that bots commonly reach. A move's time is too short to compile one."""
    load_host_kernels()
    game = deal_game(Rules("fan_tan"), 0)
    view = game.view(game.current_player or 0)
    view.card_chances()
    view.count_deals()
    view.ordered_history()
    for name in ("random", "heuristic"):
        view.sample(np.random.default_rng(0)).apply(load_agent(name, 0).act(view))
