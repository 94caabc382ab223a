"""Each rule option as a control of the form. The options and their values all come from the engine."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from fantan.app.web.guard import sentence
from fantan.engine.cards import CARDS, RANK_LETTERS, SUIT_LETTERS, card_name
from fantan.engine.options import (
    CHOICES,
    FEMKAMP_ROUNDS,
    LONGEST_CONTRACT_NAME,
    MAX_CONTRACT_POINTS,
    MAX_CONTRACTS,
    MAX_POINTS,
    MAX_ROUNDS,
    MOST_TRICKS,
    OPTIONS,
    RANGES,
    SPECS,
    choices_of,
    range_of,
)
from fantan.engine.rules import Rules, contracts_of, idle_options
from fantan.engine.wording import SUITS, card_in_words, title

# Wording only: an option or a value that is missing here is offered under its own name.
_HELP = {
    "equal_hands": "Take out kings until the cards go round.",
    "free_passes": "Passes allowed although a card fits.",
    "hand_size": "Blank for a quarter of the deck.",
    "suits": "Fewer make a small deck.",
    "ranks": "An odd number, centred on the seven.",
    "extra_turn": "After the last card of a row's side.",
    "must_trump": "When you cannot follow suit.",
    "no_lead": "Unless you hold nothing else.",
    "sweep": "When one seat takes every card that costs.",
    "card_points": "Points are penalties, and those below 0 a reward. Lines that cover the same card add up.",
}
_HELP_IN_TRICKS = _HELP | {"ranks": "Fewer keep the highest."}
_TITLES = {
    "stuck": "A seat that cannot play",
    "card_points": "Points for cards taken",
    "trick_points": "Points for each trick",
    "trick_points_at": "Further points for single tricks",
    "no_lead": "A suit that may not be led",
    "no_lead_until": "That lasts",
    "contracts": "Your own contracts",
    "base": "A new row starts with",
}
_VALUES = {
    "first_out": "First out wins",
    "pot": "Chips in a pot",
    "pips": "The ranks of the cards left",
    "places": "Places, in the order of going out",
    "shared": "The first card's rank",
    "per_suit": "Any card",
    "one_row": "Any card, one row at a time",
    "share": "Share the win",
    "replay": "Play a new sheet",
    "pass": "Passes",
    "ask": "Passes, and is given a card",
    "six_first": "7, 6 and 8 first",
    "always": "All the round",
    "broken": "Until one has been played",
    "dealer_left": "The dealer's left leads",
    "zero": "They cost it nothing",
    "others": "The others pay for them",
    **{letter: suit.capitalize() for letter, suit in zip(SUIT_LETTERS, SUITS, strict=True)},
    **{card_name(card): card_in_words(card).capitalize() for card in range(CARDS)},
}
_CARD_KEYS = [
    *((letter, f"Each {suit[:-1]}") for letter, suit in zip(SUIT_LETTERS, SUITS, strict=True)),
    *((letter, f"Each {card_in_words(rank).split()[0]}") for rank, letter in enumerate(RANK_LETTERS)),
    *((card_name(card), _VALUES[card_name(card)]) for card in range(CARDS)),
]
_TRICK_KEYS = [
    ("-1", "The last trick"),
    *((str(number), f"Trick {number}") for number in range(1, MOST_TRICKS + 1)),
    *((str(-number), f"Trick {number} from the end") for number in range(2, MOST_TRICKS + 1)),
]
_KEYS = {"card_points": _CARD_KEYS, "trick_points_at": _TRICK_KEYS}
_EXAMPLE = re.compile(r", as in \S+=\S+$")
_QUOTE_OR_NAME = re.compile(rf"'[^']*'|\b({'|'.join([*OPTIONS, *SPECS])})\b(?:=(\w+))?")


def controls(game: str) -> list[dict[str, Any]]:
    helps = _HELP_IN_TRICKS if game == "tricks" else _HELP
    return [
        {"name": option, "title": _label(option, _TITLES), "help": helps.get(option), "default": default}
        | _control(game, option, default)
        for option, default in SPECS[game].defaults.items()
    ]


def in_the_forms_words(message: str) -> str:
    """The engine's message, with the games, options and values in it called as the form calls them."""

    def renamed(found: re.Match[str]) -> str:
        option, value = found.groups()
        if not option or not (value or "_" in option):  # a user's text, or a plain word such as trump
            return found[0]
        if option in SPECS:
            return title(option)
        return f"“{_label(option, _TITLES)}{f': {_label(value, _VALUES)}' if value else ''}”"

    return _QUOTE_OR_NAME.sub(renamed, _EXAMPLE.sub("", message))


@lru_cache(maxsize=256)
def idle_notes(rules: Rules, round: str) -> tuple[str, ...]:
    """The house rules that have no effect. Those of a contract are told in its own round alone."""
    contracts, notes = contracts_of(rules), []
    if round in contracts:
        rules = contracts[round]
    else:
        notes += [f"the contract “{name}” is not played" for name in contracts if name not in rules.rounds]
    for name, reason in idle_options(rules).items():
        option, _, part = name.partition(".")
        if option != "contracts":
            label = _label(option, _TITLES) + (f": {_label(part, dict(_CARD_KEYS))}" if part else "")
            notes.append(f"“{label}” has no effect, as {in_the_forms_words(reason)}")
    return tuple(map(sentence, notes))


def _control(game: str, option: str, default: object) -> dict[str, Any]:
    if option in CHOICES:
        return {"kind": "choice", "choices": [(it, _label(it, _VALUES)) for it in choices_of(game, option)]}
    if option in RANGES:
        low, high = range_of(game, option)
        return {"kind": "number", "low": low, "high": high}
    if option in _KEYS:
        most = MAX_CONTRACT_POINTS
        return {"kind": "entries", "choices": _KEYS[option], "low": -most, "high": most}
    if option == "contracts":
        return {"kind": "contracts", "high": MAX_CONTRACTS, "max_name": LONGEST_CONTRACT_NAME}
    if isinstance(default, Mapping):
        parts = [(part, _label(part, {})) for part in default]
        return {"kind": "table", "parts": parts, "low": -MAX_POINTS, "high": MAX_POINTS}
    if isinstance(default, tuple):
        choices = [(name, title(name)) for name in FEMKAMP_ROUNDS]
        return {"kind": "list", "choices": choices, "low": 1, "high": MAX_ROUNDS}
    return {"kind": "flag"}


def _label(name: str, labels: Mapping[str, str]) -> str:
    return labels.get(name) or name.replace("_", " ").capitalize()
