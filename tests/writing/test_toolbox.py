import pytest

import morph

STORY = r"""\_sh v3.0  400  Text

\ref 1
\tx Café    dogs      walked home.
\mb café    dog   -s         home
\ge coffee   hound -PL        ***
\gf café    chien -PL        maison
\ps n        n     -sfx       n
\nt two words
\ft The dogs went home.

\ref 2
\tx cats walked

\tx home
\ft Cats did too.
"""
GUESSES = {"walked": "walk ed / go PST / v sfx", "home": "home / house / adv", "cats": "cat s / ??? PL"}
GLOSSED = r"""\_sh v3.0  400  Text

\ref 1
\tx Café  dogs       walked    home.
\mb café  dog   -s   walk -ed  home
\ge coffee hound -PL  go   -PST house
\gf café  chien -PL            maison
\ps n      n     -sfx v    -sfx n
\guess walked[morphs,0.75] home[gloss,0.75]
\nt two words
\ft The dogs went home.

\ref 2
\tx cats    walked
\mb cat -s  walk -ed
\ge ??? -PL go   -PST
\ps *** *** v    -sfx
\guess cats[morphs,0.75] walked[morphs,0.75]

\tx home
\mb home
\ge house
\ps adv
\guess home[morphs,0.75]
\ft Cats did too.
"""
TASK = "\\t « Dogs walked , 12 cats too.\n{}\\g \n\\l Translated.\n"
TASK_GUESSES = {"Dogs": "dog s / hound PL", "walked": "walk ed / go PST", "too": "too / as.well"}


def test_guesses_go_into_the_columns_which_count_bytes(glossed):
    assert glossed(STORY, GUESSES) == GLOSSED


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8", "\ufeff"), ("utf-16-le", "\ufeff")])
def test_line_ends_and_byte_order_mark_stay(glossed, encoding, mark):
    written = glossed((mark + STORY.replace("\n", "\r\n")).encode(encoding), GUESSES).decode(encoding)
    assert written.startswith(mark + "\\_sh") and written.count("\n") == written.count("\r\n") == 25
    assert written.split() == (mark + GLOSSED).split()


def test_a_legacy_encoding_stays_and_refuses_a_letter_that_it_lacks(glossed):
    old = "\\tx café cats\n\\mb café\n\\ge cup  \n\n\\tx é    dogs\n\\mb é    dog -s\n".encode("cp1252")
    written = glossed(old, {"cats": "cat s / félin PL"}, encoding="cp1252").decode("cp1252")
    assert written.startswith("\\tx café cats\n\\mb café cat   -s\n\\ge cup  félin -PL\n\\guess cats[")
    with pytest.raises(morph.UserError, match='no "к"'):
        glossed(old, {"cats": "cat s / кот PL"}, encoding="cp1252")


def test_a_marked_guess_teaches_nothing_but_the_morphs_under_it_do(learned, tokens_of):
    assert learned(GLOSSED) == learned(STORY)
    assert learned(GLOSSED)["home"] == ("home", ())
    walked, home = tokens_of(GLOSSED)[2:4]
    assert (walked.analysis, walked.guess.glosses, walked.guess.confidence) == (None, ("go", "PST"), 0.75)
    assert (home.gloss, home.guess.glosses, home.analysis.tags) == ("", ("house",), ("n",))


def test_deleting_a_mark_approves_that_word_alone(learned):
    found = learned(GLOSSED.replace("cats[morphs,0.75] ", ""))
    assert found["cats"] == ("cat s", ("???", "PL")) and "walked" not in found


def test_predictions_include_the_guesses(learned):
    assert learned(GLOSSED, need="predictions")["walked"] == ("walk ed", ("go", "PST"))


def test_glossing_again_replaces_the_guesses(glossed):
    other = {"walked": "wal ked / a b / c d", "home": "home / hut"}
    assert glossed(GLOSSED, other).split("\\ref 2")[0] == glossed(STORY, other).split("\\ref 2")[0]
    assert "\\guess" not in glossed(GLOSSED, {}) and "PST" not in glossed(GLOSSED, {})


def test_a_gap_in_the_columns_of_glosses_is_filled(glossed):
    lines = [
        "\\tx we a b c d e f g h walked",
        "\\mb we a b c d e f g h walk -ed",
        "\\ge 1  a b c d e f g h go",
    ]
    lines = [line.replace(" a ", "  a ") for line in lines]
    written = glossed("\n".join(lines), {"walked": "walk ed / x PST"})
    assert written.endswith("h go   -PST\n\\guess walked[gloss2,0.75]")


def test_a_note_under_a_guess_keeps_it(glossed):
    noted = GLOSSED.replace("-PL            maison", "-PL  aller     maison")
    assert "\\mb café  dog   -s   walk  -ed  home" in glossed(noted, {"walked": "wal ked / a b"})


def test_a_mark_tells_repeated_words_apart(glossed, tokens_of):
    written = glossed(
        "\\t dogs bit dogs\n\\m dog-s bit dog-s\n\\g x-PL bite x-***\n", {"dogs": "dog s / y N"}
    )
    assert written.endswith("\\g x-PL bite x-N\n\\guess dogs#2[gloss2,0.75]\n")
    assert [t.analysis.glosses for t in tokens_of(written)] == [("x", "PL"), ("bite",), ("x", "")]


def test_a_mark_for_no_word_approves_nothing(learned, tokens_of):
    respelled = GLOSSED.replace("\\tx cats    walked", "\\tx kats    walked")
    assert "kats" not in learned(respelled)
    assert [t.word for t in tokens_of(respelled) if t.locked] == ["kats", "walked"]


@pytest.mark.parametrize(
    "content",
    [
        "\\tx walked\n\\mb *walk -ed\n\\ge ***   -PST\n",
        "\\tx walked home\n\\ge went   home\n",
        "\\tx dogs   walked\n\\mb dog -s\n\\ge x   -y went\n",
        "\\tx walked\n\\mb walk-ed\n\\ge went\n",
    ],
)
def test_what_a_person_wrote_is_locked_where_it_cannot_be_read(glossed, tokens_of, content):
    assert tokens_of(content)[0].locked
    assert glossed(content, GUESSES) == content


def test_a_word_that_toolbox_failed_on_takes_a_guess(glossed):
    written = glossed("\\tx walked  dogs\n\\mb *walked dog -s\n\\ge ***     x   -PL", GUESSES)
    assert (
        written
        == "\\tx walked    dogs\n\\mb walk -ed  dog -s\n\\ge go   -PST x   -PL\n\\guess walked[morphs,0.75]"
    )


def test_the_tasks_first_track_gets_a_gloss_for_each_item(glossed, learned):
    written = glossed(TASK.format(""), TASK_GUESSES)
    assert written.splitlines()[1:] == [
        "\\m « dog-s walk-ed , 12 *cats too",
        "\\g « hound-PL go-PST , 12 *** as.well",
        "\\guess Dogs[morphs,0.75] walked[morphs,0.75] too[morphs,0.75]",
        "\\l Translated.",
    ]
    assert learned(written) == {}


def test_the_tasks_second_track_keeps_its_morphs_and_their_marks(glossed, learned):
    given = TASK.format("\\m « dog=s walk-ed , 12 cat-s too\n")
    written = glossed(given, TASK_GUESSES)
    assert written.splitlines()[:3] == [*given.splitlines()[:2], "\\g « hound=PL go-PST , 12 *** as.well"]
    assert learned(written) == learned(given)


def test_glosses_follow_the_text_where_the_morphs_lack_its_punctuation(glossed, tokens_of):
    given = "\\t Dogs , walked\n\\m dog-s walk-ed\n\\g\n"
    written = glossed(given, TASK_GUESSES)
    assert written.startswith(given[:-1] + " hound-PL , go-PST\n")
    assert [t.guess.glosses for t in tokens_of(written)] == [("hound", "PL"), ("go", "PST")]
    other = {"walked": "walk ed / a b"}
    assert glossed(written, other) == glossed(given, other)


def test_a_plain_text_becomes_the_tasks_format(glossed, tokens_of):
    written = glossed("Dogs walked, too !\n\nDogs/too\n", TASK_GUESSES)
    assert written == (
        "\\t Dogs walked, too !\n\\m dog-s walk-ed too !\n\\g hound-PL go-PST as.well !\n"
        "\\guess Dogs[morphs,0.75] walked[morphs,0.75] too[morphs,0.75]\n\\l\n\n"
        "\\t Dogs/ too\n\\m dog-s too\n\\g hound-PL as.well\n"
        "\\guess Dogs[morphs,0.75] too[morphs,0.75]\n\\l\n"
    )
    assert [bool(t.guess) and not t.analysis for t in tokens_of(written)] == [True] * 5


def test_a_guess_that_would_disturb_a_persons_morphs_is_left_out(glossed, said):
    content = "\\t s ago unun\n\\m s un un\n"
    assert glossed(content, {"ago": "un un"}) == content
    assert "1 of 1 guesses have no place" in said.text
