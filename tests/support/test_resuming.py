"""The one way in which stored work is claimed, read and compared."""

import json

import pytest

from fantan.support.errors import InputError
from fantan.support.resuming import Place, differences, read_description


@pytest.fixture(params=["folder", "file"])
def place(request, tmp_path):
    path = tmp_path / "work"
    return Place("experiment", path, path / "plan.json" if request.param == "folder" else path)


def test_work_is_begun_once_and_then_only_resumed(place):
    with pytest.raises(InputError, match="leave out --resume"), place.claimed(resume=True):
        pass
    with place.claimed(resume=False) as is_resumed:
        assert not is_resumed
        place.description.write_text("{}")
    with pytest.raises(InputError, match="add --resume"), place.claimed(resume=False):
        pass
    with place.claimed(resume=True) as is_resumed:
        assert is_resumed


def test_a_place_is_one_runs_at_a_time_and_unused_it_leaves_nothing(place, tmp_path):
    with place.claimed(False), pytest.raises(InputError, match="another run"), place.claimed(False):
        pass
    assert not any(tmp_path.iterdir())


def test_what_is_someone_elses_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for path, description, cause in [
        (tmp_path, tmp_path / "plan.json", "not empty"),
        (tmp_path / "notes.txt", tmp_path / "notes.txt" / "plan.json", "not a folder"),
        (tmp_path, tmp_path, "not a file"),
    ]:
        for resume in (False, True):
            with pytest.raises(InputError, match=cause):
                Place("run", path, description).check(resume)


def test_differences_are_named_and_a_missing_setting_has_its_default(place):
    stored = {"width": 8, "loss": "sha256:a"}
    place.require_same(differences(stored, stored | {"optimizer": "muon"}, {"optimizer": "muon"}))
    asked = {"width": 9, "loss": "sha256:b", "optimizer": "adam"}
    named = "width was 8 and is now 9; loss has changed, .*; optimizer was 'muon' and is now 'adam'"
    with pytest.raises(InputError, match=named):
        place.require_same(differences(stored, asked, {"optimizer": "muon"}))


def read(path):
    migrations = {1: lambda old: {"deals": old["games"] // 2}, 3: lambda old: old | {"seed": 0}}
    return read_description(path, 4, lambda new: (int(new["deals"]), new["seed"]), migrations)


@pytest.mark.parametrize(
    "stored", [{"format": 1, "games": 10}, {"format": 2, "deals": 5}, {"format": 4, "deals": 5, "seed": 0}]
)
def test_an_old_description_is_migrated(tmp_path, stored):
    (tmp_path / "plan.json").write_text(json.dumps(stored))
    assert read(tmp_path / "plan.json") == (5, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 5}', "upgrade"),
        *((text, "damaged") for text in ("", "[]", '{"format": 1}', '{"format": 2, "deals": 1e999}')),
        pytest.param("[" * 100_000, "damaged", id="deep"),
    ],
)
def test_a_description_that_cannot_be_read_is_named(tmp_path, text, cause):
    (tmp_path / "plan.json").write_text(text)
    with pytest.raises(InputError, match=rf"plan\.json.*{cause}"):
        read(tmp_path / "plan.json")
