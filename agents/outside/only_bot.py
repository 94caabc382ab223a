"""Which class or function is meant by a file that is named alone, as `ada.py` is."""

import ast
import inspect
from pathlib import Path
from types import ModuleType
from typing import Any

from fantan.support.errors import InputError

_HOW_TO_WRITE = "Write a function choose(view), or a class with a method act(self, view)"
_HOW_TO_CHOOSE = "Keep one, or begin the others' names with _"


def only_bot(module: ModuleType) -> str:
    """The name of its one class with `act`, or function of the view, that no other such uses."""
    own: dict[Any, str] = {}  # with one name each, though it may have several
    for name, member in vars(module).items():
        is_code = isinstance(member, type) or inspect.isfunction(member)
        is_own = is_code and member.__module__ == module.__name__ and not name.startswith("_")
        if (is_own and member not in own) or (name == "choose" and callable(member)):
            own[member] = name
    bots = [name for member, name in own.items() if name == "choose" or _is_bot(member)]
    if not bots:  # a function may call the view anything, or take none and return the agent
        bots = [name for member, name in own.items() if inspect.isfunction(member) and len(own) == 1]
    if not bots:
        found = f", only {', '.join(list(own.values())[:10])}" if own else ""
        raise InputError(f"there is no bot in it{found}. {_HOW_TO_WRITE}")
    if len(bots) > 1:
        used = _used_by(bots, Path(str(module.__file__)))
        used |= {type(getattr(module, name, None)).__name__ for name in used}  # as in `BOT = Bot()`
        bots = [name for name in bots if name not in used] or bots
    if "choose" in bots and not any(isinstance(getattr(module, name), type) for name in bots):
        return "choose"
    if len(bots) > 1:
        raise InputError(f"there are {len(bots)} bots in it: {', '.join(bots[:10])}. {_HOW_TO_CHOOSE}")
    return bots[0]


def _is_bot(member: Any) -> bool:
    if isinstance(member, type):
        return callable(getattr(member, "act", None))
    parameters = inspect.signature(member).parameters.values()
    return [it.name for it in parameters if it.default is it.empty and it.name != "seed"] == ["view"]


def _used_by(bots: list[str], file: Path) -> set[str]:
    """The names that these definitions mention, such as a base class or a helper."""
    return {
        node.id
        for definition in ast.parse(file.read_bytes()).body
        if isinstance(definition, ast.ClassDef | ast.FunctionDef) and definition.name in bots
        for node in ast.walk(definition)
        if isinstance(node, ast.Name) and node.id != definition.name
    }
