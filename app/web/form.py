"""What the form for a new game offers, and what it is told of the rules that were chosen."""

from collections.abc import Mapping
from typing import Any

from fantan.app.table.opponents import Opponent, able_to_play
from fantan.app.web.controls import controls
from fantan.app.web.limits import MAX_UPLOAD
from fantan.configs.rule_flags import chosen_options
from fantan.configs.titles import name_title, preset_of, preset_rules
from fantan.engine.options import GAMES, SPECS
from fantan.engine.rules import Rules, contracts_of, every_option
from fantan.engine.wording import aim, task, title, winning
from fantan.support.errors import LONGEST_NAME

_FIRST_CONTRACT = Rules("tricks", card_points={"K": 4})  # the game's defaults give no points


def describe_form(start: Rules, opponents: Mapping[str, Opponent]) -> dict[str, Any]:
    """`tricks` stands apart from `games`, each of which can be played as it is."""
    presets = {name: rules for name, rules in preset_rules().items() if _has_full_deck(rules)}
    preset = preset_of(start)
    return {
        "games": [_game(Rules(name)) for name in GAMES],
        "tricks": _game(_FIRST_CONTRACT) | {"rules": chosen_options(_FIRST_CONTRACT)},
        "presets": [_preset(name, rules) for name, rules in presets.items()],
        "opponents": list(dict.fromkeys([*able_to_play(opponents, start), *opponents])),
        "start": {
            "game": start.game,
            "players": start.players,
            "rules": every_option(start),
            "preset": preset if preset in presets else None,
        },
        "max_name": LONGEST_NAME,
        "max_upload": MAX_UPLOAD,
    }


def describe_rules(rules: Rules, opponents: Mapping[str, Opponent]) -> dict[str, Any]:
    return {
        "about": _about(rules),
        "contracts": {name: _about(contract) for name, contract in contracts_of(rules).items()},
        "opponents": able_to_play(opponents, rules),
    }


def _has_full_deck(rules: Rules) -> bool:
    """The presets with a small deck are for solving."""
    return not chosen_options(rules).keys() & {"suits", "ranks"}


def _game(usual: Rules) -> dict[str, Any]:
    spec = SPECS[usual.game]
    return {
        "name": usual.game,
        "title": title(usual.game),
        "about": _about(usual),
        "players": list(range(spec.min_players, spec.max_players + 1)),
        "usual_players": usual.players,
        "options": controls(usual.game),
    }


def _preset(name: str, rules: Rules) -> dict[str, Any]:
    words = {"name": name, "title": name_title(name), "about": _about(rules)}
    return words | {"game": rules.game, "rules": every_option(rules)}


def _about(rules: Rules) -> str:
    return winning(rules) if "order" in rules else f"{aim(rules, rules.game)} {task(rules, rules.game)}"
