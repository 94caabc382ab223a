"""Users' Python classes and functions, named as `my_bot.py:MyBot` or `my.module:choose`."""

import hashlib
import inspect
import os
import random
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module, invalidate_caches, util
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from fantan.agents.faults import error_text
from fantan.agents.names import Typed, keywords_for
from fantan.agents.outside.declarations import KEYS
from fantan.agents.outside.reading import noting_reads
from fantan.agents.protocol import Agent
from fantan.engine.game import View
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose
from fantan.support.paths import keeping_working_folder, working_folder

_IMPORTING = threading.RLock()  # sys.path is changed meanwhile
_SOURCES: dict[str, dict[Path, bytes]] = {}  # by module: its file, then those from beside it, with digests
# The data that was read while a module was imported, and while each class of it was built with its settings.
_READ: defaultdict[tuple[object, ...], set[Path]] = defaultdict(set)
_FOLDERS: dict[str, Path] = {}  # by module: where it went, if it changed the working folder


class FunctionAgent:
    """A function from a view to an action. If it takes `seed`, it gets a new one for each move."""

    def __init__(self, function: Callable[..., Any], seed: int | None, settings: Mapping[str, Any]) -> None:
        self.function, self.settings = function, dict(settings)
        self._takes_seed = "seed" in inspect.signature(function).parameters
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        if self._takes_seed:
            self._seeds = random.Random(None if seed is None else int(seed))

    def act(self, view: View) -> Any:
        if self._takes_seed:
            return self.function(view, seed=self._seeds.getrandbits(31), **self.settings)
        return self.function(view, **self.settings)


def load_class(name: str, seed: int | None, typed: Typed | None = None) -> Agent:
    """The agent that a class builds, or that a function builds or is."""
    with _loading("agent", name):
        source, _, member = name.rpartition(":")
        module = _import(source)
        maker = _member_of(module, source, member)
        settings = own_settings(maker, typed or {})
        with noting_reads(_READ[module.__name__, member, *settings.items()], _folder_of(module)):
            agent = instantiate(maker, seed, keywords_for(maker, settings, member))
    return checked_agent(agent, name)


def own_settings(maker: Any, typed: Typed) -> Typed:
    """Without `files` and `logs`, which are declarations unless the class or function takes them itself."""
    if not any(key in typed for key in KEYS):
        return typed
    parameters = inspect.signature(maker).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return {key: text for key, text in typed.items() if key not in KEYS or key in parameters or takes_any}


def checked_agent(agent: object, name: str) -> Agent:
    if not callable(getattr(agent, "act", None)):
        raise InputError(
            f"{name} is no agent: give it a method act(self, view) that returns an action, "
            "or make it a function of the view"
        )
    return cast(Agent, agent)


def load_member(name: str) -> Any:
    """What `my_bot.py:MyBot` or `my.module:MyBot` names. This runs the module's code."""
    source, _, member = name.rpartition(":")
    return _member_of(_import(source), source, member)


def _member_of(module: ModuleType, source: str, member: str) -> Any:
    if not hasattr(module, member):
        own = {key: value for key, value in vars(module).items() if not key.startswith("_")}
        names = [
            key for key, it in own.items() if inspect.isfunction(it) and it.__module__ == module.__name__
        ]
        names += [key for key, it in vars(module).items() if hasattr(it, "act")]
        if not names:
            raise InputError(f"{source} has no class with a method act(self, view), and no function")
        member = choose(member, names, f"class or function in {source}")
    return getattr(module, member)


def instantiate(maker: Any, seed: int | None, settings: Mapping[str, Any] | None = None) -> Any:
    """A class is built with its settings, and with `seed=` if it takes that.

    So is a function that needs nothing more. One that does is the agent, and that argument is the view.
    """
    settings = dict(settings or {})
    signature = inspect.signature(maker)
    keywords = settings | {"seed": seed} if "seed" in signature.parameters else settings
    if isinstance(maker, type) or _accepts(signature, keywords):
        return maker(**keywords)
    try:
        signature.bind("view", **keywords)
    except TypeError as error:
        raise InputError(f"a function that plays takes the view, and then only settings ({error})") from None
    return FunctionAgent(maker, seed, settings)


def _accepts(signature: inspect.Signature, keywords: Mapping[str, Any]) -> bool:
    try:
        signature.bind(**keywords)
    except TypeError:
        return False
    return True


def load_named(name: str, what: str) -> Any:
    """Whatever `my.py:name` or `my.module:name` stands for. This runs the file."""
    source, _, member = name.rpartition(":")
    with _loading(what, name):
        if not source or not member.isidentifier():
            raise InputError("name a file and a class or function in it, as in my.py:NAME")
        known = {key: value for key, value in vars(_import(source)).items() if callable(value)}
        return known[choose(member, known, f"name in {source}")]


@contextmanager
def _loading(what: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, InputError) else error_text(error)
        raise InputError(f"cannot load the {what} {quoted(name, 200)}: {cause}") from error


def source_files(name: str) -> list[Path]:
    """The file of a class that has been loaded, and the files that it imported from its own folder."""
    with keeping_working_folder():
        module = _import(name.rpartition(":")[0])
    file = getattr(module, "__file__", None)
    sources = _SOURCES.get(module.__name__, [Path(file)] if file else [])
    return [path for path in sources if path not in _READ[module.__name__,]]


def files_read(name: str, settings: Typed) -> list[Path]:
    """The data that a class or function has read from its own folder or the working one, as it was loaded."""
    source, _, member = name.rpartition(":")
    with keeping_working_folder():
        module = _import(source).__name__
    return sorted(filter(Path.is_file, _READ[module,] | _READ[module, member, *settings.items()]))


def _folder_of(module: ModuleType) -> Path:
    file = getattr(module, "__file__", None)
    return Path(file).parent if file else Path.cwd()


def _import(source: str) -> ModuleType:
    with _IMPORTING:
        home = working_folder()
        if source.endswith(".py"):
            module = _import_file(Path(source).expanduser().resolve())
        else:
            if str(Path.cwd()) not in sys.path:  # as under `python -m`; last, so that it shadows nothing
                sys.path.append(str(Path.cwd()))
            with noting_reads(_READ[source,], Path.cwd()):
                module = import_module(source)
        if (folder := working_folder()) and folder != home:
            _FOLDERS[module.__name__] = folder
        elif module.__name__ in _FOLDERS:  # it counts on being there, and a match has gone back since
            os.chdir(_FOLDERS[module.__name__])
        return module


def _import_file(path: Path) -> ModuleType:
    """Import a file once for each content, under a name that can shadow no other module."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    source = path.read_bytes()
    name = "fantan_bot_" + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    known = _SOURCES.get(name, {})
    if name in sys.modules and known == _digests(list(known)):
        return sys.modules[name]
    _SOURCES.pop(name, None)
    spec = util.spec_from_file_location(name, path)
    assert spec
    sys.modules[name] = module = util.module_from_spec(spec)
    earlier = set(sys.modules)
    sys.path.append(str(path.parent))
    invalidate_caches()
    try:
        with noting_reads(_READ[name,], path.parent):
            exec(compile(source, path, "exec"), module.__dict__)  # a .pyc can miss a quick edit
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        neighbours = _forget_neighbours(path.parent, set(sys.modules) - earlier)
    _SOURCES[name] = _digests([path, *neighbours, *_READ[name,]])
    return module


def _digests(paths: list[Path]) -> dict[Path, bytes]:
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in paths if path.is_file()}


def _forget_neighbours(folder: Path, imported: set[str]) -> list[Path]:
    """Unlist what a bot imported from its folder, so that two bots can each have a `utils.py`."""
    sys.path.reverse()
    sys.path.remove(str(folder))
    sys.path.reverse()
    files = []
    for name in sorted(imported):
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        place = folder.joinpath(*name.split("."))
        if file and Path(file) in (place.with_suffix(".py"), place / "__init__.py"):
            files.append(Path(file))
            if str(folder) not in sys.path:
                del sys.modules[name]
    return files
