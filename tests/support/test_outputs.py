"""An output replaces only an earlier output that is unchanged."""

import os
from pathlib import Path

import pytest

from fantan.support.errors import InputError
from fantan.support.files import append_line, replacing
from fantan.support.outputs import as_output, check_outputs, open_output, save_output
from tests.platforms import needs_links


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_kept(name, **kind):
    before = Path(name).read_bytes()
    with pytest.raises(InputError, match=f"{name} holds other work"):
        save_output(name, "report", **kind)
    assert Path(name).read_bytes() == before


def test_an_output_replaces_an_earlier_one_or_an_empty_file(here):
    Path("a.json").touch()
    save_output("a.json", "first")
    with as_output(here / "a.json"), replacing("a.json") as file:
        file.write(b"second")
    save_output("a.json", "third")
    assert [(path.name, path.read_text()) for path in here.iterdir()] == [("a.json", "third")]


@pytest.mark.parametrize("name", ["bot.py", "result.json", "mine.jsonl", "evening.csv", "notes"])
def test_any_other_file_is_kept(name):
    Path(name).write_text("work")
    assert_kept(name)
    save_output(name, "work")  # which loses nothing, and does not make the file ours
    assert_kept(name)


def test_an_output_that_was_changed_is_kept():
    save_output("games.jsonl", "a match\n")
    append_line("games.jsonl", "a person")
    assert_kept("games.jsonl")
    save_output("table.csv", "1,2")
    Path("table.csv").write_text("1,3")
    os.utime("table.csv", (0, 0))
    assert_kept("table.csv")


@pytest.mark.parametrize("earlier", ["", "a match\n"])
def test_work_that_is_saved_while_an_output_is_written_is_kept(here, earlier):
    if earlier:
        save_output("games.jsonl", earlier)
    with pytest.raises(InputError, match="other work"), open_output("games.jsonl") as file:
        file.write(b"a long tournament\n")
        append_line("games.jsonl", "a person")
    assert [path.read_text() for path in here.iterdir()] == [f"{earlier}a person\n"]


def test_the_notes_on_outputs_go_to_the_cache_folder_that_the_tests_set(tmp_path_factory):
    cache = Path(os.environ["XDG_CACHE_HOME"])
    assert cache.is_relative_to(tmp_path_factory.getbasetemp())
    before = set(cache.glob("fantan/outputs/*"))
    save_output("a.json", "first")
    assert len(set(cache.glob("fantan/outputs/*")) - before) == 1


def test_a_policy_is_replaced_by_a_policy_alone():
    save_output("policy", "first", policy=True)
    assert_kept("policy")
    save_output("policy", "second", policy=True)
    save_output("report", "first")
    assert_kept("report", policy=True)


@needs_links
def test_a_link_leads_to_no_other_work():
    Path("bot.py").write_text("work")
    Path("link.csv").symlink_to("bot.py")
    assert_kept("link.csv")


def test_no_output_replaces_an_input_or_another_output(here):
    save_output("weights.txt", "1")
    Path("sub").mkdir()
    check_outputs("weights.txt", None, os.devnull, os.devnull, inputs=["heuristic", None, "x" * 5000])
    with pytest.raises(InputError, match="is an input"):
        check_outputs("sub/../weights.txt", inputs=[here / "weights.txt"])
    for outputs in (["a", "sub/../a"], ["new/run"], ["new"], ["new/run/plan.json"]):
        with pytest.raises(InputError, match="two outputs"):
            check_outputs(*outputs, folder="new/run", own=["plan.json"])
    check_outputs("new/run/mine.json", "new/mine.json", folder="new/run", own=["plan.json"])
    assert sorted(path.name for path in here.iterdir()) == ["sub", "weights.txt"]


def test_a_file_that_is_added_to_may_exist_but_is_no_other_output_or_input():
    Path("mine.jsonl").write_text("work")
    check_outputs(updated=["mine.jsonl", None])
    with pytest.raises(InputError, match="two outputs"):
        check_outputs("new.jsonl", updated=["new.jsonl"])
    with pytest.raises(InputError, match="is an input"):
        check_outputs(updated=["mine.jsonl"], inputs=["mine.jsonl"])
    with pytest.raises(InputError, match="cannot write"):
        check_outputs(updated=["nowhere/mine.jsonl"])
