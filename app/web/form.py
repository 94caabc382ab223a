"""What the form for a new game offers. Games, options and their values all come from the engine."""

from collections.abc import Iterable, Mapping
from typing import Any

from fantan.app.web.limits import MAX_UPLOAD
from fantan.engine.options import CHOICES, FEMKAMP_ROUNDS, GAMES, MAX_POINTS, MAX_ROUNDS, RANGES, SPECS
from fantan.engine.rules import Rules
from fantan.engine.wording import aim, card_in_words, task, title
from fantan.support.errors import LONGEST_NAME

# Wording only: an option or a value that is missing here is offered under its own name.
_HELP = {
    "equal_hands": "Take out kings until the cards go round.",
    "free_passes": "Passes allowed although a card fits.",
    "hand_size": "Blank for a quarter of the deck.",
    "suits": "Fewer make a small deck.",
    "ranks": "An odd number, centred on the seven.",
}
_LABELS = {
    "points": "Points",
    "first_out": "First out wins",
    "pot": "Chips in a pot",
    "base": "A new row starts with",
    "shared": "The first card's rank",
    "per_suit": "Any card",
    "one_row": "Any card, one row at a time",
    "share": "Share the win",
    "replay": "Play a new sheet",
}


def describe_form(start: Rules, opponents: Iterable[str]) -> dict[str, Any]:
    return {
        "games": [_game(name) for name in GAMES],
        "opponents": list(opponents),
        "start": {"game": start.game, "players": start.players, "rules": start.options},
        "max_name": LONGEST_NAME,
        "max_upload": MAX_UPLOAD,
    }


def _game(name: str) -> dict[str, Any]:
    spec, usual = SPECS[name], Rules(name)
    if len(usual.rounds) > 1:
        about = f"One score sheet for {', '.join(map(title, usual.rounds))}. Lowest wins."
    else:
        about = f"{aim(usual, name)} {task(usual, name)}"
    return {
        "name": name,
        "title": title(name),
        "about": about,
        "players": list(range(spec.min_players, spec.max_players + 1)),
        "usual_players": usual.players,
        "options": [
            {"name": option, "title": _label(option), "help": _HELP.get(option), "default": default}
            | _control(option, default)
            for option, default in spec.defaults.items()
        ],
    }


def _control(option: str, default: object) -> dict[str, Any]:
    if option in CHOICES:
        return {"kind": "choice", "choices": [(value, _label(value)) for value in CHOICES[option]]}
    if option in RANGES:
        return {"kind": "number", "low": RANGES[option][0], "high": RANGES[option][1]}
    if isinstance(default, Mapping):
        parts = [(part, _label(part)) for part in default]
        return {"kind": "table", "parts": parts, "low": -MAX_POINTS, "high": MAX_POINTS}
    if isinstance(default, tuple):
        choices = [(name, title(name)) for name in FEMKAMP_ROUNDS]
        return {"kind": "list", "choices": choices, "low": 1, "high": MAX_ROUNDS}
    return {"kind": "flag"}


def _label(name: str) -> str:
    return (
        _LABELS.get(name) or (card_in_words(name) if name[0] == "7" else name.replace("_", " ")).capitalize()
    )
