"""Entering someone else's bot. None of its code runs in this process."""

import shlex
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from fantan.agents.hosting.agent import HostedAgent
from fantan.agents.outside.command_line import Command, Declared, command_words
from fantan.arena.entrants.bundles import pack
from fantan.arena.entrants.entrant import Entrant, digest, enter, enter_program
from fantan.arena.entrants.finding import contents_of, is_file, own_imports
from fantan.arena.entrants.folder import BOT_FILE, is_packed_entry, loose_bots
from fantan.arena.entrants.sources import Hosted, PackedProgram
from fantan.configs.reading import load_config
from fantan.support.errors import InputError, quoted
from fantan.support.paths import starting_in


class BotFile(BaseModel):
    """A folder's bot.toml."""

    model_config = ConfigDict(extra="forbid")

    format: int = 1
    command: str | list[str] = ""
    python: str = ""  # a file with one bot in it, in place of a command
    logs: list[str] = []  # what a command writes in its folder


def enter_entry(name: str, path: Path, start_time: float) -> Entrant:
    """One that `entries_in` has found. Raises InputError if it does not load."""
    if is_file(path / BOT_FILE):
        entrant = _enter_folder(name, path, start_time)
    elif path.suffix == ".py":
        entrant = _enter_script(name, path.resolve(), start_time)
    elif path.suffix.lower() == ".py":
        raise InputError("end its name with .py, in small letters")
    elif not is_packed_entry(path) and (bots := loose_bots(path)):
        raise InputError(f'a folder needs a {BOT_FILE}, with the line python = "{bots[0].name}"')
    else:
        entrant = enter(path, name)
    return replace(entrant, identity=(path, name))  # two links to one file are two entries


def _enter_folder(name: str, folder: Path, start_time: float) -> Entrant:
    bot = load_config(folder / BOT_FILE, BotFile)
    if bool(bot.command) == bool(bot.python):
        raise InputError(f'{BOT_FILE} needs one of command = "node bot.js" and python = "bot.py"')
    if bot.python:
        if not bot.python.endswith(".py") or not is_file(folder / bot.python):
            raise InputError(
                f"{BOT_FILE} names {quoted(bot.python, 200)}, which is no .py file in its folder"
            )
        return _enter_script(name, (folder / bot.python).resolve(), start_time)
    text = bot.command if isinstance(bot.command, str) else shlex.join(bot.command)
    with starting_in(folder):
        words = command_words(text)
    files = tuple(path.name for path in contents_of(folder))
    entrant = enter_program(name, Command(words, Declared(files, tuple(bot.logs)), folder, text))
    return replace(entrant, source=PackedProgram(named=entrant.source.named, home=folder))


def _enter_script(name: str, script: Path, start_time: float) -> Entrant:
    """It is started once, to see that it loads, and which files that takes."""
    agent = HostedAgent([str(script)], 0, start_time=start_time, folder=script.parent)
    try:
        agent.reset(0)
    finally:
        agent.close()
    others = {*own_imports(script), *(script.parent / file for file in agent.loaded_files)} - {script}
    files = tuple(map(pack, (script, *sorted(others))))
    return Entrant(name, Hosted("", (), files=files), digest([file.digest for file in files]), script)
