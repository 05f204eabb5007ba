import codecs

import pytest

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_bytes, read_text


@pytest.fixture
def read(tmp_path):
    def read(data):
        path = tmp_path / "file.txt"
        path.write_bytes(data)
        return read_text(path, 2**20)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_reads_without_a_warning(read, encoding):
    text = read("ST\nTräger Балка\n".encode(encoding))
    assert (text.content, text.warnings) == ("ST\nTräger Балка\n", ())


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\r\r\n"])
def test_every_line_end_becomes_a_newline(read, end):
    assert read(b"a" + end + end + b"b" + end).content == "a\n\nb\n"


def test_a_long_run_of_carriage_returns_keeps_its_lines(read):
    assert read(b"\r" * 500_000 + b"a").content == "\n" * 500_000 + "a"


@pytest.mark.parametrize("tail", [b"\x1a", b"\x1a\x1a", b"\x1a\r\n"])
def test_the_dos_end_mark_is_dropped(read, tail):
    assert read(b"EN\r\n" + tail).content == "EN\n"


@pytest.mark.parametrize(
    ("content", "page"),
    [
        ("Träger", 1252),
        ("Größe 2", 1252),
        ("STÜTZE 1", 1252),
        ("Ø20 100\N{MULTIPLICATION SIGN}50 45°", 1252),
        ("Балка", 1251),
        ("20\N{CYRILLIC CAPITAL LETTER BE}1", 1251),
        ("I30Ш1", 1251),
        ("16П", 1251),
    ],
)
def test_a_legacy_code_page_is_guessed_and_named(read, content, page):
    text = read(content.encode(f"cp{page}"))
    assert text.content == content
    assert text.warnings == (f"the file is not UTF-8; its text was read as Windows-{page}",)


@pytest.mark.parametrize(
    ("data", "cause", "line"),
    [
        (b"first\nsecond\0", "NUL byte", 2),
        (codecs.BOM_UTF8 + b"a\nb\n\xff", "starts as utf-8 but is damaged", 3),
        ("a\r\n\N{LATIN CAPITAL LETTER C WITH DOT ABOVE}b".encode("utf-16")[:-1], "starts as utf-16 but is damaged", 2),
    ],
)
def test_damage_is_refused_with_its_line(read, data, cause, line):
    with pytest.raises(InputError, match=cause) as caught:
        read(data)
    assert caught.value.line == line


def test_what_is_no_readable_file_is_named(tmp_path):
    (tmp_path / "large").write_bytes(b"x" * (2**20 + 1))
    for name, cause in (("gone", "no such file"), (".", "folder"), ("large", "limit of 1 MiB"), ("a\0b", "cannot be")):
        with pytest.raises(InputError, match=cause):
            read_bytes(tmp_path / name, 2**20)
