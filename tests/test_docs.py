"""The manual stays true: its examples run, its links lead somewhere, and its commands exist."""

import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import fantan
from tests.common import run_cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "notebooks/README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    return [code for language, code in FENCE.findall(page.read_text("utf-8")) if language in languages]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=page_id)
def test_the_python_examples_run(page, tmp_path):
    """A page's `python` blocks run in order as one script. A `py` block is a fragment."""
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    result = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_commands_use_real_flags(page):
    for line in "".join(blocks(page, "sh", "bash", "console")).replace("\\\n", " ").splitlines():
        if command := re.match(r"(?:\$ )?(?:\.venv/bin/)?fantan (\w+)(.*)", line):
            status, help_text, _ = run_cli(command[1], "--help")
            flags = {word for word in shlex.split(command[2], comments=True) if word.startswith("--")}
            assert status == 0, line
            assert flags <= set(re.findall(r"--[\w-]+", help_text)), line


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text("utf-8"))
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_names_and_files_exist(page):
    text = page.read_text("utf-8")
    for name in set(re.findall(r"`(fantan(?:\.\w+)+)", text)):
        pkgutil.resolve_name(name)
    folders = "agents|app|arena|benchmarks|configs|engine|envs|examples|scripts|tests|training"
    files = re.findall(rf"`(?:python )?((?:{folders})/[\w/.-]*)", text)
    assert [file for file in files if not (ROOT / file).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_citation_is_of_this_release():
    assert f"version: {fantan.__version__}" in (ROOT / "CITATION.cff").read_text("utf-8").splitlines()
