"""What a document keeps of each format, and the formats of treebanks, recordings and lexicons."""

import json
import zipfile

import pympi
import pytest

import morph
from morph.errors import UserError
from morph.formats.affixes import read_affixes
from morph.formats.reading import read_analysed

TOOLBOX = """\\ref a.1
\\tx "Dogsna   walked,
\\mb dog-s=na walk-ed-∅
\\ge hound-PL=TOP go-PST-3
\\ps n-sfx=cl v-sfx-sfx

\\tx home."
\\mb home
\\ft They went home.
"""


def test_a_wrapped_record_is_one_sentence(saved):
    [sentence] = morph.read_document(saved(TOOLBOX)).sentences
    assert (sentence.id, sentence.translation) == ("a.1", "They went home.")
    assert all(sentence.text.startswith(token.word, token.start) for token in sentence.tokens)
    dogs, walked, _ = (token.analysis for token in sentence.tokens)
    assert (dogs.marks, dogs.glosses, dogs.tags) == (("-", "="), ("hound", "PL", "TOP"), ("n", "sfx", "cl"))
    assert walked.glosses == ("go", "PST")


def test_a_table_is_a_document_of_one_word_sentences(saved):
    document = morph.read_document(saved("Word,Morphemes,Gloss,POS\ndogs,dog-s,hound-PL,N\n", "a.csv"))
    [(text, [token], *_)] = document.sentences
    assert (text, token.tag, token.analysis.glosses) == ("dogs", "N", ("hound", "PL"))


def test_marks_in_the_text_go_only_if_it_has_them_all(pairs):
    assert pairs("\\tx dog-s walk=ed home\n\\mb dog-s walk=ed home\n")[:2] == [
        ("dogs", "dog s"),
        ("walked", "walk ed"),
    ]
    assert pairs("\\tx x-rays dogs\n\\mb x-ray-s dog-s\n")[0] == ("x-rays", "x ray s")


def test_a_morph_of_no_word_is_counted(pairs, said):
    text = "\\tx dogs walked\n\\mb dog -s quick -ly walk -ed far -ther\n"
    assert pairs(text) == [("dogs", "dog s"), ("walked", "walk ed")]
    assert "morphs under no word: 4" in said.text


def test_a_line_of_glosses_is_no_line_of_morphs(pairs):
    text = "\\t perros grandes ladran\n\\m dog-PL big-PL bark-3PL\n" * 2
    with pytest.raises(UserError, match="--morph_marker"):
        pairs(text)
    assert len(pairs(text, morph_marker="m")) == 6


@pytest.mark.parametrize(
    "status", ["humanApproved", "guess", "guessByHumanApproved", "guessByStatisticalAnalysis"]
)
def test_flex_runs_and_statuses(saved, status):
    text = f"""<document><phrases><word><item type="gls">Dogs.</item><words><word><item type="txt">
      <run lang="x">dog</run><run lang="x">s</run>
    </item><morphemes analysisStatus="{status}">
      <morph><item type="txt"><run>dog</run></item>
        <item type="hn">2</item><item type="gls">hound</item></morph>
      <morph><item type="txt">-s</item><item type="gls" analysisStatus="guess">PL</item></morph>
    </morphemes></word></words></word></phrases></document>"""
    [sentence] = morph.read_document(saved(text)).sentences
    [token] = sentence.tokens
    assert (token.word, sentence.translation, token.analysis is None) == ("dogs", "Dogs.", "guess" in status)
    found = token.analysis or token.guess
    assert (found.morphs, found.homographs) == (("dog", "s"), ("2", ""))
    assert (found.glosses, token.guess.glosses) == (("hound", "PL" * ("guess" in status)), ("hound", "PL"))


def conllu(*rows):
    return "# text_en = So.\n" + "".join(
        f"{n}\t{form}\t_\tX\t_\t_\t_\t_\t_\t{misc}\n" for n, form, misc in rows
    )


def test_conllu(saved, pairs):
    multiword = [
        ("1-2", "al", "_"),
        (1, "a", "_"),
        (2, "el", "_"),
        (3, "mar", "_"),
        ("3.1", "x", "_"),
        (4, ".", "_"),
    ]
    assert pairs(conllu(*multiword)) == [("al", "a el"), ("mar", "mar")]
    text = conllu((1, "kabili", "SpaceAfter=No|MSeg=ka=bili|MGloss=1SG=buy"), (2, "x-ray", "_"))
    [sentence] = morph.read_document(saved(text)).sentences
    first, second = (token.analysis for token in sentence.tokens)
    assert (first.morphs, first.marks, first.glosses) == (("ka", "bili"), ("=",), ("1SG", "buy"))
    assert (second.morphs, sentence.translation) == (("x-ray",), "So.")
    with pytest.raises(UserError, match="no word has an MSeg"):
        read_analysed(saved(conllu((1, "dogs", "_"))))


SPOKEN = {"Ana": ["dog -s", "walk -ed", "home"], "Bo": ["hope -ing", "cat"], "Cy": ["yes"]}
GLOSSES = {
    "dog": "hound",
    "walk": "go by foot",
    "home": "abode",
    "hope": "wish",
    "cat": "felid",
    "yes": "aye",
}


def elan(path, nesting):
    """Tiers whose names say nothing: q has the words, r the morphs and s the glosses."""
    eaf = pympi.Eaf()
    for kind, constraint in (("part", "Symbolic_Subdivision"), ("one", "Symbolic_Association")):
        eaf.add_linguistic_type(kind, constraint, timealignable=False)
    eaf.add_linguistic_type("timed", "Included_In")

    def add(tier, owner, value, previous=None):
        eaf.annotations[name := eaf.generate_annotation_id()] = tier
        eaf.tiers[tier][1][name] = (owner, value, previous, None)
        return name

    for turn, (who, cells) in enumerate(SPOKEN.items()):
        words = [cell.replace("e -i", "i").replace(" -", "") for cell in cells]
        p, q, r, s = (f"{name}@{who}" for name in "pqrs")
        eaf.add_tier(p, part=who)
        eaf.add_annotation(p, 100 * turn, 100 * turn + 99, " ".join(words))
        [line], kind = eaf.tiers[p][0], {"lines": "one", "references": "part", "times": "timed"}[nesting]
        if nesting == "lines":
            eaf.add_tier(r, kind, p)
            add(r, line, " ".join(cells).replace(" -", "-"))
            continue
        for tier, own, parent in ((q, kind, p), (r, "part", q), (s, "one", r)):
            eaf.add_tier(tier, own, parent, part=who)
        word = None
        for n, cell in enumerate(cells):
            if nesting == "times":
                eaf.add_annotation(q, 100 * turn + 10 * n, 100 * turn + 10 * n + 9, words[n])
            word, last = (
                list(eaf.tiers[q][0])[-1] if nesting == "times" else add(q, line, words[n], word),
                None,
            )
            for form in cell.split():
                add(s, last := add(r, word, form, last), GLOSSES.get(form, "X"))
    eaf.to_file(path)
    return path


@pytest.mark.parametrize("nesting", ["references", "times", "lines"])
def test_elan_tiers_are_found_for_every_speaker(tmp_path, nesting):
    path = elan(tmp_path / "a.eaf", nesting)
    expected = [tuple(cell.replace("-", "").split()) for cells in SPOKEN.values() for cell in cells]
    assert [a.morphs for a in morph.read(path)] == expected
    assert [a.morphs for a in morph.read(path, morph_tier="r")] == expected
    assert [a.word for a in morph.read(path, morph_tier="r@Bo")] == ["hoping", "cat"]
    sentences = morph.read_document(path).sentences
    assert [sentence.speaker for sentence in sentences] == list(SPOKEN)
    assert nesting == "lines" or sentences[0].tokens[1].analysis.glosses[1] == "X"
    with pytest.raises(UserError, match="--word_tier=tx is not a tier"):
        morph.read(path, word_tier="tx")


def test_a_lexicon_gives_words_and_affixes(saved, said):
    def entry(kind, form, more=""):
        unit = f'<lexical-unit><form lang="x"><text>{form}</text></form></lexical-unit>'
        return f'<entry>{unit}<trait name="morph-type" value="{kind}"/>{more}</entry>'

    variant = "<variant><form><text>es</text></form></variant>"
    entries = [
        entry("root", "dog"),
        entry("suffix", "s", variant),
        entry("proclitic", "ka"),
        entry("circumfix", "ge- ... -t"),
    ]
    path = saved(f'<?xml version="1.0"?><!-- a note --><lift>{"".join(entries)}</lift>')
    assert list(morph.read(path).words) == ["dog"]
    assert "Left out affixes: 5" in said.text
    assert read_affixes(path) == [
        ("s", "suffix"),
        ("es", "suffix"),
        ("ka", "prefix"),
        ("ge", "prefix"),
        ("t", "suffix"),
    ]


def test_cldf_with_a_separator_a_zipped_table_and_no_type(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "ex.csv.zip", "w") as archive:
        archive.writestr("ex.csv", "T,A,G\nDogs walked.,dog-s;walk-ed,hound-PL;go-PST\n")
    terms = {"T": "primaryText", "A": "analyzedWord", "G": "gloss"}
    columns = [
        {"name": n, "propertyUrl": f"#{t}", "separator": None if n == "T" else ";"} for n, t in terms.items()
    ]
    table = {"url": "ex.csv", "dc:conformsTo": None, "tableSchema": {"columns": columns}}
    saved(json.dumps({"tables": [table]}), "cldf-metadata.json")
    assert [(a.morphs, a.glosses) for a in morph.read(tmp_path)][1] == (("walk", "ed"), ("go", "PST"))


@pytest.mark.parametrize("first", ["2 # words", "2\tmade by hand", "2 words"])
def test_a_hunspell_count_with_a_comment(saved, first):
    assert list(morph.read(saved(f"{first}\ndog/S\ncat/S\n", "a.dic")).words) == ["dog", "cat"]
