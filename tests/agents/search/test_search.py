import zlib

import numpy as np
import pytest

import fantan
from fantan.agents.search import ismcts
from fantan.agents.search.advice import _try_each, advise
from fantan.agents.search.rollouts import distinct_actions
from fantan.agents.search.root import search_each
from fantan.engine.cards import PASS, card_name, names_in, parse_card
from fantan.engine.compile.jit import kernel
from fantan.engine.game import live_state
from fantan.engine.notation.view import view_from_moves
from fantan.engine.view import known_state
from tests.agents.hidden_cards import check_as_an_opponent, check_through_views
from tests.common import RISTISEISKA, RULE_SETS, V1_RULE_SETS, play_randomly, random_rules, rules_id

QUICK = ["pimc:worlds=20", "ismcts:iterations=120"]
DRAWN = [random_rules(np.random.default_rng([15, n]), ("tricks", "sjuan", "fan_tan")) for n in range(12)]
LATE_POINTS = [
    fantan.Rules("tricks", card_points={"KH": 5}, sweep="others"),
    fantan.Rules("tricks", card_points={"K": 1}, trick_points_at={"-2": 3}),
]


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize("rules", RULE_SETS + V1_RULE_SETS + DRAWN, ids=rules_id)
@pytest.mark.slow
def test_search_plays_every_game_whatever_is_hidden(name, rules):
    rng = np.random.default_rng(1)
    game = fantan.new_game(**rules, seed=1)
    while not game.is_over:
        game.apply(check_through_views(name, game, rng))
        play_randomly(game, rng, int(rng.integers(8 * len(rules.rounds))))


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize("rules", RULE_SETS[::2], ids=rules_id)
def test_search_as_an_opponent_plays_the_same_whatever_is_hidden(name, rules):
    check_as_an_opponent(name, rules, seed=1)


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


# In each, one move is best however the unseen cards lie, and `heuristic` makes another.
ENDINGS = [
    (
        "no_tricks",
        {"players": 3},
        "9C JC TS",
        "2S AS 3S 5D 6D 9D AC QC 5C QD 7D 4D JS 7S 4S 5S 6S 8S KS 9S QS 8H 7H 6H JD 8D 8C TH 9H AH 3H 5H 2H "
        "KD AD KH 2C 7C 4C JH KC 4H QH 3C",
        "TS",
    ),
    (
        "no_clubs",
        {"players": 4},
        "3C 8H",
        "7D KD 9D TD 5S KS 9S AS 8D QS 3D 5D 4H 6H TS TH 6S 8S 4S 7S JD 6C 3S 2D AH 3H 9C 7H 6D 2C 5C 4D JS "
        "2S AC AD 5H QH 8C JH 9H 4C TC KH QD",
        "8H",
    ),
    (
        "no_queens",
        {"players": 3},
        "2C JC 9H",
        "9D QD JD TH 3H 7H 6S AS KS 8C 9C 7C TD 5D 6D 5H AH 4H 9S 8S TS 7D AD 4D QC 4C TC KD 8D 3D JS 4S KC "
        "QS 2S JH 3S 7S 2H KH 6H 6C 3C",
        "JC",
    ),
    (  # the two cards touch, so a search that took them for one would keep to `heuristic`'s
        "tricks",
        {
            "players": 3,
            "dealer": 0,
            "suits": 2,
            "ranks": 6,
            "card_points": {"H": 1, "QH": 4, "KH": 8},
            "trick_points_at": {"-1": 3},
        },
        "JH QH",
        "TS QS KS KH 9S TH",
        "QH",
    ),
    ("fan_tan", {"players": 2, "suits": 2, "ranks": 7}, "5H 9H TH 4S 6S 7S", "7H 6H 8H", "7S"),
    (
        "free_fan_tan",
        {"players": 2},
        "6C 8C 3S 6S",
        "9H 9C TH JH 9D TC QH JC QC 9S TD TS KC JD QD KD AD pass KH AH AC 2H 2C 3H 2D 3D 3C 4H JS 5H 4D 6H "
        "5D 4C 7H 6D 8H 7D QS KS AS 5C pass 2S pass 8D pass",
        "6C",
    ),
    ("domino_fan_tan", {"suits": 2, "ranks": 5, "hand_size": 4}, "6H 9H 7S 8S 9S", "pass pass:7S 7H", "7S"),
]


@pytest.mark.parametrize("name", ["pimc", "ismcts"])
@pytest.mark.parametrize(("game", "options", "hand", "moves", "best"), ENDINGS, ids=[e[0] for e in ENDINGS])
def test_search_finds_the_only_good_move(name, game, options, hand, moves, best):
    view = view_from_moves(game, hand, moves, **options)
    rng = np.random.default_rng(0)
    worlds = {str(world.record()): world for world in (view.sample(rng) for _ in range(40))}
    assert len(worlds) == view.count_deals()
    for world in worlds.values():
        margins = {card_name(action): margin_after(world, action, 0) for action in view.legal_actions}
        assert [card for card in margins if margins[card] == max(margins.values())] == [best]
    assert card_name(fantan.load_agent("heuristic").act(view)) != best
    assert {card_name(fantan.load_agent(name, seed).act(view)) for seed in range(5)} == {best}
    assert card_name(advise(view, 100)[0].action) == best


@pytest.mark.parametrize("name", ["pimc:worlds=48", "ismcts:iterations=150"])
def test_search_beats_the_heuristic_that_it_rolls_out_with(name):
    assert fantan.match(name, "heuristic", "no_queens", deals=50, seed=1).margin_ci95[0] > 0.5


def test_the_tree_sees_further_than_one_move():
    moves = "7H 8H 7D 8D 9H pass TH pass 9D TD 6H pass 5H 4H 7S"
    view = view_from_moves("fan_tan", "4D 5D 4S 6S 8S 9S TS", moves, players=2, dealer=1, suits=3, ranks=7)
    world = view.sample(np.random.default_rng(0))
    assert margin_after(world, "8S", 0) > margin_after(world, "6S", 0)
    assert card_name(fantan.load_agent("pimc:worlds=20000", 0).act(view)) == "6S"
    assert card_name(fantan.load_agent("ismcts:iterations=20000", 0).act(view)) == "8S"


def test_the_tree_has_no_node_for_a_gift_between_two_others():
    steps = set()  # who passed and who moved next, counted from the searcher
    for seed in range(6):
        game = fantan.new_game(**RISTISEISKA, seed=seed)
        while len(game.legal_actions()) < 2:
            game.apply(game.legal_actions()[0])
        seat, tree = game.current_player, np.zeros((9000, 7), np.int32)
        known = known_state(game.view(seat))[None]
        search_each(ismcts._search, known, np.array([1]), 4000, tree, np.empty(len(tree)))
        nodes = tree[1 : tree[0, ismcts._NODES]]
        parents = tree[nodes[:, ismcts._PARENT]]
        after_pass = (parents[:, ismcts._LABEL] == PASS) & (nodes[:, ismcts._PARENT] > 0)
        passers, next_actors = ((rows[after_pass, ismcts._ACTOR] - seat) % 4 for rows in (parents, nodes))
        steps |= set(zip(passers.tolist(), next_actors.tolist(), strict=True))
    assert {(0, 3), (1, 0), (2, 3), (3, 0)} <= steps  # the searcher's own gifts, and play going on
    assert not steps & {(2, 1), (3, 2)}


PINNED_GAMES = [("femkamp", 4), ("sjuan", 6), ("free_fan_tan", 3), ("domino_fan_tan", 2)]


@pytest.mark.parametrize(
    ("name", "digests"),
    [
        ("pimc-v1", [1661180198, 658628349, 1010849263, 4007526700]),
        ("ismcts-v1", [354664652, 953738953, 2869334761, 4007526700]),
    ],
)
def test_a_version_never_changes_its_play(name, digests):
    played = []
    for game_name, players in PINNED_GAMES:
        game, agent = fantan.new_game(game_name, players, seed=1), fantan.load_agent(name, seed=1)
        actions = []
        while not game.is_over:
            actions.append(agent.act(game.view(game.current_player)))
            game.apply(actions[-1])
        played.append(zlib.crc32(bytes(actions)))
    assert played == digests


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


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"card_points": {"C": 1}}, "AC 2C 5C 2D"),
        ({"card_points": {"C": 1, "KC": 1, "4D": -3}}, "AC 2C 5C JC KC 2D 4D 5D"),
        ({"card_points": {"Q": 2, "K": 2, "A": 3}, "trump": "D"}, "AC 2C 5C JC QC 2D"),
    ],
)
def test_touching_cards_are_one_only_at_the_same_points(options, kept):
    view = view_from_moves("tricks", "2C 3C 5C JC QC KC AC 2D 3D 4D 5D 6D 7D", "", **options)
    assert names_in(_distinct(known_state(view), parse_card("2C"))) == kept.split()


@pytest.mark.parametrize("rules", [*V1_RULE_SETS[:-1], *LATE_POINTS], ids=rules_id)
def test_a_rollout_gives_the_points_of_playing_on_to_the_very_end(rules):
    """Rollouts stop once nothing is at stake, which must not be before a sweep or a dear last trick."""
    rng, heuristic = np.random.default_rng(3), fantan.load_agent("heuristic")
    for seed in range(5):
        game = play_randomly(fantan.new_game(**rules, seed=seed), rng, 2)
        seat, action = game.current_player, game.legal_actions()[0]
        world, points = live_state(game)[None].copy(), np.empty((1, 1), np.int64)
        _try_each(world, np.array([action]), np.empty_like(world[0]), points)
        game.apply(action)
        while not game.is_over:
            game.apply(heuristic.act(game.view(game.current_player)))
        assert points.item() == game.scores[seat]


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
