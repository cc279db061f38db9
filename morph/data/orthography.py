"""Between words as they are typed and the plain form that models see: composed, and folded to lower case."""

import bisect
import difflib
import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import regex

from morph.data.analysis import Analysis, respelled
from morph.data.words import INVISIBLE, WordDefinition, identity

_INNER_CAPITAL = regex.compile(r"(?<=\p{Ll}\p{M}*\p{Lu}*)\p{Lu}")


@dataclass(frozen=True)
class Orthography:
    distinct_capitals: str = ""  # letters in their own right, as in Buckwalter Arabic; never folded
    dotless: bool = False  # I is the capital of ı, as in Turkish
    keeps_capitals: bool = True  # whether a capital in a word is one in its analysis
    casefolded: bool = False  # ß is ss and ς is σ, as in the lists of wordfreq
    words: WordDefinition = field(default_factory=WordDefinition)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Orthography":
        """The inverse of `dataclasses.asdict`."""
        words = saved.get("words", {})
        definition = WordDefinition(**words | {"exceptions": tuple(words.get("exceptions", ()))})
        return cls(**{**saved, "words": definition})

    @classmethod
    def of(
        cls, words: Collection[str], analyses: Iterable[Analysis] = (), *, casefolded: bool = False
    ) -> "Orthography":
        """Learns the conventions from distinct `words`, and from any analyses."""
        distinct = _distinct_capitals([word for word in words if not word.islower()], words)
        dotless = sum("ı" in word for word in words) > 0.02 * len(words)
        kept = [
            a.morphs[0][:1].isupper() for a in analyses if a.word[:1].isupper() and a.word[0] not in distinct
        ]
        return cls(distinct, dotless, 2 * sum(kept) >= len(kept), casefolded, WordDefinition.of_words(words))

    @functools.cached_property
    def _foldable(self) -> regex.Pattern[str]:
        return regex.compile(f"[^{self.distinct_capitals}]+")

    def plain(self, word: str) -> str:
        word = identity(word)
        if (word.casefold() if self.casefolded else word.lower()) == word:
            return word
        if self.distinct_capitals:
            return unicodedata.normalize("NFC", self._foldable.sub(lambda run: self._fold(run[0]), word))
        return unicodedata.normalize("NFC", self._fold(word))

    def _fold(self, text: str) -> str:
        text = text.replace("İ", "i").replace("I", "ı" if self.dotless else "i")
        return text.casefold() if self.casefolded else text.lower()

    def plain_analysis(self, analysis: Analysis) -> Analysis:
        """A training example in plain form. Capitals that the word does not explain stay in the morphs."""
        typed, word = identity(analysis.word), self.plain(analysis.word)

        def plain_morphs(morphs: Sequence[str]) -> tuple[str, ...]:
            first, *rest = map(identity, morphs)
            if typed == word or not self.keeps_capitals:
                return (first, *rest)
            if typed[1:] == word[1:]:
                return (self.plain(first[:1]) + first[1:], *rest)
            return tuple(map(self.plain, morphs))

        alternatives = tuple(map(plain_morphs, analysis.alternatives))
        return analysis._replace(word=word, morphs=plain_morphs(analysis.morphs), alternatives=alternatives)

    def as_typed(self, word: str, analysis: Analysis) -> Analysis:
        """Turns the analysis of `word`'s plain form into one of `word`."""
        if word == analysis.word:
            return analysis
        morphs = analysis.morphs
        if self.keeps_capitals and "".join(morphs) == analysis.word:
            return respelled(analysis._replace(word=word), self.cut_like(word, morphs))  # ß is never cut
        seen = identity(word)
        if self.keeps_capitals and seen.isupper() and len(seen) > 1 and seen[0] not in self.distinct_capitals:
            morphs = tuple(map(self._upper, morphs))
        elif self.keeps_capitals:
            morphs = self._with_capitals(seen, morphs)
        return analysis._replace(word=word, morphs=morphs if seen == word else _with_invisible(word, morphs))

    def _with_capitals(self, word: str, morphs: Sequence[str]) -> tuple[str, ...]:
        """The word's first capital in any case, and its other ones wherever the morphs keep those letters."""
        spelled = list("".join(morphs))
        if self.plain(word[1:]) != word[1:]:
            matcher = difflib.SequenceMatcher(None, list(map(self.plain, word)), spelled, autojunk=False)
            for typed, place, size in matcher.get_matching_blocks():
                if typed == place == 0 or not word[typed : typed + size].isupper():  # or it may be by chance
                    skipped = int(typed == 0 < size)  # the first letter may have moved
                    spelled[place + skipped : place + size] = word[typed + skipped : typed + size]
        if spelled and self.plain(word[0]) != word[0]:
            spelled[0] = word[0] if self.plain(word[0]) == spelled[0] else self._upper(spelled[0])
        cuts = itertools.pairwise(itertools.accumulate(map(len, morphs), initial=0))
        return tuple("".join(spelled[left:right]) for left, right in cuts)

    def _upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.dotless else text).upper()

    def cut_like(self, word: str, morphs: Sequence[str]) -> tuple[str, ...]:
        """Cuts `word` where `morphs` cut its plain form."""
        ends = list(itertools.accumulate(map(len, morphs)))
        if not word.isascii() and (ends[-1] != len(word) or identity(word) != word):
            sizes = [len(self.plain(word[:end])) for end in range(len(word) + 1)]
            ends = [bisect.bisect(sizes, end) - 1 for end in ends]
            ends[-1] = len(word)
        return tuple(word[start:end] for start, end in itertools.pairwise([0, *ends]))


def _with_invisible(word: str, morphs: Sequence[str]) -> tuple[str, ...]:
    """Puts each direction mark or soft hyphen of `word` after the morph's letter that it followed."""
    spelled, typed = list("".join(morphs)), unicodedata.normalize("NFC", word)
    blocks = difflib.SequenceMatcher(
        None, typed.lower(), "".join(spelled).lower(), False
    ).get_matching_blocks()
    for match in INVISIBLE.finditer(typed):
        # Counted from the nearest letter before it that the morphs keep, and not past the next such.
        at = match.start()
        after = min(place for start, place, _ in blocks if start > at)
        before = [(start + size, place + size) for start, place, size in blocks if size and start < at]
        typed_end, end = max(before, default=(0, 0))
        end = min(end + len(identity(typed[typed_end:at])), after, len(spelled))
        if end:
            spelled[end - 1] += match[0]
        else:
            spelled[0] = spelled[0][:-1] + match[0] + spelled[0][-1]
    cuts = itertools.pairwise(itertools.accumulate(map(len, morphs), initial=0))
    return tuple("".join(spelled[left:right]) for left, right in cuts)


def _distinct_capitals(cased: Sequence[str], words: Collection[str]) -> str:
    """Capitals that are at home inside words, where an ordinary capital is found only in the odd name."""
    composed = [unicodedata.normalize("NFC", word) for word in cased]
    found = [set(_INNER_CAPITAL.findall(word)) for word in composed]
    if sum(map(bool, found)) < max(2, 0.03 * len(words)):
        return ""
    inner, initial = Counter(itertools.chain(*found)), Counter(word[:1] for word in composed)
    return "".join(sorted(capital for capital, count in inner.items() if 3 * count >= initial[capital]))
