import json
import re

import numpy as np
import openpyxl
import pytest

import morph
from morph.api.texts import Texts
from morph.context.deciding import Choices
from morph.context.lattice import TASKS
from morph.formats import guesses


def glosses_in(path):
    return [line[3:].split() for line in path.read_text("utf-8").splitlines() if line.startswith("\\g ")]


def guessed(story, saved, text):
    document = morph.gloss(story.model, morph.read_document(saved(text)))
    return [token for sentence in document.sentences for token in sentence.tokens]


@pytest.mark.parametrize("given", ["bare", "segmented"])
def test_neighbours_and_the_translation_choose(story, morph_command, tmp_path, given):
    output = tmp_path / "out.txt"
    assert (
        morph_command("gloss", story.flag, f"--input={getattr(story, given)}", f"--output={output}")[0] == 0
    )
    assert glosses_in(output) == glosses_in(story.gold)
    assert not any(analysis.glosses for analysis in morph.read(output))  # no guess trains
    assert len(morph.read(output)) == 100 * (given == "segmented")


def test_the_metric_counts_as_the_shared_task_does(story, morph_command, tmp_path):
    output = tmp_path / "out.txt"
    morph_command("gloss", story.flag, f"--input={story.bare}", f"--output={output}", "--nocontext")
    lines = zip(glosses_in(output), glosses_in(story.gold), strict=True)
    share = np.mean([own == gold for line in lines for own, gold in zip(*line, strict=True)])
    assert 0.6 < share < 0.95
    for ending in (".tsv", ".jsonl"):
        flags = [
            f"--input={story.gold}",
            f"--output={output.with_suffix(ending)}",
            "--nocontext",
            "--redo=all",
        ]
        morph_command("gloss", story.flag, *flags)
    for ending in (".txt", ".tsv", ".jsonl"):
        flags = [f"--gold={story.gold}", f"--predictions={output.with_suffix(ending)}", "--json"]
        scores = json.loads(morph_command("evaluate", *flags, "--metrics=gloss")[1])
        assert scores["gloss"]["accuracy"] == pytest.approx(share)


def test_glosses_that_are_missing_are_not_scored_as_wrong(story, morph_command):
    flags = [f"--gold={story.gold}", f"--predictions={story.segmented}", "--metrics=gloss"]
    assert "predictions have no glosses" in morph_command("evaluate", *flags)[2]


def test_what_a_person_wrote_is_kept(story, saved, morph_command):
    tokens = guessed(story, saved, "\\t kalari tomi\n\\m kal-ari tomi\n\\g ***-ODD hound\n\\l x\n")
    assert guesses.shown(tokens[0])[1] == ("kal", "ari")
    assert guesses.shown(tokens[0]).glosses == ("???", "ODD")
    assert tokens[1].guess is None
    for flags in ([f"--output={story.gold}"], ["--redo=all"]):
        assert morph_command("gloss", story.flag, f"--input={story.gold}", *flags)[0] == 2


def test_a_new_stem_is_doubtful(story, saved):
    new, known = guessed(story, saved, "\\t zovuri muret\n\\m zovu-ri mur-et\n\\g\n")
    assert (new.guess.glosses, known.guess.glosses) == (("???", "PL"), ("see", "PST"))
    assert new.guess.confidence < 0.2 < 0.9 < known.guess.confidence


def test_a_sentence_is_glossed_alike_whatever_comes_with_it_and_after_saving(story):
    document = morph.read_document(story.bare)
    together = morph.gloss(story.model, document).sentences[7]
    [alone] = morph.gloss(
        morph.load(story.workdir), morph.Document("", "", [document.sentences[7]])
    ).sentences
    for one, other in zip(together.tokens, alone.tokens, strict=True):
        assert (one.guess.glosses, one.guess.confidence) == (
            other.guess.glosses,
            pytest.approx(other.guess.confidence),
        )


def test_running_text_is_segmented_in_context(story, morph_command, saved, tmp_path):
    text = saved("Kala mur ya molan banku.\r\n\r\n  Tomi sol ke molan banku, 12!")
    flags = ["segment", story.flag, "--text", f"--input={text}"]
    for style in ([], ["--surface"]):
        marked = morph_command(*flags, "--marker=+", *style)[1]
        assert marked.lower() == "kala mur ya mola+n banku.\r\n\r\n  tomi sol ke mol+an banku, 12!"
    assert marked.replace("+", "") == text.read_bytes().decode()
    assert len(set(re.findall(r"mol\S+", morph_command(*flags, "--marker=+", "--nocontext")[1]))) == 1
    lines = map(json.loads, morph_command(*flags, "--style=jsonl")[1].splitlines())
    assert [w["morphs"] for line in lines for w in line["words"] if w["word"] == "molan"] == [
        ["mola", "n"],
        ["mol", "an"],
    ]
    morph_command(*flags, f"--output={tmp_path / 'out.tsv'}")
    assert re.findall(r"molan\t(.*)", (tmp_path / "out.tsv").read_text()) == ["mola n", "mol an"]


def test_a_model_of_bare_analyses_gives_morphs_alone(tiny, morph_command, saved):
    text = saved(" ".join(tiny.words[:6]) + ".\n")
    status, out, error = morph_command(
        "gloss", f"--workdir={tiny.workdir('tagger')}", f"--input={text}", "--format=text"
    )
    wanted = ["-".join(analysis.morphs) for analysis in morph.segment(tiny.model("tagger"), tiny.words[:6])]
    assert (status, re.search(r"\\m (.*)", out)[1].split()[:6]) == (0, wanted)
    assert "no glosses" in error


def test_the_sheet_puts_the_costliest_word_first_and_its_glosses_train(story, morph_command, saved, tmp_path):
    text = saved(
        "".join(f"\\t {line}\n\\m {line}\n\\g\n\\l =1+1\n\n" for line in ("kala wix", "zovu zovu tomi"))
    )
    sheet = tmp_path / "review.xlsx"
    assert morph_command("gloss", story.flag, f"--input={text}", f"--output={sheet}")[0] == 0
    book = openpyxl.load_workbook(sheet)
    _, *rows = (
        {name.value: cell for name, cell in zip(book.active[1], row, strict=True)} for row in book.active
    )
    assert [row["word"].value for row in rows[:2]] == ["zovu", "wix"]
    assert (rows[0]["example"].value, rows[0]["translation"].data_type) == ("zovu zovu tomi", "s")
    rows[0]["gloss"].value, rows[1]["ok"].value, rows[2]["ok"].value = "red fox", "x", "x"
    book.save(sheet)
    found = {analysis.word: analysis.glosses for analysis in morph.read(sheet)}
    assert found == {"zovu": ("red fox",), "wix": ("",), rows[2]["word"].value: (rows[2]["gloss"].value,)}
    rows[0]["correction"].value, rows[0]["gloss"].value = "zov u", "fox"
    book.save(sheet)
    with pytest.raises(morph.UserError, match="must have 2 gloss"):
        morph.read(sheet)


def test_inspect_lists_glosses_and_inconsistent_words(story, morph_command, tmp_path):
    out = morph_command("inspect", story.flag, f"--html={tmp_path / 'a.html'}")[1]
    listed = out.split("Words analysed in more than one way: 2 of 2")[1]
    assert "mola-n house-LOC" in listed
    assert re.search(r"banku +(shore|bench) \(\d+\), (shore|bench)", out)
    assert "mol-an sleep-INF" in (tmp_path / "a.html").read_text("utf-8")


def test_training_says_what_to_expect(story):
    scores = story.model.scores
    assert scores["expected_token_accuracy"] > 0.98 > 0.93 > scores["expected_look_up_accuracy"] > 0.85


@pytest.mark.parametrize("seed", range(5))
def test_choosing_for_many_tokens_agrees_with_one_at_a_time(seed):
    rng = np.random.default_rng(seed)
    token = np.repeat(np.arange(30), rng.integers(1, 7, 30))
    morphs, values, zeros = rng.integers(0, 3, len(token)), rng.normal(size=len(token)), 0 * token
    keys = list(zip(token, morphs, strict=True))
    leader = np.array(list(map(keys.index, keys)))
    table = Choices(token, leader, zeros == 0, zeros, zeros > 0, zeros + 1, zeros, 1.0 * zeros)
    (whole, _), (bare, clues) = (
        table.best(values, table.allowed, TASKS.index(t)) for t in ("both", "morphs")
    )
    for index in range(30):
        own = np.flatnonzero(token == index)
        mass = [np.exp(values[own[morphs[own] == each]]).sum() for each in range(3)]
        assert (whole[index], morphs[bare[index]]) == (own[values[own].argmax()], np.argmax(mass))
        assert np.exp(clues[index, 1]) == pytest.approx(max(mass) / sum(mass))


def test_a_sheet_of_a_text_overrules_no_other_text(story, saved):
    header = "word,analysis,gloss,ok,correction,proposed,proposed gloss\n"
    rows = "muret,mur et,wall,,muret,mur et,see - PST\nkalari,kala ri,not - sure,no,,kala ri,fish - PL\n"
    alone, both = morph.read(story.train), morph.read([story.train, saved(header + rows, "review.csv")])
    assert list(both)[:-1] == list(alone)
    assert (both[-1].morphs, both[-1].glosses) == (("muret",), ("wall",))


def test_a_list_drawn_from_the_texts_does_not_flatter_them(story):
    corpus = morph.read(story.gold)
    listed = morph.Corpus([*corpus, *set(corpus)], texts=corpus.texts)
    held_out = {analysis.word: {(analysis.word,): 0.5} for analysis in corpus}
    alone, both = (Texts.of(each, story.model.orthography).learn(held_out, 0)[1] for each in (corpus, listed))
    assert both["new_words_tried"] == alone["new_words_tried"] > 0


def test_a_checked_text_or_a_text_in_columns_is_refused(story, saved, morph_command):
    checked = saved("checked", "checked.txt")
    assert "exists" in morph_command("gloss", story.flag, f"--input={story.bare}", f"--output={checked}")[2]
    dialogue = saved("Anna:\tkala mur ya molan\nBob:\ttomi sol ke molan\n")
    assert "--format=text" in morph_command("gloss", story.flag, f"--input={dialogue}")[2]


def test_a_plain_text_teaches_only_its_words_and_only_once_approved(story, saved, morph_command):
    text = saved("Kala muret on www.a.org now.\nThen tomiri—kalari sol a#2 banku.\n")
    out = morph_command("gloss", story.flag, f"--input={text}", "--format=text")[1]
    assert list(morph.read(saved(out, "marked.txt"))) == []
    approved = morph.read(saved(re.sub(r"\\guess .*\n", "", out), "approved.txt"))
    assert {"muret", "tomiri", "kalari"} <= {analysis.word for analysis in approved}
    assert list(approved.unanalysed) == ["www.a.org"]


def test_a_sheet_as_a_spreadsheet_leaves_it(saved):
    header = "word,analysis,gloss,ok,correction,proposed,proposed gloss"
    sheet = f"{header}\nmuret,mur et,go – PST,,,mur et,see - PST\n"
    assert morph.read(saved(sheet, "review.csv"))[0].glosses == ("go", "PST")
    with pytest.raises(morph.UserError, match="without its column analysis"):
        morph.read(saved(sheet.replace("analysis,", "").replace("muret,mur et,", "muret,"), "review.csv"))


@pytest.mark.parametrize(
    "new", ["kalari\tkal ari\nzuk\tzuk\n", "\\t kalari zuk\n\\m kal-ari zuk\n\\g x-Y z\n"]
)
def test_a_model_that_goes_on_keeps_its_glosses_and_takes_corrections(story, saved, tmp_path, caplog, new):
    def go_on():
        data, config = morph.read(saved(new)), morph.TrainConfig(epochs=1)
        return morph.train(data, config, start_from=story.model, workdir=tmp_path / "run")

    [sentence] = morph.gloss(go_on(), morph.read_document(saved("Kalari tomiri.\n"), format="text")).sentences
    corrected, old = (token.guess for token in sentence.tokens)
    assert corrected.morphs == ("kal", "ari") and old.glosses == ("dog", "PL")
    caplog.set_level("INFO")
    go_on()
    assert "already finished" in caplog.text
