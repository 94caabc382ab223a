"""`fantan games`."""

import json
import textwrap
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from fantan.app.options import JsonOption, rules_file, rules_from_flags
from fantan.configs.rule_flags import rule_flags, rule_texts
from fantan.engine.options import (
    CHOICES,
    COUNTED_IN,
    DEFAULT_POINTS,
    GAMES,
    MAX_POINTS,
    MAX_ROUNDS,
    RANGES,
    SPECS,
)
from fantan.engine.rules import Rules, idle_options
from fantan.support.outputs import save_output

_WIDTH = 100
_GAMES = {
    "no_tricks": "Pass: take as few tricks as you can.",
    "no_clubs": "Kløver: take as few clubs as you can.",
    "no_queens": "Damer: take no queens.",
    "grand": "Grand: take as many tricks as you can.",
    "fan_tan": "Fan Tan: build rows out from the sevens; passes and cards left cost points.",
    "sjuan": "Sjuan (Sevens): build rows out from the sevens, and be the first out.",
    "free_fan_tan": "Fri fan tan: open with any card, and build upward round the corner.",
    "domino_fan_tan": "Domino: Sjuan with a stock, from which a seat that passes draws.",
    "femkamp": "Femkamp: five rounds on one score sheet; the lowest total wins.",
}
_OPTIONS = {
    "opening": "The seven whose holder must open with it; or any seven, from the dealer's left.",
    "scoring": "Points for passes and cards left; 1 to each loser; or a chip a pass, to the winner.",
    "equal_hands": "Take out kings until all hands are the same size.",
    "free_passes": "A seat that has passed fewer times than this may pass although it could play.",
    "base": "A new row starts at the first card's rank; at any card; or once the last row is complete.",
    "hand_size": "Cards dealt to each; by default a quarter of the deck, rounded up.",
    "suits": "A smaller deck: the first of hearts, spades, diamonds, clubs.",
    "ranks": "A smaller deck: an odd number of ranks, centred on the seven.",
    "order": "The rounds to play, with commas between.",
    "points": f"Set one at a time, as points.queen=5: {', '.join(DEFAULT_POINTS)}.",
    "tie": "Share the win, or play a new Femkamp from zero.",
}
_VALUES = {
    **{name: ", ".join(choices) for name, choices in CHOICES.items()},
    **{name: f"{low} to {high}" for name, (low, high) in RANGES.items()},
    "equal_hands": "true, false",
    "order": f"1 to {MAX_ROUNDS} of no_tricks, no_clubs, no_queens, fan_tan, grand",
    "points": f"{-MAX_POINTS} to {MAX_POINTS} each",
}


def games(
    game: Annotated[
        str | None, typer.Argument(help="Show only this game, preset or rules file, with all its options.")
    ] = None,
    json_file: JsonOption = None,
) -> None:
    """List the games, their options and defaults, and the rules presets."""
    from fantan.configs.reading import RulesFile, load_config, preset_files

    chosen = [Rules(name) for name in GAMES] if game is None else [rules_from_flags(game, None, None)]
    files = preset_files("rules") if game is None else {}
    presets = {name: load_config(path, RulesFile) for name, path in files.items()}
    if json_file:
        listing = {
            "format": 1,
            "games": [_entry(rules) for rules in chosen],
            "presets": {name: _entry(preset.to_rules()) for name, preset in presets.items()},
        }
        save_output(json_file, json.dumps(listing, indent=2) + "\n", [rules_file(game)])
    _section("Games (--game), with their defaults" if game is None else "Game", map(_game_lines, chosen))
    options = [name for name in _OPTIONS if any(name in rules for rules in chosen)]
    _section("\nOptions (--rule NAME=VALUE)", ((name, _VALUES[name], _OPTIONS[name]) for name in options))
    if presets:
        _section(
            "\nPresets (--game)",
            (
                (
                    name,
                    preset.description,
                    " ".join([preset.game, *rule_flags(preset.to_rules(), with_idle=True)]),
                )
                for name, preset in presets.items()
            ),
        )


def _entry(rules: Rules) -> dict[str, Any]:
    spec = SPECS[rules.game]
    players = {"players": rules.players, "min_players": spec.min_players, "max_players": spec.max_players}
    return {"game": rules.game, **players, "rules": rules.options}


def _game_lines(rules: Rules) -> tuple[str, ...]:
    low, high, _ = SPECS[rules.game]
    players = f"players={rules.players}" + (f" ({low} to {high})" if low < high else "")
    unused = {f"points.{kind}" for kind, round in COUNTED_IN.items() if round not in rules.rounds}
    unused |= idle_options(rules).keys() - {"equal_hands"}  # it has an effect at other numbers of players
    options = [f"{name}={value}" for name, value in rule_texts(rules).items() if name not in unused]
    return rules.game, _GAMES[rules.game], "  ".join([players, *options])


def _section(title: str, entries: Iterable[tuple[str, ...]]) -> None:
    print(title)
    rows = list(entries)
    indent = max(len(row[0]) for row in rows) + 4
    for name, *paragraphs in rows:
        lines = [line for text in paragraphs for line in textwrap.wrap(text, _WIDTH - indent)]
        print(f"  {name}".ljust(indent) + ("\n" + " " * indent).join(lines))
