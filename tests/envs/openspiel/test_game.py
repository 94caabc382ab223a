import copy
import pickle
import subprocess
import sys
from collections import Counter, defaultdict
from math import comb, factorial

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, exploitability, ismcts, mcts
from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation
from scipy.stats import chisquare

import fantan
from fantan.envs.openspiel.game import load_game
from fantan.support.errors import InputError
from tests.common import HEARTS, rules_id
from tests.envs.common import ALL_RULE_SETS, every_rule_set

SMALL_GAMES = {
    "domino": {"game": "domino", "suits": 2, "ranks": 3, "hand_size": 2},
    "uneven hands": {"game": "fan_tan", "players": 3, "suits": 1, "ranks": 5},
    "free passes": {"game": "domino", "suits": 1, "ranks": 3, "free_passes": 1, "scoring": "pot"},
    "gifts": {"game": "sjuan", "players": 3, "suits": 2, "ranks": 3, "stuck": "ask", "opening": "7H"},
    "contract": {"game": "tricks", "players": 3, "suits": 2, "ranks": 3, "trick_points": 1, "trump": "S"},
}


def step_randomly(state, rng):
    if state.is_chance_node():
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        state.apply_action(rng.choice(outcomes, p=chances))
    else:
        state.apply_action(rng.choice(state.legal_actions()))


def random_states(game, rng):
    """Every state of one random game, the last too."""
    state = game.new_initial_state()
    yield state.clone()
    while not state.is_terminal():
        step_randomly(state, rng)
        yield state.clone()


def all_states(state, chance=1.0):
    """Every state from here on, with the chance of its cards."""
    yield state, chance
    branches = state.chance_outcomes() if state.is_chance_node() else [(a, 1) for a in state.legal_actions()]
    for action, share in branches:
        yield from all_states(state.child(action), chance * share)


def state_after(game, *actions):
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(fantan.parse_card(action))
    return state


@pytest.mark.parametrize(("index", "rules"), list(enumerate(ALL_RULE_SETS)), ids=map(rules_id, ALL_RULE_SETS))
@pytest.mark.slow
def test_random_sim_test_passes(index, rules):
    game = load_game(**rules, reward=("margin", "points", "win")[index % 3])
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False, mask_test=False)


@every_rule_set
def test_a_game_s_string_names_its_rules(rules):
    game = load_game(**rules, reward="win")
    again = pyspiel.load_game(str(game))
    assert (again.rules, again.reward) == (rules, "win")


@pytest.mark.parametrize("name", fantan.GAMES)
def test_every_game_is_registered_with_our_defaults(name):
    game = pyspiel.load_game(f"fantan_{name}")
    assert game.rules == fantan.Rules(name)
    assert game.get_type().utility == pyspiel.GameType.Utility.ZERO_SUM


def test_parameters_are_rule_options():
    game = pyspiel.load_game("fantan_femkamp(players=3,order=grand;Damer,points.queen=5)")
    assert game.rules == fantan.Rules("femkamp", 3, order=["grand", "no_queens"], points={"queen": 5})
    assert pyspiel.load_game("fantan_domino_fan_tan", {"suits": 2}).rules.hand_size == 7


@every_rule_set
@pytest.mark.slow
def test_a_game_goes_as_in_the_engine_and_resamples_anywhere(rules):
    rng = np.random.default_rng(1)
    game = load_game(**rules, reward="points")
    states = list(random_states(game, rng))

    deals = [
        {part: round[part] for part in ("dealer", "hands", "stock")}
        for round in states[-1]._node.game.record()["rounds"]
    ]
    engine = fantan.new_game(**rules, deals=deals)
    for state, move in zip(states, states[-1].history(), strict=False):
        if not state.is_chance_node():
            seat = state.current_player()
            assert state.view(seat) == engine.view(engine.current_player)
            assert state.legal_actions() == engine.legal_actions()
            engine.apply(move)
    assert engine.is_over
    assert states[-1].returns() == [-score for score in engine.scores]

    for index in [0, 2, -1, *rng.integers(len(states), size=3)]:
        state, seat = states[index], int(rng.integers(rules.players))
        twin = state.resample_from_infostate(seat, rng.random)
        assert twin.current_player() == state.current_player()
        assert twin.information_state_string(seat) == state.information_state_string(seat)
        assert twin.information_state_tensor(seat) == state.information_state_tensor(seat)
        assert twin.observation_string(seat) == state.observation_string(seat)
        assert str(state_after(game, *twin.history())) == str(twin)


@pytest.mark.parametrize(
    ("options", "deals"),
    [
        ({"game": "fan_tan", "players": 3, "suits": 1, "ranks": 7}, 3 * factorial(7) // (6 * 2 * 2)),
        ({"game": "domino", "suits": 1, "ranks": 7, "hand_size": 2}, 2 * comb(7, 2) * comb(5, 2)),
    ],
)
def test_each_deal_has_one_history_and_the_same_chance(options, deals):
    def dealt(state, chance):
        if not state.is_chance_node():
            return [(str(state), chance)]
        return [deal for card, p in state.chance_outcomes() for deal in dealt(state.child(card), chance * p)]

    texts, chances = zip(*dealt(load_game(**options).new_initial_state(), 1.0), strict=True)
    assert len(set(texts)) == len(texts) == deals
    assert chances == pytest.approx([1 / deals] * deals)


def test_a_draw_is_chosen_by_chance_and_seen_by_one_seat():
    game = load_game("domino", suits=1, ranks=7, hand_size=2)
    state = state_after(game, 1, "4H", "5H", "6H", "7H", "pass")
    assert state.chance_outcomes() == [(fantan.parse_card(card), 1 / 3) for card in ("8H", "9H", "TH")]
    assert state.action_to_string(33) == "Draw 8H"
    one, other = state.child(33), state.child(34)
    assert one.view(0).draws == (33,)
    assert one.information_state_string(0) != other.information_state_string(0)
    assert one.information_state_string(1) == other.information_state_string(1)


def test_a_gift_is_seen_by_its_two_seats_alone():
    game = load_game("ristiseiska")
    states = list(random_states(game, np.random.default_rng(0)))
    turns = [(state, state.view(0)) for state in states if state.current_player() >= 0]
    asked = [(state, view) for state, view in turns if view.asking is not None]
    for state, view in asked[:4]:
        cards = state.legal_actions()[:2]
        assert state.action_to_string(cards[0]) == f"Give {fantan.card_name(cards[0])}"
        assert state.string_to_action(state.action_to_string(cards[1])) == cards[1]
        one, other = map(state.child, cards)
        for seat in range(4):
            for sight in (
                "information_state_string",
                "information_state_tensor",
                "observation_string",
                "observation_tensor",
            ):
                differs = getattr(one, sight)(seat) != getattr(other, sight)(seat)
                assert differs == (seat in (view.current_player, view.asking))
    assert asked
    assert {state.action_to_string(fantan.PASS) for state, view in turns if view.is_extra_turn} == {"Decline"}


def test_a_seat_remembers_a_gift_that_has_since_been_played():
    game = load_game("sjuan", 2, suits=1, ranks=5, stuck="ask")
    tensors = defaultdict(set)
    for state, _ in all_states(game.new_initial_state()):
        tensors[tuple(state.information_state_tensor(0))].add(state.information_state_string(0))
    assert {len(strings) for tensor, strings in tensors.items() if any(tensor[3:])} == {1}


def test_presets_and_the_layout_v1():
    assert load_game("hearts").rules == HEARTS
    for game in (load_game("grand", layout="v1"), load_game("hearts")):
        state = list(random_states(game, np.random.default_rng(2)))[-9]
        assert state.observation_tensor(1) == [0, 1, 0, 0, 0, *state.view(1).observation("v1")]
        for twin in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
            assert twin.observation_tensor_size() == game.observation_tensor_size()
    with pytest.raises(InputError, match="v0 cannot show stuck=ask"):
        pyspiel.load_game("fantan_sjuan(stuck=ask,layout=v0)")


@pytest.mark.parametrize("options", SMALL_GAMES.values(), ids=SMALL_GAMES)
@pytest.mark.slow
def test_information_states_have_perfect_recall_and_tensors_say_the_same(options):
    game = load_game(**options)
    recall, glance = make_observation(game, INFO_STATE_OBS_TYPE), make_observation(game)
    pairs = {recall: set(), glance: set()}
    pasts = defaultdict(set)

    def visit(state, past):
        seat = state.current_player()
        if seat >= 0:
            pasts[state.information_state_string()].add(past[seat])
            for observer, seen in pairs.items():
                observer.set_from(state, seat)
                seen.add((observer.string_from(state, seat), observer.tensor.tobytes()))
        for action in state.legal_actions():
            step = ((state.information_state_string(), action),) if seat >= 0 else ()
            visit(state.child(action), [mine + step * (who == seat) for who, mine in enumerate(past)])

    visit(game.new_initial_state(), [()] * game.num_players())
    assert {len(histories) for histories in pasts.values()} == {1}
    for seen in pairs.values():
        strings, tensors = zip(*seen, strict=True)
        assert len(set(strings)) == len(set(tensors)) == len(seen) > 10


def test_a_seat_remembers_earlier_rounds_that_left_the_same_totals():
    game = load_game("femkamp", 3, order=["no_tricks", "grand"], points={"trick": 0})
    ends = []
    for pick in (min, max):
        state = game.new_initial_state()
        while state.is_chance_node() or state.view(0).round_index == 0:
            state.apply_action((min if state.is_chance_node() else pick)(state.legal_actions()))
        ends.append(state)
    assert ends[0].view(0).key() == ends[1].view(0).key()
    assert ends[0].observation_tensor(0) == ends[1].observation_tensor(0)
    assert ends[0].information_state_string(0) != ends[1].information_state_string(0)
    assert ends[0].information_state_tensor(0) != ends[1].information_state_tensor(0)


def test_the_observation_is_the_environments():
    game = load_game("femkamp")
    state = list(random_states(game, np.random.default_rng(2)))[-9]
    assert state.observation_tensor(1) == [0, 1, 0, 0, 0, *state.view(1).observation()]
    observer = make_observation(game)
    observer.set_from(state, 1)
    assert tuple(np.flatnonzero(observer.dict["hand"])) == state.view(1).hand


@pytest.mark.parametrize(
    "moves",
    [("pass", "9H", "7H", "pass"), ("pass", "9H", "7H", "pass", "8H")],
    ids=["before a draw", "after it"],
)
def test_resampling_follows_the_tree_s_own_chances(moves):
    game = load_game("domino", suits=1, ranks=7, hand_size=2)
    state = state_after(game, 0, "7H", "TH", "4H", "5H", *moves)
    expected = {
        other.history_str(): chance
        for other, chance in all_states(state_after(game, 0, "7H", "TH"))
        if other.information_state_string(0) == state.information_state_string(0)
    }
    rng = np.random.default_rng(3)
    seen = Counter(state.resample_from_infostate(0, rng.random).history_str() for _ in range(400))
    assert seen.keys() == expected.keys() and len(seen) > 1
    shares = np.array([expected[history] for history in seen])
    assert chisquare(list(seen.values()), 400 * shares / shares.sum()).pvalue > 1e-4


def test_a_resample_owes_nothing_to_hidden_cards_even_of_earlier_rounds():
    game = load_game("femkamp", 5, order=["fan_tan", "fan_tan", "grand"])
    rng = np.random.default_rng(4)
    state = list(random_states(game, rng))[-30]
    twins = [state.resample_from_infostate(0, rng.random) for _ in range(6)]
    assert len({str(twin).split("grand")[0] for twin in twins}) > 1
    again = {str(twin.resample_from_infostate(0, np.random.default_rng(5).random)) for twin in twins}
    assert len(again) == 1


@pytest.mark.parametrize("name", [*fantan.GAMES, "hearts", "ristiseiska"])
@pytest.mark.slow
def test_openspiel_s_ismcts_plays(name):
    game = load_game(name)
    seeded = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, seeded), 2.0, 6, random_state=seeded)
    choices = (
        state
        for state in random_states(game, np.random.default_rng(6))
        if not state.is_chance_node() and len(state.legal_actions()) > 1
    )
    state = next(choices)
    assert bot.step(state) in state.legal_actions()


@pytest.mark.slow
def test_openspiel_s_cfr_converges():
    game = load_game("fan_tan", 2, suits=2, ranks=3)
    solver = cfr.CFRPlusSolver(game)
    at_first = exploitability.nash_conv(game, solver.average_policy())
    for _ in range(10):
        solver.evaluate_and_update_policy()
    assert 2 * exploitability.exploitability(game, solver.average_policy()) < at_first / 10


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))])
def test_copies_play_on_alike_and_apart(duplicate):
    state = list(random_states(load_game("femkamp", reward="win"), np.random.default_rng(7)))[150]
    twin, before = duplicate(state), str(state)
    for each in (twin, state):
        assert str(each) == before
        rng = np.random.default_rng(8)
        while not each.is_terminal():
            step_randomly(each, rng)
    assert (twin.history(), twin.returns()) == (state.history(), state.returns())
    assert sum(twin.returns()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("before", "action"),
    [
        ((), 2),
        ((1,), 0),
        ((1, "5H"), 29),
        ((1, "4H", "5H", "6H", "7H"), 32),
        ((0, "4H", "5H", "6H", "7H"), 52),
    ],
)
def test_an_illegal_action_is_refused_and_changes_nothing(before, action):
    state = state_after(load_game("domino", suits=1, ranks=7, hand_size=2), *before)
    text, history = str(state), state.history()
    with pytest.raises(fantan.IllegalMove):
        state.apply_action(action)
    assert (str(state), state.history()) == (text, history)


def test_bad_input_is_explained():
    with pytest.raises(InputError, match="players"):
        pyspiel.load_game("fantan_grand(players=6)")
    with pytest.raises(InputError, match="margin"):
        load_game("grand", reward="margins")
    with pytest.raises(InputError, match="chance is to move"):
        load_game("grand").new_initial_state().view(0)
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    assert make_observation(load_game("grand"), public) is None


@pytest.mark.parametrize("seat", [-1, 4])
def test_only_a_seat_has_knowledge(seat):
    game = load_game("grand")
    states = list(random_states(game, np.random.default_rng(9)))
    for state in (states[0], states[-5]):
        with pytest.raises(InputError, match="seat"):
            state.resample_from_infostate(seat, lambda: 0.5)
        for observer in (make_observation(game), make_observation(game, INFO_STATE_OBS_TYPE)):
            for observe in (observer.set_from, observer.string_from):
                with pytest.raises(InputError, match="seat"):
                    observe(state, seat)


@pytest.mark.slow
def test_a_program_ends_cleanly_and_a_missing_extra_is_named():
    program = """
import sys
sys.modules["pyspiel"] = None
try:
    import fantan.envs.openspiel
except ImportError as error:
    print(error)
del sys.modules["pyspiel"]
import fantan.envs.openspiel
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "'openspiel' extra" in done.stdout


def test_a_parameter_with_no_effect_gets_a_warning():
    with pytest.warns(UserWarning, match="points.queen has no effect") as caught:
        pyspiel.load_game("fantan_no_clubs(points.queen=13)")
    assert len(caught) == 1
