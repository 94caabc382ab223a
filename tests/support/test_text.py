"""Text files, as editors save them and as crashes leave them."""

import pytest

from fantan.support.errors import InputError
from fantan.support.files import append_line
from fantan.support.text import read_lines, read_small_file

LINES = ["Navn;Kløver", "", "Åse;–12;“ø”"]


@pytest.fixture
def read(tmp_path):
    def lines(content, added=None):
        (tmp_path / "file").write_bytes(content)
        if added:
            append_line(tmp_path / "file", added)
        return [line for _, line in read_lines(tmp_path / "file", 100)]

    return lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_common_encodings_and_line_ends_read_alike_and_can_be_added_to(read, encoding, newline):
    assert read(newline.join(LINES).encode(encoding)) == LINES
    assert read(newline.join(LINES).encode(encoding), "more") == [*LINES, "more"]
    assert read((newline.join(LINES) + newline).encode(encoding), "more") == [*LINES, "more"]


def test_utf_8_that_looks_like_no_language_is_read_right_beside_a_stray_byte(read):
    lines = [" # ♠A", "−12", "»", "[[é♣10"]
    assert read("\n".join(lines).encode("utf-8-sig") + b"\n\xf8") == [*lines, "ø"]


def test_a_crash_costs_only_the_line_that_it_damaged(read):
    with pytest.warns(UserWarning, match="zero bytes") as caught:
        assert read(b"\0\0a\nb\x81\0b\nc\0\0\0") == ["a", "b\ufffd\0b", "c"]
    assert [str(it.message)[-6:] for it in caught] == ["line 1", "line 3"]


def test_a_config_or_sheet_that_lost_its_end_is_refused(tmp_path):
    (tmp_path / "ours.toml").write_bytes(b'game = "sjuan"\n' + bytes(30))
    with pytest.raises(InputError, match="line 2: zero bytes"):
        read_small_file(tmp_path / "ours.toml", 100, 1000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a = 1".encode("utf-16-le"), "not text"),
        ("a = 1".encode("utf-32"), "not text"),
        (bytes(1000), "not text"),
        (b"PK\x03\x04", "workbook"),
        (b"a\n" + b"b" * 101, "line 2.*100"),
    ],
    ids=["UTF-16 with no mark", "UTF-32", "zeros", "workbook", "long line"],
)
def test_what_is_no_text_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
