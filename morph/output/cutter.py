"""A model's surface cuts, in a form that needs no JAX: a list of words, and a classifier for the rest."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from morph.data.alphabet import letters

_REACH = 7  # letters that the classifier sees on either side of a gap


@dataclass(frozen=True)
class Cutter:
    exceptions: Mapping[str, Sequence[int]]  # known words that the weights get wrong, with their cuts
    weights: Mapping[str, float]  # of contexts; a gap is cut if they sum to more than 0

    @classmethod
    def imitating(cls, segmentations: Sequence[Sequence[str]]) -> "Cutter":
        """Cuts these words exactly so, and others by analogy."""
        cuts = {"".join(pieces): _ends(pieces)[:-1] for pieces in segmentations}
        general = cls({}, _fit(cuts))
        return cls({word: ends for word, ends in cuts.items() if general.cuts(word) != ends}, general.weights)

    def cuts(self, word: str) -> list[int]:
        if word in self.exceptions:
            return list(self.exceptions[word])
        weight = self.weights.get
        return [gap for gap in _gaps(word) if sum(filter(None, map(weight, _contexts(word, gap)))) > 0]

    def __call__(self, word: str) -> list[str]:
        return [word[start:end] for start, end in itertools.pairwise([0, *self.cuts(word), len(word)])]


def _ends(pieces: Sequence[str]) -> list[int]:
    return list(itertools.accumulate(map(len, pieces)))


def _gaps(word: str) -> list[int]:
    return _ends(letters(word))[:-1]


def _contexts(word: str, gap: int) -> list[str]:
    """The letters to the left of a gap, to its right, and across it. `^` and `$` are the word's edges."""
    left, right = f"^{word[:gap]}"[-_REACH:], f"{word[gap:]}$"[:_REACH]
    return [
        "|",
        f"{min(gap, 6)}|{min(len(word) - gap, 6)}",
        *(f"{left[start:]}|" for start in range(len(left))),
        *(f"|{right[:end]}" for end in range(1, len(right) + 1)),
        *(f"{left[-before:]}|{right[:after]}" for before, after in ((1, 1), (2, 2), (1, 3), (3, 1), (2, 4))),
    ]


def _fit(cuts: Mapping[str, Sequence[int]]) -> dict[str, float]:
    """Logistic regression; the L1 penalty keeps few contexts, so a saved tokenizer is small."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    gaps = [(word, gap) for word in cuts for gap in _gaps(word)]
    is_cut = [gap in cuts[word] for word, gap in gaps]
    if len(set(is_cut)) < 2:
        return {}
    vectorizer = CountVectorizer(analyzer=lambda place: _contexts(*place), binary=True)
    regression = LogisticRegression(
        C=2, l1_ratio=1, solver="liblinear", fit_intercept=False, tol=1e-2, random_state=0
    )
    weights = regression.fit(vectorizer.fit_transform(gaps), is_cut).coef_[0].round(3).tolist()
    return {
        name: weight
        for name, weight in zip(vectorizer.get_feature_names_out(), weights, strict=True)
        if weight
    }
