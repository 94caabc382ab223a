import numpy as np
import pytest

import fantan
from fantan.agents.advice import advise
from fantan.agents.rollouts import distinct_actions
from fantan.engine.cards import card_name, names_in, parse_card
from fantan.engine.jit import kernel
from fantan.engine.typed_view import view_from_moves
from fantan.engine.view import known_state
from tests.support import RULE_SETS, play_randomly, rules_id

QUICK = ["pimc:worlds=20", "ismcts:iterations=120"]


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize("rules", RULE_SETS, ids=rules_id)
def test_search_plays_every_game_whatever_is_hidden(name, rules):
    rng = np.random.default_rng(1)
    game = fantan.new_game(**rules, seed=1)
    while not game.is_over:
        seat = game.current_player
        twin = game.view(seat).sample(rng)
        action = fantan.load_agent(name, seed=3).act(game.view(seat))
        assert fantan.load_agent(name, seed=3).act(twin.view(seat)) == action
        game.apply(action)
        play_randomly(game, rng, int(rng.integers(8 * len(rules.rounds))))


@pytest.mark.parametrize("name", [*QUICK, "pimc:worlds=1", "ismcts:iterations=1"])
def test_a_move_depends_on_its_own_row_and_key_alone(name):
    rng = np.random.default_rng(2)
    games = [play_randomly(fantan.new_game("femkamp", seed=n), rng, 7 * n) for n in range(30)]
    states = np.array([known_state(game.view(game.current_player)) for game in games])
    agent, rules, keys, before = fantan.load_agent(name), games[0].rules, np.arange(30), states.copy()
    actions = agent.act_states(rules, states, keys).tolist()
    assert actions == [agent.act_states(rules, states[n : n + 1], keys[n : n + 1])[0] for n in range(30)]
    assert all(action in game.legal_actions() for action, game in zip(actions, games, strict=True))
    assert actions != agent.act_states(rules, states, keys + 100).tolist()
    np.testing.assert_array_equal(states, before)


def best_play_margin(game, seat):
    """The seat's margin when all see all cards, and the others join against it."""
    if game.is_over:
        return (sum(game.scores) - game.players * game.scores[seat]) / (game.players - 1)
    margins = [margin_after(game, action, seat) for action in game.legal_actions()]
    return max(margins) if game.current_player == seat else min(margins)


def margin_after(game, action, seat):
    later = game.clone()
    later.apply(action)
    return best_play_margin(later, seat)


# In each, the unseen cards can lie only one way, and `heuristic` goes wrong.
ENDINGS = []


@pytest.mark.parametrize("name", ["pimc", "ismcts"])
@pytest.mark.parametrize(("game", "options", "hand", "moves", "best"), ENDINGS, ids=[e[0] for e in ENDINGS])
def test_search_finds_the_only_good_move(name, game, options, hand, moves, best):
    view = view_from_moves(game, hand, moves, **options)
    world = view.sample(np.random.default_rng(0))
    margins = {card_name(action): margin_after(world, action, 0) for action in view.legal_actions}
    assert view.count_deals() == 1
    assert [card for card in margins if margins[card] == max(margins.values())] == [best]
    assert card_name(fantan.load_agent("heuristic").act(view)) != best
    assert {card_name(fantan.load_agent(name, seed).act(view)) for seed in range(5)} == {best}
    assert card_name(advise(view, 10)[0].action) == best


@pytest.mark.parametrize("name", ["pimc:worlds=48", "ismcts:iterations=150"])
def test_search_beats_the_heuristic_that_it_rolls_out_with(name):
    assert fantan.match(name, "heuristic", "no_queens", deals=50, seed=1).margin_ci95[0] > 0.5


@kernel
def _distinct(state, favourite):
    return distinct_actions(state, favourite)


@pytest.mark.parametrize(
    ("game", "moves", "favourite", "kept"),
    [
        ("grand", "", "2C", "AC 2C 5C 2D"),
        ("grand", "", "QC", "2C 5C QC 2D"),
        ("no_queens", "", "2C", "AC 2C 5C JC QC 2D"),
        ("grand", "4C", "2C", "AC 2C 5C"),  # the four lies in this trick, between the three and the five
    ],
)
def test_only_cards_that_do_the_same_are_merged(game, moves, favourite, kept):
    view = view_from_moves(game, "2C 3C 5C JC QC KC AC 2D 3D 4D 5D 6D 7D", moves)
    assert names_in(_distinct(known_state(view), parse_card(favourite))) == kept.split()


@pytest.mark.parametrize("setting", ["pimc:worlds", "ismcts:iterations"])
@pytest.mark.parametrize("budget", ["0", "-1", "1000001", "1.5", "many", ""])
def test_a_budget_out_of_range_is_refused(setting, budget):
    with pytest.raises(ValueError, match="must be a whole number from 1 to 1,000,000"):
        fantan.load_agent(f"{setting}={budget}")


@pytest.mark.parametrize("name", QUICK)
def test_search_needs_the_turn(name):
    game = fantan.new_game("grand", seed=1)
    with pytest.raises(ValueError, match="is not to move"):
        fantan.load_agent(name).act(game.view((game.current_player + 1) % 4))
