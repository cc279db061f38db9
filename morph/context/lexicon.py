"""What the training texts show of words, morphs and glosses."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from morph.data.analysis import UNKNOWN, Analysis

Morphs = tuple[str, ...]

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_STEM = 4  # letters by which a gloss and a word of a translation are matched


class Entry(NamedTuple):
    """What is written beside a morph with a given gloss."""

    role: str = ""
    tag: str = ""
    homograph: str = ""


class Lexicon:
    def __init__(self, analyses: Mapping[Analysis, int], translated: Mapping[str, int]) -> None:
        """`analyses` are in plain form, each with its tokens; `translated` counts the translations' words."""
        self.analyses, self.translated = analyses, translated
        self.translated_size = sum(translated.values())
        self.is_glossed = any(any(analysis.glosses) for analysis in analyses)
        self.is_tagged = any(analysis.tags for analysis in analyses)
        self.tokens: Counter[str] = Counter()  # of each word
        self.by_word: dict[str, dict[Analysis, int]] = defaultdict(dict)
        self.glosses: dict[str, Counter[str]] = defaultdict(Counter)  # of each morph
        self.morphs: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()  # of glosses, and of morphs with their glosses
        self.singles: Counter[str] = Counter()
        for analysis, tokens in analyses.items():
            self.by_word[analysis.word][analysis] = tokens
            self.tokens[analysis.word] += tokens
            weight = 1 + round(math.log(tokens))  # between types and tokens, as new words are rare ones
            before = both_before = ""
            for morph, gloss in zip(analysis.morphs, glosses_of(analysis), strict=True):
                label, both = gloss or morph, f"{morph} {gloss}"
                self.morphs[morph] += weight
                if gloss or not self.is_glossed:
                    self.glosses[morph][gloss] += weight
                self.singles[label] += weight
                self.pairs[before, label] += weight
                self.pairs[both_before, both] += weight
                before, both_before = label, both
            self.pairs[before, ""] += weight
            self.singles[""] += weight

    @functools.cached_property
    def entries(self) -> dict[tuple[str, str], Entry]:
        """By morph and gloss, the commonest."""
        found: Counter[tuple[str, str, Entry]] = Counter()
        for a, tokens in self.analyses.items():
            columns = (
                each or [""] * len(a.morphs) for each in (a.morphs, a.glosses, a.roles, a.tags, a.homographs)
            )
            for morph, gloss, *entry in zip(*columns, strict=True):
                found[morph, gloss, Entry(*entry)] += tokens
        return {(morph, gloss): entry for (morph, gloss, entry), _ in reversed(found.most_common())}

    @functools.cached_property
    def _glosses_by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for gloss in sorted({gloss for glosses in self.glosses.values() for gloss in glosses}, key=len)[::-1]:
            found[gloss[:_STEM]].append(gloss)
        return found

    def as_gloss(self, word: str) -> str:
        """A word of a translation as the texts gloss it, such as `answer` for `answered`; or else itself."""
        lower = word.lower()
        alike = (g for size in (_STEM, _STEM - 1) for g in self._glosses_by_stem.get(lower[:size], ()))
        return next(
            (gloss for gloss in alike if lower.startswith(gloss) and len(lower) - len(gloss) < 4), word
        )


def glosses_of(analysis: Analysis) -> Sequence[str]:
    """One for each morph; empty where none is known."""
    if UNKNOWN in analysis.glosses:
        return tuple(gloss * (gloss != UNKNOWN) for gloss in analysis.glosses)
    return analysis.glosses or ("",) * len(analysis.morphs)


def words_of(translation: str) -> list[str]:
    return _WORD.findall(translation)


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(word[:_STEM].lower() for word in words)


@functools.lru_cache(2**16)
def lexical_stems(gloss: str) -> frozenset[str]:
    """Those of a gloss's ordinary words. By convention, grammatical labels are in capitals."""
    return stems(word for word in words_of(gloss) if not word.isupper() or len(word) == 1)
