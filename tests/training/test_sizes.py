"""A long run picks larger sizes, and stored work keeps those that it began with."""

import pytest

import fantan
from fantan.training.catalogue import ALGORITHMS
from fantan.training.checkpoint import read_checkpoint
from tests.training.common import interrupt_at, tiny
from tests.training.experiment.common import experiment_file

NO_SIZES = dict.fromkeys(("tables", "n_steps", "batch_size"))


def sizes(config):
    return config.tables, config.batch_size, config.learning_rate


@pytest.mark.slow
def test_a_run_that_is_made_long_keeps_its_sizes(tmp_path):
    short, long = (tiny(steps=steps, **NO_SIZES) for steps in (1, 10**7))
    fantan.train(short, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fantan.train(long, tmp_path, True, interrupt_at(2 * short.tables * short.n_steps))
    assert sizes(read_checkpoint(tmp_path).config) == sizes(short) != sizes(long)


@pytest.mark.slow
def test_an_experiment_gives_an_added_seed_or_method_the_sizes_that_it_began_with(tmp_path, monkeypatch):
    out, entry = tmp_path / "out", ALGORITHMS["ppo"]
    fantan.experiment(experiment_file(tmp_path, "[methods.old]\n", [1, 2], **NO_SIZES), out)
    always = entry.for_long_runs[0]._replace(steps=1)  # as if it had been begun before there were such sizes
    monkeypatch.setitem(ALGORITHMS, "ppo", entry._replace(for_long_runs=(always,)))
    methods = "[methods.old]\n[methods.new]\nent_coef = 0\n"
    fantan.experiment(experiment_file(tmp_path, methods, [1, 3], **NO_SIZES), out, resume=True)
    first, added, new = (
        sizes(read_checkpoint(out / "runs/no_queens" / run).config) for run in ("old-1", "old-3", "new-3")
    )
    assert first == added == new
