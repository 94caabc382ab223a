"""Results as plain JSON values."""

import json
import math
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from typing import Any

from fantan.arena.summaries import NOT_IN_JSON, ON_REQUEST, LadderSteps, Summary
from fantan.support.version import VERSION

FORMAT = 1


def json_report(results: Summary) -> dict[str, Any]:
    if isinstance(results, LadderSteps):
        return {
            "format": FORMAT,
            "ladder": results.version,
            "agents": [plain(results.summary())],
            "versions": versions(),
            "matches": [
                step.terms.to_dict() | plain(it) | {"rung": step.terms.source}
                for step in results.steps
                for it in step.matches
            ],
        }
    parts = {
        name: getattr(results, name) for name in ("agents", "matches", "ranking", "comparison", "failed")
    }
    terms = {"format": FORMAT, **results.terms.to_dict(), "versions": versions()}
    return terms | {name: plain(part) for name, part in parts.items() if part or name == "matches"}


def json_text(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2, allow_nan=False) + "\n"


def versions() -> dict[str, str]:
    return {"fantan": VERSION} | {name: version(name) for name in ("numpy", "numba", "scipy")}


def plain(value: Any) -> Any:
    if is_dataclass(value):
        return {
            part.name: plain(getattr(value, part.name))
            for part in fields(value)
            if part.metadata != NOT_IN_JSON and (part.metadata != ON_REQUEST or getattr(value, part.name))
        }
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and math.isinf(value) else value
