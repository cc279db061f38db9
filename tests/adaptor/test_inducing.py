import dataclasses
import itertools
import logging
import os
import subprocess
import sys
import time

import jax
import numpy as np
import pytest
import wordfreq

import morph
from morph import InduceConfig, UserError
from morph.adaptor.grammar.rule_files import SHIPPED
from morph.adaptor.induction import POOLED, InductionData, pooled
from morph.adaptor.inference import selector
from morph.checkpointer import Checkpointer
from morph.data.alphabet import MAX_LETTERS

SHORT = InduceConfig(grammar="PrStSu+SM", sweeps=8)


@pytest.fixture(scope="module")
def model(language):
    return morph.induce(
        [word for word in language if word != "unbampish"], dataclasses.replace(SHORT, sweeps=30)
    )


def boundary_f(model, language):
    return morph.evaluate(language.items(), morph.segment(model, language), metrics="boundary")["boundary"][
        "f"
    ]


def test_a_regular_morphology_is_found(model, language):
    assert boundary_f(model, language) > 0.9


def test_the_default_starts_from_the_mean_of_its_grammars(language):
    data = InductionData(list(language))
    mean, *members = (
        pooled(data, InduceConfig(grammar=name, sweeps=8), Checkpointer())[0].evidence
        for name in (InduceConfig().grammar, *POOLED)
    )
    assert mean == pytest.approx(np.mean(members, 0), abs=2e-3)


def test_the_default_leaves_first_letters_on_the_commonest_english_words():
    words = [word for word in wordfreq.top_n_list("en", 400) if word.isalpha()]
    found = morph.segment(morph.induce(words), words)
    assert sum(len(a.morphs) > 1 and len(a.morphs[0]) == 1 for a in found) < len(words) / 40


def test_the_default_sees_no_paradigm_in_the_shortest_russian_words(tmp_path):
    words = [word for word in wordfreq.top_n_list("ru", 1000) if word.isalpha()]
    morph.save(morph.induce(words), tmp_path)
    model = morph.load(tmp_path)
    cut = {a.word for a in morph.segment(model, words) if len(a.word) == 2 and len(a.morphs) > 1}
    pronouns = {"мы", "ты", "вы", "ее", "её", "ей", "их", "им", "та", "ту", "те"}  # which do decline
    assert len(cut - pronouns) <= 2
    assert cut.isdisjoint(["на", "не", "но", "ни"])
    assert [a.morphs[-1] for a in morph.segment(model, ["работа", "работы", "работу"])] == ["а", "ы", "у"]


@pytest.mark.parametrize("prefixes", [[""], ["", "v", "m"]])
def test_the_default_tells_a_rhyme_from_a_prefix_of_one_letter(prefixes):
    stems = "walk talk look cook call fall play stay jump pump work help start open kick pick"
    forms = itertools.product(prefixes, stems.split(), ["", "s", "ed", "ing"])
    gold = {"".join(form): tuple(filter(None, form)) for form in forms}
    found = morph.segment(morph.induce(list(gold), InduceConfig(block=8)), gold)
    assert np.mean([analysis.morphs == gold[analysis.word] for analysis in found]) > 0.8


def test_a_toll_drives_out_an_affix_that_earns_less(tmp_path):
    rules = SHIPPED["Head+Toll"].read_text("utf-8")
    words, cuts = [word for word in wordfreq.top_n_list("en", 400) if word.isalpha()], []
    for toll in (0, 5):
        (tmp_path / "g.txt").write_text(rules.replace("SuffixRun 0.4", f"SuffixRun {toll}"))
        model = morph.induce(words, InduceConfig(grammar=str(tmp_path / "g.txt"), sweeps=30))
        cuts.append(sum("suffix" in analysis.roles for analysis in morph.segment(model, words)))
    assert cuts[1] < cuts[0] / 2


def test_new_words_get_morphs_and_roles(model):
    new, foreign = morph.segment(model, ["Unbampish", "zi語語語yx"])
    assert (new.morphs, new.roles) == (("Un", "bamp", "ish"), ("prefix", "stem", "suffix"))
    assert (foreign.morphs[0], foreign.morphs[-1]) == ("zi", "yx")
    assert [place for place, chance in enumerate(new.boundaries, 1) if chance > 0.5] == [2, 6]


def test_a_word_over_the_limit_passes_through_and_is_counted(model, caplog):
    words = ["un" + "q" * (length - 5) + "ish" for length in (MAX_LETTERS, MAX_LETTERS + 1)]
    longest, over = morph.segment(model, words)
    assert (longest.morphs[-1], over.morphs) == ("ish", (words[1],))
    assert "1 word(s) of over" in caplog.text


def test_a_saved_model_gives_the_same_nbest_lists(model, tmp_path):
    morph.save(model, tmp_path)
    words = ["zibampuf", "unbampish", "q"]
    assert morph.nbest(morph.load(tmp_path), words, 3) == morph.nbest(model, words, 3)


def test_the_seed_decides_the_result(language):
    first, again, other = (
        morph.induce(list(language), dataclasses.replace(SHORT, seed=s)) for s in (1, 1, 2)
    )
    assert morph.segment(first, language) == morph.segment(again, language) != morph.segment(other, language)


def test_a_killed_run_resumes_to_the_same_model(language, tmp_path, morph_command):
    (tmp_path / "words.txt").write_text("\n".join(language))
    config = InduceConfig(grammar="PrStSu+SM", sweeps=60, chains=2)
    unbroken = morph.induce(list(language), config)
    flags = [f"--data={tmp_path / 'words.txt'}", f"--workdir={tmp_path / 'run'}"]
    flags += [f"--{name}={getattr(config, name)}" for name in ("grammar", "sweeps", "chains")]
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": jax.config.jax_compilation_cache_dir}
    with subprocess.Popen([sys.executable, "-m", "morph", "induce", *flags], env=environment) as process:
        while process.poll() is None and not (tmp_path / "run/checkpoints/sampling/1").exists():
            time.sleep(0.01)
        process.kill()
    status, _, messages = morph_command("induce", *flags)
    assert status == 0
    assert "resuming sampling from step" in messages
    assert "log_probability" in messages
    words = [*language, "zinewish"]
    assert morph.segment(morph.load(tmp_path / "run"), words) == morph.segment(unbroken, words)


def test_more_sweeps_extend_a_run(language, tmp_path):
    morph.induce(list(language), dataclasses.replace(SHORT, sweeps=3), workdir=tmp_path)
    extended, whole = (
        morph.induce(list(language), SHORT, workdir=tmp_path),
        morph.induce(list(language), SHORT),
    )
    assert morph.segment(extended, language) == morph.segment(whole, language)


def test_a_cascade_seeds_the_commonest_affixes(language, caplog):
    caplog.set_level(logging.INFO)
    config = dataclasses.replace(SHORT, setting="cascaded", cascade_from="PrStSu+SM", cascade_affixes=5)
    morph.induce(list(language), config)
    [seeds] = [message.split()[1:] for message in caplog.messages if message.startswith("Seeds")]
    assert sorted(seeds) == ["-ish", "-uf", "-yx", "un-", "zi-"]


def test_known_affixes_are_used_from_the_first_sweep(language):
    affixes = [("un", "prefix"), ("zi", "prefix"), ("ish", "suffix"), ("yx", "suffix"), ("uf", "suffix")]
    config = dataclasses.replace(SHORT, sweeps=1)
    bare, seeded = (morph.induce(list(language), config, affixes=known) for known in ([], affixes))
    assert boundary_f(seeded, language) > boundary_f(bare, language)


def test_annotations_are_held_and_other_words_follow_them(language):
    """They cut -ish in two, which the words alone give no reason to do."""
    odd = {word: (*morphs[:-1], "i", "sh") for word, morphs in language.items() if word.endswith("ish")}
    held, others = dict(list(odd.items())[::2]), list(odd)[1::2]
    model = morph.induce(list(language), dataclasses.replace(SHORT, sweeps=30), annotations=held.items())
    assert [analysis.morphs for analysis in morph.segment(model, held)] == list(held.values())
    assert (
        sum(analysis.morphs == odd[analysis.word] for analysis in morph.segment(model, others))
        > len(others) / 2
    )


def test_auto_says_what_it_chose(language, caplog):
    caplog.set_level(logging.INFO)
    model = morph.induce(list(language), InduceConfig(grammar="auto", sweeps=20, cascade_sweeps=3))
    assert "Selected --grammar=PrStSu" in caplog.text
    assert model.scores["F03"] == pytest.approx(3 / 4, abs=0.1)
    assert boundary_f(model, language) > 0.8


def test_a_run_keeps_its_choice_and_refuses_an_edited_table(language, tmp_path, morph_command):
    table, run = tmp_path / "table.csv", tmp_path / "run"
    rows = selector.SHIPPED_TABLE.read_text().replace("cascaded", "standard")
    table.write_text(rows.replace("PrStSu+SM", "simple"))
    config = InduceConfig(grammar="auto", sweeps=2, selector_table=str(table))
    morph.induce(list(language), config, workdir=run)
    assert "selected_grammar=Simple  selected_setting=standard" in morph_command(
        "inspect", f"--workdir={run}"
    )[1].replace("\n", "")
    table.write_text(rows)
    with pytest.raises(UserError, match="a file that has since changed"):
        morph.induce(list(language), dataclasses.replace(config, sweeps=3), workdir=run)


def test_a_word_that_the_grammar_cannot_spell_has_no_confidence(language, tmp_path):
    rules = ["# readout: Stem", "1 1 Word --> ^^^ u n Stem $$$", "Stem --> Chars", "1 1 Chars --> Char"]
    (tmp_path / "un.txt").write_text("\n".join([*rules, "1 1 Chars --> Char Chars"]))
    model = morph.induce(list(language), InduceConfig(grammar=str(tmp_path / "un.txt"), sweeps=2))
    found = morph.segment(model, ["unbamp", "unzzz", "bamp", "zzz"])
    assert [analysis.confidence > 0 for analysis in found] == [True, True, False, False]


def test_a_users_grammar_and_readout(language, tmp_path):
    rules = ["1 1 Word --> Stem", "1 1 Word --> Stem Ending", "Stem --> Chars", "Ending --> i s h"]
    (tmp_path / "g.txt").write_text("\n".join([*rules, "1 1 Chars --> Char", "1 1 Chars --> Char Chars"]))
    config = InduceConfig(grammar=str(tmp_path / "g.txt"), readout=("Stem", "Ending"), sweeps=8)
    found = morph.segment(morph.induce(list(language), config), ["unbampish", "unbampyx"])
    assert [analysis.morphs for analysis in found] == [("unbamp", "ish"), ("unbampyx",)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grammar": "PrStSu", "setting": "scholar"}, "--affixes"),
        ({"grammar": "PrStSoo"}, "is no file; choose"),
        ({"classifier": "bayes"}, "nothing without --grammar=auto"),
        ({"cascade_sweeps": 5}, "nothing without --setting=cascaded"),
        ({"min_count": 2}, "lower --min_count"),
        ({"setting": "cascaded", "cascade_from": "Morph+SM"}, "tells no prefixes from suffixes"),
    ],
)
def test_mistakes_are_refused_before_a_workdir_is_made(settings, message, tmp_path):
    with pytest.raises(UserError, match=message):
        morph.induce(["ab"], InduceConfig(**settings), workdir=tmp_path / "run")
    assert not (tmp_path / "run").exists()
