"""`fantan check`."""

import sys
from contextlib import redirect_stdout
from textwrap import indent
from typing import Annotated

import typer

from fantan.app.commands.contest_flags import Game, MoveTime, StartTime, given
from fantan.app.options import JsonOption, PlayersOption, RuleOption, rules_file, rules_from_flags
from fantan.support.errors import Incomplete, printable
from fantan.support.text import counted

_AGENT_HELP = "A .py file with one bot in it, a folder with a bot.toml, a folder of entries, or any agent."


def check(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT", help=_AGENT_HELP)],
    game: Game = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    move_time: MoveTime = None,
    start_time: StartTime = None,
    json: JsonOption = None,
) -> None:
    """Try bots in a few games, and say what is wrong with each."""
    from fantan.arena.checking import check_agents, usual_rules
    from fantan.arena.plan import Terms
    from fantan.arena.reports.json import json_text, plain
    from fantan.arena.reports.saving import save_each
    from fantan.support.outputs import check_outputs, save_output

    check_outputs(json, inputs=[rules_file(game), *agents])
    rules = rules_from_flags(game, players, rule, None if game else usual_rules(agents, players))
    terms, checks, out = Terms(rules, **given(move_time=move_time, start_time=start_time)), [], sys.stdout
    with redirect_stdout(sys.stderr):  # a language model's function prints no results
        for it in check_agents(agents, terms):
            checks.append(it)
            print(f"{printable(it.agent)}: {'ok' if it.ok else it.cause}", file=out, flush=True)
            if it.position:
                print(indent(it.position, "    "), file=out)
    failed = sum(not it.ok for it in checks)
    print(f"\n{len(checks) - failed} of {len(checks)} passed, in {rules.game} for {rules.players}.")
    report = {"format": 1, "game": rules.game, "players": rules.players, "rules": rules.options}
    save_each([(json, lambda path: save_output(path, json_text(report | {"entries": plain(tuple(checks))})))])
    if failed:
        raise Incomplete(f"{counted(failed, 'agent')} failed the check")
