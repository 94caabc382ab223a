"""The names that `import fantan` promises. One may be added here, and none taken away."""

import sys
from pathlib import Path

import pytest

import fantan

CORE = {
    *("new_game", "Game", "View", "Rules", "GAMES", "PASS", "card_name", "parse_card", "view_from_moves"),
    *("make", "make_batch", "OBSERVATION", "FULL_STATE", "render_text", "render_image"),
    *("Agent", "load_agent", "advise", "TrainConfig"),
    *("make_self_play", "seat_advantages", "suit_features"),
    *("match", "tournament", "compare", "ladder", "MatchResult", "Results", "solve"),
    *("load_rules", "read_records", "replay_record", "export_records", "review"),
    *("TextAgent", "prompt_for", "parse_reply"),
    *("InputError", "IllegalMove", "BotFault"),
    *("HIDDEN", "OBSERVATION_V1", "FULL_STATE_V1", "unpack", "export_model", "check"),
}
WITH_THE_TRAIN_EXTRA = {"train", "experiment", "make_vec_env", "agent_from_model", "save_policy"}
WITH_THE_TRAIN_EXTRA |= {"Muon", "SuitActor", "SuitCritic", "masked_log_probs"}
WITH_THE_TRAIN_EXTRA |= {"agent_from_network", "torch_network"}


def test_a_star_import_gives_the_names_that_need_no_extra():
    names = {}
    exec("from fantan import *", names)
    assert names.keys() - {"__builtins__"} >= CORE
    assert not names.keys() & WITH_THE_TRAIN_EXTRA


@pytest.mark.slow
def test_type_checkers_see_the_very_objects_that_programs_get():
    declared = {"__package__": "fantan"}
    exec(Path(fantan.__file__).with_suffix(".pyi").read_text(encoding="utf-8"), declared)
    names = {name for name in declared if not name.startswith("__")}
    assert names == {*fantan.__all__, *WITH_THE_TRAIN_EXTRA}
    for name in names:
        assert getattr(fantan, name) is declared[name]


@pytest.mark.parametrize("name", sorted(WITH_THE_TRAIN_EXTRA))
def test_a_name_whose_extra_is_missing_says_how_to_get_it(name, monkeypatch):
    monkeypatch.delitem(vars(fantan), name, raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"needs torch, from the 'train' extra: run pip install"):
        getattr(fantan, name)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="new_gaem"):
        _ = fantan.new_gaem
