"""What may change when an experiment is resumed, and what may not."""

import shutil

import pytest

import fantan
from fantan.support.locks import holding
from tests.arena.common import class_file, refusal
from tests.training.experiment.common import SHARED, TWO_METHODS, experiment_file, stored

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_pictures")]


def test_seeds_methods_and_games_can_be_added_and_no_stored_result_changes(first, tmp_path):
    out = shutil.copytree(first[0], tmp_path / "out")
    before = stored(out)
    more = experiment_file(tmp_path, "[methods.ppo]\n[methods.PPO]\nblocks = 2\n", seeds=[2, 3])
    results = fantan.experiment(more, out, resume=True)
    assert [each.method for each in results.methods] == ["ppo", "PPO"]
    assert results.methods[0].values[0] == first[1]["methods"][0]["margins"][1]
    assert len(stored(out)) == 7 and before.items() <= stored(out).items()

    wider = experiment_file(tmp_path, "games = ['no_queens', 'grand']\n[methods.ppo]\n")
    results = fantan.experiment(wider, out, resume=True)
    assert (
        results.methods[0].iqm
        and list(results.games[0].methods[0].values) == first[1]["methods"][0]["margins"]
    )
    left_out_and_changed = experiment_file(tmp_path, "games = ['no_queens', 'grand']\n[methods.slow]\n")
    assert "'slow', learning_rate was" in refusal(
        "experiment", left_out_and_changed, "--out", out, "--resume"
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rest": TWO_METHODS + "blocks = 2"}, "blocks"),
        ({"steps": 1024}, "steps"),
        ({"precision": "float32"}, "precision"),
        ({"threads": 2}, "threads"),
        ({"device": "cuda"}, "device"),
        ({"opponents": ["random"], "evaluate_against": "heuristic"}, "opponent 1"),
        ({"deals": 7}, "6 deals"),
        ({"game": "grand"}, "'no_queens'"),
        ({"rest": "[methods.new]", "evaluate_against": "random"}, "evaluate_against"),
    ],
)
def test_a_change_is_refused(first, tmp_path, changes, cause):
    before = (first[0] / "experiment-plan.json").read_bytes()
    message = refusal("experiment", experiment_file(tmp_path, **changes), "--out", first[0], "--resume")
    assert cause in message.partition("cannot resume")[2]
    assert (first[0] / "experiment-plan.json").read_bytes() == before


def test_a_folder_or_an_output_that_would_lose_something_is_refused(first, tmp_path):
    path, out = experiment_file(tmp_path), first[0]
    assert "add --resume" in refusal("experiment", path, "--out", out)
    assert "holds no experiment" in refusal("experiment", path, "--out", tmp_path, "--resume")
    assert "no folder" in refusal("experiment", path, "--out", tmp_path / "new", "--resume")
    with holding(out):
        assert "another run is using" in refusal("experiment", path, "--out", out, "--resume")
    for target in (path, out / "experiment-plan.json", out / "runs/no_queens/ppo-1.json", tmp_path / "no/x"):
        assert str(target) in refusal("experiment", path, "--out", out, "--resume", "--json", target)
    assert ".png" in refusal("experiment", path, "--out", tmp_path / "new", "--plot", tmp_path / "x.gif")
    assert not (tmp_path / "new").exists()


class Weighted:
    def __init__(self, weight):
        self.weight = weight

    def __call__(self, batch):
        return self.weight * batch.log_probs.clamp(-1, 1).mean()


def test_an_object_with_another_attribute_is_another_method(tmp_path):
    config = SHARED | {"seeds": [1, 2], "steps": 256, "evaluations": 1}
    first = fantan.experiment(config | {"loss": Weighted(0.1)}, tmp_path)
    assert fantan.experiment(config | {"loss": Weighted(0.1)}, tmp_path, resume=True).methods == first.methods
    with pytest.raises(fantan.InputError, match="loss has changed"):
        fantan.experiment(config | {"loss": Weighted(0.2)}, tmp_path, resume=True)


READER = """
class Bot:
    def __init__(self, table):
        self.place = int(open(table).read())
    def act(self, view):
        return view.legal_actions[self.place]
"""


@pytest.mark.filterwarnings("ignore:a run failed")
def test_a_file_that_an_opponent_reads_may_not_change_in_or_between_sittings(tmp_path):
    def edit(line):
        if line.startswith("1 of"):
            table.write_text("-1")

    (table := tmp_path / "table.txt").write_text("0")
    config = SHARED | {"seeds": [1, 2], "steps": 256, "evaluations": 1, "evaluate_against": "random"}
    config["opponents"] = [f"{class_file(tmp_path / 'bot', READER)}:table={table}"]
    for resume, log in ((False, edit), (True, None)):
        with pytest.raises(fantan.InputError, match=r"table\.txt"):
            fantan.experiment(config, tmp_path / "out", resume, log=log)
    assert stored(tmp_path / "out").keys() == {"default-1"}
