"""What a word is. The readers, `segment --text` and the tokenizer all ask a `WordDefinition`."""

import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import regex

APOSTROPHES = "'’‘"
_DIGITS = "0123456789⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
_COMMON = 0.002  # of the words
_SENTENCE_ENDS = ".,;!?"  # after a word, these are a letter only of the words that were seen with them
_MOST_TRIMMED = 4  # punctuation marks at each side of such a word

INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200c\u200d]", regex.V1)
# <unk>, </s>, <|endoftext|>, [MASK], [unused1]
MARKER = regex.compile(r"<[^\s<>]{1,64}+>|\[(?:[A-Z][A-Z0-9_]{1,32}+|unused\d{1,9}+)\]")
_ADDRESS = r"(?:[A-Za-z][A-Za-z0-9+]{0,15}+://|www\.)\S++|(?<![\w.+%-])[\w.+%-]{1,64}+@[\w-]++(?:\.[\w-]++)++"
_NO_WORD = regex.compile(f"{_ADDRESS}|{MARKER.pattern}")
# A zero-width space is invisible too, but it is how Khmer and Thai divide their words.
_LETTER = r"[[\p{L}\p{M}\p{Default_Ignorable_Code_Point}]--\u200b]"
_OTHER = regex.compile(r"[^\p{L}\p{M}\u200c\u200d]")
_ELISION = regex.compile(r"(?<=[\p{L}\p{M}])['’](?=\p{L})")
_HAS_LETTER = regex.compile(r"\p{L}")
_PARTS = regex.compile(r"(?s)(\P{L}*+)(.*\p{L}[\p{M}\u200c\u200d]*+)(.*)")
# Between letters these are slips of typing, or the punctuation of a script that has no spaces.
_NEVER = regex.compile(
    r'[,;/"“”„«»…–—―<>፡-፨،؛؟।॥\p{Ps}\p{Pe}\p{East_Asian_Width=W}\p{East_Asian_Width=F}\p{Z}]'
)


class Span(NamedTuple):
    start: int
    word: str


def identity(word: str) -> str:
    """`word` composed, and without direction marks, soft hyphens and their like."""
    return word if word.isascii() else unicodedata.normalize("NFC", INVISIBLE.sub("", word))


@dataclass(frozen=True)
class WordDefinition:
    """Which characters are letters in a language, besides those that Unicode calls so."""

    inner: str = "'’"  # between letters
    initial: str = ""
    final: str = ""
    exceptions: tuple[str, ...] = ()  # known words, in lower case, that the above would break up

    @classmethod
    def of_words(cls, words: Collection[str]) -> "WordDefinition":
        """A definition under which each of these distinct `words` is one word."""
        odd = [part for word in words if not word.isalpha() for part in identity(word).split()]
        odd = [word for word in odd if _OTHER.search(word) and _HAS_LETTER.search(word)]
        places = _places(dict.fromkeys(odd, 1))
        initial, inner, final = ({c for c, n in each.items() if n >= _COMMON * len(words)} for each in places)
        # At an edge, one word is too little to tell a letter from punctuation.
        sure = inner | {*APOSTROPHES, "0"}
        initial, final = (
            {c for c in common if c in sure or counts[c] > 1}
            for common, counts in ((initial, places[0]), (final - set(_SENTENCE_ENDS), places[2]))
        )
        general = cls._of(inner, initial, final)
        broken = {word.lower() for word in odd if [span.word for span in general.find(word)] != [word]}
        return cls(general.inner, general.initial, general.final, tuple(sorted(broken)))

    @classmethod
    def of_text(cls, chunks: Mapping[str, int]) -> "WordDefinition":
        """Learns from the counts of a text's pieces between spaces: what is common in words is a letter."""
        odd: Counter[str] = Counter()
        for chunk in filter(_OTHER.search, itertools.filterfalse(str.isalpha, chunks)):
            # Most are a word and one mark, and then any word will do.
            shape = f"a{chunk[-1]}" if chunk[:-1].isalpha() else _NO_WORD.sub(" ", chunk).strip()
            odd[identity(shape)] += chunks[chunk]
        before, between, after = _places(odd)
        alone = sum(count for chunk, count in odd.items() if chunk[:1].isdigit())
        between["0"] += after.pop("0", 0)  # a tone is written after its syllable
        before["0"] = alone
        least = _COMMON * sum(chunks.values())
        inner = {c for c, n in between.items() if n >= max(least, (before[c] + after[c]) / 4, 1)}
        inner = {c for c in inner if not _NEVER.match(c)}
        edges = inner - set(f"{APOSTROPHES}-‐‑.")
        # Unlike letters, quotation marks come in pairs, or close after the end of a sentence.
        opened, closed = (sum(counts[c] for c in APOSTROPHES) for counts in (before, after))
        ends = tuple(end + c for end in _SENTENCE_ENDS for c in APOSTROPHES)
        ending = sum(count for chunk, count in odd.items() if chunk.endswith(ends))
        if not (ending > opened / 10 or 0.8 * opened <= closed <= 1.25 * opened):
            edges |= {c for c in APOSTROPHES if before[c] + after[c] >= max(least, 1)}
        return cls._of(inner | edges, edges, edges - set(_SENTENCE_ENDS))

    @classmethod
    def _of(cls, inner: set[str], initial: set[str], final: set[str]) -> "WordDefinition":
        digits = _DIGITS * ("0" in inner | final)  # where one is a tone or a consonant, any may be
        sets = (inner | set(cls.inner), initial, final)
        return cls(*("".join(sorted(each - {"0"})) + digits for each in sets))  # type: ignore[arg-type]

    def find(self, text: str) -> list[Span]:
        """The words of `text`. No word has white space in it, so a text may be cut there first."""
        return [Span(start, run) for start, run, is_word in self.runs(text) if is_word]

    def divided(self, word: str) -> str:
        """`word` with a space for each apostrophe between letters that is no letter here: `l homme`."""
        if word.isalpha() or identity(word).lower() in self._exceptions:
            return word
        return _ELISION.sub(lambda found: found[0] if found[0] in self.inner else " ", word)

    def runs(self, text: str) -> list[tuple[int, str, bool]]:
        """Each word, number, code, address and marker, with its start and whether it is a word."""
        if text.isalpha() or (text[:1].isalpha() and not _OTHER.search(text)):
            return [(0, text, True)]
        found, end = [], 0
        for start, word in self._known(text) if self.exceptions else ():
            found += [*self._matches(text, end, start), (start, word, True)]
            end = start + len(word)
        return found + self._matches(text, end, len(text))

    def _matches(self, text: str, start: int, end: int) -> list[tuple[int, str, bool]]:
        return [(m.start(), m[0], m[1] is not None) for m in self._pattern.finditer(text, start, end)]

    def _known(self, text: str) -> Iterator[Span]:
        """The exceptions in `text`, each with as much of the punctuation around it as it was seen with."""
        for chunk in regex.finditer(r"\S+", text):
            if not chunk[0].isalpha() and (parts := _PARTS.match(chunk[0])):
                (first, last), size = parts.span(2), len(chunk[0])
                starts, ends = range(first + 1)[: _MOST_TRIMMED + 1], range(size, last - 1, -1)
                for start, end in itertools.product(starts, ends[: _MOST_TRIMMED + 1]):
                    word, rest = chunk[0][start:end], chunk[0][:start] + chunk[0][end:]
                    if identity(word).lower() in self._exceptions and not any(map(str.isdigit, rest)):
                        yield Span(chunk.start() + start, word)
                        break

    @functools.cached_property
    def _exceptions(self) -> frozenset[str]:
        return frozenset(self.exceptions)

    @functools.cached_property
    def _pattern(self) -> regex.Pattern[str]:
        # The repeats are bounded or possessive, and a failed word is a code, so the search is linear.
        inner, initial, final = (
            f"[{regex.escape(each, special_only=False)}]{{0,8}}+" if each else ""
            for each in (self.inner, self.initial, self.final)
        )
        letters = rf"\p{{L}}{_LETTER}*+"
        body = rf"{letters}(?:{inner}{_LETTER}++)*+"
        word, code = rf"{initial}{body}{final}(?![\p{{N}}_])", rf"(?:{body}|[\p{{N}}_]++)++"
        return regex.compile(f"{_NO_WORD.pattern}|({word})|{code}", regex.V1)


def _places(words: Mapping[str, int]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """How often each other character stands before, between and after letters. "0" counts for any digit."""
    places: tuple[Counter[str], Counter[str], Counter[str]] = (Counter(), Counter(), Counter())
    for word, count in words.items():
        for counts, part in zip(
            places, parts.groups() if (parts := _PARTS.match(word)) else (), strict=False
        ):
            for character in {"0" if c in _DIGITS else c for c in _OTHER.findall(part)}:
                counts[character] += count
    return places
