"""Text from a function that prints."""

import io
from collections.abc import Callable

from rich.console import Console


def plain_text(show: Callable[[Console], None]) -> str:
    stream = io.StringIO()
    show(Console(file=stream, width=80, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())
