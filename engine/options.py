"""Which games there are, which options each takes, and how each option is read on its own."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fantan.engine.card_words import SUIT_WORDS, plain_word
from fantan.engine.cards import PASS, RANK_LETTERS, SUIT_LETTERS, card_name, in_english_letters, parse_card
from fantan.support.errors import InputError, quoted, under
from fantan.support.parsing import choose, fold, tidy, truth, whole_number

TRICK_ROUNDS = ("no_tricks", "no_clubs", "no_queens", "grand")
ROUNDS = (*TRICK_ROUNDS, "fan_tan", "sjuan", "free_fan_tan", "domino_fan_tan")
FEMKAMP_ROUNDS = ("no_tricks", "no_clubs", "no_queens", "fan_tan", "grand")
GAMES = (*ROUNDS, "femkamp")  # those that can be played with their defaults, which `tricks` cannot
ALIASES = {
    "pass": "no_tricks",
    "kløver": "no_clubs",
    "kloever": "no_clubs",
    "klöver": "no_clubs",
    "damer": "no_queens",
    "fantan": "fan_tan",
    "fri fan tan": "free_fan_tan",
    "domino": "domino_fan_tan",
}

MAX_POINTS = 20
MAX_CONTRACT_POINTS = 100
MAX_ROUNDS = 20
MAX_CONTRACTS = 20
MAX_SHEETS = 20
MAX_PLAYERS = 8
MOST_TRICKS = 17
LONGEST_CONTRACT_NAME = 60

DEFAULT_POINTS = {"trick": 1, "club": 1, "queen": 4, "pass": 1, "card_left": 1, "grand_trick": -1}
COUNTED_IN = {
    "trick": "no_tricks",
    "club": "no_clubs",
    "queen": "no_queens",
    "pass": "fan_tan",
    "card_left": "fan_tan",
    "grand_trick": "grand",
}

# The values of an option; `choices_of` and `range_of` know where a game differs.
CHOICES = {
    "opening": ("7C", "7D", "7H", "7S", "any_seven"),
    "scoring": ("points", "first_out", "pot", "pips", "places"),
    "base": ("shared", "per_suit", "one_row"),
    "tie": ("share", "replay"),
    "stuck": ("pass", "ask"),
    "row_order": ("free", "six_first"),
    "ace": ("low", "high"),
    "trump": ("none", *SUIT_LETTERS),
    "no_lead": ("none", *SUIT_LETTERS),
    "no_lead_until": ("always", "broken"),
    "sweep": ("none", "zero", "others"),
}
RANGES = {
    "free_passes": (0, 10),
    "hand_size": (1, 25),
    "suits": (1, 4),
    "ranks": (3, 13),
    "trick_points": (-MAX_CONTRACT_POINTS, MAX_CONTRACT_POINTS),
}
SWITCHES = ("equal_hands", "extra_turn", "must_trump")
TABLES = ("points", "card_points", "trick_points_at", "contracts")


class GameSpec(NamedTuple):
    min_players: int
    max_players: int
    defaults: Mapping[str, Any]  # every option that the game takes; None is worked out from the deck


TABLE_RULES = {"stuck": "pass", "extra_turn": False, "row_order": "free", "ace": "low"}
_ROWS = {"scoring": "first_out", "free_passes": 0}
_DECK = {"suits": 4, "ranks": 13}
_SJUAN = {"opening": "any_seven", **_ROWS, "equal_hands": False, **_DECK}
_FAN_TAN = {**_SJUAN, "opening": "7H", "scoring": "points", "points": DEFAULT_POINTS}
_FEMKAMP = {"order": FEMKAMP_ROUNDS, "opening": "7H", "points": DEFAULT_POINTS, "tie": "share"}
_CONTRACT = {
    **{"card_points": {}, "trick_points": 0, "trick_points_at": {}, "trump": "none", "must_trump": False},
    **{"no_lead": "none", "no_lead_until": "always", "opening": "dealer_left", "sweep": "none", **_DECK},
}
SPECS: Mapping[str, GameSpec] = {
    **dict.fromkeys(TRICK_ROUNDS, GameSpec(3, 5, {"points": DEFAULT_POINTS})),
    "fan_tan": GameSpec(2, 8, {**_FAN_TAN, **TABLE_RULES}),
    "sjuan": GameSpec(2, 8, {**_SJUAN, **TABLE_RULES}),
    "free_fan_tan": GameSpec(2, 8, {"base": "shared", **_ROWS, "equal_hands": False}),
    "domino_fan_tan": GameSpec(2, 2, {**_ROWS, "hand_size": None, **_DECK}),
    "femkamp": GameSpec(3, 5, {**_FEMKAMP, "contracts": {}}),
    "tricks": GameSpec(3, 5, _CONTRACT),
}
OPTIONS = tuple(dict.fromkeys(name for spec in SPECS.values() for name in spec.defaults))


def game_name(text: object) -> str:
    """The game that this text names, in English, Norwegian or Swedish."""
    return choose(text, SPECS, "game", ALIASES)


def round_name(text: object, contracts: Sequence[str] = ()) -> str:
    """The round of Femkamp, or the contract, that this text names."""
    return choose(text, (*FEMKAMP_ROUNDS, *contracts), "round", ALIASES)


def player_count(game: str, players: object) -> int:
    low, high, _ = SPECS[game]
    return whole_number(
        min(4, high) if players is None else players, f"the number of players in {game}", low, high
    )


def choices_of(game: str, option: str) -> tuple[str, ...]:
    if (game, option) == ("tricks", "opening"):
        return "dealer_left", *map(card_name, range(PASS))
    if option == "scoring" and game not in ("fan_tan", "sjuan"):
        return CHOICES[option][:3]
    return CHOICES[option]


def range_of(game: str, option: str) -> tuple[int, int]:
    return (1, 13) if (game, option) == ("tricks", "ranks") else RANGES[option]


def read_options(game: str, typed: Mapping[str, Any]) -> dict[str, Any]:
    """These options of a game in their usual spelling. What depends on other options is left to `Rules`."""
    options: dict[str, Any] = {}
    for key, value in typed.items():
        with under(key):
            name = choose(key, OPTIONS, "rule option")
            if name not in SPECS[game].defaults:
                raise InputError(f"{game} has no option '{name}'; it takes {', '.join(SPECS[game].defaults)}")
            if name in options:
                raise InputError(f"the option '{name}' is given twice")
            options[name] = _read_option(game, name, value)
    return options


def _read_option(game: str, name: str, value: object) -> object:
    if name in RANGES:
        return whole_number(value, name, *range_of(game, name))
    if name in SWITCHES:
        return truth(value, name)
    if name in TABLES:
        return _read_table(name, value)
    if name == "order":
        return _read_order(value)
    if name == "opening":
        return _read_opening(game, value)
    if name in ("trump", "no_lead"):
        return _read_suit(name, value)
    return choose(value, choices_of(game, name), name)


def _read_opening(game: str, value: object) -> str:
    choices, usual = choices_of(game, "opening"), "dealer_left" if game == "tricks" else "any_seven"
    if isinstance(value, str) and fold(value) == usual:
        return usual
    try:
        value = card_name(parse_card(value))
    except InputError:
        if game != "tricks":
            return choose(value, choices, "opening")
    if value not in choices:
        wanted = "a card, as in 2C," if game == "tricks" else "a seven"
        raise InputError(f"opening must be {wanted} or {usual}, not {quoted(value)}")
    return str(value)


def _read_suit(name: str, value: object) -> str:
    word = plain_word(value) if isinstance(value, str) else ""
    if word in SUIT_WORDS:
        return SUIT_LETTERS[SUIT_WORDS[word]]
    return "none" if value is None else choose(value, CHOICES[name], name)


def _read_order(value: object) -> tuple[object, ...]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, Sequence) or not 1 <= len(names) <= MAX_ROUNDS:
        raise InputError(f"order must list 1 to {MAX_ROUNDS} rounds, not {quoted(value)}")
    return tuple(names)


def _read_table(option: str, value: object) -> dict[str, Any]:
    read_key, example = _TABLE_KEYS[option]
    if option != "points" and (value is None or (isinstance(value, str) and fold(value) == "none")):
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"{option} must be a table, as in {option}.{example}, not {quoted(value)}")
    if option == "contracts" and len(value) > MAX_CONTRACTS:
        raise InputError(f"a Femkamp may have at most {MAX_CONTRACTS} contracts, not {len(value):,}")
    table: dict[str, Any] = {}
    for key, entry in value.items():
        with under(key):
            name = read_key(key)
            if fold(name) in map(fold, table):
                raise InputError(f"{option}.{name} is given twice")
            table[name] = _read_entry(option, name, entry)
    return table


def _read_entry(option: str, name: str, entry: object) -> object:
    if option != "contracts":
        most = MAX_POINTS if option == "points" else MAX_CONTRACT_POINTS
        return whole_number(entry, f"{option}.{name}", -most, most)
    if not isinstance(entry, Mapping):
        raise InputError(
            f"the contract {quoted(name)} must be a table of a game and its options, not {quoted(entry)}"
        )
    return dict(entry)


def _card_key(key: object) -> str:
    text = tidy(str(key)[:20]).upper().replace("10", "T")
    if len(text) == 1 and text in SUIT_LETTERS + RANK_LETTERS:
        return text
    if (card := in_english_letters(text)) not in (None, PASS):
        return card_name(card)
    if text in tuple("♣♦♥♠"):
        return _read_suit("card_points", text)
    raise InputError(
        f"unknown card key {quoted(key)}; in English letters, write a card (QS), a suit (C, D, H, S) "
        "or a rank (A, 2 to 9, T, J, Q, K)"
    )


def _trick_key(key: object) -> str:
    text = tidy(quoted(key) if isinstance(key, int) else str(key))
    if not re.fullmatch(r"[+-]?0*[1-9][0-9]{0,5}", text[:20]) or len(text) > 20:
        raise InputError(f"{quoted(key)} is no trick's number: 1 is the first trick, and -1 the last")
    return str(int(text))


def _contract_name(key: object) -> str:
    name = tidy(key) if isinstance(key, str) and len(key) <= 2 * LONGEST_CONTRACT_NAME else ""
    if not (1 <= len(name) <= LONGEST_CONTRACT_NAME and name.isprintable()) or "," in name:
        raise InputError(
            f"a contract's name is 1 to {LONGEST_CONTRACT_NAME} printable characters with no comma, "
            f"not {quoted(key)}"
        )
    if fold(name) in map(fold, (*SPECS, *ALIASES)):
        raise InputError(f"{quoted(name)} is the name of a built-in round; call the contract something else")
    return name


_TABLE_KEYS: dict[str, tuple[Callable[[object], str], str]] = {
    "points": (lambda key: choose(key, DEFAULT_POINTS, "kind of points"), "queen=5"),
    "card_points": (_card_key, "K=4"),
    "trick_points_at": (_trick_key, "-1=5"),
    "contracts": (_contract_name, "no_kings.card_points.K=4"),
}
