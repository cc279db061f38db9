"""An induced model: the chances of the cuts in its training words, and a way to judge any others."""

import dataclasses
import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.grammar.rules import BEGIN, END
from morph.adaptor.inference.decisions import decide
from morph.adaptor.inference.learned import LearnedGrammar
from morph.adaptor.inference.parsing import Parser
from morph.adaptor.inference.short_words import discount_short_words
from morph.adaptor.padding import ranges
from morph.adaptor.sampler.readout import EVIDENCE
from morph.adaptor.sampler.spans import SubstringTrie, Text, with_edges
from morph.adaptor.tailoring.judging import Tailored
from morph.checkpointer import Tree
from morph.config.induce import InduceConfig
from morph.data.alphabet import UNKNOWN, Alphabet, letters
from morph.data.analysis import Analysis
from morph.store import schema
from morph.store.validation import check

_AT_ONCE = 2**12  # words; it bounds the memory that their charts or features take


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

    @functools.cached_property
    def _ids(self) -> Int[np.ndarray, "characters"]:
        """Of each code point; the last stands for all the higher ones."""
        known = {ord(symbol): id_ for symbol, id_ in self.alphabet.ids.items() if len(symbol) == 1}
        ids = np.full(max(known, default=0) + 2, UNKNOWN, np.int32)
        ids[list(known)] = list(known.values())
        return ids

    def looks_up(self, word: str) -> bool:
        """Whether `word` was a training word, and so needs only to be looked up."""
        return word in self._starts

    def analyse(self, words: Sequence[str], nbest: int, beam: int | None = None) -> list[list[Analysis]]:
        """Up to `nbest` analyses of each of `words`. Nothing is searched for, so `beam` has no effect."""
        found: dict[str, list[Analysis]] = {}
        new = sorted((word for word in words if word not in self._starts), key=len)
        seen = [word for word in words if word in self._starts]
        chunks = [group[i : i + _AT_ONCE] for group in (seen, new) for i in range(0, len(group), _AT_ONCE)]
        with ThreadPoolExecutor(1) as ahead:  # a chunk is parsed or judged while the last is decided
            for some, (spellings, evidence) in zip(
                chunks, ahead.map(self._with_evidence, chunks), strict=True
            ):
                found.update(
                    zip(some, decide(spellings, evidence, self.threshold, nbest, self.sharpness), strict=True)
                )
        return [found[word] for word in words]

    def _with_evidence(
        self, words: list[str]
    ) -> tuple[Sequence[Sequence[str]], Float[np.ndarray, "evidence letters"]]:
        """The words are all new, or all seen."""
        spellings = [word if word.isalpha() else letters(word) for word in words]
        text = self._text(spellings, "".join(words))
        if words[0] in self._starts:
            source, start = self.evidence, np.array([self._starts[word] for word in words])
        else:
            source, start = self._for_new_words.evidence(text), text.start + 1
        evidence = source[:, ranges(start, text.length - 2)].astype(np.float32)
        evidence[EVIDENCE.index("stem")] *= self.stem_weight
        if self.surprisal is not None:
            evidence[0] = discount_short_words(evidence[0], text, self.surprisal)
        return spellings, evidence

    def _text(self, spellings: Sequence[Sequence[str]], joined: str) -> Text:
        """With their edges. Where each letter is one character, no Python runs for a letter."""
        length = np.fromiter(map(len, spellings), np.int32, len(spellings))
        if length.sum() < len(joined):
            return Text.of(with_edges(spellings), self.alphabet)
        start = np.cumsum(length + 2, dtype=np.int32) - length - 2
        ids = np.full(len(joined) + 2 * len(length), self.alphabet.ids[END], np.int32)
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        ids[start], ids[ranges(start + 1, length)] = (
            self.alphabet.ids[BEGIN],
            self._ids.take(codes, mode="clip"),
        )
        return Text(ids, start, length + 2)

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
