"""What every supervised model gives for a word: analyses, each with its unweighted scores."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from jaxtyping import Bool, Float, Int

from morph import devices
from morph.checkpointer import Tree
from morph.data.batches import decoding_batches, padded
from morph.search.beam import NBest
from morph.supervised.script import Script
from morph.supervised.training_data import Gold, Morphs

Weights = Float[np.ndarray, "components"]
Hypotheses = list[tuple[list[int], list[float]]]  # a word's: the symbols and components of each, best first


class Candidates(NamedTuple):
    words: Sequence[str]
    owners: Int[np.ndarray, "candidates"]  # the word of each, in ascending order; a word may have none
    morphs: Sequence[Morphs]
    components: Float[np.ndarray, "candidates components"]

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        lists: Sequence[Mapping[Morphs, float | Sequence[float] | Weights]],
        width: int,
    ) -> "Candidates":
        """From `lists`, which map the analyses of each of `words` to their `width` components."""
        owners = np.repeat(np.arange(len(lists)), [len(found) for found in lists])
        components = np.array([scores for found in lists for scores in found.values()], float).reshape(
            -1, width
        )
        return cls(words, owners, [morphs for found in lists for morphs in found], components)

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        """The words and candidates of all the `parts`, in order."""
        starts = np.cumsum([0, *(len(part.words) for part in parts)])
        return cls(
            [word for part in parts for word in part.words],
            np.concatenate([part.owners + start for part, start in zip(parts, starts, strict=False)]),
            [morphs for part in parts for morphs in part.morphs],
            np.concatenate([part.components for part in parts]),
        )

    def lists(self) -> dict[str, dict[Morphs, Weights]]:
        lists: dict[str, dict[Morphs, Weights]] = {word: {} for word in self.words}
        for owner, morphs, components in zip(self.owners.tolist(), self.morphs, self.components, strict=True):
            lists[self.words[owner]][morphs] = components
        return lists

    def right(self, gold: Gold) -> Bool[np.ndarray, "candidates"]:
        """Whether each candidate is among the `gold` analyses of its word."""
        pairs = zip(self.owners.tolist(), self.morphs, strict=True)
        return np.array([morphs in gold[self.words[owner]] for owner, morphs in pairs], bool)


class Proposer(Protocol):
    @property
    def components(self) -> tuple[str, ...]:
        """Their names. The first is a log-probability."""

    def propose(self, words: Sequence[str], weights: Weights, beam: int) -> Candidates:
        """The candidates of the distinct `words`, which may come back in another order.

        The search keeps `beam` hypotheses, and may rank them by the `weights` of the components.
        """

    def state(self) -> Tree: ...


def search(
    decode: Callable[..., NBest],
    spellings: Sequence[Sequence[int]],
    rows: int,
    *shared: Any,
    narrowest: int = 0,
) -> Iterator[tuple[int, Hypotheses]]:
    """Runs `decode((ids, lengths), *shared)` on batches of `spellings`, which are words as lists of ids.

    A word keeps `rows` hypotheses on the device, which sets the size of a batch. No batch is padded to less
    than `narrowest` places. Yields, in any order, each word's index with its hypotheses.
    """
    batches = list(decoding_batches(list(map(len, spellings)), devices.decoding_rows() // rows, narrowest))
    filled = [([spellings[i] for i in own] + [()] * (shape[0] - len(own)), shape) for own, shape in batches]
    items = list(itertools.starmap(padded, filled))  # a row of no length ends at its first step
    for (indices, _), found in zip(batches, devices.stream(decode, items, *shared), strict=True):
        yield from zip(indices, _hypotheses(found), strict=False)


def _hypotheses(found: NBest) -> Iterator[Hypotheses]:
    for row, count in enumerate(np.isfinite(found.score).sum(axis=1).tolist()):
        symbols, components = found.symbols[row, :count], found.components[row, :count]
        yield list(zip(symbols.tolist(), components.tolist(), strict=True))


def best_faithful(
    script: Script, word: str, hypotheses: Sequence[tuple[Morphs, Sequence[float]]]
) -> dict[Morphs, Sequence[float]]:
    """The scores of each analysis in `hypotheses` that `script` finds faithful to `word`.

    The hypotheses are best first, and an analysis that comes twice keeps its first scores.
    """
    return script.faithful(word, dict(hypotheses) | dict(reversed(hypotheses)))
