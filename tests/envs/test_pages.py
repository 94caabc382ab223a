"""The pages' tables and figures are the code's own."""

import re
from pathlib import Path

import fantan
from fantan import FULL_STATE, OBSERVATION, OBSERVATION_V1
from fantan.envs.batch import MAX_THREADS, TABLES_A_THREAD
from fantan.envs.settings import MAX_TABLES
from fantan.envs.tables.dealing import MAX_REDEALS


def page(name):
    return (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")


def prose_of(text):
    """Without the examples and tables, whose numbers could pass for a stated figure."""
    return re.sub(r"^```(?s:.*?)^```|^\|.*", "", text, flags=re.MULTILINE)


def figures_in(text):
    return {int(figure.replace(",", "")) for figure in re.findall(r"-?\d+(?:,\d{3})*", text)}


def test_the_table_of_fields_is_the_layout():
    text = page("observation.md")
    rows = re.findall(r"^\| `(\w+)` \| (\d+) \| (\d+) \| (-?\d+) [^|]*?(-?\d+) \|", text, re.MULTILINE)
    v0 = len(OBSERVATION)
    assert [(name, *map(int, figures)) for name, *figures in rows] == [
        (name, layout[name].start, size, low, high)
        for layout, first in ((OBSERVATION, 0), (OBSERVATION_V1, v0), (FULL_STATE, v0))
        for name, size, low, high, _ in layout.fields[first:]
    ]
    assert {OBSERVATION.size, FULL_STATE.size} <= figures_in(prose_of(text))


def test_the_stated_limits_and_forfeits_hold():
    stated = figures_in(prose_of(page("environments.md")))
    assert {MAX_TABLES, MAX_THREADS, TABLES_A_THREAD, MAX_REDEALS} <= stated
    for game in ("no_tricks", "fan_tan", "femkamp"):
        env = fantan.make(game, on_illegal="forfeit")
        env.reset()
        env.step(-1)
        assert min(env.rewards.values()) in stated
