import statistics
from pathlib import Path

import pytest
from scipy.stats import binom

from morph.grid import report, tables

GOLD = '[evaluate]\ngold = "test.tsv"\nmetrics = ["accuracy", "boundary"]\n'


def test_means_deviations_and_test_against_the_baseline(lab):
    grid = "[grid]\nbeam = [2, 4, 16]\nseed = [0, 1]\n[report]\nbaseline = {beam = 2}\n"
    status, out, _ = lab.write(grid + GOLD).run()
    assert status == 0
    assert [float(row["accuracy"]) for row in lab.rows()] == [0.1, 0.15, 0.2, 0.25, 0.8, 0.85]
    base, near, far = lab.rows("summary.csv")
    assert float(far["accuracy"]) == pytest.approx(0.825)
    assert float(far["accuracy_sd"]) == pytest.approx(statistics.stdev([0.8, 0.85]))
    assert (base["p"], float(far["difference"])) == ("", pytest.approx(0.7))
    assert float(far["p"]) < 0.001 < 0.05 < float(near["p"])
    assert out == Path("out/results.md").read_text("utf-8")
    assert "0.825 ± 0.035" in out
    assert r"0.825 $\pm$ 0.035" in Path("out/results.tex").read_text()


def test_more_seeds_do_not_count_as_more_test_words(lab):
    lab.write("[grid]\nbeam = [2, 6]\nepochs = [1, 2]\n[report]\nover = 'epochs'\n" + GOLD).run(
        "--baseline=beam=2"
    )
    row = lab.rows("summary.csv")[1]
    # Four of twenty words differ, so a resample's difference is binomial.
    assert [float(row["low"]), float(row["high"])] == pytest.approx(
        binom.ppf([0.025, 0.975], 20, 0.2) / 20, abs=0.051
    )
    assert float(row["p"]) == pytest.approx(binom.pmf(0, 20, 0.2) + binom.sf(7, 20, 0.2), abs=0.015)


def test_each_language_has_its_own_baseline_and_failures_are_counted(lab):
    Path("few.tsv").write_text("".join(Path("test.tsv").read_text().splitlines(keepends=True)[:4]))
    languages = '[[zip]]\nlanguage = ["a", "b", "c"]\ngold = ["test.tsv", "few.tsv", "absent.tsv"]\n'
    status, out, _ = lab.write(languages + "[grid]\nbeam = [1, 3]").run("--baseline=beam=1")
    rows = lab.rows("summary.csv")
    assert (status, out.count("0 of 1")) == (1, 2)
    assert "gold" not in rows[0]
    assert {r["language"]: float(r["difference"]) for r in rows if r["p"]} == pytest.approx(
        {"a": 0.1, "b": 0.5}
    )


def test_names_stay_text(tmp_path):
    table = tables.Table([["lm_order", "n"], ["[a|b] <i> 50% _x_ \\", "1"]], 1, [])
    assert r"| \[a\|b\] \<i\> 50% \_x\_ \\ |" in tables.markdown(table)
    assert "| lm_order " in tables.markdown(table)
    assert r"{[}a\textbar{}b] \textless{}i\textgreater{} 50\% \_x\_ \textbackslash{} &" in tables.latex(table)
    report.write_csv(tmp_path / "a.csv", [{"name": "=1+1", "difference": -0.5}])
    assert (tmp_path / "a.csv").read_text() == "name,difference\n'=1+1,-0.5\n"


def test_latex_has_headers_in_words_and_true_minus_signs():
    names = ["lm_order", "my_%", "n", "emma_f", "difference", "p"]
    written = tables.latex(tables.Table([names, ["-1", "a--b", "2", "0.5", "-0.1 to +0.2", "0.3"]], 2, []))
    header, line = ([cell.strip(" \\") for cell in row.split("&")] for row in written.split("\n")[3:6:2])
    assert header == ["LM order", r"My \%", "$n$", "EMMA F", "Difference", "$p$"]
    assert line == ["-1", "a-{}-b", "2", "0.5", "$-$0.1 to $+$0.2", "0.3"]
