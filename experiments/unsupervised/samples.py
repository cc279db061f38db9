"""Samples each set once, and keeps the grammars' posteriors, so that fitting and judging take no more."""

import argparse
import dataclasses
import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

import morph
from experiments import figures
from experiments.unsupervised import sets
from morph import Analysis, store
from morph.adaptor.induction import InductionData, pooled
from morph.adaptor.inference.segmenter import AdaptorSegmenter
from morph.adaptor.inference.short_words import discount_short_words
from morph.adaptor.sampler.spans import Text, with_edges
from morph.adaptor.tailoring.describing import DescribedList, Sampled
from morph.checkpointer import Checkpointer
from morph.data.alphabet import Alphabet, fits, letters
from morph.data.batches import ranges
from morph.data.orthography import Orthography


class Plain(NamedTuple):
    """A set in the form that a model sees."""

    counts: dict[str, int]  # commonest first
    gold: list[Analysis]  # of words with a place to cut
    tokens: dict[str, int]


def parser(description: str) -> argparse.ArgumentParser:
    flags = figures.parser(description)
    flags.add_argument("--workdir", type=Path, default="runs/unsupervised", help="default: %(default)s")
    return flags


@functools.cache
def plain(name: str, part: str = "train") -> Plain:
    """Of `sets.load(name, part)`."""
    given = sets.load(name, part)
    fold = Orthography.of(given.counts.keys()).plain
    counts: dict[str, int] = {}
    for word, count in given.counts.items():
        for each in filter(fits, fold(word).split()):
            counts[each] = counts.get(each, 0) + count
    gold, tokens = {}, {}
    for a in given.gold:
        word, typed = fold(a.word), (tuple(map(fold, each)) for each in (a.morphs, *a.alternatives))
        spelt = [each for each in typed if [x for part in each for x in letters(part)] == letters(word)]
        if spelt and len(letters(word)) > 1:
            gold[word] = Analysis(word, spelt[0], alternatives=tuple(spelt[1:]))
            tokens[word] = given.tokens.get(a.word, 1)
    return Plain(dict(sorted(counts.items(), key=lambda each: -each[1])), list(gold.values()), tokens)


def sampled(name: str, workdir: Path, grammar: str = "consensus") -> Sampled:
    """The list of the set `name`, after 50 sweeps of `grammar`."""
    counts = plain(name).counts
    words = list(counts)
    path = workdir / "posteriors" / f"{name} {grammar} {store.fingerprint(words)[:10]}.npy"
    if not path.exists():
        config = morph.InduceConfig(grammar=grammar, sweeps=50)
        evidence = pooled(InductionData(words), config, Checkpointer())[0].evidence
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, evidence)
    spellings = with_edges([letters(word) for word in words])
    alphabet = Alphabet.of(spellings)
    text = Text.of(spellings, alphabet)
    return Sampled(words, np.array(list(counts.values()), float), alphabet, text, np.load(path))


def untailored(list_: Sampled, threshold: float = 0.5) -> AdaptorSegmenter:
    """The grammars' own model of the listed words."""
    return AdaptorSegmenter(list_.words, list_.text.start + 1, list_.evidence, threshold, list_.alphabet)


def earlier_default(described: DescribedList) -> AdaptorSegmenter:
    """What release 0.1.0 made of the same posteriors."""
    nats = described.describer.statistics.nats
    return dataclasses.replace(untailored(described.sampled, 0.45), surprisal=nats)


def discounted(described: DescribedList) -> Float[np.ndarray, "positions"]:
    """That model's chance of a cut at each position of the list."""
    text, cut = described.sampled.text, described.sampled.evidence[0].astype(np.float32).clip(0, 1)
    inner = ranges(text.start + 1, text.length - 2)
    cut[inner] = discount_short_words(cut[inner], text, described.describer.statistics.nats)
    return cut
