import json

import pytest

from morph.data import files
from morph.errors import UserError
from morph.formats.reading import read

TOOLBOX = """\\_sh v3.0  400  Text

\\ref 1
\\tx Not yet done.

\\ref 2
\\tx lalala,    ɛɛka   odd  zzz
\\mb la- la -la ɛɛ ka       *zzz
\\ge A-  b  -C  d  E        ***

\\tx dogs
\\mb dog -s -∅
\\ft A free translation
that wraps.

\\ref 3
\\tx one two three
\\mb one two
"""


def test_toolbox(saved):
    corpus = read(saved(TOOLBOX))
    assert [(a.word, a.morphs, a.roles) for a in corpus] == [
        ("lalala", ("la", "la", "la"), ("prefix", "stem", "suffix")),
        ("ɛɛka", ("ɛɛ", "ka"), ("stem", "stem")),
        ("dogs", ("dog", "s"), ("stem", "suffix")),
        ("one", ("one",), ("stem",)),
        ("two", ("two",), ("stem",)),
    ]
    assert set(corpus.unanalysed) == {"Not", "yet", "done", "odd", "zzz", "three"}


def test_toolbox_columns_may_count_bytes(pairs):
    assert pairs("\\tx ɛɛɛka   dog\n\\mb eee   ka   dog\n") == [("ɛɛɛka", "eee ka"), ("dog", "dog")]


def test_tiers_that_slip_are_not_paired_by_their_number(pairs):
    assert pairs("\\tx abab   cd  ef gh\n\\mb ab ab cd  ef\n") == [
        ("abab", "ab ab"),
        ("cd", "cd"),
        ("ef", "ef"),
    ]


def test_markers_are_asked_for(pairs):
    text = "\\orth dogs\n\\seg dog-s\n"
    with pytest.raises(UserError, match="--word_marker; the file has orth, seg"):
        pairs(text)
    assert pairs(text, word_marker="\\orth", morph_marker="seg") == [("dogs", "dog s")]


def test_glossed_text_with_leipzig_conventions(saved):
    corpus = read(saved("\\t « Bumili », bibili - puer nan.\n\\m b<um>ili bi~bili puer-∅ n=an\n\\g x\n"))
    assert [(a.word, a.morphs, a.roles) for a in corpus] == [
        ("Bumili", ("b", "um", "ili"), ("stem", "infix", "stem")),
        ("bibili", ("bi", "bili"), ()),
        ("puer", ("puer",), ()),
        ("nan", ("n", "an"), ()),
    ]


def flex_word(word, *morphs, status="humanApproved"):
    parts = "".join(
        f'<morph type="{kind}"><item type="txt">{written}</item><item type="cf">{cited}</item></morph>'
        for kind, written, cited in morphs
    )
    return (
        f'<word><item type="txt">{word}</item><morphemes analysisStatus="{status}">{parts}</morphemes></word>'
    )


FLEX = "".join(
    [
        '<?xml version="1.0"?><document><phrase><words>',
        flex_word(
            "gesungt", ("prefix", "ge-", "ge-...-t"), ("root", "sung", "*sing"), ("suffix", "-t", "ge-...-t")
        ),
        flex_word(
            "bumilika", ("infix", "-um-", ""), ("stem", "bili", ""), ("suffix", "-∅", ""), ("", "=ka", "")
        ),
        flex_word("maybe", ("stem", "may", "may"), status="guess"),
        flex_word("bare"),
        '<word><item type="punct">.</item></word></words></phrase></document>',
    ]
)


def test_flex(saved, pairs):
    corpus = read(saved(FLEX.encode("utf-16")))
    assert [(a.morphs, a.roles) for a in corpus] == [
        (("ge", "sung", "t"), ("prefix", "stem", "suffix")),
        (("um", "bili", "ka"), ("infix", "stem", "enclitic")),
    ]
    assert corpus.unanalysed == {"maybe": 1, "bare": 1}
    assert pairs(FLEX, tier="canonical") == [("gesungt", "ge sing t"), ("bumilika", "um bili ka")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLEX[:-5], "cannot be read"),
        ('<!DOCTYPE d [<!ENTITY a "b">]><document>&a;</document>', "entities"),
        ('<?xml version="1.0"?><tei/>', "not from FLEx or ELAN"),
        (FLEX + " " * 5000, "holds over"),
    ],
    ids=range(4),
)
def test_xml_refusals(pairs, monkeypatch, text, message):
    monkeypatch.setattr(files, "MAX_WHOLE", 5000)
    with pytest.raises(UserError, match=message):
        pairs(text)


def test_cldf_by_its_folder_or_its_table(saved, pairs, tmp_path):
    with pytest.raises(UserError, match="is a folder"):
        read(tmp_path)
    rows = "1,Dogs walked.,dog-s\twalk-ed.\n2,Later,\n"
    saved(f"ID,Satz,Teile\n{rows}", "ex.csv")
    columns = [
        {"name": "Satz", "propertyUrl": "#primaryText"},
        {"name": "Teile", "propertyUrl": "#analyzedWord"},
    ]
    table = {"url": "ex.csv", "dc:conformsTo": "#ExampleTable", "tableSchema": {"columns": columns}}
    saved(json.dumps({"tables": [table]}), "Generic-metadata.json")
    expected = [("Dogs", "dog s"), ("walked", "walk ed")]
    assert [(a.word, " ".join(a.morphs)) for a in read(tmp_path)] == expected
    assert read(tmp_path).unanalysed == {"Later": 1}
    assert pairs(f"ID,Primary_Text,Analyzed_Word\n{rows}", "examples.csv") == expected
