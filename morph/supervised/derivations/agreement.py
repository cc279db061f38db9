"""Checks proposed analyses on the words that the gold has too, and keeps the kinds that it bears out."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from morph.supervised.training_data import Morphs

Kind = tuple[Hashable, Hashable]  # a broad class, and a narrow one within it, such as an affix

_PRIOR_WORDS = 3  # how many words' worth of weight a narrow class takes from its broad one


class Proposal(NamedTuple):
    word: str
    morphs: Morphs
    kind: Kind
    circular: bool = False  # it rests on the gold's analysis of this very word, so it proves nothing


def precision(proposals: Iterable[Proposal], gold: Mapping[str, Morphs]) -> Callable[[Kind], float]:
    """Estimates how often a kind of proposal agrees with `gold`. One that was never tried is trusted."""
    right, tried = Counter[Hashable](), Counter[Hashable]()
    for word, morphs, kind, circular in proposals:
        if word in gold and not circular:
            for key in (kind, kind[:1]):
                tried[key] += 1
                right[key] += gold[word] == morphs

    def estimate(kind: Kind) -> float:
        broad = (right[kind[:1]] + 1) / (tried[kind[:1]] + 1)
        return (right[kind] + _PRIOR_WORDS * broad) / (tried[kind] + _PRIOR_WORDS)

    return estimate


def checked(
    proposals: Sequence[Proposal], gold: Mapping[str, Morphs], least: float = 0.5
) -> dict[str, Morphs]:
    """Each word's first proposal, among the kinds whose precision on `gold` is above `least`."""
    estimate = precision(proposals, gold)
    trusted = {kind for kind in {each.kind for each in proposals} if estimate(kind) > least}
    kept: dict[str, Morphs] = {}
    for word, morphs, kind, _ in proposals:
        if kind in trusted:
            kept.setdefault(word, morphs)
    return kept
