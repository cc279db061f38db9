"""From shallow derivations to deep analyses, spelled as the gold spells them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from rapidfuzz.distance import Postfix, Prefix

from morph.data.analysis import Analysis
from morph.supervised.derivations.agreement import Kind, Proposal, precision
from morph.supervised.training_data import Morphs

Respellings = Mapping[Morphs, Morphs]  # a run of morphs, and what the gold writes for it

_LONGEST_RUN = 3
_DEEPEST = 12  # derivations in a chain


def expand(
    derivations: Sequence[Analysis], gold: Mapping[str, Morphs], banned: Collection[str] = ()
) -> tuple[dict[str, Morphs], list[str]]:
    """Analyses each stem of `derivations` further, through `gold` and the other derivations.

    Args:
        derivations: Shallow analyses. A word may have several.
        gold: Each word's right analysis.
        banned: Case-folded words whose analyses were withheld, and so cannot be taken for whole.

    Returns:
        The derived words' analyses, of the kinds that mostly agree with `gold`; and the stems that no
        derivation divides.
    """
    by_word = defaultdict(list)
    for derivation in derivations:
        by_word[derivation.word].append(derivation)
    shared = [word for word in by_word if word in gold]
    respellings = _respellings(_Expander(by_word, gold, {}, lambda _: 1.0).proposals(shared), gold)
    estimate = precision(_Expander(by_word, gold, respellings, lambda _: 1.0).proposals(shared), gold)
    expander = _Expander(by_word, gold, respellings, estimate, banned)
    derived = {word: morphs for word in by_word if (morphs := expander.derive(word))}
    stems = dict.fromkeys(stem for derivation in derivations for stem in _stems(derivation))
    return derived, [stem for stem in stems if stem not in by_word]


class _Expander:
    """A recursion that remembers its results."""

    def __init__(
        self,
        derivations: Mapping[str, Sequence[Analysis]],
        gold: Mapping[str, Morphs],
        respellings: Respellings,
        estimate: Callable[[Kind], float],
        banned: Collection[str] = (),
    ) -> None:
        self.derivations, self.gold, self.respellings = derivations, gold, respellings
        self.estimate, self.banned = estimate, banned
        self.derived: dict[str, Morphs] = {}

    def derive(self, word: str, above: Morphs = ()) -> Morphs:
        """The analysis by the word's most trusted derivation, or none. `above` are being derived from it."""
        if word not in self.derived and word in self.derivations and len(above) < _DEEPEST:
            rated = [(self.estimate(each.kind), each.morphs) for each in self.proposals([word], above)]
            trust, morphs = max(rated, key=lambda pair: pair[0], default=(0.0, ()))
            self.derived[word] = morphs if trust > 0.5 else ()
        return self.derived.get(word, ())

    def proposals(self, words: Sequence[str], above: Morphs = ()) -> Iterator[Proposal]:
        for word in words:
            path = (*above, word)
            for derivation in self.derivations[word]:
                stems = _stems(derivation)
                if len(derivation.morphs) > 1 and any(stem in path for stem in stems):
                    continue
                deep = {
                    stem: self.gold.get(stem) or self.derive(stem, path) for stem in stems if stem != word
                }
                unknown = [stem for stem, morphs in deep.items() if not morphs]
                if len(derivation.morphs) == 2 and any(stem.casefold() in self.banned for stem in unknown):
                    continue
                morphs = tuple(part for morph in derivation.morphs for part in deep.get(morph) or (morph,))
                affixes = tuple(morph for morph in derivation.morphs if morph not in deep)
                yield Proposal(word, respell(morphs, self.respellings), (bool(unknown), affixes))


def _stems(derivation: Analysis) -> list[str]:
    roles = derivation.roles or ["stem"] * len(derivation.morphs)
    return [morph for morph, role in zip(derivation.morphs, roles, strict=True) if role == "stem"]


def _runs(morphs: Morphs) -> set[Morphs]:
    return {morphs[at : at + size] for at in range(len(morphs)) for size in range(1, _LONGEST_RUN + 1)}


def _respellings(proposals: Iterator[Proposal], gold: Mapping[str, Morphs]) -> Respellings:
    """The runs of morphs that `gold` writes otherwise more often than not, and at least twice."""
    seen, changes = Counter[Morphs](), Counter[tuple[Morphs, Morphs]]()
    for word, ours, _, _ in proposals:
        seen.update(_runs(ours))
        if ours != (theirs := gold[word]):
            start = Prefix.similarity(ours, theirs)
            end = Postfix.similarity(ours[start:], theirs[start:])
            for left, right in {(start, end), (max(start - 1, 0), end), (start, max(end - 1, 0))}:
                changes[ours[left : len(ours) - right], theirs[left : len(theirs) - right]] += 1
    return {
        old: new for (old, new), count in changes.items() if count > max(1, seen[old] / 2) and old in seen
    }


def respell(morphs: Morphs, respellings: Respellings) -> Morphs:
    """`morphs` with each run that `respellings` lists replaced, from the left and the longest first."""
    written: list[str] = []
    while morphs:
        size = next((n for n in range(_LONGEST_RUN, 1, -1) if morphs[:n] in respellings), 1)
        written += respellings.get(morphs[:size], morphs[:size])
        morphs = morphs[size:]
    return tuple(written)
