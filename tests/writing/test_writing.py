import dataclasses
import gzip

import pytest
from lxml import html

import morph
from morph.formats.writing import check_writable

TEXT = r"""\t dogs walked home , hens
\m dog-s *walked *home , *hens
\g hound-PL *** *** , ***
\l <i>Yes</i>
"""
GUESSES = {"walked": "walk ed / go PST", "home": "home / @SUM(1)"}


@pytest.fixture
def document(saved, guessed):
    return guessed(morph.read_document(saved(TEXT)), GUESSES)


def test_the_source_is_never_overwritten(document, tmp_path):
    (link := tmp_path / "link.html").symlink_to(source := tmp_path / "data.txt")
    for path in (source, link):
        with pytest.raises(morph.UserError, match="is also the input"):
            morph.write_document(document, path)
    assert source.read_text() == TEXT


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.xlsx", r"as \.xlsx"), ("a.conllu.gz", r"as \.conllu"), ("no/a.txt", "does not exist")],
)
def test_a_name_can_be_checked_beforehand(document, tmp_path, name, cause):
    with pytest.raises(morph.UserError, match=cause):
        check_writable(document, tmp_path / name)


def test_a_copy_takes_nothing_but_guesses(document, tmp_path):
    with pytest.raises(morph.UserError, match="only guesses"):
        morph.write_document(dataclasses.replace(document, sentences=[]), tmp_path / "out.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["data.txt"]


def test_standard_output_and_gzip_take_the_documents_own_format(document, tmp_path, capsysbinary):
    morph.write_document(document, "-")
    morph.write_document(document, path := tmp_path / "out.gz")
    printed = capsysbinary.readouterr().out
    assert printed == gzip.decompress(path.read_bytes()) and b"\\m dog-s walk-ed home , *hens\n" in printed


@pytest.mark.parametrize("ending", [".tsv", ".csv", ".jsonl"])
def test_rows_are_read_back_with_their_glosses(document, tmp_path, ending):
    morph.write_document(document, path := tmp_path / f"out{ending}")
    corpus = morph.read(path)
    assert [(a.morphs, a.glosses, a.confidence) for a in corpus] == [
        (("dog", "s"), ("hound", "PL"), None),
        (("walk", "ed"), ("go", "PST"), 0.75),
        (("home",), ("@SUM(1)",), 0.75),
    ]
    assert corpus.unanalysed == {"hens": 1}
    assert ("'@SUM" in path.read_text("utf-8")) == (ending != ".jsonl")


def test_the_page_shades_doubtful_words_and_keeps_text_as_text(saved, guessed, tmp_path):
    guesses = GUESSES | {"home": "home / <script>"}
    morph.write_document(guessed(morph.read_document(saved(TEXT)), guesses), path := tmp_path / "out.html")
    page = html.parse(path).getroot()
    assert page.xpath("//script | //i") == []
    assert page.xpath("//*[@class='gloss']/text()") == ["hound", "-PL", "go", "-PST", "<script>"]
    assert page.xpath("//div[contains(@class, 'doubtful')]/span/text()") == ["walked", "home"]
    assert page.xpath("//*[@class='text']/text()") == ["dogs", "walked", "home", ",", "hens"]
    assert page.find_class("translation")[0].text == "<i>Yes</i>"
