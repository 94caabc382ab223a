"""The `fantan` command: its list of commands, and how it ends."""

import errno
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from glob import glob
from importlib import import_module
from typing import Annotated, Any

import typer

from fantan.app.number_flags import accept_typed_numbers
from fantan.support.children import APPLE_BLAS_THREADS
from fantan.support.errors import Incomplete, InputError, printable
from fantan.support.extras import MissingExtra
from fantan.support.interrupts import exit_status, sigterm_as_interrupt
from fantan.support.version import VERSION

# Each command, as module:function in app/commands. Those modules import the heavy parts inside their
# functions, so that --help answers at once.
COMMANDS = {
    "games": "games:games",
    "train": "train:train",
    "plot": "train:plot",
    "experiment": "experiment:experiment",
    "match": "contests:match",
    "tournament": "contests:tournament",
    "check": "check:check",
    "compare": "contests:compare",
    "ladder": "contests:ladder",
    "exploit": "exploit:exploit",
    "solve": "solve:solve",
    "replay": "records:replay",
    "review": "review:review",
    "export": "records:export",
    "export-model": "export_model:export_model",
    "play": "play:play",
    "advise": "advise:advise",
    "serve": "serve:serve",
    "sheet": "sheet:sheet",
    "score": "sheet:score",
}

_LEARNING = {"train", "exploit"}  # the commands whose arithmetic is worth several threads

BAD_INPUT = 2
INCOMPLETE = 3


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fantan {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train, judge and play bots for Fan Tan (Sjuan, Sevens) and Femkamp."""


def _build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        module, _, function = COMMANDS[name].partition(":")
        command = getattr(import_module(f"fantan.app.commands.{module}"), function)
        accept_typed_numbers(command)
        app.command(name)(_ending_by_signal(command))
    return app


def _ending_by_signal(command: Callable[..., None]) -> Callable[..., None]:
    """typer would end with Ctrl-C's status for SIGTERM too."""

    @wraps(command)
    def run(**flags: Any) -> None:
        try:
            command(**flags)
        except KeyboardInterrupt as interrupt:
            raise typer.Exit(exit_status(interrupt)) from None

    return run


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends with status 2 and one short message, and `Incomplete` with 3."""
    if arguments is None:
        arguments = expand_wildcards(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    if sys.platform == "darwin" and not _LEARNING.intersection(arguments[:1]):
        os.environ.setdefault(APPLE_BLAS_THREADS, "1")  # before numpy is loaded
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings(), sigterm_as_interrupt(), _no_lost_interrupt():
            warnings.showwarning = lambda message, *where: _say(str(message))
            try:
                _build_app(arguments)(arguments, prog_name="fantan")
            finally:
                if sys.stdout is not None:  # as after `>&-`
                    sys.stdout.flush()
    except (InputError, MissingExtra) as error:
        _fail(str(error))
    except Incomplete as error:
        _say(str(error))
        sys.exit(INCOMPLETE)
    except OSError as error:
        if _is_closed_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush again
            sys.exit(1)
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt as interrupt:
        sys.exit(exit_status(interrupt))


def expand_wildcards(words: list[str]) -> list[str]:
    """Windows' shells leave `runs/*` to the program."""
    matches = ("*" in word and sorted(glob(word.replace("[", "[[]"))) for word in words)  # noqa: PTH207
    return [name for word, names in zip(words, matches, strict=True) for name in names or [word]]


def _is_closed_pipe(error: OSError) -> bool:
    is_windows_kind = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_kind


@contextmanager
def _no_lost_interrupt() -> Iterator[None]:
    """Python drops an exception in a finaliser or in a callback from C, and the compiler runs many of both.

    A Ctrl-C that falls there is raised again at the next call.
    """
    usual = sys.unraisablehook

    def on_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        kind = dropped.exc_type

        def interrupt(frame: object, event: str, argument: object) -> None:
            if event == "call":
                raise kind  # which also takes this profiler off

        if issubclass(kind, KeyboardInterrupt):
            sys.setprofile(interrupt)
        else:
            usual(dropped)

    sys.unraisablehook = on_dropped
    try:
        yield
    finally:
        sys.unraisablehook = usual


def _say(message: str) -> None:
    print("fantan:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def _fail(message: str) -> None:
    _say(message)
    sys.exit(BAD_INPUT)
