import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import morph
from experiments.bench import arithmetic, goals, plot
from experiments.bench.inputs import enlarged
from experiments.bench.samples import ANALYSED, WRITERS
from experiments.figures import read_csv
from morph.data.sample import generated_sample
from morph.formats import FORMATS
from morph.supervised.ced.network import EncoderDecoder
from morph.supervised.tagger.network import EditTagger


def test_a_part_replaces_its_own_rows_and_a_failure_stops_no_other(tmp_path):
    old = "part,what,how,size,seconds,peak_mib,times_peer\nmetrics,old,,1,1,1,\nstart,kept,,0,0.6,1,\n"
    (tmp_path / "speed.csv").write_text(old)
    flags = ["--quick", "--parts=epochs,metrics", "--yoyodyne=missing", f"--results={tmp_path}"]
    command = [sys.executable, "-m", "experiments.bench", *flags]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.stderr.endswith("These parts failed: epochs\n")
    kept, *new = read_csv(tmp_path / "speed.csv")
    assert kept["what"] == "kept" and "old" not in {row["what"] for row in new}
    assert [row["size"] for row in new if row["what"] == "evaluate emma"] == ["10", "10", "20", "200"]
    assert all(float(row["seconds"]) > 0 and 5 < int(row["peak_mib"]) < 100 for row in new)  # JAX takes more
    assert "| cED training: times yoyodyne | at least 10 | not measured | |" in done.stdout


def row(what, size, seconds, **more):
    blank = {"part": "", "how": "python, warm", "peak_mib": "100", "times_peer": "", "score": ""}
    return blank | {"what": what, "size": str(size), "seconds": str(seconds), "language": "zulu"} | more


def test_a_goal_is_judged_by_its_worst_figure():
    rows = [row("a", 10, 0.1), row("a", 100, 9), row("a", 1000, 99), row("b", 50, 1), row("b", 500, 13)]
    rows += [row("segment tagger", 7, 1, times_peer="301"), row("sweep PrStSu+SM", 7, 2, times_peer="39")]
    rows += [row("sweep Simple", 7, 5), row("sweep Head", 7, 50)]
    rows += [row("a", size, seconds, how="python, cold") for size, seconds in [(100, 10), (1000, 200)]]
    table = "\n".join(goals.table(rows))
    assert "| at most 12 | 13 (b) | 1 of 2 |" in table
    assert "| at least 300 | 301 | yes |" in table and "| at least 50 | 39 | no |" in table
    assert "| at most 3 | 2.5 (sweep Simple) | yes |" in table


def test_the_plot_shows_only_what_has_a_score(tmp_path):
    rows = [row("train tagger", 8000, 70, score=".8"), row("train smt", 8000, 9)]
    plot.draw([*rows, row("induce Morfessor", 50, 90, score=".6")], tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text("utf-8")
    assert ">morph train<" in drawn and ">Morfessor<" in drawn and "cSMT" not in drawn


@pytest.mark.parametrize("name", WRITERS)
def test_each_sample_is_read_whole_in_its_own_format(name, tmp_path):
    analyses = [a for a in generated_sample(90) if "".join(a.morphs) == a.word][:50]
    corpus = morph.read(WRITERS[name](tmp_path, analyses))
    assert corpus.format == ("table" if name in ("gzip", "csv", "morphochallenge", "ukwabelana") else name)
    assert list(corpus.words) == [analysis.word for analysis in analyses]
    assert name not in ANALYSED or [len(a.morphs) for a in corpus] == [len(a.morphs) for a in analyses]
    assert FORMATS.keys() <= WRITERS.keys()


def test_generated_words_are_distinct_and_keep_their_spelling_changes():
    given = [morph.Analysis("unhappiness", ("un", "happy", "ness")), *generated_sample(99)]
    more = enlarged(given, 1000)
    assert more[:100] == given and len({analysis.word for analysis in more}) == 1000
    word, (prefix, stem, suffix), *_ = more[100]
    assert word == f"{prefix}{stem[:-1]}i{suffix}" != "unhappiness"


def products(jaxpr):
    """The operations of its matrix products, with a loop's body counted at each turn."""
    total = 0
    for equation in jaxpr.eqns:
        if equation.primitive.name == "dot_general":
            (summed, _), _ = equation.params["dimension_numbers"]
            left, result = equation.invars[0].aval, equation.outvars[0].aval
            total += 2 * result.size * np.prod([left.shape[axis] for axis in summed])
        elif "jaxpr" in equation.params:
            total += equation.params.get("length", 1) * products(equation.params["jaxpr"])
    return total


@pytest.mark.parametrize("network", [EncoderDecoder(30), EditTagger(30, 40)], ids=["ced", "tagger"])
def test_operations_are_those_of_the_networks_own_products(network):
    is_ced, gold = isinstance(network, EncoderDecoder), [morph.Analysis("walked", ("walk", "ed"))]
    inputs = jnp.ones(7 - is_ced, int), 6, jnp.ones(7 + is_ced, int)
    params = jax.eval_shape(network.init, jax.random.key(0), *inputs)
    forward = products(jax.make_jaxpr(network.apply)(params, *inputs))
    counted = arithmetic.ced_epoch(network, gold, 1) if is_ced else arithmetic.tagger_epoch(network, gold)
    assert counted == pytest.approx(3 * forward, rel=0.01)
