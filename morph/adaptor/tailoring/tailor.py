"""From a sampled word list and some examples to the default model."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.adaptor.inference.decisions import logit
from morph.adaptor.inference.segmenter import AdaptorSegmenter
from morph.adaptor.tailoring import calibration
from morph.adaptor.tailoring.describing import DescribedList
from morph.adaptor.tailoring.examples import Judge, Rows, fit, held_out
from morph.adaptor.tailoring.judging import Tailored, judged
from morph.adaptor.tailoring.prior import Prior
from morph.adaptor.tailoring.questions import most_telling
from morph.adaptor.tailoring.regression import sigmoid
from morph.data.alphabet import letters

Examples = Mapping[str, Sequence[str]]  # for each word, morphs that spell it

QUESTIONS = 20
_CANDIDATES = 1500  # words of the list, from which the questions come and on which F is foretold
_AT_ONCE = 2**12  # words
_STEM_WEIGHT = 0.7  # the grammars with compounds take long suffixes for stems


class Fitted(NamedTuple):
    judge: Judge
    sharpness: float = 1.0  # calibrates its confidence
    scores: Mapping[str, float] = {}


def fitted(described: DescribedList, examples: Examples, prior: Prior, threshold: float) -> Fitted:
    """What `examples` make of `prior`, for the `described` list and a model that cuts at `threshold`."""
    known, parts = described.any(list(examples))
    rows, cut = Rows.of(prior.network, parts), cuts_of([examples[word] for word in known])
    judge = fit(prior, rows, cut)
    if not len(cut):
        return Fitted(judge)
    sharpness = calibration.sharpness(held_out(prior, rows, cut) - logit(threshold), cut, rows.sizes)
    some = described.listed(described.some(_CANDIDATES))
    expected = calibration.expected_f(
        sharpness * (judge.log_odds(some) - logit(threshold)), some.places.count
    )
    return Fitted(judge, sharpness, {"examples": len(known), "expected_boundary_f": expected})


def tailor(
    described: DescribedList, examples: Examples, prior: Prior, threshold: float
) -> tuple[AdaptorSegmenter, dict[str, float]]:
    """The model of the `described` list that follows `examples`, and cuts at `threshold`; and its scores."""
    judge, sharpness, scores = fitted(described, examples, prior, threshold)
    known, parts = described.any(list(examples))
    cut = cuts_of([examples[word] for word in known])
    for part, own in zip(parts, np.split(cut, [len(parts[0].places.word)]), strict=True):
        part.evidence[0, part.places.position] = own
    others = np.flatnonzero([word not in examples for word in described.sampled.words])
    blocks = np.split(others, range(_AT_ONCE, len(others), _AT_ONCE))
    evidence: list[Float[np.ndarray, "evidence positions"]] = [part.evidence for part in parts]
    evidence += [judged(judge, described.listed(block)).astype(np.float16) for block in blocks]
    length = np.concatenate(
        [*(part.places.text.length for part in parts), described.sampled.text.length[others]]
    )
    segmenter = AdaptorSegmenter(
        words=[*known, *(described.sampled.words[index] for index in others.tolist())],
        start=(np.cumsum(length) - length + 1).astype(np.int32),
        evidence=np.concatenate(evidence, 1, dtype=np.float16),
        threshold=threshold,
        alphabet=described.sampled.alphabet,
        tailored=Tailored(described.describer, judge),
        stem_weight=_STEM_WEIGHT,
        sharpness=sharpness,
        examples=len(known),
        questions=questions(described, described.some(_CANDIDATES), known, prior, judge),
    )
    return segmenter, dict(scores)


def held_out_chances(
    described: DescribedList, examples: Examples, prior: Prior
) -> dict[str, Float[np.ndarray, "places"]]:
    """The chance of each cut in each of `examples`, by a model like `tailor`'s that was not given it."""
    known, parts = described.any(list(examples))
    rows = Rows.of(prior.network, parts)
    chances = sigmoid(held_out(prior, rows, cuts_of([examples[word] for word in known])))
    return dict(zip(known, np.split(chances, np.cumsum(rows.sizes)), strict=False))


def questions(
    described: DescribedList,
    among: Int[np.ndarray, "words"],
    known: Sequence[str],
    prior: Prior,
    judge: Judge,
) -> list[str]:
    """The words to ask about, from those of the list at `among`. `judge` is fitted to the `known` ones."""
    words, text = described.sampled.words, described.sampled.text
    # The longest words would teach most, were they not so often debris.
    longest, asked = np.quantile(text.length, 0.9), set(known)
    some = [i for i in among if words[i] not in asked and text.length[i] <= longest]
    parts = [described.listed(np.array(some, np.intp)), *described.any(known[:_CANDIDATES])[1]]
    rows, log_odds = Rows.of(prior.network, parts), np.concatenate([judge.log_odds(part) for part in parts])
    chosen = most_telling(prior, rows, log_odds, np.arange(len(rows.sizes)) >= len(some), QUESTIONS)
    return [words[some[index]] for index in chosen]


def cuts_of(analyses: Sequence[Sequence[str]]) -> Bool[np.ndarray, "places"]:
    """Whether each place of each word is cut, given its morphs."""
    starts = ([i == 0 for morph in morphs for i in range(len(letters(morph)))][1:] for morphs in analyses)
    return np.fromiter(itertools.chain.from_iterable(starts), bool)
