import contextlib
import gzip
import io
import itertools
import sys
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from morph.data import leipzig
from morph.data.analysis import ROLES, Analysis
from morph.data.words import identity
from morph.errors import UserError
from morph.formats import FORMATS, json_lines
from morph.formats.config import ReadConfig
from morph.formats.reading import read, read_analysed, read_words, word_blocks

INPUTS = Path(__file__).with_name("inputs")
SIX = [
    Analysis("walked", ("walk", "ed")),
    Analysis("unhappiness", ("un", "happy", "ness")),
    Analysis("cafés", ("café", "s")),
    Analysis("stories", ("story", "s")),
    Analysis("null", ("null",)),
    Analysis("nan", ("nan",)),
]
SAME_SIX = ["clean.tsv", "bom-crlf.tsv", "bare-cr.tsv", "excel-unicode.txt", "decomposed.tsv", "hyphens.csv",
            "title-semicolons.csv", "pluses.tsv", "at-signs.tsv", "three-columns.tsv",
            "morph-a-cell.csv", "morph-a-cell.tsv", "commas.tsv", "colons.tsv", "python-lists.csv",
            "lemma-first.tsv", "direction-marks.tsv", "mseg.conllu", "bracket-tags.tsv",
            "tags-and-slashes.tsv"]  # fmt: skip


@pytest.mark.parametrize("name", SAME_SIX)
def test_files_as_users_save_them(name, saved, words_of):
    path = INPUTS / "analysed" / name
    corpus = read_analysed(path)
    assert [a._replace(roles=(), tags=()) if "tags" in name else a for a in corpus] == SIX
    assert corpus[1].roles == ("prefix", "stem", "suffix") * ("tags" in name)
    assert list(read(saved(gzip.compress(path.read_bytes()), f"{name}.gz"))) == list(corpus)
    assert [identity(word) for word in words_of(path) if word] == [a.word for a in SIX]


def test_analyses_without_their_words_need_their_divider():
    path = INPUTS / "analysed/analyses-only.txt"
    with pytest.raises(UserError, match="--divider='-'"):
        read_analysed(path)
    assert [a.word for a in read(path, divider="-")] == [
        "walked",
        "unkindness",
        "cafés",
        "books",
        "null",
        "nan",
    ]


def test_ids_are_no_words_and_shares_keep_their_order(saved):
    assert list(read(INPUTS / "words/ids-first.tsv").words) == [
        "walked",
        "walking",
        "cafés",
        "stories",
        "books",
    ]
    shares = (INPUTS / "words/shares.tsv").read_text("utf-8").splitlines()
    for text in ("\n".join(shares[::-1]), "\n".join(shares[::-1]).replace("\t", " ").replace(".", ",")):
        assert [word for word, _ in read(saved(text)).words.most_common()] == [
            line.split()[0] for line in shares
        ]
    assert read(saved("1\tthe\n2\tof\n3\tzebra\n")).words == {"the": 1, "of": 1, "zebra": 1}


def test_drifted_tiers():
    found = {a.word: " ".join(a.morphs) for a in read(INPUTS / "interlinear/drifted.txt")}
    assert found == {
        "tolimanu": "toli ma nu",
        "ke": "ke",
        "saputa": "sapu ta",
        "kemanu": "ke ma nu",
        "sa": "sa",
    }


def test_a_text_shows_its_own_letters(said):
    words = read_words(INPUTS / "text/odd-letters.txt").words
    assert {"ta3ki1", "no7al", "se3eit", "ka:ti", "‘olu", "col·legi", "unkind"} <= words.keys()
    assert "Left out numbers, codes, addresses and markers: 3" in said.text
    assert list(read(INPUTS / "text/markup.txt").words) == ["walked", "stories"]


@pytest.mark.parametrize(
    "text", [(INPUTS / "text/no-spaces.txt").read_text("utf-8"), "วันนี้เราไปห้องสมุดกับเพื่อนที่โรงเรียน\n"]
)
def test_sentences_without_spaces_are_no_words(saved, text):
    with pytest.raises(UserError, match=r"sentences with no spaces.*--format=words"):
        read_words(saved(text))
    assert len(read(saved(text), format="words").words) == len(text.split())
    assert list(read(saved("我们\n图书馆\n学生\n")).words) == ["我们", "图书馆", "学生"]


def test_an_unknown_encoding_is_asked_for():
    path = INPUTS / "analysed/windows-1252.tsv"
    with pytest.raises(UserError, match=r"tsv:3: .*--dev_encoding"):
        read(path, flag="dev_encoding")
    assert list(read(path, encoding="cp1252")) == list(read(path, encoding="latin-1")) == SIX


def test_a_missing_analysis_stops_only_those_who_need_it(words_of):
    path = INPUTS / "analysed/missing-analysis.tsv"
    with pytest.raises(UserError, match='tsv:4: no analysis after "stories"'):
        read(path)
    assert set(read_words(path).words) == set(words_of(path)) == {a.word for a in SIX}


def test_awkward_words():
    assert [len(a.morphs) for a in read(INPUTS / "analysed/awkward-words.tsv")] == [2, 2, 2, 3, 2, 2]


def test_each_verb_says_what_it_lacks_or_ignores(said, words_of):
    with pytest.raises(UserError, match="morph induce"):
        read_analysed(INPUTS / "words/clean.txt")
    for reader in (read_analysed, read_words):
        with pytest.raises(UserError, match="is empty"):
            reader(INPUTS / "words/empty.txt")
    assert words_of(INPUTS / "words/empty.txt") == []
    assert list(read_words(INPUTS / "analysed/clean.tsv").words) == [a.word for a in SIX]
    assert "6 analysed tokens of 6 types, such as walked → walk ed" in said.text
    assert "were not used" in said.text


@pytest.mark.parametrize("name", ["count-first-bom.txt", "count-last.tsv", "count-last-spaces.txt"])
def test_counts(name):
    words = list(read(INPUTS / "words/clean.txt").words)
    assert read(INPUTS / "words" / name).words == dict(zip(words, [3, 2, 1, 1, 1], strict=True))


def test_running_text_gives_its_words():
    expected = f"She walked home slowly Unhappiness he said twice See or 猫 {'a' * 300} ended"
    assert list(read(INPUTS / "text/sentences.txt").words) == expected.split()


def test_files_add_up(saved):
    corpus = read([saved("walked\twalk ed\n", "a"), saved("walked 2\ndog 1\n", "b"), saved("dog\n", "c")])
    assert (len(corpus), corpus.words) == (1, {"walked": 3, "dog": 2})


def test_overlong_words_are_counted_but_still_segmented(saved, said, words_of):
    path = saved(f"dogs\tdog s\n{'a' * 2000}\t{'a ' * 2000}\n")
    assert len(read(path)) == 1
    assert "overlong words or analyses: 1" in said.text
    assert words_of(path) == ["dogs", "a" * 2000]


def test_words_come_as_typed_and_line_for_line(saved, words_of):
    assert words_of(saved("\ncafe\u0301\n\nice cream\ndog\ndog")) == [
        "",
        "cafe\u0301",
        "",
        "ice cream",
        "dog",
        "dog",
    ]
    assert words_of(saved("word\tmorphs\ndogs\tdog s\n\ncat\tcat\n")) == ["dogs", "", "cat"]
    assert words_of(saved("One dog, two.\n"), ReadConfig(format="text")) == ["One", "dog", "two"]


def test_nothing_is_guessed_on_standard_input(monkeypatch, words_of):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"word\tanalysis\n\n3 dogs\r\na,b")))
    assert words_of(None) == ["word", "", "3 dogs", "a,b"]


def test_a_file_is_read_no_further_than_it_is_needed(saved):
    blocks = word_blocks(saved(b"dog\n" * 100_000 + b"\xff"))
    assert next(blocks)[0] == "dog"
    with pytest.raises(UserError, match=":100001:"):
        list(blocks)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "data.txt"


def surface_analyses(letters):
    morphs = st.lists(st.text(letters, min_size=1, max_size=4), min_size=1, max_size=4)
    return st.lists(morphs.map(lambda each: Analysis("".join(each), tuple(each))), min_size=1, max_size=6)


@settings(max_examples=200)
@given(surface_analyses("abéЖ1-=+|~<>,;'\"#@:_/\\∅"), st.sampled_from(["", "\t0.5000"]))
@example([Analysis("word", ("word",)), Analysis("analysis", ("analysis",))], "")
@example([Analysis("1990", ("19", "90")), Analysis("dogs", ("dog", "s"))], "")
def test_a_written_table_reads_back(scratch, analyses, confidence):
    analyses = list({a.word: a for a in analyses}.values())
    scratch.write_text("".join(f"{a.word}\t{' '.join(a.morphs)}{confidence}\n" for a in analyses), "utf-8")
    assert [a[:2] for a in read(scratch)] == [a[:2] for a in analyses]


@settings(max_examples=100)
@given(surface_analyses("abéЖ'"), st.lists(st.sampled_from(ROLES), min_size=1))
def test_written_roles_read_back(scratch, analyses, roles):
    roles = itertools.cycle(roles)
    analyses = [a._replace(roles=tuple(next(roles) for _ in a.morphs)) for a in analyses]
    # Bare morphs are stems only in a file where most divided words bear marks.
    analyses += [Analysis("dogs", ("dog", "s"), roles=("stem", "suffix"))] * 7
    for write in (lambda a: f"{a.word}\t{leipzig.written(a)}", json_lines.written):
        scratch.write_text("\n".join(map(write, analyses)), "utf-8")
        assert list(read(scratch)) == analyses


PIECES = [*"ab \t\n\n\r,;|\"-=+~<>*:/1.∅\u0301", "word", "analysis", "ok", "correction", "count",
          "confidence", " @@", "\\t ", "\\m ", "a:ROOT", "a<n>", "0.5", '{"word": "a", "morphs": ', "}", "[]",
          "<document>"]  # fmt: skip
JUNK = st.one_of(
    st.lists(st.sampled_from(PIECES), max_size=40).map(lambda pieces: "".join(pieces).encode()),
    st.tuples(st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b"\xff\xfe"]), st.binary()).map(b"".join),
)


@settings(max_examples=400)
@given(JUNK, st.sampled_from(["auto"] * len(FORMATS) + list(FORMATS)), st.sampled_from([None, None, "-"]))
def test_any_bytes_give_a_sound_corpus_or_a_clear_error(scratch, data, format, divider):
    scratch.write_bytes(data)
    config = ReadConfig(format=format, divider=divider)
    with contextlib.suppress(UserError):
        assert not any(
            "\t" in word or "\n" in word for block in word_blocks(scratch, config) for word in block
        )
    try:
        corpus = read(scratch, config)
    except UserError as error:
        assert "\n" not in str(error) and scratch.name in str(error)
        return
    assert all(word.strip() and "\t" not in word for word in corpus.words)
    assert all(a.morphs and all(a.morphs) and len(a.roles) in (0, len(a.morphs)) for a in corpus)


TEN = "".join(f"{letter}x {count}\n" for count, letter in enumerate("abcdefghij", 1))


@pytest.mark.parametrize("separator", [" ", "\t", ";"])
@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("cat 5\ndog 3\nTotal 8\n\n", "dog"),
        ("cat 5\ndog 3\nTOTAL: 900\n", "dog"),
        (f"{TEN}Yhteensä 55\n", "jx"),
        (f"{TEN}zebra 56\n", "zebra"),
        ("cat 5\ndog 3\ntotal 4\n", "total"),
        ("cat 5\ndog 3\nthe 8\n", "the"),
        ("cat 5\ndog 3\nsummer 9\n", "summer"),
    ],
)
def test_a_row_of_totals_is_no_word(saved, said, separator, text, last):
    words = list(read(saved(text.replace(" ", separator))).words)
    assert words[-1] == last
    assert ("Left out rows of totals" in said.text) == (len(words) < len(text.split()) // 2)


def test_prose_is_no_table_though_two_of_its_clauses_are_alike(saved):
    line = "At last, what will they say, what will the title be, and what will the main theme say?"
    assert read(saved(f"{line}\n")).format == "text"
