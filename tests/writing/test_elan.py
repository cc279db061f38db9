import pympi
import pytest

import morph

GUESSES = {"mice": "mi ce / mouse PL / n sfx", "walked": "walk ed / go PST / v sfx"}
ONE, MANY = "Symbolic_Association", "Symbolic_Subdivision"


def eaf(*tiers):
    """Takes each tier's name, parent and constraint, and its annotations: id, owner, value."""
    body, types = "", ""
    for name, parent, constraint, annotations in tiers:
        kind = name.partition("@")[0]
        body += (
            f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}"'
            + f' PARENT_REF="{parent}"' * bool(parent)
            + ">"
        )
        last = {}
        for own, owner, value in annotations:
            tag = "REF_ANNOTATION" if parent else "ALIGNABLE_ANNOTATION"
            place = (
                f'ANNOTATION_REF="{owner}"'
                if parent
                else f'TIME_SLOT_REF1="t{owner}" TIME_SLOT_REF2="t{owner + 1}"'
            )
            place += f' PREVIOUS_ANNOTATION="{last[owner]}"' if owner in last else ""
            body += f'<ANNOTATION><{tag} ANNOTATION_ID="{own}" {place}>'
            body += f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
            last[owner] = own
        body += "</TIER>"
        types += (
            f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{kind}"'
            + f' CONSTRAINTS="{constraint}"' * bool(parent)
            + "/>"
        )
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}00"/>' for n in (1, 2, 3))
    return (
        '<ANNOTATION_DOCUMENT VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">'
        '<HEADER><PROPERTY NAME="lastUsedAnnotationId">40</PROPERTY></HEADER>'
        f"<TIME_ORDER>{slots}</TIME_ORDER>{body}{types}</ANNOTATION_DOCUMENT>"
    )


TEXT = ("tx@A", "", "", [("s1", 1, "dogs mice walked"), ("s2", 2, "mice walked.")])
WORDS = ("wd@A", "tx@A", MANY, [("w1", "s1", "dogs"), ("w2", "s1", "mice"), ("w3", "s1", "walked")])
GLOSSES = ("ge@A", "mb@A", ONE, [("g1", "m1", "hound"), ("g2", "m2", "-PL")])


def morphs(parent, first, second):
    found = [("m1", first, "dog"), ("m2", first, "-s"), ("m3", second, "walk"), ("m4", second, "-ed")]
    return "mb@A", parent, MANY, found


FILES = {
    "words": eaf(TEXT, WORDS, morphs("wd@A", "w1", "w3"), GLOSSES),
    "morphs under lines": eaf(TEXT, morphs("tx@A", "s1", "s1"), GLOSSES),
    "lines": eaf(
        TEXT,
        ("mb@A", "tx@A", ONE, [("m1", "s1", "dog-s mi-ce walk-ed")]),
        ("ge@A", "mb@A", ONE, [("g1", "m1", "hound-PL *** ***")]),
    ),
    "no morphs": eaf(TEXT, WORDS),
    "empty tiers": eaf(TEXT, *((*tier[:3], []) for tier in (WORDS, morphs("wd@A", "", ""), GLOSSES))),
    "text alone": eaf(TEXT),
}


@pytest.fixture
def opened(saved):
    """The values on each tier, as pympi reads them."""

    def values(content):
        found = pympi.Eaf(str(saved(content, "opened.eaf")))
        return {name: {i: each[1] for i, each in tier[1].items()} for name, tier in found.tiers.items()}

    return values


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_guesses_come_back_as_guesses_until_their_marks_go(glossed, learned, tokens_of, content):
    assert glossed(content, {}) == content
    written = glossed(content, GUESSES)
    assert learned(written) == learned(content)
    assert [(t.word, t.guess.glosses, t.guess.confidence) for t in tokens_of(written)[1:]] == 2 * [
        ("mice", ("mouse", "PL"), 0.75),
        ("walked", ("go", "PST"), 0.75),
    ]
    start = written.index('<TIER LINGUISTIC_TYPE_REF="morph-guess"')
    approved = written[:start] + written[written.index("</TIER>", start) + len("</TIER>") :]
    assert (
        learned(approved)["mice"]
        == learned(written, need="predictions")["mice"]
        == ("mi ce", ("mouse", "PL"))
    )


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_glossing_again_replaces_the_guesses(glossed, opened, content):
    other = {"mice": "mi ce / rodent N", "walked": "walk ed / stroll V"}
    twice, once = (opened(glossed(text, other)) for text in (glossed(content, GUESSES), content))
    assert {t: sorted(v.values()) for t, v in twice.items() if v} == {
        t: sorted(v.values()) for t, v in once.items() if v
    }


def test_a_persons_annotations_stay_and_new_ids_are_unused(glossed, opened):
    old, new = opened(FILES["words"]), opened(written := glossed(FILES["words"], GUESSES))
    assert all(old[tier].items() <= new[tier].items() for tier in old) and set(new) - set(old) == {"guess@A"}
    assert list(new["guess@A"].values()) == ["morphs,0.75", "gloss,0.75", "morphs,0.75", "morphs,0.75"]
    added = sorted(int(i[1:]) for tier in new.values() for i in tier if i[0] == "a")
    assert added == list(range(41, added[-1] + 1)) and f'"lastUsedAnnotationId">{added[-1]}<' in written


def test_a_morph_without_a_guess_gains_no_annotation(glossed, opened):
    written = glossed(FILES["morphs under lines"], {"mice": "mi ce / mouse PL"})
    assert sorted(opened(written)["ge@A"].values()) == ["-PL", "-PL", "-PL", "hound", "mouse", "mouse"]


def test_empty_tiers_are_used_and_missing_ones_added(glossed, opened):
    for name in ("empty tiers", "text alone"):
        tiers = opened(glossed(FILES[name], GUESSES))
        assert set(tiers) == {"tx@A", "wd@A", "mb@A", "ge@A", "ps@A", "guess@A"}
        assert list(tiers["mb@A"].values())[:4] == ["mi", "-ce", "walk", "-ed"]


def test_only_an_elan_file_can_be_written_as_one(glossed):
    with pytest.raises(morph.UserError, match=r"as \.eaf; end the name in \.flextext, \.html, \.tsv"):
        glossed("some plain text\n", {}, "out.eaf")
