import pytest

from fantan.arena.attack import search_attack
from fantan.arena.exploitability import nash_conv


@pytest.mark.parametrize(
    ("agent", "game"),
    [("heuristic", "exact_domino_small"), ("random", "exact_domino_small"), ("random", "exact_tricks_small")],
)
def test_the_search_finds_much_of_the_exact_gain_and_no_more(agent, game):
    exact = nash_conv(agent, game).gains[0]
    found = search_attack(agent, game, deals=160, effort=200)
    assert exact / 4 < found.lower_bound <= exact


def test_a_network_is_attacked_through_all_the_rounds_and_a_seed_repeats_it():
    first, second = (
        search_attack("champion", "femkamp", 5, order="grand,fan_tan", deals=2, effort=1) for _ in "12"
    )
    assert first == second and first.gain != 0
