"""All the metrics, behind one call."""

import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from morph.data.analysis import Analysis, Corpus, as_corpus
from morph.errors import UserError
from morph.metrics.boundary import boundary_tally
from morph.metrics.emma import emma_tallies
from morph.metrics.gloss import gloss_tallies
from morph.metrics.morpheme import distance, morpheme_tally, sentence_pairs
from morph.metrics.pairs import Pair, options, pair_up
from morph.metrics.tallies import Tally, averaged, summarise

log = logging.getLogger(__name__)


def _accuracy_tally(pair: Pair) -> Tally:
    right = bool(pair.predicted) and pair.predicted[0] in pair.gold
    return averaged(right, right)


_TALLIES: dict[str, Callable[[Sequence[Pair]], list[Tally]]] = {
    "accuracy": lambda pairs: list(map(_accuracy_tally, pairs)),
    "boundary": lambda pairs: list(map(boundary_tally, pairs)),
    "morpheme": lambda pairs: list(map(morpheme_tally, pairs)),
    "emma": emma_tallies,
}
METRICS = tuple(_TALLIES)  # those of morphs, which are scored by default
ALL_METRICS = (*METRICS, "gloss")


def evaluate(
    gold: Iterable[Analysis],
    predictions: Iterable[Analysis],
    train: Iterable[Analysis] | None = None,
    metrics: Iterable[str] = METRICS,
) -> dict[str, Any]:
    """Scores `predictions`, which are matched to `gold` by word. With `train`, accuracy by subset too."""
    gold, predictions = as_corpus(gold), as_corpus(predictions)
    names = metrics.split(",") if isinstance(metrics, str) else list(metrics)
    by_word = functools.cache(lambda: _pairs(gold, predictions))
    scores: dict[str, Any] = {}
    for metric in names:
        if metric == "gloss":
            shares = summarise(gloss_tallies(gold, predictions))
            scores[metric] = {"accuracy": shares["precision"], "by_morph": shares["recall"]}
        else:
            pairs = sentence_pairs(gold, predictions) if _is_by_sentence(gold, metric) else by_word()
            scores[metric] = _score(pairs, metric)
    if train is not None:
        scores["subsets"] = _subsets(by_word(), as_corpus(train))
    return scores


def token_scores(gold: Iterable[Analysis], predictions: Iterable[Analysis], metric: str) -> list[Tally]:
    """A tally for each gold token or sentence, as `significance.paired_bootstrap` takes them."""
    gold, predictions = as_corpus(gold), as_corpus(predictions)
    if metric == "gloss":
        return [averaged(tally.right, tally.right) for tally in gloss_tallies(gold, predictions)]
    return _tallies((sentence_pairs if _is_by_sentence(gold, metric) else _pairs)(gold, predictions), metric)


def _is_by_sentence(gold: Corpus, metric: str) -> bool:
    return metric == "morpheme" and bool(gold.sentences)


def _pairs(gold: Iterable[Analysis], predictions: Iterable[Analysis]) -> list[Pair]:
    if pairs := pair_up(as_corpus(gold), as_corpus(predictions)):
        return pairs
    raise UserError("the gold has no analyses to score against.")


def _tallies(pairs: Sequence[Pair], metric: str) -> list[Tally]:
    if metric not in METRICS:
        raise UserError(f'"{metric}" is not a metric; choose from {", ".join(ALL_METRICS)}.')
    return _TALLIES[metric](pairs)


def _score(pairs: Sequence[Pair], metric: str) -> Any:
    tallies = _tallies(pairs, metric)
    scores = summarise(tallies)
    if metric == "morpheme":
        scores["distance"] = sum(map(distance, pairs)) / len(pairs)
    if metric == "boundary" and (left_out := tallies.count(Tally())):
        message = "Boundary scores leave out %d of %d words: of one letter, or not spelled by their analyses."
        log.info(message, left_out, len(pairs))
    return scores["recall"] if metric == "accuracy" else scores


def _subsets(pairs: Sequence[Pair], train: Sequence[Analysis]) -> dict[str, dict[str, float | None]]:
    """The subsets of Ruzsics and Samardžić (2017), each with its share of the tokens."""
    words = {analysis.word for analysis in train}
    known = {morph for analysis in train for morphs in options(analysis) for morph in morphs}
    subsets: dict[str, list[Pair]] = {"seen": [], "new_combinations": [], "new_morphemes": []}
    for pair in pairs:
        novelty = "new_combinations" if any(map(known.issuperset, pair.gold)) else "new_morphemes"
        subsets["seen" if pair.word in words else novelty].append(pair)
    return {
        name: {"accuracy": _score(subset, "accuracy") if subset else None, "share": len(subset) / len(pairs)}
        for name, subset in subsets.items()
    }
