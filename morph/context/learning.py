"""Learns from texts. Each stretch of them is judged by a lexicon of the others, as the next text will be."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence

import jax
import numpy as np
from jaxtyping import Int

from morph.context import features, scores, trials
from morph.context.choosing import Context, Segmentations, indexed
from morph.context.lexicon import Lexicon, words_of
from morph.context.trials import Stretch
from morph.data.analysis import Analysis
from morph.data.document import Sentence

_STRETCHES = 8
_PARTS = 4  # of the stretches, each of which is tried on weights that have not seen it
_ENOUGH = 8000  # tokens tried, after which no further part is
_MOST_TAUGHT = 80_000  # tokens; more would cost memory and teach the weights little
_PASSES = 12
_CAUTIONS = (2.0, 0.5)  # factors on the priors' precisions, between which unseen stretches choose
_NEGLIGIBLE = 0.01  # a weight


def learn(
    sentences: Sequence[Sentence],
    others: Sequence[Analysis],
    held_out: Mapping[str, Segmentations],
    seed: int,
    data_hash: str,
) -> tuple[Context, dict[str, float]]:
    """A model of context, and what to expect of it on the next text.

    Args:
        sentences: The texts in order. Their tokens' analyses are in plain form, and so is each `Token.gloss`,
            which here holds the word.
        others: Analyses that are in no sentence.
        held_out: What the segmenter proposed for training words while it had not seen them.
        seed: Of the random choices.
        data_hash: Is kept, to tell whether a run has learned from these texts.
    """
    whole = _lexicon(sentences, others)
    types = Counter(morph for _, morphs in {a[:2] for a in whole.analyses} for morph in set(morphs))
    ends = np.cumsum([len(sentence.tokens) for sentence in sentences])
    numbers = ((ends - 1) * _STRETCHES // ends[-1]).tolist()
    templates = dict(features.TEMPLATES)
    if ends[-1] == len(sentences):  # a list of words
        templates["neighbours"] = []
    stretches = []
    for number in sorted(set(numbers)):
        own = [s for s, n in zip(sentences, numbers, strict=True) if n == number]
        # A list of analyses may have been drawn from these very sentences.
        words = {token.analysis.word for sentence in own for token in sentence.tokens if token.analysis}
        rest = [s for s, n in zip(sentences, numbers, strict=True) if n != number]
        lexicon = _lexicon(rest, [analysis for analysis in others if analysis.word not in words])
        taught = own[:: int(ends[-1] // _MOST_TAUGHT) + 1]
        stretches.append(Stretch.of(taught, lexicon, held_out, types, templates))
    keys = _keys([stretch.described for stretch in stretches])
    for index, stretch in enumerate(stretches):  # in place, as the hashes take most of the memory
        stretches[index] = stretch._replace(described=indexed(stretch.described, keys))
    precisions = _precisions([stretch.described for stretch in stretches], len(keys))
    lessons = scores.lessons([(s.described, s.competes, s.teaches) for s in stretches])

    part = np.arange(len(stretches)) % _PARTS

    def fit(start: scores.Weights, caution: float, wanted: np.ndarray, passes: int) -> scores.Weights:
        own = list(itertools.compress(lessons, wanted))
        return scores.fit(jax.random.key(seed), start, caution * precisions, own, passes)

    def cross_validated(caution: float) -> tuple[float, scores.Weights, list[trials.Trials]]:
        tried: list[trials.Trials] = []
        for number in range(min(_PARTS, len(stretches))):
            weights = fit(scores.Weights.prior(len(keys)), caution, part != number, _PASSES)
            unseen = np.flatnonzero(part == number).tolist()
            tried += [stretches[i].tried(scores.of_lesson(weights, lessons[i])) for i in unseen]
            if sum(len(each["morphs"].right) for each in tried) >= _ENOUGH:
                break
        return caution, weights, tried

    caution, weights, tried = max(
        map(cross_validated, _CAUTIONS), key=lambda run: sum(each["both"].right.sum() for each in run[2])
    )
    measures, indicators = jax.device_get(fit(weights, caution, part >= 0, _PASSES // 2))
    kept = np.abs(indicators[:-1]) > _NEGLIGIBLE
    weights = scores.Weights(measures, indicators[np.append(kept, True)])
    calibration, expected = trials.concluded(tried, whole)
    return Context(
        data_hash, whole, templates, keys[kept], weights, calibration
    ), expected if held_out else {}


def _keys(parts: Sequence[features.Features]) -> Int[np.ndarray, "keys"]:
    """The conjunctions that get a weight: those that more than one stretch has."""
    hashes = (np.concatenate([getattr(part, group).keys for group in features.TEMPLATES]) for part in parts)
    each = [np.unique(own, return_counts=True)[0] for own in hashes]  # sorting is faster than hashing
    keys, stretches = np.unique(np.concatenate(each), return_counts=True)
    return keys[stretches > 1]


def _precisions(parts: Sequence[features.Features], keys: int) -> jax.Array:
    precisions = np.zeros(keys + 1, np.float32)
    for part, (group, precision) in itertools.product(parts, scores.PRECISIONS.items()):
        precisions[getattr(part, group).keys] = precision
    return jax.device_put(precisions)


def _lexicon(sentences: Sequence[Sentence], others: Sequence[Analysis]) -> Lexicon:
    analyses = Counter(
        itertools.chain((t.analysis for s in sentences for t in s.tokens if t.analysis), others)
    )
    return Lexicon(
        analyses, Counter(words_of(" ".join(sentence.translation for sentence in sentences).lower()))
    )
