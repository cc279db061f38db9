import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.data import files
from morph.errors import UserError


@given(st.text("aé猫\r\n\u2028"), st.sampled_from(["utf-8", "utf-16"]), st.integers(1, 5))
def test_lines_do_not_depend_on_how_the_bytes_arrive(text, encoding, size):
    data = text.encode(encoding)
    chunks = [data[i : i + size] for i in range(0, len(data), size)]
    lines = [
        line for block in files.blocks(chunks, "x", None, "encoding") for line in files.split_lines(block)
    ]
    assert lines == [line.decode() for line in text.encode().splitlines(keepends=True)]


def test_a_line_is_given_before_the_next_is_asked_for():
    def terminal():
        yield b"dogs\n"
        raise AssertionError

    assert next(files.blocks(terminal(), "x", None, "encoding")) == "dogs\n"


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a\r\nb\rc\0", None, ":3: text has no NUL"),
        (b"a", "klingon", "--encoding=klingon is not an encoding"),
        (b"a", "hex", "is not an encoding"),
        (gzip.compress(b"dogs\n" * 99)[:-9], None, "damaged gzip"),
        (b"a\n" + b"b" * 2000, None, ":2: the line is over 1,000"),
        (gzip.compress(b"a\n" * 10**6), None, "expands over 200 times"),
        (bz2.compress(b"dogs"), None, "bzip2"),
        (lzma.compress(b"dogs"), None, "xzcat"),
        (rb"{\rtf1\ansi dogs}", None, "save it as plain text"),
    ],
    ids=range(9),
)
def test_refusals(saved, monkeypatch, content, encoding, message):
    monkeypatch.setattr(files, "MAX_LINE", 1000)
    monkeypatch.setattr(files, "_FREE_EXPANSION", 1000)
    with pytest.raises(UserError, match=message):
        list(files.lines(saved(content), encoding))


def test_an_overpacked_file_is_refused_before_it_is_parsed(saved, monkeypatch):
    text = b"a\n" * 10**7
    path = saved(gzip.compress(text))
    assert b"".join(files.chunks(path)) == text
    monkeypatch.setattr(files, "_FREE_EXPANSION", len(text) // 2)
    given = []
    with pytest.raises(UserError, match="expands over"):
        given.extend(files.chunks(path))
    assert sum(map(len, given)) <= files.MAX_EXPANSION * path.stat().st_size


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.txt: "):
        list(files.lines(tmp_path / "absent.txt"))
