import conllu

import morph


def treebank(*words):
    lines = [f"{number}\t{form}\t_\tX\t_\t_\t0\t_\t_\t{misc}\r\n" for number, form, misc in words]
    return "# sent_id = 1\r\n" + "".join(lines) + "\r\n"


PLAIN = treebank((1, "cats", "SpaceAfter=No"), (2, ",", "_"), (3, "walked", "Gloss=went"), (4, "home", "_"))
ANALYSED = treebank(
    (1, "cats", "MSeg=cat=s|MGloss=***=PL"),
    ("2-3", "del", "_"),
    (2, "de", "Gloss=of"),
    (3, "el", "_"),
    (4, "home", "_"),
)
GUESSES = {"cats": "cat s / a|b N", "walked": "walk ed / go PST", "del": "de el / from the"}


def last_column(text):
    return [line.split("\t")[9] for line in text.splitlines() if "\t" in line]


def test_an_unchanged_treebank_is_the_same(glossed):
    assert glossed(ANALYSED, {}) == ANALYSED


def test_a_guess_goes_after_what_the_last_column_has(glossed, learned, tokens_of):
    written = glossed(PLAIN, GUESSES, "out.conllu")
    assert written == PLAIN.replace("=No", "=No|MSeg=cat-s|MGloss=a/b-N|Guess=morphs,0.75").replace(
        "=went", "=went|MSeg=walk-ed|MGloss=go-PST|Guess=morphs,0.75"
    )
    assert conllu.parse(written)[0][2]["misc"]["Guess"] == "morphs,0.75"
    walked = tokens_of(written)[1]
    assert (learned(written), walked.gloss, walked.guess.glosses) == ({}, "went", ("go", "PST"))
    assert learned(written, need="predictions")["walked"] == ("walk ed", ("go", "PST"))


def test_deleting_a_mark_approves_that_word_alone(glossed, learned):
    found = learned(glossed(PLAIN, GUESSES).replace("|Guess=morphs,0.75", "", 1))
    assert found["cats"] == ("cat s", ("a/b", "N")) and "walked" not in found


def test_glosses_fill_the_gaps_among_a_persons(glossed, learned, tokens_of):
    written = glossed(ANALYSED, GUESSES)
    assert last_column(written) == [
        "MSeg=cat=s|MGloss=a/b=PL|Guess=gloss1,0.75", "_", "Gloss=of", "MGloss=the|Guess=gloss,0.75", "_"
    ]  # fmt: skip
    assert learned(written) == learned(ANALYSED)
    assert tokens_of(written)[1].guess.glosses == ("of", "the")


def test_glossing_again_replaces_the_guesses(glossed):
    for content in (PLAIN, ANALYSED):
        assert glossed(glossed(content, GUESSES), {}) == content
        other = {"cats": "cat s / x y"}
        assert glossed(glossed(content, GUESSES), other) == glossed(content, other)


def test_a_treebank_sentence_without_any_mseg_is_unanalysed(saved):
    rows = (
        f"1\t{word}\t_\tX\t_\t_\t0\t_\t_\t{misc}\n\n"
        for word, misc in (("dogs", "MSeg=dog-s"), ("cats", "_"))
    )
    corpus = morph.read(saved("".join(rows), "a.conllu"))
    assert ([analysis.morphs for analysis in corpus], list(corpus.unanalysed)) == ([("dog", "s")], ["cats"])
