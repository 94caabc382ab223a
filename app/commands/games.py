"""`fantan games`."""

import json
import textwrap
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import typer

from fantan.app.options import JsonOption, rules_file, rules_from_flags
from fantan.configs.rule_flags import rule_flags, rule_texts
from fantan.engine.options import (
    CHOICES,
    COUNTED_IN,
    DEFAULT_POINTS,
    GAMES,
    MAX_CONTRACT_POINTS,
    MAX_CONTRACTS,
    MAX_POINTS,
    MAX_ROUNDS,
    RANGES,
    SPECS,
    SWITCHES,
    TABLES,
    choices_of,
    player_count,
    range_of,
)
from fantan.engine.rules import Rules, idle_options
from fantan.engine.wording import aim, rules_in_full, task, title, winning
from fantan.support.outputs import save_output
from fantan.support.parsing import fold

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
    "femkamp": "Femkamp: five rounds, or your own, on one score sheet; the lowest total wins.",
    "tricks": "A contract: a trick round with your own points and limits. It must be given some points.",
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
    "contracts": "Rounds of your own, for the order to name, as contracts.no_kings.card_points.K=4.",
    "stuck": "With ask, a seat that has to pass is given a card by the seat before it.",
    "extra_turn": "Whoever lays the last card of a row's side may move again.",
    "row_order": "With six_first, a row goes 7, 6, 8 before the 5 and the 9 are open.",
    "ace": "Whether the ace lies below the two or above the king.",
    "card_points": "What a card, a suit or a rank costs its taker, as card_points.QS=13, .H=1 or .K=4.",
    "trick_points": "What each trick costs its taker.",
    "trick_points_at": "Further points for one trick, as trick_points_at.1=5; -1 is the last.",
    "trump": "The suit whose highest card takes any trick that holds one.",
    "must_trump": "A seat that cannot follow suit must play a trump if it has one.",
    "no_lead": "A suit that only a seat with no other card may lead.",
    "no_lead_until": "With broken, anyone may lead that suit once a card of it has been played.",
    "sweep": "For one seat that takes every costly card: they cost it nothing; or the others pay for them.",
}
_IN_TRICKS = {
    "opening": "The card whose holder must lead it to the first trick.",
    "ranks": "A smaller deck: the highest ranks.",
}
_MORE_SCORING = " In fan_tan and sjuan also the ranks of the cards left; or a seat's place in going out."
_VALUES = {
    **dict.fromkeys(SWITCHES, "true, false"),
    **dict.fromkeys(
        ("card_points", "trick_points_at"), f"{-MAX_CONTRACT_POINTS} to {MAX_CONTRACT_POINTS} each"
    ),
    "contracts": f"up to {MAX_CONTRACTS} games of one round, each with its own options",
    "order": f"1 to {MAX_ROUNDS} of no_tricks, no_clubs, no_queens, fan_tan, grand and the contracts",
    "points": f"{-MAX_POINTS} to {MAX_POINTS} each",
}


def games(
    game: Annotated[
        str | None,
        typer.Argument(help="Show only this game, preset or rules file, with its options and rules."),
    ] = None,
    json_file: JsonOption = None,
) -> None:
    """List the games, their options and defaults, and the rules presets."""
    from fantan.configs.presets import preset_files
    from fantan.configs.reading import RulesFile, load_config

    lists_tricks = game is None or (fold(game) == "tricks" and not rules_file(game))
    chosen = (
        [Rules(name) for name in GAMES if game is None]
        if lists_tricks
        else [rules_from_flags(game, None, None)]
    )
    files = preset_files("rules") if game is None else {}
    presets = {name: load_config(path, RulesFile) for name, path in files.items()}
    if json_file:
        listing = {
            "format": 1,
            "games": [_entry(rules) for rules in chosen],  # each can be played as it stands
            **({"tricks": _listed("tricks", None, SPECS["tricks"].defaults)} if lists_tricks else {}),
            "presets": {name: _entry(preset.to_rules()) for name, preset in presets.items()},
        }
        save_output(json_file, json.dumps(listing, indent=2) + "\n", [rules_file(game)])
    lines = [*map(_game_lines, chosen), *[_tricks_lines()] * lists_tricks]
    if not lists_tricks:
        _print_rules(chosen[0], game)
    _section("Games (--game), with their defaults" if game is None else "Game", lines)
    options = (_option_lines(option, [name for name, *_ in lines]) for option in _OPTIONS)
    _section("\nOptions (--rule NAME=VALUE)", filter(None, options))
    if presets:
        rows = ((name, it.description, _as_flags(it.to_rules())) for name, it in presets.items())
        _section("\nPresets (--game)", rows)


def _as_flags(rules: Rules) -> str:
    return " ".join([rules.game, *rule_flags(rules, with_idle=True)])


def _entry(rules: Rules) -> dict[str, Any]:
    return _listed(rules.game, rules.players, rules.options)


def _listed(game: str, players: int | None, options: Mapping[str, Any]) -> dict[str, Any]:
    low, high, _ = SPECS[game]
    seats = {"players": player_count(game, players), "min_players": low, "max_players": high}
    return {"game": game, **seats, "rules": options}


def _game_lines(rules: Rules) -> tuple[str, ...]:
    unused = {f"points.{kind}" for kind, round in COUNTED_IN.items() if round not in rules.rounds}
    unused |= {"opening"} if "order" in rules and "fan_tan" not in rules.rounds else set()
    unused |= idle_options(rules).keys() - {"equal_hands"}  # it has an effect at other numbers of players
    chosen = {flag.rpartition("=")[0] for flag in rule_flags(rules)}
    unused |= {name for name in rule_texts(rules) if name.startswith("contracts.") and name not in chosen}
    texts = rule_texts(rules).items()
    in_force = {
        name: text for name, text in texts if not f"{name}.".startswith(tuple(f"{it}." for it in unused))
    }
    return _lines(rules.game, rules.players, in_force)


def _tricks_lines() -> tuple[str, ...]:
    """It has no `Rules` until it is given points."""
    defaults = SPECS["tricks"].defaults.items()
    return _lines("tricks", None, {name: str(it).lower() for name, it in defaults if name not in TABLES})


def _lines(game: str, players: int | None, options: Mapping[str, str]) -> tuple[str, ...]:
    low, high, _ = SPECS[game]
    seats = f"players={player_count(game, players)}" + (f" ({low} to {high})" if low < high else "")
    return game, _GAMES[game], "  ".join([seats, *(f"{name}={text}" for name, text in options.items())])


def _option_lines(option: str, games: list[str]) -> tuple[str, ...]:
    """Its values and its meaning in the first of these games that has it; then in `tricks`, if others."""
    takers = [game for game in games if option in SPECS[game].defaults]
    if not takers:
        return ()
    lines = (option, *_explained(option, takers[0]))
    if "tricks" in takers[1:] and option in _IN_TRICKS:
        values, meaning = _explained(option, "tricks")
        return *lines, f"In tricks: {values}. {meaning}"
    return lines


def _explained(option: str, game: str) -> tuple[str, str]:
    meaning = _IN_TRICKS.get(option, _OPTIONS[option]) if game == "tricks" else _OPTIONS[option]
    if (game, option) == ("tricks", "opening"):
        return "dealer_left, or a card", meaning
    if option in CHOICES:
        choices = choices_of(game, option)
        return ", ".join(choices), meaning + _MORE_SCORING * ("pips" in choices)
    return "{} to {}".format(*range_of(game, option)) if option in RANGES else _VALUES[option], meaning


def _print_rules(rules: Rules, source: str | None) -> None:
    from fantan.configs.titles import game_title

    if "order" in rules:
        rounds = dict.fromkeys(rules.rounds)
        paragraphs = [winning(rules), *(f"{title(it)}: {aim(rules, it)} {task(rules, it)}" for it in rounds)]
    else:
        paragraphs = rules_in_full(rules, rules.game)
    print(f"{game_title(rules, source)}: the rules")
    for text in paragraphs:
        print(textwrap.fill(text, _WIDTH, initial_indent="  - ", subsequent_indent="    "))
    print()


def _section(heading: str, entries: Iterable[tuple[str, ...]]) -> None:
    print(heading)
    rows = list(entries)
    indent = max(len(row[0]) for row in rows) + 4
    for name, *paragraphs in rows:
        lines = [line for text in paragraphs for line in textwrap.wrap(text, _WIDTH - indent)]
        print(f"  {name}".ljust(indent) + ("\n" + " " * indent).join(lines))
