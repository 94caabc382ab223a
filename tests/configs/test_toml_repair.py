"""A config that is not quite TOML is mended, and its strings stay as they are."""

import tomllib

import numpy as np
import pytest

from fantan.configs.reading import RulesFile, load_config
from fantan.configs.toml_text import TomlFile
from fantan.support.errors import InputError

SCRAPS = [
    *("queen = five points", "“½” – ‘x’", "# no remark", "[rules]", "{[", "." * 20, "a\u00a0b", "True"),
    *("\n", "\n", "\n  ", " ", "=", ",", "'", '"', "''", '""', "\\\\", '\\"', "\\\n", "0,02", "1.000"),
]


def values(tmp_path, text):
    (tmp_path / "ours.toml").write_text(text, encoding="utf-8")
    return TomlFile(tmp_path / "ours.toml").values


@pytest.mark.parametrize("quotes", ['"', "'", '"""', "'''"])
def test_no_kind_of_string_is_changed(tmp_path, quotes):
    rng = np.random.default_rng(0)
    tried = 0
    for _ in range(250):
        string = quotes + "".join(SCRAPS[n] for n in rng.integers(len(SCRAPS), size=5)) + quotes
        try:
            (meant,) = tomllib.loads(f"text = [{string}]")["text"]
        except ValueError:
            continue
        typed = f"game = sjuan\ntext = {string}\nmy text\u00a0= {string} # Ola's\nlist = [bare, {string}]"
        assert values(tmp_path, typed) == {
            "game": "sjuan",
            "text": meant,
            "my text": meant,
            "list": ["bare", meant],
        }
        tried += 1
    assert tried > 30


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("“Ola’s ½ – rules”", "Ola’s ½ – rules"),
        ("‘Ola’s’", "Ola’s"),
        ("Ola's ½ – rules  # remark", "Ola's ½ – rules"),
        ("“““\nqueen = five points\n”””", "queen = five points\n"),
        ('["a”, "b"]', ["a", "b"]),
        ("[\n“pimc:worlds=8”,\n]", ["pimc:worlds=8"]),
    ],
)
def test_text_in_curly_quotes_or_none_is_kept_too(tmp_path, typed, meant):
    assert values(tmp_path, f"text = {typed}") == {"text": meant}


@pytest.mark.parametrize("comma", ["", ","])
def test_a_table_in_braces_may_take_several_lines(tmp_path, comma):
    typed = f"""kings = {{ # Ola's {{
        card_points = {{
            K = 4{comma}
        }}{comma}

        trump = spader{comma}  # not "hearts"
        order = ["a # }}",
                 "b"]{comma}
    }}
    """
    meant = {"card_points": {"K": 4}, "trump": "spader", "order": ["a # }", "b"]}
    assert values(tmp_path, typed + "after = 1") == {"kings": meant, "after": 1}
    with pytest.raises(InputError, match="line 10: this key is given twice"):
        values(tmp_path, typed + "kings = 1")
    with pytest.raises(InputError, match="line 1: this is not TOML"):
        values(tmp_path, "kings = {\nK = 4\n")


def test_a_fault_is_not_blamed_on_a_line_inside_a_string(tmp_path):
    (tmp_path / "ours.toml").write_text('game = sjuan\ndescription = """\nplayers = many\n"""\nplayers = 9\n')
    with pytest.raises(InputError, match="line 5: the number of players"):
        load_config(tmp_path / "ours.toml", RulesFile)
