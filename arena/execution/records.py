"""A run's records say what played in each seat, since a name may stand for another version later."""

import json
import re
from collections.abc import Mapping
from functools import cache

_AGENTS = re.compile(rb',"agents":(\[.*?\]),(?="rounds":)')  # the quotes in a name are escaped


def with_fingerprints(lines: bytes, fingerprints: Mapping[str, str | None]) -> bytes:
    """They are added on the way out, so blocks that any release has stored get the same."""

    @cache
    def by_seat(agents: bytes) -> bytes:
        found = [fingerprints.get(name) for name in json.loads(agents)]
        return b'"fingerprints":%b,' % json.dumps(found, separators=(",", ":")).encode()

    return _AGENTS.sub(lambda found: found[0] + by_seat(found[1]), lines)
