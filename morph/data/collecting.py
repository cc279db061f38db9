"""From a file's entries to a corpus, and the line that says what was read."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from morph.data.analysis import Analysis, Corpus
from morph.data.formats.entries import Doubt, Gap, Reading, Unused, Word
from morph.data.text import WORD
from morph.errors import UserError

log = logging.getLogger(__name__)

MAX_WORD = 1024  # characters; the metrics are quadratic in it
_MAX_ANALYSES = 4 * MAX_WORD  # characters in all the analyses of a word

# What the caller needs, and so what it forgives: one that needs only words minds no fault in the analyses.
Need = Literal["analyses", "anything", "words"]


def collect(reading: Reading, name: str, need: Need) -> Corpus:
    analyses: list[Analysis] = []
    typed: dict[str, int] = {}
    tokens: Counter[str] = Counter()  # of phrases
    unused: list[Unused] = []
    for entry in reading.entries:
        if isinstance(entry, Gap):
            entry = _forgiven(entry, name, need)
        if isinstance(entry, Word):
            if len(parts := entry.word.split()) == 1 and reading.format != "text":
                typed[entry.word] = typed.get(entry.word, 0) + entry.tokens
            else:
                tokens.update(parts if entry.tokens == 1 else dict.fromkeys(parts, entry.tokens))
        elif isinstance(entry, Analysis):
            analyses.append(entry)
        elif isinstance(entry, Unused):
            unused.append(entry)
        elif isinstance(entry, Doubt):
            _voice(entry, name, need)
    words = _composed_words(typed, tokens)
    usable = Corpus(
        [_composed(analysis) for analysis in analyses if _fits(analysis)],
        {word: count for word, count in words.items() if len(word) <= MAX_WORD},
        name,
        reading.format,
    )
    too_long = len(analyses) - len(usable) + len(words) - len(usable.unanalysed)
    log.info("%s", _summary(usable, reading, unused + [Unused("overlong words or analyses")] * too_long))
    return usable


def _forgiven(gap: Gap, name: str, need: Need) -> Word:
    if need != "words":
        raise UserError(
            f'{name}:{gap.line}: no analysis after "{gap.word[:60]}"; expected word<TAB>morphemes. '
            'For a plain word list, use "morph induce".'
        )
    return Word(gap.word)


def _voice(doubt: Doubt, name: str, need: Need) -> None:
    if need == "analyses":
        raise UserError(f"{name}: {doubt.message}.")
    if need == "anything":
        log.warning("%s: %s.", name, doubt.message)


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip("\ufeff\u200b") or text)


def _composed_words(listed: dict[str, int], tokens: Counter[str]) -> dict[str, int]:
    """An entry of a list is a word whatever it holds; of running text, only the words count."""
    found = ((word, count) for token, count in tokens.items() for word in WORD.findall(token) if word)
    words: dict[str, int] = {}
    for pairs in (listed.items(), found):
        for word, count in pairs:
            word = word if word.isascii() else _nfc(word)
            words[word] = words.get(word, 0) + count
    return words


def _fits(analysis: Analysis) -> bool:
    size = len(" ".join(analysis.morphs)) + sum(len(" ".join(morphs)) for morphs in analysis.alternatives)
    return len(analysis.word) <= MAX_WORD and size <= _MAX_ANALYSES


def _composed(analysis: Analysis) -> Analysis:
    word = _nfc(" ".join(analysis.word.split()))
    morphs = tuple(map(_nfc, analysis.morphs))
    if word == analysis.word and morphs == analysis.morphs and not analysis.alternatives:
        return analysis
    alternatives = tuple(tuple(map(_nfc, each)) for each in analysis.alternatives)
    return analysis._replace(word=word, morphs=morphs, alternatives=alternatives)


def _size(tokens: int, kind: str, types: int) -> str:
    return f"{tokens:,} {kind} token{'s' * (tokens > 1)} of {types:,} type{'s' * (types > 1)}"


def _summary(corpus: Corpus, reading: Reading, unused: Sequence[Unused]) -> str:
    parts = []
    if corpus:
        example = next((analysis for analysis in corpus if len(analysis.morphs) > 1), corpus[0])
        size = _size(len(corpus), "analysed", len({analysis.word for analysis in corpus}))
        parts.append(f"{size}, such as {example.word[:60]} → {' '.join(example.morphs)[:80]}")
    if words := corpus.unanalysed:
        size = _size(sum(words.values()), "unanalysed", len(words))
        parts.append(f"{size}, such as {next(iter(words))[:60]}")
    first_lines = {each.what: each.line for each in reversed(unused)}
    left_out = "".join(
        f" Left out {what}: {count:,}{f', first on line {first_lines[what]}' * bool(first_lines[what])}."
        for what, count in Counter(each.what for each in unused).items()
    )
    return f"Read {corpus.source} as {reading}: {'; '.join(parts) or 'nothing'}.{left_out}"
