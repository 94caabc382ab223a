"""The words above a table of moves."""

import pytest

import fantan
from fantan.agents.search.advice import Advice
from fantan.app.table.ranking import Ranking

VIEW = fantan.view_from_moves("fan_tan", "AC 4C 9C 2D 7D KD 6H 9H QH 3S 7S 8S JS", "7H 8H pass")


@pytest.mark.parametrize(
    ("costs", "conclusion"),
    [
        ([], "Play 7D."),
        ([(1, 0.4), (2, 0)], "Play 7D, which is clearly better than any other move."),
        ([(1, 0.6), (2, 0)], "Play 7D, which is clearly better than 9H. 6H is too close to call."),
        ([(0, 0), (-1, 0.6), (1, 0.6)], "Play 7D. 6H is as good; 9H and 7S are too close to call."),
        ([(-1, 0.4)], "Play 7D. 6H is better on these deals."),
    ],
)
def test_the_conclusion_goes_by_the_95_percent_intervals(costs, conclusion):
    cards = map(fantan.parse_card, ["7D", "6H", "9H", "7S"])
    moves = [Advice(card, 0, 0, *cost) for card, cost in zip(cards, [(0, 0), *costs], strict=False)]
    ranking = Ranking(VIEW, moves, errors_in_95=2)
    assert ranking.conclusion() == conclusion
    assert ("below 0" in ranking.legend()) == any(cost < 0 for cost, _ in costs)
