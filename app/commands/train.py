"""`fantan train` and `fantan plot`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fantan.app.options import GameOption, PlayersOption, RuleOption, SeedOption, rules_from_flags
from fantan.configs.presets import preset_files
from fantan.engine.options import SPECS
from fantan.support.errors import InputError, quoted
from fantan.support.extras import TRAINING_MODULES, require_extra
from fantan.support.parsing import choose, fold
from fantan.training.catalogue import ALGORITHMS

if TYPE_CHECKING:
    from fantan.training.checkpoint import RunStatus
    from fantan.training.config import TrainConfig

_PLAIN_LINES = 20  # progress lines in a whole run, where there is no terminal for a bar


def train(
    config: Annotated[
        str | None,
        typer.Argument(metavar="[CONFIG]", help="A TOML file, or a preset such as femkamp or champion."),
    ] = None,
    game: GameOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    minutes: Annotated[float | None, typer.Option(help="Learn for this long. [default: 3]")] = None,
    cpu_minutes: Annotated[float | None, typer.Option(help="Or for this much processor time.")] = None,
    steps: Annotated[int | None, typer.Option(help="Or learn from this many decisions.")] = None,
    seed: SeedOption = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="Learn against this agent, not by self-play. May be repeated."),
    ] = None,
    init: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Start from this policy: champion, a run or a file.")
    ] = None,
    reward: Annotated[
        str | None, typer.Option(help="What to play for: margin, points or win. [default: margin]")
    ] = None,
    algorithm: Annotated[str | None, typer.Option(help=f"{', '.join(ALGORITHMS)}. [default: ppo]")] = None,
    network: Annotated[
        str | None, typer.Option(metavar="FILE.py:CLASS", help="Your own torch network, or flat.")
    ] = None,
    layout: Annotated[
        str | None, typer.Option(help="The observation: v0 or v1. [default: v0, if it can show the rules]")
    ] = None,
    loss: Annotated[
        str | None,
        typer.Option(
            metavar="FILE.py:NAME",
            help="A further term of the loss. Settings may follow, as in my.py:guess:weight=0.3.",
        ),
    ] = None,
    shaping: Annotated[str | None, typer.Option(metavar="FILE.py:NAME", help="A further reward.")] = None,
    callback: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="What to call after each update.")
    ] = None,
    measure: Annotated[
        str | None, typer.Option(help="margin, or on a small deck nash_conv. [default: margin]")
    ] = None,
    keep_snapshots: Annotated[
        bool, typer.Option("--keep-snapshots", help="Keep the policy of every evaluation.")
    ] = False,
    workers: Annotated[int | None, typer.Option(help="Processes that share the run. [default: 1]")] = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder. [default: a new one in runs/]")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in --out.")] = False,
    device: Annotated[
        str | None, typer.Option(help="cpu, cuda, auto or another torch device. [default: cpu]")
    ] = None,
    threads: Annotated[int | None, typer.Option(help="Cores for torch. [default: all, up to 4]")] = None,
) -> None:
    """Train a policy by self-play, or against fixed opponents.

    Other settings, such as learning_rate and width, go in the CONFIG file. Flags are laid over it.
    """
    require_extra("train", *TRAINING_MODULES)
    from fantan.configs.reading import check_config
    from fantan.training.checkpoint import read_checkpoint
    from fantan.training.config import BUDGETS, TrainConfig, load_training_config

    if "TORCHELASTIC_RUN_ID" in os.environ:  # asked first, so that a wrong flag need not wait for torch
        from fantan.training.run import follow_torchrun

        if follow_torchrun():
            return
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run to go on with")
    values: dict[str, Any] = {}
    if config is not None:
        _refuse_a_game(config)
        values = load_training_config(config).model_dump(exclude_unset=True)
    elif resume and out is not None:
        stored = read_checkpoint(out).config
        _refuse_stored_code(stored, [*(opponent or []), network, loss, shaping, callback])
        values = stored.model_dump()
    if game is not None or players is not None or rule:
        base = {name: values[name] for name in ("game", "players") if name in values}
        rules = rules_from_flags(game, players, rule, base | values.get("rules", {}))
        values |= {"game": rules.game, "players": rules.players, "rules": rules.options}
    flags: dict[str, Any] = {"minutes": minutes, "cpu_minutes": cpu_minutes, "steps": steps}
    if any(budget is not None for budget in flags.values()):
        values |= dict.fromkeys(BUDGETS)
    flags |= {"seed": seed, "opponents": opponent, "init": init, "algorithm": algorithm, "layout": layout}
    flags |= {"network": network, "loss": loss, "shaping": shaping, "callback": callback}
    flags |= {"reward": reward, "measure": measure, "keep_snapshots": keep_snapshots or None}
    flags |= {"device": device, "threads": threads, "workers": workers}
    values |= {name: value for name, value in flags.items() if value is not None}
    settings = check_config(values, TrainConfig)
    with nullcontext(out) if out else _new_folder("mix" if settings.mix else settings.game) as folder:
        _train_with_progress(settings, folder, resume)


def _refuse_a_game(config: str) -> None:
    """Some presets have a game's name, so it is easy to think that all games do."""
    games = {*SPECS, *preset_files("rules")} - preset_files("training").keys()
    if config in games and not Path(config).is_file():
        raise InputError(f"{config} is a game, and not a preset for training; write --game {config}")


def _refuse_stored_code(stored: "TrainConfig", named_again: list[str | None]) -> None:
    """A checkpoint may come from anyone, so it never gets to name a class or a command."""
    from fantan.training.config import CODE_SETTINGS
    from fantan.training.parts import parts_in_use

    for setting, name in parts_in_use(stored).items():
        if name.startswith("<"):
            raise InputError(
                f"this run's {setting} was the Python object {quoted(name, 200)}; resume it from Python, "
                "with fantan.train(config, out, resume=True)"
            )
        if setting in CODE_SETTINGS and name not in named_again:
            raise InputError(
                f"this run has the {setting} {quoted(name, 200)}, which runs code; to resume it, name that "
                f"again with --{setting}, or give the run's config file"
            )
        if name not in named_again and _names_code(name):
            raise InputError(
                f"this run plays against {quoted(name, 200)}, which runs code; to resume it, name all "
                "its opponents again with --opponent, or give the run's config file"
            )


def _names_code(agent: str) -> bool:
    """A name without a colon never does. Of the others, only built-in agents and stored policies are safe."""
    from fantan.agents.loading import built_in_name, command_in, policy_path
    from fantan.agents.names import split_settings

    name = agent.strip()
    if command_in(name) is not None:
        return True
    if ":" not in name or built_in_name(name):
        return name.count(":") > 1  # a setting may name an agent in turn
    head, settings = split_settings(name)
    is_no_class = ":" not in head or policy_path(head) is not None  # `c:Bot` may be a module or a path
    return not is_no_class or any(fold(key) not in ("temperature", "goal") for key in settings)


@contextmanager
def _new_folder(name: str) -> Iterator[Path]:
    """Made at once, so that runs which start together get one each."""
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        folder = Path("runs", f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    place = folder.absolute()  # a bot may change the working folder
    try:
        yield folder
    finally:
        with suppress(OSError):  # it goes only if the run left it empty
            place.rmdir()


def _train_with_progress(config: "TrainConfig", folder: Path, resume: bool) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    from fantan.training import run
    from fantan.training.checkpoint import CHECKPOINT_FILE
    from fantan.training.config import budget_flag, shown
    from fantan.training.evaluation import merit

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (
        BarColumn(20),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    lines_shown, log = 0, None

    def watch(share: float, reached: "RunStatus") -> None:
        nonlocal lines_shown, log
        log, status = reached.log, f"{reached.steps:,} decisions"
        if log:
            status += f", {_figures(log[-1], config)}"
        bar.update(task, completed=share, description=status)
        if not console.is_terminal and int(share * _PLAIN_LINES) > lines_shown:
            lines_shown = int(share * _PLAIN_LINES)
            console.print(f"[{'#' * lines_shown:<{_PLAIN_LINES}}] {share:4.0%} {status}")

    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=1)
        try:
            policy = run.train(config, folder, resume, watch)
        except KeyboardInterrupt:
            if (folder / CHECKPOINT_FILE).exists():
                console.print("Stopped. Give the same --out and --resume to go on:", folder)
            raise
    if log:
        if config.steps and (steps := log[-1]["steps"]) > config.steps:
            console.print(
                f"A run ends with a whole update, so a budget of {config.steps:,} steps became {steps:,.0f}."
            )
        kept = max(reversed(log), key=lambda row: merit(row, config))
        is_exact = config.measure == "nash_conv"
        reason, deals = (", which had the lowest NashConv", "") if is_exact else ("", " that chose it")
        console.print(
            f"Kept the policy after {kept['steps']:,.0f} decisions{reason}. Against "
            f"{shown(config.yardstick)}, on the {config.evaluation_deals:,} deals{deals}: "
            f"{_figures(kept, config, True)}."
        )
    else:
        console.print(f"This run has spent its budget; a larger {budget_flag(config.budget[0])} goes on.")
    print(policy)


def _figures(row: dict[str, float], config: "TrainConfig", with_intervals: bool = False) -> str:
    from fantan.training.evaluation import even_win_rate

    def figure(name: str, style: str) -> str:
        text = format(row[name], style)
        if with_intervals and f"{name}_low" in row:
            text += f" ({row[f'{name}_low']:{style}} to {row[f'{name}_high']:{style}})"
        return text

    text = f"margin {figure('margin', '+.2f')}, wins {figure('win_rate', '.1%')}"
    text += f" where even is {even_win_rate(config):.1%}"
    return text + (f", NashConv {row['nash_conv']:.3f}" if "nash_conv" in row else "")


def plot(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that `fantan train` wrote.")],
    out: Annotated[Path, typer.Option(help="A .png, .svg or .pdf file.")] = Path("curves.png"),
    by: Annotated[str, typer.Option(help="The horizontal axis: steps, minutes or cpu_minutes.")] = "steps",
) -> None:
    """Draw the learning curves of training runs."""
    require_extra("train", "matplotlib")
    from fantan.training.pictures import AXES, plot_runs

    plot_runs(runs, out, choose(by, AXES, "axis"))
    print(out)
