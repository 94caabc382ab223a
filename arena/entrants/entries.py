"""Entering someone else's bot. None of its code runs in this process."""

import shlex
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from fantan.agents.hosting.agent import HostedAgent
from fantan.agents.outside.command_line import Command, Declared, command_words
from fantan.agents.outside.process import BotFault
from fantan.arena.entrants.bot_files import BotFiles
from fantan.arena.entrants.bundles import pack
from fantan.arena.entrants.entrant import Entrant, digest, enter, enter_program
from fantan.arena.entrants.finding import contents_of, is_file, own_imports
from fantan.arena.entrants.folder import BOT_FILE, loose_bots
from fantan.arena.entrants.sources import Conditions, Hosted, PackedProgram
from fantan.configs.reading import load_config
from fantan.engine.game import deal_game
from fantan.engine.rules import Rules
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.paths import starting_in


class BotFile(BaseModel):
    """A folder's bot.toml."""

    model_config = ConfigDict(extra="forbid")

    format: int = 1
    command: str | list[str] = ""
    python: str = ""  # a file with one bot in it, in place of a command
    logs: list[str] = []  # what the bot writes in its folder


def enter_entry(name: str, path: Path, rules: Rules, limits: Conditions) -> Entrant:
    """One that `entries_in` has found. Raises InputError if it does not load."""
    if is_file(path / BOT_FILE):
        entrant = _enter_folder(name, path)
    elif path.suffix == ".py":
        entrant = _enter_script(name, path.resolve(), rules, limits)
    elif path.suffix.lower() == ".py":
        raise InputError("end its name with .py, in small letters")
    elif bots := loose_bots(path):
        raise InputError(f'a folder needs a {BOT_FILE}, with the line python = "{bots[0].name}"')
    else:
        entrant = enter(path, name)
    return replace(entrant, identity=(path, name))  # two links to one file are two entries


def _enter_folder(name: str, folder: Path) -> Entrant:
    bot = load_config(folder / BOT_FILE, BotFile)
    if bool(bot.command) == bool(bot.python):
        raise InputError(f'{BOT_FILE} needs one of command = "node bot.js" and python = "bot.py"')
    declared = Declared(tuple(path.name for path in contents_of(folder)), tuple(bot.logs))
    if bot.python:
        if not bot.python.endswith(".py") or not is_file(folder / bot.python):
            raise InputError(
                f"{BOT_FILE} names {quoted(bot.python, 200)}, which is no .py file in its folder"
            )
        with starting_in(folder):
            files = BotFiles.of_settings({}, declared).files.values()
        return _hosted(name, (folder / bot.python).resolve(), (file.path.resolve() for file in files))
    text = bot.command if isinstance(bot.command, str) else shlex.join(bot.command)
    with starting_in(folder):
        words = command_words(text)
    entrant = enter_program(name, Command(words, declared, folder, text))
    return replace(entrant, source=PackedProgram(named=entrant.source.named, home=folder))


def _enter_script(name: str, script: Path, rules: Rules, limits: Conditions) -> Entrant:
    """It shares its folder with others, so it plays a game to show which of the files there are its own."""
    game = deal_game(rules, 0)
    with closing(HostedAgent([str(script)], 0, limits.move_time, limits.start_time, script.parent)) as agent:
        files = agent.files()
        with suppress(BotFault, IllegalMove):  # its check will tell of these, with the position
            while (seat := game.current_player) is not None:
                view = game.view(seat)
                game.apply(view.legal_actions[0] if seat else agent.act(view))
            files = agent.files()
    return _hosted(name, script, files)


def _hosted(name: str, script: Path, others: Iterable[Path]) -> Entrant:
    files = tuple(map(pack, (script, *sorted({*own_imports(script), *others} - {script}))))
    return Entrant(name, Hosted("", (), files=files), digest([file.digest for file in files]), script)
