"""The default induction from no examples to a thousand, each language judged by a prior that has not seen it.

python -m experiments.unsupervised.curve --parts none examples chipmunk

none      With no examples, beside the rule of release 0.1.0 on the same samples, and PrStSu+SM.
examples  With random gold words as examples, or the sheet's; on the other gold words.
chipmunk  With the training words of Cotterell et al. (2015), on their test words, which are new to the model.
          The tagger learns from the same; and given --morfessor=PATH, so does semi-supervised Morfessor.
"""

import argparse
import functools
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

import morph
from experiments import figures
from experiments.unsupervised import prior, samples, sets, tagging
from experiments.unsupervised.morfessor import Morfessor
from morph import Analysis
from morph.adaptor.inference.decisions import decide
from morph.adaptor.tailoring import tailor
from morph.adaptor.tailoring.describing import DescribedList
from morph.adaptor.tailoring.judging import judged
from morph.cli.runs import Hardware, start_jax
from morph.data.alphabet import letters
from morph.data.batches import ranges

THRESHOLD = morph.InduceConfig().threshold or 0
DRAWS = {10: 3, 20: 3, 50: 2, 200: 1}  # of so many random examples
SIZES = (0, 10, 50, 200, 1000)


def boundary_f(gold: Sequence[Analysis], found: Sequence[Analysis], tokens: Mapping[str, int] = {}) -> float:
    """Each word counts once, or as often as `tokens` says."""
    repeated = [a for a in gold for _ in range(tokens.get(a.word, 1))]
    return morph.evaluate(repeated, found, metrics="boundary")["boundary"]["f"]


class Trial:
    """A set's list, with the prior that has not seen its language."""

    def __init__(self, name: str, workdir: Path) -> None:
        self.described = DescribedList(samples.sampled(name, workdir))
        self.prior = prior.without(name.split()[0], workdir)

    def scores(self, examples: Sequence[Analysis], gold: Sequence[Analysis]) -> dict[str, float]:
        """Of the model that follows `examples`, on the `gold` words that are not among them."""
        given = {a.word: a.morphs for a in examples}
        fitted = tailor.fitted(self.described, given, self.prior, THRESHOLD)
        right = {a.word: (a.morphs, *a.alternatives) for a in gold if a.word not in given}
        found = self.analyses(fitted, list(right))
        is_right = np.array([a.morphs in right[a.word] for a in found])
        scores = {"boundary_f": boundary_f([a for a in gold if a.word in right], found)}
        scores["calibration_error"] = figures.calibration_error(found, is_right)
        if given:
            scores["expected_f"] = fitted.scores["expected_boundary_f"]
            scores["expected_f_error"] = abs(scores["expected_f"] - scores["boundary_f"])
        return scores

    def analyses(self, fitted: tailor.Fitted, words: Sequence[str]) -> list[Analysis]:
        ordered, parts = self.described.any(words)
        evidence = [
            judged(fitted.judge, part)[:, ranges(part.places.text.start + 1, part.places.count + 1)]
            for part in parts
        ]
        lists = decide(list(map(letters, ordered)), np.hstack(evidence), THRESHOLD, 1, fitted.sharpness)
        return [best for [best] in lists]

    def asked(self, gold: Sequence[Analysis]) -> list[Analysis]:
        """The sheet's words, if it could choose only among `gold`."""
        judge, by_word = (
            tailor.fitted(self.described, {}, self.prior, THRESHOLD).judge,
            {a.word: a for a in gold},
        )
        among = np.array([self.described.index[word] for word in by_word])
        return [by_word[word] for word in tailor.questions(self.described, among, [], self.prior, judge)]


def none(flags: argparse.Namespace) -> Iterator[figures.Row]:
    for name in (*sets.RANDOM, *sets.COMMON, *sets.GLOSSED, *sets.SHORT):
        trial, own = (
            Trial(name, flags.workdir),
            samples.plain(name, "test.gold" if name in sets.COMMON else "train"),
        )
        reach = len(own.counts) if name in sets.RANDOM else sets.COMMONEST
        gold = [a for a in own.gold if trial.described.index.get(a.word, reach) < reach]
        words, score = [a.word for a in gold], functools.partial(boundary_f, gold, tokens=own.tokens)
        models = {"release_0.1.0": samples.earlier_default(trial.described)}
        if name in sets.RANDOM:
            models["PrStSu+SM"] = samples.untailored(samples.sampled(name, flags.workdir, "PrStSu+SM"))
        default = trial.analyses(tailor.fitted(trial.described, {}, trial.prior, THRESHOLD), words)
        yield {
            "set": name,
            "default": score(default),
            "no_cuts": score([Analysis(w, (w,)) for w in words]),
        } | {title: score([best for [best] in model.analyse(words, 1)]) for title, model in models.items()}


def examples(flags: argparse.Namespace) -> Iterator[figures.Row]:
    for name in sets.RANDOM:
        trial, gold = Trial(name, flags.workdir), samples.plain(name).gold
        for size, draws in DRAWS.items():
            runs = [trial.scores(random.Random(seed).sample(gold, size), gold) for seed in range(draws)]
            yield {"set": name, "examples": size, "chosen": "at random", **figures.mean(runs)}
        yield {
            "set": name,
            "examples": tailor.QUESTIONS,
            "chosen": "by the sheet",
            **trial.scores(trial.asked(gold), gold),
        }


def chipmunk(flags: argparse.Namespace) -> Iterator[figures.Row]:
    for name in sets.CHIPMUNK:
        trial, test = Trial(name, flags.workdir), samples.plain(name, "test").gold
        training = random.Random(0).sample(own := samples.plain(name).gold, len(own))
        for size in SIZES:
            row: figures.Row = {"set": name, "examples": size, **trial.scores(training[:size], test)}
            if size:
                row |= _tagger_scores(name, training[:size], test, flags.workdir)
            if flags.morfessor and name.split()[0] in flags.morfessor_on:
                words = list(
                    dict.fromkeys([*trial.described.sampled.words, *(a.word for a in training[:size])])
                )
                peer = Morfessor.on(flags.morfessor, flags.workdir, words, training[:size])
                row["morfessor_boundary_f"] = boundary_f(test, peer.segment([a.word for a in test]))
            yield row


def _tagger_scores(
    name: str, examples: Sequence[Analysis], test: Sequence[Analysis], workdir: Path
) -> dict[str, float]:
    """The tagger reads its examples as published; all of them, if `examples` are all that can be cut."""
    given, words = list(morph.read(f"chipmunk:{name[:3]}/trn")), {a.word for a in examples}
    if len(examples) < len(samples.plain(name).gold):
        given = [a for a in given if a.word in words]
    model = tagging.trained(name, given, list(sets.load(name).counts), workdir)
    found = morph.segment(model, [a.word for a in test])
    is_right = np.array([a.morphs in (g.morphs, *g.alternatives) for a, g in zip(found, test, strict=True)])
    return {
        "tagger_boundary_f": boundary_f(test, found),
        "tagger_calibration_error": figures.calibration_error(found, is_right),
    }


if __name__ == "__main__":
    parts, parser = {part.__name__: part for part in (none, examples, chipmunk)}, samples.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--morfessor", metavar="PATH", help="its command")
    languages = [name.split()[0] for name in sets.CHIPMUNK]
    parser.add_argument("--morfessor_on", nargs="+", choices=languages, default=languages)
    given = parser.parse_args()
    start_jax(Hardware())
    for part in given.parts:
        figures.write_csv(given.results / f"unsupervised_curve_{part}.csv", list(parts[part](given)))
