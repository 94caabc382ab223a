import pytest

import fantan
from fantan.arena.exploitability import nash_conv
from fantan.support.errors import InputError
from fantan.training.best_response import best_response

pytestmark = pytest.mark.slow

GAME = {"game": "sjuan", "players": 2, "suits": 1, "ranks": 5, "free_passes": 4, "scoring": "points"}


class Copycat:
    """The heuristic with a planted weakness: if the other seat begins with a pass, it passes while it may."""

    def __init__(self):
        self.sound = fantan.load_agent("heuristic")

    def act(self, view):
        if fantan.PASS in view.legal_actions and (1 - view.seat, fantan.PASS) in view.history[:2]:
            return fantan.PASS
        return self.sound.act(view)


def test_the_best_response_finds_a_planted_weakness():
    """It finds all of it, so at one seed in forty a true 95% interval lies wholly above the exact gain."""
    found = best_response(f"{__name__}:Copycat", **GAME, steps=130_000, deals=1000, threads=1, seed=0)
    most_without_it, most = (nash_conv(agent, **GAME).nash_conv / 2 for agent in ("heuristic", Copycat()))
    assert most_without_it < found.lower_bound <= most
    assert found.gain > 0.8 * most


def test_an_agent_must_have_a_name():
    with pytest.raises(InputError, match="by name"):
        best_response(Copycat(), **GAME)


@pytest.mark.parametrize("agent", ["champion-v1", "champion"])
def test_a_best_response_that_starts_from_the_agent_is_at_once_its_equal(agent):
    settings = {"game": "no_queens", "steps": 1, "deals": 40, "threads": 1, "seed": 0}
    assert best_response(agent, **settings, init=agent).gain > -0.3
    assert agent == "champion" or best_response(agent, **settings).gain_ci95[1] < -1
