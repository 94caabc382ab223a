"""`fantan serve`: the card table in the browser."""

from typing import Annotated

import typer

from fantan.app.commands.table_flags import CoachOption, GameOption, unnamed_rules
from fantan.app.options import PlayersOption, RuleOption, SeedOption, rules_from_flags
from fantan.support.errors import InputError
from fantan.support.extras import require_extra
from fantan.support.parsing import whole_number


def serve(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="[AGENT]...", help="Opponents to offer before the built-in ones."),
    ] = None,
    game: GameOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    seed: SeedOption = None,
    by: CoachOption = None,
    host: Annotated[str, typer.Option("--host", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option("--port", help="0 takes any free one.")] = 8007,
    allow_host: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A further name that browsers may use for it."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin",
            metavar="URL",
            help="A site whose pages may ask for moves at /api/move. May be repeated.",
        ),
    ] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the table in your browser.")] = False,
) -> None:
    """Open a card table and a replay viewer in the browser.

    The game and rules given here are those that the page starts with; it offers all the others too.
    """
    require_extra("web", "fastapi", "uvicorn")
    from fantan.app.table.coach import named_coach
    from fantan.app.table.opponents import roster
    from fantan.app.web.guard import origin_of
    from fantan.app.web.server import listen, run
    from fantan.app.web.tables import Start
    from fantan.engine.rng import checked_seed

    origins = [origin_of(url) for url in allow_origin or ()]
    try:
        own = unnamed_rules([*(agents or ()), by], game, players)
    except InputError:  # they were trained for several games, and the form asks which to play
        own = None
    rules, seed = rules_from_flags(game, players, rule, own), None if seed is None else checked_seed(seed)
    with listen(host, whole_number(port, "--port", 0, 65535)) as listener:
        start = Start(rules, roster(agents or ()), named_coach(by, rules), game, seed)
        run(listener, [host, *(allow_host or ())], origins, start, open_browser)
