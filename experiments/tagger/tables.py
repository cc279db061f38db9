"""The default model's tables. Runs resume, and finished ones are only scored.

python -m experiments.tagger.tables --parts=canonical --jobs=2
python -m experiments.tagger.tables --parts=czech,curve,chipmunk,initialisation
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import morph
from experiments import figures
from experiments.figures import Row, mean, write_csv
from experiments.unsupervised import tagging
from experiments.unsupervised.chipmunk import CODES
from experiments.unsupervised.languages import language
from morph import Analysis
from morph.cli.runs import Hardware, start_jax


def judged(model: morph.Model, gold: Sequence[Analysis]) -> dict[str, float]:
    found = morph.segment(model, [analysis.word for analysis in gold])
    right = np.array([a.morphs in (g.morphs, *g.alternatives) for a, g in zip(found, gold, strict=True)])
    sure = np.array([analysis.confidence for analysis in found])
    return {
        "error": 1 - right.mean(),
        "calibration_error": figures.calibration_error(found, right),
        "surest_half_error": 1 - right[np.argsort(-sure)[: len(gold) // 2]].mean(),
    }


def canonical(flags: argparse.Namespace) -> Iterator[Row]:
    grid, workdir = Path(__file__).with_name("canonical.toml"), flags.workdir / "canonical"
    scores = defaultdict(list)
    for cell in figures.run_grid(grid, workdir, flags.others):
        gold = morph.read(f"cotterell2016:{cell['language']}/test{cell['split']}")
        scores[cell["language"], cell["system"]].append(
            judged(morph.load(workdir / cell["folder"] / "run"), gold)
        )
    for (name, system), splits in scores.items():
        deviation = statistics.stdev(split["error"] for split in splits) if splits[1:] else None
        yield {
            "language": name,
            "word_list": system,
            "splits": len(splits),
            **mean(splits),
            "error_sd": deviation,
        }


def czech(flags: argparse.Namespace) -> Iterator[Row]:
    train, dev, test = (
        morph.read(f"sigmorphon2022:ces.word.{part}.tsv") for part in ("train", "dev", "test.gold")
    )
    model, seen = morph.train(train, dev=dev, workdir=flags.workdir / "czech"), train.words
    for name, gold in {"all": test, "unseen": [a for a in test if a.word not in seen]}.items():
        found = morph.segment(model, [analysis.word for analysis in gold])
        f = morph.evaluate(gold, found, metrics="morpheme")["morpheme"]["f"]
        yield {"test_words": name, "count": len(gold), "morpheme_f": f, **judged(model, gold)}


def curve(flags: argparse.Namespace) -> Iterator[Row]:
    """The first words of split 0, with no dev set."""
    train, test = (morph.read(f"cotterell2016:{flags.language}/{part}0") for part in ("train", "test"))
    for size in flags.sizes:
        for kind in ("tagger", "ced_lm"):
            workdir = flags.workdir / f"{flags.language}-{size}-{kind}"
            model = morph.train(train[:size], morph.TrainConfig(model=kind), workdir=workdir)
            yield {"language": flags.language, "examples": size, "model": kind, **judged(model, test)}


def chipmunk(flags: argparse.Namespace) -> Iterator[Row]:
    rows = {}
    for name, code in CODES.items():
        train, gold = morph.read(f"chipmunk:{code}/trn"), morph.read(f"chipmunk:{code}/tst")
        model = tagging.trained(f"{name} chipmunk long", list(train), language(name).listed, flags.samples)
        scores = morph.evaluate(gold, morph.segment(model, gold.words), metrics="boundary")
        rows[name] = {"boundary_f": scores["boundary"]["f"], **judged(model, gold)}
    rows["mean"] = mean(list(rows.values()))
    return ({"language": name, **row} for name, row in rows.items())


def initialisation(flags: argparse.Namespace) -> Iterator[Row]:
    """One cED network, on the dev set of split 0."""
    train, dev = (morph.read(f"cotterell2016:{flags.language}/{part}0") for part in ("train", "dev"))
    for init in ("identity", "glorot"):
        config = morph.TrainConfig(model="ced", ensemble=1, init=init)
        model = morph.train(train, config, dev=dev, workdir=flags.workdir / f"{flags.language}-{init}")
        yield {"language": flags.language, "init": init, "dev_error": judged(model, dev)["error"]}


PARTS = {part.__name__: part for part in (canonical, czech, curve, chipmunk, initialisation)}


def main() -> None:
    parser = figures.parser(__doc__, "--jobs=2, --executor=slurm")
    parser.add_argument("--parts", default=",".join(PARTS), help="default: %(default)s")
    parser.add_argument("--workdir", type=Path, default="runs/tagger", help="default: %(default)s")
    parser.add_argument("--language", default="english", help="of the curve and the initialisations")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 500, 2000, 8000], help="of the curve")
    about = "the workdir of experiments.unsupervised.curve, which chipmunk shares; default: %(default)s"
    parser.add_argument("--samples", type=Path, default="runs/unsupervised", help=about)
    flags, flags.others = parser.parse_known_args()
    start_jax(Hardware())
    for part in flags.parts.split(","):
        write_csv(flags.results / f"supervised_{part}.csv", list(PARTS[part](flags)))


if __name__ == "__main__":
    main()
