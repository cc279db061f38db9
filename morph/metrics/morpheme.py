"""The scores of the SIGMORPHON 2022 shared task (Batsuren et al. 2022)."""

import itertools
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq, Levenshtein

from morph.data.analysis import Analysis, Corpus
from morph.metrics.pairs import Morphs, Pair, options
from morph.metrics.tallies import Tally


def morpheme_tally(pair: Pair) -> Tally:
    """The longest common subsequence, against the gold alternative that suits the prediction best."""
    predicted = pair.predicted[0] if pair.predicted else ()
    common = ((_common(gold, predicted), gold) for gold in pair.gold)
    tallies = (Tally(n, len(predicted), n, len(gold)) for n, gold in common)
    return max(tallies, key=lambda tally: tally.right / (tally.proposed + tally.wanted or 1))


def _common(first: Morphs, second: Morphs) -> int:
    return len(first) if first == second else LCSseq.similarity(first, second)


def distance(pair: Pair) -> int:
    """Edits from the prediction to the nearest gold analysis; a boundary is a character."""
    predicted = " ".join(pair.predicted[0] if pair.predicted else ())
    return min(Levenshtein.distance(" ".join(gold), predicted, score_hint=8) for gold in pair.gold)


def sentence_pairs(gold: Corpus, predictions: Corpus) -> list[Pair]:
    """The task scores a sentence whole, with its numbers and punctuation, and whether or not its words align.

    A sentence is predicted by a row with its text, or by the row in its place. Failing those, it is put
    together from the predictions for its words.
    """
    rows = predictions.sentences or predictions
    by_text = {analysis.word: options(analysis)[0] for analysis in reversed([*rows, *predictions])}
    in_order = rows if len(rows) == len(gold.sentences) else itertools.repeat(None)
    pairs = []
    for sentence, row in zip(gold.sentences, in_order, strict=False):
        if row and (row.word == sentence.word or sentence.word not in by_text):
            found: Sequence[str] = options(row)[0]
        else:
            found = by_text.get(sentence.word) or _from_words(sentence, by_text)
        pairs.append(Pair(sentence.word, (_as_scored(sentence.morphs),), (_as_scored(found),)))
    return pairs


def _from_words(sentence: Analysis, known: dict[str, Morphs]) -> list[str]:
    """A word that has no prediction gets no morph; punctuation stays as it is."""
    found = []
    for token in sentence.word.split():
        word = (
            token
            if token in known
            else token.strip("".join(c for c in token if not c.isalnum() and c != "'"))
        )
        if word in known:
            before, _, after = token.partition(word)
            found += f"{before}{' '.join(known[word])}{after}".split()
        elif not any(map(str.isalpha, token)):
            found.append(token)
    return found


def _as_scored(morphs: Sequence[str]) -> Morphs:
    """The task's scorer writes a boundary as a bar, and so takes a bar in the text for one."""
    return tuple("|".join(morphs).split("|")) if morphs else ()
