import argparse
import functools
import itertools
import random
import zlib

import pytest

import morph
from experiments import (
    figures,
    paper2017_table2,
    paper2018,
    paper2018_table3,
    paper2018_table5,
    paper2018_table7,
    tokenizer,
)
from experiments.unsupervised import languages, morfessor, runs
from morph import Analysis
from morph.adaptor.inference import selector
from morph.data.words import WordDefinition
from morph.tokenizing import pipeline

NAMES = ["english", "finnish", "zulu"]


@functools.cache
def language(name):
    rng = random.Random(name)
    stems = ["".join(rng.sample("abcdegjklmopqrtvw", 4)) for _ in range(30)]
    endings = ["", "ish", "yx", "uf"][: 2 + zlib.crc32(name.encode()) % 3]
    forms = itertools.product(["", "un", "zi", "ny", "fu"], stems, endings)
    gold = [Analysis("".join(form), tuple(filter(None, form))) for form in forms]
    return languages.Language([analysis.word for analysis in gold], gold[::9], gold[::9])


@pytest.fixture
def grid(tmp_path, monkeypatch):
    for module in (runs, paper2018, paper2018_table7):
        monkeypatch.setattr(module, "language", language)

    def make(*others):
        flags = [f"--workdir={tmp_path}", f"--results={tmp_path / 'out'}", "--sweeps=2", *others]
        known = argparse.Namespace(selector_table=tmp_path / "table.csv", unseen=["zulu"], morfessor="")
        return runs.Grid(*runs.parser("", NAMES).parse_known_args(flags, known))

    return make


@pytest.mark.parametrize("flag", ["--dry_run", "--status"])
def test_a_look_at_a_table_lists_all_its_cells_and_writes_no_figures(grid, flag, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        paper2018_table7.main(grid(flag, "--languages=Zulu, english", "--words=99999"))
    assert len(capsys.readouterr().out.splitlines()) == 2 * 4 + len(paper2018_table7.LABELS) + 1
    assert not (tmp_path / "out").exists()


def test_the_tables_of_the_2018_paper_agree(grid, tmp_path, monkeypatch):
    @functools.cache
    def induced(data, **settings):
        return morph.induce(morph.read(data), morph.InduceConfig(**settings | {"sweeps": 3}))

    monkeypatch.setattr(runs.Grid, "run", lambda _, cells: {k: induced(**c) for k, c in cells.items()})
    monkeypatch.setattr(morph, "load", lambda model: model)
    monkeypatch.setattr(morfessor.Morfessor, "segment", lambda _, words: [Analysis(w, (w,)) for w in words])
    for table in (paper2018_table3, paper2018_table5, paper2018_table7):
        table.main(grid())
    third, fifth, seventh = (figures.read_csv(tmp_path / f"out/paper2018_table{n}.csv") for n in (3, 5, 7))
    emma = {(r["language"], r["system"]): float(r["emma_f"]) for r in seventh if r["quoted"] == "False"}
    for name in NAMES:
        assert emma[name, "best of four"] == max(float(r["emma_f"]) for r in third if r["language"] == name)
        assert emma[name, "Morfessor"] == emma[name, "no cuts"]
    for row in fifth:
        gap = float(row["emma_lost_to_best"]) - float(row["emma_lost_to_lims"])
        assert gap == pytest.approx(emma["mean", "best of four"] - emma["mean", "LIMS"], abs=3e-4)
    assert {row["quoted"] for row in seventh if row["system"] == "MorphoChain"} == {"True"}
    knn = min(
        (row for row in fifth if row["classifier"] == "knn"), key=lambda row: float(row["emma_lost_to_best"])
    )
    assert len(selector.read_table(str(tmp_path / "table.csv"))) == int(knn["languages"])


def test_table_2_divides_a_single_corpus_in_its_own_encoding(tmp_path, capsys):
    tokens = [
        Analysis(f"{'д' * n}ом", ("д" * n, "ом"), alternatives=((f"{'д' * n}о", "м"),)) for n in range(1, 31)
    ]
    (tmp_path / "c.tsv").write_text(
        "".join(f"{a.word}\t{' '.join(a.morphs)}, {' '.join(a.alternatives[0])}\n" for a in tokens), "cp1251"
    )
    flags = [f"--data={tmp_path / 'c.tsv'}", "--encoding=cp1251", f"--workdir={tmp_path / 'run'}"]
    with pytest.raises(SystemExit, match="0"):
        paper2017_table2.main([*flags, "--dry_run"])
    assert len(capsys.readouterr().out.splitlines()) == 5
    parts = [list(morph.read(path)) for path in (tmp_path / "run.data").iterdir()]
    assert sorted(parts, key=lambda part: len(part[0].word)) == [tokens[:24], tokens[24:27], tokens[27:]]


def test_a_tokenizers_cuts_leave_out_spaces_and_marks():
    pieces = dict.fromkeys([" ", "un", "žít", pipeline.END, " do", "ma∎"], -1.0)
    found = tokenizer.cut(pipeline.assemble(WordDefinition(), pieces), ["unžít", "doma"])
    assert [analysis.morphs for analysis in found] == [("un", "žít"), ("do", "ma")]
