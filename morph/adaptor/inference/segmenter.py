"""An induced model: the chances of the cuts in its training words, and a way to judge any others."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.inference.decisions import decide
from morph.adaptor.inference.learned import LearnedGrammar
from morph.adaptor.inference.parsing import Parser
from morph.adaptor.inference.short_words import discount_short_words
from morph.adaptor.sampler.readout import EVIDENCE
from morph.adaptor.sampler.spans import SubstringTrie, Text
from morph.adaptor.tailoring.judging import Tailored
from morph.checkpointer import Tree
from morph.config.induce import InduceConfig
from morph.data.alphabet import Alphabet, letters
from morph.data.analysis import Analysis
from morph.data.batches import ranges
from morph.store import schema
from morph.store.validation import check

_AT_ONCE = 2**11  # words; it bounds the memory that their charts or features take


@dataclasses.dataclass(frozen=True)
class AdaptorSegmenter:
    words: Sequence[str]
    start: Int[np.ndarray, "words"]  # where each one's letters begin in `evidence`
    evidence: Float[np.ndarray, "evidence positions"]
    threshold: float  # a cut is made where its probability is above this
    alphabet: Alphabet
    trie: SubstringTrie | None = None  # with `members`, it parses new words
    members: Sequence[LearnedGrammar] = ()
    tailored: Tailored | None = None  # or else this judges them
    stem_weight: float = 1.0  # of a vote for a second stem, against one for an affix
    surprisal: Float[np.ndarray, "symbols"] | None = None  # with it, cuts in short words are discounted
    sharpness: float = 1.0  # calibrates the confidence
    examples: int = 0  # so many of the first words were given with their analyses
    questions: Sequence[str] = ()  # the words whose analyses would teach it most, best first
    tailored_to: str = ""  # a hash of the examples and the words' counts

    @functools.cached_property
    def _starts(self) -> dict[str, int]:
        return dict(zip(self.words, self.start.tolist(), strict=True))

    @functools.cached_property
    def _for_new_words(self) -> Parser | Tailored:
        if self.tailored:
            return self.tailored
        assert self.trie
        return Parser(self.trie, self.members)

    def looks_up(self, word: str) -> bool:
        """Whether `word` was a training word, and so needs only to be looked up."""
        return word in self._starts

    def analyse(self, words: Sequence[str], nbest: int, beam: int | None = None) -> list[list[Analysis]]:
        """Up to `nbest` analyses of each of `words`. Nothing is searched for, so `beam` has no effect."""
        is_seen = list(map(self._starts.__contains__, words))
        new = itertools.filterfalse(self._starts.__contains__, words)
        groups = list(new), list(itertools.compress(words, is_seen))
        found = [iter(self._analyse(group, nbest)) for group in groups]
        return [next(found[seen]) for seen in is_seen]

    def _analyse(self, words: list[str], nbest: int) -> list[list[Analysis]]:
        if not self.tailored and words != (by_length := sorted(words, key=len)):  # which is faster to parse
            found = dict(zip(by_length, self._analyse(by_length, nbest), strict=True))
            return [found[word] for word in words]
        chunks = [words[start : start + _AT_ONCE] for start in range(0, len(words), _AT_ONCE)]
        with ThreadPoolExecutor(1) as ahead:  # a chunk is parsed or judged while the last is decided
            judged = ahead.map(self._with_evidence, chunks)
            return [own for chunk in judged for own in decide(*chunk, self.threshold, nbest, self.sharpness)]

    def _with_evidence(
        self, words: list[str]
    ) -> tuple[Sequence[Sequence[str]], Float[np.ndarray, "evidence letters"]]:
        """The words are all new, or all seen."""
        spellings = [word if word.isalpha() else _spelling(word) for word in words]
        text = Text.of(spellings, self.alphabet, edges=True)
        if words[0] in self._starts:
            source, start = self.evidence, np.array([self._starts[word] for word in words])
        else:
            source, start = self._for_new_words.evidence(text), text.start + 1
        evidence = source[:, ranges(start, text.length - 2)].astype(np.float32)
        evidence[EVIDENCE.index("stem")] *= self.stem_weight
        if self.surprisal is not None:
            evidence[0] = discount_short_words(evidence[0], text, self.surprisal)
        return spellings, evidence

    def state(self) -> Tree:
        return {
            "words": list(self.words),
            "start": self.start,
            "evidence": self.evidence,
            "threshold": self.threshold,
            "alphabet": self.alphabet.symbols,
            "trie": self.trie and self.trie._asdict(),
            "members": [each._asdict() | {"automaton": each.automaton._asdict()} for each in self.members],
            "tailored": self.tailored and self.tailored.state(),
            "stem_weight": self.stem_weight,
            "surprisal": self.surprisal,
            "sharpness": self.sharpness,
            "examples": self.examples,
            "questions": list(self.questions),
            "tailored_to": self.tailored_to,
        }


def _spelling(word: str) -> Sequence[str]:
    """The letters of `word`; or, if each is one character, the word itself, which is quicker to work with."""
    own = letters(word)
    return word if len(own) == len(word) else own


def restore(state: Tree, config: InduceConfig) -> AdaptorSegmenter:
    """The model that was stored as `state`, which holds all that it needs of `config`."""
    check(schema.Adaptor, state, "segmenter")
    rebuilt = {
        "alphabet": Alphabet(tuple(state["alphabet"])),
        "trie": state["trie"] and SubstringTrie(**state["trie"]),
        "tailored": state["tailored"] and Tailored.from_state(state["tailored"]),
        "members": [
            LearnedGrammar(**m | {"automaton": Automaton(**m["automaton"])}) for m in state["members"]
        ],
    }
    return AdaptorSegmenter(**state | rebuilt)
