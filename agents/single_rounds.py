"""Rules taken apart into their rounds, which is how a policy meets them."""

from fantan.engine.rules import SPECS, Rules


def single_rounds(rules: Rules) -> set[Rules]:
    """Each round of these rules as a game of its own. The order of rounds does not change their play."""
    return {
        Rules(name, rules.players, **{k: v for k, v in rules.options.items() if k in SPECS[name].defaults})
        for name in rules.rounds
    }
