import pytest

from morph.errors import UserError
from morph.formats.config import ReadConfig
from morph.formats.reading import read, read_analysed

TWO = [("walked", "walk ed"), ("redoing", "re do ing")]


@pytest.mark.parametrize(
    "text",
    [
        "walked\twalk|ed\nredoing\tre|do|ing",
        "walked\twalk=ed\nredoing\tre-do=ing",
        "walked\twalk·ed\nredoing\tre·do·ing",
        "walked\twalk@@ ed\nredoing\tre@@ do@@ ing",
        "walked\twalk +ed\nredoing\tre+ do +ing",
        "walked\twalk\u00a0ed\nredoing\tre\u3000do ing",
        "walked\twalk-ed\nredoing\tre do ing",
        "walked\twalk-ed-∅\nredoing\tre do ing",
        "walked walk ed\nredoing re do ing",
        "walked,walk-ed\nredoing,re-do-ing",
        "walk ed;walked\nre do ing;redoing",
        '"walked"\t"walk ed"\n"redoing"\t"re do ing"',
        "w1\twalked\tgo-PST\twalk-ed\nw2\tredoing\tagain-make-PROG\tre-do-ing",
        "ID\tGLOSS\tMorphemes\tFORM\n1\tgo\twalk ed\twalked\n2\tmake\tre do ing\tredoing",
        "word\tZerlegung\nwalked\twalk ed\nredoing\tre do ing",
        "Wort\tZerlegung\nwalked\twalk ed\nredoing\tre do ing",
        "My field notes\n\nwalked\twalk ed\nredoing\tre do ing",
        "word,morphs\nwalked,walk ed\nword,morphs\nredoing,re do ing",
        "id\tsegmentation\n1\twalk-ed\n2\tre-do-ing",
    ],
)
def test_layouts(pairs, text):
    assert pairs(text) == TWO


@pytest.mark.parametrize("first", ["word\tword", "forms\tform s", "Went\tGo ed", "was\tbe"])
def test_a_first_word_is_not_taken_for_a_header(pairs, first):
    assert len(pairs(f"{first}\nWalked\tWalk ed\nRedoing\tRe do ing")) == 3


def test_flags_settle_doubt(pairs):
    text = "word\tsurface form\tdeep\nstories\tstori-es\tstorie-s\nwalked\twalk-ed\twalk-ed"
    with pytest.raises(UserError, match=r"columns 2 and 3 .*--analysis_column"):
        pairs(text)
    assert pairs(text, analysis_column="DEEP") == pairs(text, analysis_column="3")
    assert pairs(text, analysis_column="2")[0] == ("stories", "stori es")
    with pytest.raises(UserError, match="choose from word, surface form, deep"):
        pairs(text, analysis_column="4")
    assert pairs("email\te-mail", divider="space") == [("email", "e-mail")]
    assert pairs("walk!ed\nre!do!ing", divider="!") == TWO


@pytest.mark.parametrize("text", ["perro\tdog\ngatos\tcat PL", "walked\twalk\nstories\tstory"])
def test_glosses_and_lemmas_are_not_learned_as_analyses(saved, text):
    with pytest.raises(UserError, match="--analysis_column=2"):
        read_analysed(saved(text))
    assert len(read_analysed(saved(text), ReadConfig(analysis_column="2"))) == 2


def test_a_divider_that_first_appears_late(pairs):
    assert pairs("dog\tdog\n" * 400 + "stories\tstory-s\n")[-1] == ("stories", "story s")


def test_a_hyphen_is_a_letter_where_spaces_divide(pairs):
    assert pairs("emails\te-mail s\nx-rays\tx- ray s\ndogs\tdog s")[:2] == [
        ("emails", "e-mail s"),
        ("x-rays", "x- ray s"),
    ]


def test_alternatives_and_tokens(saved):
    corpus = read(saved('ab\ta b, ab\nab\t"ab, a b"\n1,5\t1 , 5\nab\tab'))
    assert [(a.morphs, a.alternatives) for a in corpus] == [
        (("a", "b"), (("ab",),)),
        (("ab",), (("a", "b"),)),
        (("1", ",", "5"), ()),
        (("ab",), ()),
    ]


def test_the_first_line_of_an_nbest_list_counts(saved):
    corpus = read(saved("dogs\tdog s\t0.9000\ndogs\tdo gs\t0.1000\n" * 2 + "cat\tcat\t1.0000"))
    assert [a[:3] for a in corpus] == [("dogs", ("dog", "s"), 0.9)] * 2 + [("cat", ("cat",), 1.0)]


def test_an_nbest_list_that_has_been_through_a_spreadsheet(pairs):
    text = "walked;walk ed;9,0E-01\n;;\nwalked;wal ked;1,0E-05\nredoing;re do ing;5,0E-01"
    assert pairs(text, "a.csv") == TWO


def test_leipzig_marks_beside_a_words_own_hyphen(saved):
    corpus = read(saved("lalalaka\tla- la -la =ka\nx-rays\tx- ray -s\nx-rays\tx-ray -s\ndog\tdog"))
    assert [(a.morphs, a.roles) for a in corpus] == [
        (("la", "la", "la", "ka"), ("prefix", "stem", "suffix", "enclitic")),
        (("x-", "ray", "s"), ("stem", "stem", "suffix")),
        (("x-ray", "s"), ("stem", "suffix")),
        (("dog",), ("stem",)),
    ]


def test_sentences_become_words(pairs):
    text = "He walked , redoing .\tHe walk @@ed , re @@do @@ing .\nNot this one\tNot @@this"
    assert pairs(text) == [("He", "He"), *TWO, ("Not", "Not"), ("this", "this")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('word,morphs\ndogs,"dog s\ncats,cat s', ":2: this row is not CSV"),
        ("word,morphs\ndogs,dog s\ning,#NAME?", ":3: a spreadsheet took a cell for a formula"),
        ('{"word": "a", "morphs": ["a"]}\n{"word": 3}', ":2: expected an object"),
        ("dogs\tdog s\nab\t" + "a-b " * 20_000, ":2: the analysis is over 65,536"),
    ],
    ids=range(4),
)
def test_faults_are_placed(pairs, text, message):
    with pytest.raises(UserError, match=message):
        pairs(text)


@pytest.mark.parametrize(
    ("text", "format", "analyses"),
    [
        (
            "tv:t\ttv\\::tv t:+PL\ncats\tcat:cat_N s:+PL ~:+GEN\ndogs\tdog:dog_N s:+PL",
            "morphochallenge",
            ["tv: t"],
        ),
        ("cats\tcat_N +PL, cat_V +3SG", "labels", ["cat_N +PL", "cat_V +3SG"]),
        (
            "cats\tcat:ROOT|ROOT::N s:INFL|SUFFIX\ncats\tcat:ROOT s:UNK\ncats\tcats:ROOT",
            "chipmunk",
            ["cat s", "cats"],
        ),
        ("cats\tcat<nr>s<p1>, cats<w>", "ukwabelana", ["cat s", "cats"]),
        ("cat<nr>s<p1>", "ukwabelana", ["cat s"]),
    ],
)
def test_tagged_corpora(saved, text, format, analyses):
    corpus = read(saved(text))
    assert [a[:2] for a in read(saved(text), format=format)] == [a[:2] for a in corpus]
    assert [" ".join(morphs) for morphs in (corpus[0].morphs, *corpus[0].alternatives)] == analyses


def test_farasa_words_are_respelled(pairs):
    text = "refTok(Farasa)\trefPOS(Farasa)\n+\tPUNC\nل+ال+بيت\tX\nو+ل+ال+ليل\tX\nال+بيت\tX"
    assert [word for word, _ in pairs(text)] == ["للبيت", "ولليل", "البيت"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("dogs 1,200\ncat 3", "a.txt"),
        ("1\tdogs\t1200\n2\tcat\t3", "a.txt"),
        ("Word;Frequency;Gloss\ndogs;1.200;x\ncat;3;y", "a.csv"),
        ("dogs,1.2E+03\ncat,3", "a.txt"),
    ],
)
def test_counts_as_people_write_them(saved, text, name):
    assert read(saved(text, name)).words == {"dogs": 1200, "cat": 3}


def test_hunspell_takes_its_encoding_from_the_affix_file(saved):
    saved("SET ISO8859-1\n", "fr.aff")
    path = saved("3\n\tA comment\ncafé/AB po:noun\nkm\\/h\nzoo\tst:zoo\n".encode("latin1"), "fr.dic")
    assert list(read(path).words) == ["café", "km/h", "zoo"]
