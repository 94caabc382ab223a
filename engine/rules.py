"""One checked choice of a game, its players and its options."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from fantan.engine.cards import CardSet
from fantan.engine.description import Round, RowRound, cards_keyed, describe
from fantan.engine.options import (
    COUNTED_IN,
    DEFAULT_POINTS,
    MAX_SHEETS,
    OPTIONS,
    SPECS,
    TABLE_RULES,
    TABLES,
    game_name,
    player_count,
    read_options,
    round_name,
)
from fantan.support.errors import InputError, quoted, under
from fantan.support.parsing import fold, warn

_SELDOM_USED = {**TABLE_RULES, "contracts": {}}


class Rules(Mapping[str, Any]):
    """A game, its number of players and every option it takes. Immutable and hashable.

    Read as a mapping (`rules["opening"]`) or by attribute (`rules.opening`). The keys are the arguments
    of `new_game`, so `new_game(**rules)` plays by the same rules. Values may be given as text.

    An option that has no effect gets a warning, unless every option is spelt out, as in `**rules`.
    """

    __slots__ = ("_hash", "_values")
    _values: Mapping[str, Any]
    _hash: int

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        given = self._settle(game, players, options)
        if given and not _is_spelt_out(self.game, given):
            warn_of_idle_options(self, given)

    def _settle(self, game: object, players: object, options: Mapping[str, Any]) -> dict[str, Any]:
        """Check and keep the rules. Returns the given options in their usual spelling."""
        game = game_name(game)
        players = player_count(game, players)
        given = read_options(game, options)
        values = {"game": game, "players": players, **SPECS[game].defaults, **given}
        if values.get("hand_size", 0) is None:
            values["hand_size"] = -(-values["suits"] * values["ranks"] // 4)
        if game == "femkamp":
            contracts = values["contracts"].items()
            values["contracts"] = {name: _contract(name, players, entry) for name, entry in contracts}
            with under("order"):
                values["order"] = tuple(
                    round_name(name, list(values["contracts"])) for name in values["order"]
                )
        for name in values.keys() & TABLES:  # in one order, so that equal rules have one hash
            table = DEFAULT_POINTS | values[name] if name == "points" else dict(sorted(values[name].items()))
            values[name] = MappingProxyType(table)
        object.__setattr__(self, "_values", MappingProxyType(values))
        object.__setattr__(self, "_hash", hash(repr(values)))
        if game != "femkamp":
            described(self, game)  # refuses options that cannot go together
        return given

    @classmethod
    def from_options(cls, game: object, players: Any, options: Mapping[str, Any]) -> "Rules":
        """For a table of options from a file, whose keys may be anything. It never warns."""
        rules = cls.__new__(cls)
        rules._settle(game, players, options)
        return rules

    @property
    def game(self) -> str:
        return str(self._values["game"])

    @property
    def players(self) -> int:
        return int(self._values["players"])

    @property
    def rounds(self) -> tuple[str, ...]:
        """The names of the rounds on one score sheet, in order."""
        return tuple(self._values.get("order", (self.game,)))

    @property
    def most_rounds(self) -> int:
        """How many rounds a game can have, replayed ties included."""
        return len(self.rounds) * (MAX_SHEETS if self.get("tie") == "replay" else 1)

    @property
    def options(self) -> dict[str, Any]:
        """The options as plain JSON values, as records and results hold them.

        Sjuan's table rules and Femkamp's contracts are left out while none of them is used.
        """
        plain = every_option(self)
        if any(plain.get(name, usual) != usual for name, usual in _SELDOM_USED.items()):
            return plain
        return {name: value for name, value in plain.items() if name not in _SELDOM_USED}

    def deck(self, round: str) -> CardSet:
        """The cards that are dealt in a round of this name."""
        return described(self, round).deck

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        if name == "contracts":
            return {key: {"game": rules.game, **rules.options} for key, rules in value.items()}
        return dict(value) if name in TABLES else value  # a copy, which pickle and JSON can write

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Any:
        if name in OPTIONS and name in self._values:
            return MappingProxyType(self[name]) if name in TABLES else self[name]
        raise AttributeError(f"these rules have no option {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("rules cannot be changed; make new ones")

    def __eq__(self, other: object) -> bool:
        return other is self or (
            self._values == other._values if type(other) is Rules else super().__eq__(other)
        )

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.game, self.players, self.options)

    def __deepcopy__(self, memo: object) -> "Rules":
        return self

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"Rules({self.game!r}, players={self.players}{options})"


def every_option(rules: Rules) -> dict[str, Any]:
    """`rules.options`, with none left out."""
    plain = {name: rules[name] for name in SPECS[rules.game].defaults}
    return plain | {"order": list(rules.rounds)} if "order" in plain else plain


def _restore(game: str, players: int, options: dict[str, Any]) -> Rules:
    return Rules.from_options(game, players, options)


def _contract(name: str, players: int, entry: Mapping[str, Any]) -> Rules:
    with under("contracts", name, prefix=f"in the contract {quoted(name)}: "):
        game_key = next((key for key in entry if fold(str(key)) == "game"), None)
        with under(game_key):
            game = game_name(entry.get(game_key or "game", "tricks"))
            if game == "femkamp":
                raise InputError("its game must have one round, and a femkamp has several")
            player_count(game, players)
        return Rules.from_options(game, players, {key: entry[key] for key in entry if key != game_key})


def contracts_of(rules: Rules) -> Mapping[str, Rules]:
    """By name, whether the order has them or not."""
    contracts: Mapping[str, Rules] = rules._values.get("contracts", {})
    return contracts


@lru_cache(maxsize=1024)
def round_rules(rules: Rules, round: str) -> Rules:
    """One round of these rules as a game of its own."""
    if round in contracts_of(rules):
        return contracts_of(rules)[round]
    options = {name: value for name, value in rules.options.items() if name in SPECS[round].defaults}
    return Rules.from_options(round, rules.players, options)


def single_rounds(rules: Rules) -> set[Rules]:
    return {round_rules(rules, round) for round in rules.rounds}


@lru_cache(maxsize=1024)
def described(rules: Rules, round: str) -> Round:
    """The description of the round of this name."""
    one = rules if round == rules.game else round_rules(rules, round)
    return describe(one.game, one.players, one)


def described_rounds(rules: Rules) -> list[Round]:
    """Those of one score sheet, in order."""
    return [described(rules, round) for round in rules.rounds]


def has_gifts(rules: Rules) -> bool:
    return any(isinstance(round, RowRound) and round.asks for round in described_rounds(rules))


@lru_cache(maxsize=256)
def most_moves(rules: Rules) -> int:
    """A bound on the moves in any one round of this game."""
    return max(round.most_moves for round in described_rounds(rules))


def idle_options(rules: Rules) -> dict[str, str]:
    """The options that differ from their defaults and yet change no game, each with the reason."""
    idle = {}
    for kind, amount in rules.get("points", {}).items():
        if amount != DEFAULT_POINTS[kind] and COUNTED_IN[kind] not in rules.rounds:
            idle[f"points.{kind}"] = f"it counts only in {COUNTED_IN[kind]}, which is not played"
    if "order" in rules and "fan_tan" not in rules.rounds and rules["opening"] != "7H":
        idle["opening"] = "it applies only to fan_tan, which is not played"
    if rules.get("equal_hands") and 52 % rules.players == 0:
        idle["equal_hands"] = f"the cards go round evenly among {rules.players} players"
    for name, contract in contracts_of(rules).items():
        if name in rules.rounds:
            idle |= {f"contracts.{name}.{option}": why for option, why in idle_options(contract).items()}
        else:
            idle[f"contracts.{name}"] = "the order does not name it"
    return idle | _idle_in_contract(rules) if rules.game == "tricks" else idle


def _idle_in_contract(rules: Rules) -> dict[str, str]:
    contract = described(rules, rules.game)
    keys = {f"card_points.{key}": key for key in rules["card_points"]}
    keys |= {name: rules[name] for name in ("trump", "no_lead") if rules[name] != "none"}
    idle = {
        name: "no such card is dealt" for name, key in keys.items() if not cards_keyed(key) & contract.deck
    }
    if rules["sweep"] != "none" and max(contract.card_points) <= 0:
        idle["sweep"] = "no card costs more than 0"
    return idle


def warn_of_idle_options(rules: Rules, given: Mapping[str, Any], where: str = "") -> None:
    """Warn of those among the `given` options, spelt as by `read_options`, that change no game."""
    for name, reason in idle_options(rules).items():
        option, dot, entry = name.partition(".")
        if option in given and (not dot or option == "contracts" or entry in given[option]):
            warn(f"{where}{': ' if where else ''}{name} has no effect in this {rules.game}: {reason}")


def _is_spelt_out(game: str, given: Mapping[str, Any]) -> bool:
    needed = SPECS[game].defaults.keys() - _SELDOM_USED.keys()
    return given.keys() >= needed and len(given.get("points", COUNTED_IN)) == len(COUNTED_IN)
