import pytest
from lxml import etree

import morph

TEXT = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<document version="2">
  <!-- kept -->
  <phrases>
    <phrase>
      <item type="txt" lang="xx">Hens walked.</item>
      <words />
    </phrase>
    <phrase guid="p">
      <words>
        <word>
          <item type="txt" lang="xx">dogs</item>
          <morphemes>
            <morph type="root" guid="r">
              <item type="txt" lang="xx">dog</item>
              <item type="gls" lang="fr">chien</item>
            </morph>
            <morph type="suffix" guid="s">
              <item type="txt" lang="xx">-s</item>
              <item type="cf" lang="xx">-z</item>
              <item type="hn" lang="xx">2</item>
              <item type="gls" lang="fr">PL</item>
              <item type="msa" lang="fr">n:Num</item>
            </morph>
          </morphemes>
        </word>
        <word>
          <item type="txt" lang="xx">cats</item>
          <item type="gls" lang="fr">des chats</item>
        </word>
        <word>
          <item type="txt" lang="xx">walked</item>
          <morphemes>
            <morph><item type="txt" lang="xx">walk</item></morph>
            <morph><item type="txt" lang="xx">-ed</item><item type="gls" lang="fr">PASSÉ</item></morph>
          </morphemes>
        </word>
        <word><item type="txt" lang="xx">home</item><morphemes><morph /></morphemes></word>
      </words>
    </phrase>
  </phrases>
</document>
""".replace("\n", "\r\n")
GUESSES = {"cats": "cat s / ??? PL", "walked": "walk ed / aller PST", "home": "home / x", "Hens": "hen s"}


def items(element):
    return [(item.get("type"), item.get("lang"), item.text) for item in element.iter("item")]


def word(written, text):
    return etree.fromstring(written.encode()).xpath(f"//word[item='{text}']")[-1]


def test_an_unchanged_file_is_the_same_to_the_byte(glossed):
    assert glossed(TEXT, {}) == TEXT


def test_a_guess_cites_the_files_own_entries(glossed):
    group = word(glossed(TEXT, GUESSES), "cats").find("morphemes")
    assert group.get("analysisStatus") == "guess"
    assert [dict(each.attrib) for each in group] == [{"type": "stem"}, {"type": "suffix", "guid": "s"}]
    assert items(group[0]) == [("txt", "xx", "cat"), ("gls", "fr", "???")]
    assert items(group[1]) == items(word(TEXT, "dogs").find("morphemes")[1])


def test_without_the_marked_elements_the_file_is_as_it_was(glossed):
    def content(text):
        root = etree.fromstring(text.encode(), etree.XMLParser(remove_blank_text=True))
        for each in root.xpath("//*[@analysisStatus='guess']"):
            each.getparent().remove(each)
        return etree.tostring(root[1][1], method="c14n")

    written = glossed(TEXT, GUESSES)
    assert content(written) == content(TEXT) and written.count('"guess"') == 4
    assert written.startswith(TEXT[:90]) and written.count("\n") == written.count("\r\n")


def test_guesses_are_read_apart_until_their_marks_go(glossed, learned, tokens_of):
    written = glossed(TEXT, GUESSES)
    assert learned(written) == learned(TEXT)
    hens, _, _, cats, walked, home = tokens_of(written)
    assert (hens.guess.morphs, cats.gloss, home.locked, home.guess) == (("hen", "s"), "des chats", True, None)
    assert (walked.analysis.glosses, walked.guess.glosses) == (("", "PASSÉ"), ("aller", "PASSÉ"))
    approved = learned(written.replace(' analysisStatus="guess"', ""))
    assert approved == learned(written, need="predictions") and approved["cats"] == ("cat s", ("???", "PL"))


def test_glossing_again_replaces_the_guesses(glossed):
    other = {"cats": "ca ts / a b", "walked": "walk ed / marcher PST", "Hens": "hens"}
    assert glossed(glossed(TEXT, GUESSES), other) == glossed(TEXT, other)


@pytest.mark.parametrize(
    "text", ["Hens <b>walked</b> & 12\x07 cats.\n", "\\tx Hens walked, cats.\n\\ft Yes.\n"]
)
def test_any_text_becomes_a_new_file(saved, guessed, tmp_path, text):
    document = guessed(morph.read_document(saved(text)), GUESSES)
    morph.write_document(document, path := tmp_path / "new.flextext", language="xx")
    [old], [new] = document.sentences, morph.read_document(path).sentences
    assert [(t.word, t.guess[:2], t.analysis) for t in new.tokens] == [
        (t.word, t.guess[:2], None) for t in old.tokens
    ]
    assert (new.text, new.translation) == (old.text.replace("\x07", " "), old.translation)
    root = etree.parse(path)
    assert root.xpath("//item[@type='punct']/text()")[-1] == "."
    assert root.xpath("//language[@vernacular='true']/@lang") == ["xx"]
