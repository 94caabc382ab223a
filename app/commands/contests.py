"""`fantan match`, `tournament`, `compare` and `ladder`."""

import os
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fantan.app.commands.contest_flags import DealFlags, RunFlags, given
from fantan.app.commands.contest_output import contest
from fantan.app.options import rules_file, rules_from_flags, with_flag_groups
from fantan.support.errors import InputError
from fantan.support.parsing import plain_number, warn
from fantan.support.text import blaming

if TYPE_CHECKING:
    from fantan.arena.config import TournamentConfig
    from fantan.arena.plan import Terms

_AGENT_HELP = (
    "A built-in agent (random, heuristic, pimc, champion and others), a policy file or run folder, "
    'my_bot.py:CLASS_OR_FUNCTION, text:my_model.py:FUNCTION, or "cmd:PROGRAM ARGUMENTS".'
)
_FIELD_HELP = "The agent in all the other seats; or several, which sit in this order from the left."
_SPRT_HELP = (
    "Stop once 'better by MARGIN' or 'no better' is decided; or give both margins, as LOW,HIGH. "
    "--deals is then the most to play, by default a million."
)
_CONFIG_HELP = "A tournament file. Flags override it, and agents are added to it."
_ENTRIES_HELP = (
    "A folder of bots. Each runs in a process of its own, and is left out if it fails `fantan check`. "
    "With many, there are fewer --deals by default."
)
_ONLY = "May be repeated. [default: all]"
_MOST_SPRT_DEALS = 1_000_000
_NOT_TERMS = {"format", "game", "players", "rules", "agents", "entries", "label"}


@with_flag_groups
def match(
    agent: Annotated[str, typer.Argument(help=_AGENT_HELP)],
    field: Annotated[list[str], typer.Argument(help=_FIELD_HELP)],
    dealing: DealFlags,
    running: RunFlags,
    sprt: Annotated[str | None, typer.Option(metavar="MARGIN", help=_SPRT_HELP)] = None,
    alpha: Annotated[
        float | None, typer.Option(help="Its chance of a false 'better'. [default: 0.05]")
    ] = None,
    beta: Annotated[float | None, typer.Option(help="And of a false 'not better'. [default: 0.05]")] = None,
) -> None:
    """Play AGENT from every seat against copies of FIELD, or against several agents."""
    from fantan.arena.contests import run_match
    from fantan.arena.stats.sprt import read_sprt

    rates = given(alpha=alpha, beta=beta)
    if rates and sprt is None:
        raise InputError("--alpha and --beta are the error rates of --sprt; add --sprt MARGIN")
    test: dict[str, Any] = {} if sprt is None else {"sprt": read_sprt(sprt, **rates)}
    if test:
        test["usual_deals"] = _MOST_SPRT_DEALS
    terms = _terms([agent, *field], dealing, running, test)
    play = partial(run_match, agent, field, dealing.label, terms)
    contest(play, running, dealing.records, (rules_file(dealing.game),))


@with_flag_groups
def tournament(
    dealing: DealFlags,
    running: RunFlags,
    agents: Annotated[list[str] | None, typer.Argument(metavar="AGENT", help=_AGENT_HELP)] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help=_CONFIG_HELP)] = None,
    entries: Annotated[Path | None, typer.Option(metavar="DIR", help=_ENTRIES_HELP)] = None,
    mixed: Annotated[bool, typer.Option("--mixed", help="A different agent in each seat.")] = False,
) -> None:
    """Rank agents, by a match for every ordered pair."""
    from fantan.arena.config import ResumedTournamentConfig, TournamentConfig
    from fantan.arena.contests import run_tournament, usual_deals
    from fantan.arena.entrants.folder import entries_in
    from fantan.arena.entrants.labels import labelled
    from fantan.configs.reading import load_config

    if files := [name for name in agents or () if name.lower().endswith(".toml") and ":" not in name[2:]]:
        raise InputError(
            f"{files[0]} is no agent; give a tournament file with --config, or rules with --game"
        )
    model = ResumedTournamentConfig if running.resume else TournamentConfig
    with redirect_stdout(sys.stderr):  # reading the file loads its bots, whose prints are no results
        file = model() if config is None else load_config(config, model)
    filed = file.model_dump(exclude=_NOT_TERMS, exclude_unset=True) | {"source": file.source}
    if config and file.deals_from:
        filed["deals_from"] = config.parent / os.path.expanduser(file.deals_from)  # noqa: PTH111 - it never raises
    if config and file.entries and not entries:
        entries = config.parent / os.path.expanduser(file.entries)  # noqa: PTH111
    named, found = [*file.agents.values(), *(agents or ())], entries_in(entries) if entries else {}
    if found and not (mixed or file.mixed):
        filed["usual_deals"] = usual_deals(len(named) + len(found))
    terms = _terms(named, dealing, running, filed | given(mixed=mixed, has_entries=bool(found)), file)
    with blaming(str(config)):
        from_file = labelled(list(file.agents.items()), file.label)
    added, labels = [(None, agent) for agent in agents or ()], dealing.label or []
    skipped = [""] * len(from_file) if len(labels) <= len(added) else []  # so few are for the added agents
    play = partial(run_tournament, labelled([*from_file, *added], skipped + labels), found, terms)
    contest(play, running, dealing.records, (rules_file(dealing.game), config))


@with_flag_groups
def compare(
    first: Annotated[str, typer.Argument(help=_AGENT_HELP)],
    second: Annotated[str, typer.Argument(help="The agent to compare it with.")],
    dealing: DealFlags,
    running: RunFlags,
    field: Annotated[
        list[str] | None, typer.Option(metavar="AGENT", help=f"{_FIELD_HELP} [default: heuristic]")
    ] = None,
) -> None:
    """Compare two agents, deal by deal, against the same field."""
    from fantan.arena.contests import run_comparison

    terms = _terms([first, second, *(field or ())], dealing, running, {})
    contest(
        partial(run_comparison, first, second, field or "heuristic", dealing.label, terms),
        running,
        dealing.records,
        (rules_file(dealing.game),),
    )


@with_flag_groups
def ladder(
    agent: Annotated[str, typer.Argument(help=_AGENT_HELP)],
    running: RunFlags,
    game: Annotated[list[str] | None, typer.Option(help=f"Only this game of the ladder. {_ONLY}")] = None,
    field: Annotated[
        list[str] | None, typer.Option(help=f"Only against random, heuristic, pimc or champion. {_ONLY}")
    ] = None,
    long: Annotated[
        bool, typer.Option("--long", help="Ten times the deals, for narrower intervals.")
    ] = False,
    version: Annotated[str, typer.Option(help="2 has more games, and the newer champion.")] = "1",
) -> None:
    """Measure an agent on the standard games, deals and opponents."""
    from fantan.arena.ladder import run_ladder

    contest(partial(run_ladder, agent, game or (), field or (), long, version, running.limits()), running)


def _terms(
    agents: list[str],
    dealing: DealFlags,
    flags: RunFlags,
    usual: dict[str, Any],
    file: "TournamentConfig | None" = None,
) -> "Terms":
    """The flags, laid over the `usual` terms and the rules of a tournament file."""
    from fantan.arena.api import settled_terms, unnamed_game

    running, base = flags.running(), file.to_rules() if file and file.model_fields_set else None
    if dealing.game is None and not (file and (file.source or file.rules)):
        players = dealing.players or (file.players if file else None)
        game = unnamed_game(agents, players, running)
        base = base if isinstance(game, str) else game
    seed = dealing.seed and plain_number(dealing.seed, "--seed", is_whole=True)  # it may also be `secret`
    typed = given(deals=dealing.deals, seed=seed) | flags.limits()
    if dealing.fresh_deals is not None:
        typed["fresh_deals"] = dealing.fresh_deals
    terms = (
        usual | typed | given(deals_from=dealing.deals_from, per_deal=dealing.per_deal, source=dealing.game)
    )
    if terms.get("per_deal") and not (flags.json or flags.out):
        warn("each deal's margin is written to the JSON alone; add --json FILE")
    return settled_terms(
        rules_from_flags(dealing.game, dealing.players, dealing.rule, base), running, **terms
    )
