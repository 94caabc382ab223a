import pytest

import fantan
from fantan.arena.attack import measured_gain, search_attack
from fantan.arena.exploitability import nash_conv

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("agent", "game", "deals"),
    [
        ("heuristic", "exact_domino_small", 2500),  # its gain is small beside the luck of a deal
        ("random", "exact_domino_small", 160),
        ("random", "exact_tricks_small", 160),
    ],
)
def test_the_search_finds_much_of_the_exact_gain_and_no_more(agent, game, deals):
    exact = nash_conv(agent, game).gains[0]
    found = search_attack(agent, game, deals=deals, effort=200, seed=0)
    assert exact / 4 < found.lower_bound <= exact


def test_a_network_is_attacked_through_all_the_rounds_and_a_seed_repeats_it():
    first, second = (
        search_attack("champion-v1", "femkamp", 5, order="grand,fan_tan", deals=2, effort=1, seed=0)
        for _ in "12"
    )
    assert first == second and first.gain != 0


def test_an_attack_meets_none_of_the_deals_that_its_seed_gives_elsewhere():
    class Watcher:
        def act(self, view):
            if len(view.hand) == 13:
                hands.add(tuple(view.hand))
            return view.legal_actions[0]

    hands = set()
    fantan.match(Watcher(), "random", "no_queens", deals=10, seed=3)
    usual, hands = hands, set()
    measured_gain(Watcher(), "random", fantan.load_rules("no_queens"), 10, 3, None)
    assert len(usual) == len(hands) == 40 and not usual & hands
