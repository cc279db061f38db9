"""Between words as they are typed and the plain form that models see: composed, and folded to lower case."""

import difflib
import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import regex

from morph.data.analysis import Analysis

_INNER_CAPITAL = regex.compile(r"(?<=\p{Ll}\p{M}*\p{Lu}*)\p{Lu}")


@dataclass(frozen=True)
class Orthography:
    distinct_capitals: str = ""  # letters in their own right, as in Buckwalter Arabic; never folded
    dotless: bool = False  # I is the capital of ı, as in Turkish
    keeps_capitals: bool = True  # whether a capital in a word is one in its analysis

    @classmethod
    def of(cls, words: Collection[str], analyses: Iterable[Analysis] = ()) -> "Orthography":
        """Learns the conventions from distinct `words`, and from any analyses."""
        distinct = _distinct_capitals([word for word in words if not word.islower()], words)
        dotless = sum("ı" in word for word in words) > 0.02 * len(words)
        kept = [
            a.morphs[0][:1].isupper() for a in analyses if a.word[:1].isupper() and a.word[0] not in distinct
        ]
        return cls(distinct, dotless, 2 * sum(kept) >= len(kept))

    @functools.cached_property
    def _foldable(self) -> regex.Pattern[str]:
        return regex.compile(f"[^{self.distinct_capitals}]+" if self.distinct_capitals else "(?s).+")

    def plain(self, word: str) -> str:
        word = unicodedata.normalize("NFC", word)
        if word.lower() == word:
            return word
        return unicodedata.normalize("NFC", self._foldable.sub(self._fold, word))

    def _fold(self, run: regex.Match[str]) -> str:
        return run[0].replace("İ", "i").replace("I", "ı" if self.dotless else "i").lower()

    def plain_analysis(self, analysis: Analysis) -> Analysis:
        """A training example in plain form. Capitals that the word does not explain stay in the morphs."""
        typed, word = unicodedata.normalize("NFC", analysis.word), self.plain(analysis.word)

        def plain_morphs(morphs: Sequence[str]) -> tuple[str, ...]:
            first, *rest = (unicodedata.normalize("NFC", morph) for morph in morphs)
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
            morphs = self.cut_like(word, morphs)
        elif (
            self.keeps_capitals and word.isupper() and len(word) > 1 and word[0] not in self.distinct_capitals
        ):
            morphs = tuple(map(self._upper, morphs))
        elif self.keeps_capitals:
            morphs = self._with_capitals(unicodedata.normalize("NFC", word), morphs)
        return analysis._replace(word=word, morphs=morphs)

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
        if ends[-1] != len(word):
            typed_end = {len(self.plain(word[:end])): end for end in range(len(word) + 1)}
            ends = [typed_end[end] for end in ends]
        return tuple(word[start:end] for start, end in itertools.pairwise([0, *ends]))


def _distinct_capitals(cased: Sequence[str], words: Collection[str]) -> str:
    """Capitals that are at home inside words, where an ordinary capital is found only in the odd name."""
    composed = [unicodedata.normalize("NFC", word) for word in cased]
    found = [set(_INNER_CAPITAL.findall(word)) for word in composed]
    if sum(map(bool, found)) < max(2, 0.03 * len(words)):
        return ""
    inner, initial = Counter(itertools.chain(*found)), Counter(word[:1] for word in composed)
    return "".join(sorted(capital for capital, count in inner.items() if 3 * count >= initial[capital]))
