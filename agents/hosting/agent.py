"""A Python bot that fantan itself puts in a process of its own, as it does a contest's entries."""

import sys
from pathlib import Path

from fantan.agents.outside.command import HOST, CommandAgent, Process


class HostedAgent(CommandAgent):
    """Its words are the host's arguments: a file or module, and perhaps a class or function in it."""

    def files(self) -> set[Path]:
        """Those that it took to load, and any that it has read in its moves since it was first asked."""
        if self._process is None:
            self.reset(self._seed)
        return set(map(Path, self._tell_host({"type": "files"})["files"]))

    def _new_process(self) -> Process:
        if sys.platform == "win32":  # which cannot fork
            return self._run([sys.executable, "-P", "-m", HOST, *self._words])
        from fantan.agents.hosting.forking import ForkedHost

        return ForkedHost(self._words, self._home or Path("/"))
