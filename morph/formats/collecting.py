"""From a file's entries to a document or a corpus, and the line that says what was read."""

import itertools
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from morph.data.analysis import Analysis, Corpus
from morph.data.document import Document, Sentence, Token
from morph.data.words import INVISIBLE, WordDefinition, identity
from morph.formats.entries import Correction, Entry, LeftOut, Reading, SentenceRow, Text

log = logging.getLogger(__name__)

MAX_WORD = 1024  # characters
_MAX_ANALYSES = 4 * MAX_WORD  # characters in all the analyses of a word
NO_WORDS = "numbers, codes, addresses and markers"


class Collected(NamedTuple):
    corpus: Corpus
    corrections: Sequence[Correction]
    lack: str


def document(reading: Reading, name: str, *, quiet: bool = False) -> Document:
    entries = [
        Token(e) if isinstance(e, str) else Token(e.word, e) if isinstance(e, Analysis) else e
        for e in reading.entries
    ]
    definition = WordDefinition.of_text(
        Counter(c for e in entries if isinstance(e, Text) for c in e.text.split())
    )
    sentences, left_out = [], Counter[str]()
    for entry in entries:
        if isinstance(entry, Text):
            runs = definition.runs(text := entry.text.rstrip("\r\n"))
            sentences.append(
                Sentence(text, [Token(run, start=start) for start, run, is_word in runs if is_word])
            )
            left_out[NO_WORDS] += len(runs) - len(sentences[-1].tokens)
        elif isinstance(entry, Sentence):
            sentences.append(entry)
        elif isinstance(entry, Token) and entry.word:
            sentences.append(Sentence(entry.word, (entry,)))
        elif isinstance(entry, LeftOut):
            left_out[entry.what] += entry.number
    notes = [LeftOut(what, 0, number) for what, number in left_out.items()]
    if not quiet:
        log.info("Read %s as %s: %d sentence(s).%s", name, reading, len(sentences), left_out_text(notes))
    return Document(name, reading.format, sentences, dict(+left_out))


def collect(reading: Reading, name: str) -> Collected:
    """Takes the entries as they come, so that a long text costs only its distinct words."""
    analyses: list[Analysis] = []
    listed: dict[str, int] = {}
    chunks: Counter[str] = Counter()  # of running text and phrases
    others: list[Entry] = []
    texts: list[Sentence] = []

    def count(word: str, tokens: int) -> None:
        if len(parts := word.split()) == 1:
            listed[parts[0]] = listed.get(parts[0], 0) + tokens
        else:
            chunks.update(dict.fromkeys(parts, tokens))

    for entry in reading.entries:
        if isinstance(entry, str):
            count(entry, 1)
        elif isinstance(entry, Analysis):
            analyses.append(entry)
        elif isinstance(entry, Token) and entry.analysis:
            analyses.append(entry.analysis)
        elif isinstance(entry, Token) and entry.role in ("", "stem"):
            count(entry.word, entry.tokens)
        elif isinstance(entry, Sentence):
            analyses += [token.analysis for token in entry.tokens if token.analysis]
            texts += [entry] * any(token.analysis for token in entry.tokens)
            for word in [token.word for token in entry.tokens if not token.analysis]:
                count(word, 1)
        elif isinstance(entry, Text):
            chunks.update(entry.text.split())
        else:
            others.append(LeftOut("affixes") if isinstance(entry, Token) else entry)
    words, no_words = _words(listed, chunks)
    corpus = Corpus(
        _usable(analyses),
        words
        if max(map(len, words), default=0) <= MAX_WORD
        else {w: n for w, n in words.items() if len(w) <= MAX_WORD},
        name,
        reading.format,
        [_composed(each.analysis) for each in others if isinstance(each, SentenceRow)],
        texts,
        casefolded=reading.format == "wordfreq",
    )
    too_long = len(analyses) - len(corpus) + len(words) - len(corpus.unanalysed)
    notes = [each for each in others if isinstance(each, LeftOut)]
    notes += [LeftOut(NO_WORDS, 0, no_words), LeftOut("overlong words or analyses", 0, too_long)]
    log.info("Read %s as %s: %s.%s", name, reading, _contents(corpus), left_out_text(notes))
    corrections = [Correction(*map(_composed, each)) for each in others if isinstance(each, Correction)]
    return Collected(corpus, corrections, reading.lack)


def _words(listed: dict[str, int], chunks: Mapping[str, int]) -> tuple[dict[str, int], int]:
    """An entry of a list is a word whatever it holds; of running text, only the words count."""
    found, no_words = [], 0
    runs = WordDefinition.of_text(chunks).runs
    for chunk, count in chunks.items():
        for _, run, is_word in runs(chunk):
            if is_word:
                found.append((run, count))
            else:
                no_words += count
    if not found and _is_composed("\n".join(listed)):
        return listed, no_words
    words: dict[str, int] = {}
    for typed, count in itertools.chain(listed.items(), found):
        word = identity(typed)
        words[word] = words.get(word, 0) + count
    return words, no_words + words.pop("", 0)


def _is_composed(text: str) -> bool:
    return text.isascii() or (unicodedata.is_normalized("NFC", text) and not INVISIBLE.search(text))


def _usable(analyses: list[Analysis]) -> list[Analysis]:
    """Composed, and within the limits. Most files are so as they stand, which is quick to tell."""
    words = [analysis.word for analysis in analyses]
    cells = [" ".join(a.morphs + sum(a.alternatives, ()) if a.alternatives else a.morphs) for a in analyses]
    if max(map(len, words), default=0) > MAX_WORD or max(map(len, cells), default=0) > _MAX_ANALYSES:
        fitting = (len(w) <= MAX_WORD and len(c) <= _MAX_ANALYSES for w, c in zip(words, cells, strict=True))
        return _usable(list(itertools.compress(analyses, fitting)))
    text = " ".join(words)
    if " ".join(text.split()) == text and _is_composed(text) and _is_composed(" ".join(cells)):
        return analyses
    distinct = {id(analysis): analysis for analysis in analyses}  # a text's repeated words share theirs
    changed = {key: _composed(analysis) for key, analysis in distinct.items()}
    return [found for analysis in analyses if (found := changed[id(analysis)]).word and all(found.morphs)]


def _composed(analysis: Analysis) -> Analysis:
    word, morphs = identity(" ".join(analysis.word.split())), tuple(map(identity, analysis.morphs))
    if word == analysis.word and morphs == analysis.morphs and not analysis.alternatives:
        return analysis
    alternatives = tuple(tuple(map(identity, each)) for each in analysis.alternatives)
    return analysis._replace(word=word, morphs=morphs, alternatives=alternatives)


def _size(tokens: int, kind: str, types: int) -> str:
    return f"{tokens:,} {kind} token{'s' * (tokens > 1)} of {types:,} type{'s' * (types > 1)}"


def _contents(corpus: Corpus) -> str:
    parts = []
    if corpus:
        example = next((analysis for analysis in corpus if len(analysis.morphs) > 1), corpus[0])
        size = _size(len(corpus), "analysed", len({analysis.word for analysis in corpus}))
        parts.append(f"{size}, such as {example.word[:60]} → {' '.join(example.morphs)[:80]}")
    if words := corpus.unanalysed:
        size = _size(sum(words.values()), "unanalysed", len(words))
        parts.append(f"{size}, such as {next(iter(words))[:60]}")
    return "; ".join(parts) or "nothing"


def left_out_text(notes: Iterable[LeftOut]) -> str:
    """A sentence for each kind of thing that was left out."""
    numbers, lines = Counter[str](), dict[str, int]()
    for what, line, number in notes:
        numbers[what] += number
        lines.setdefault(what, line)
    places = {what: f", first on line {line}" * bool(line) for what, line in lines.items()}
    return "".join(f" Left out {what}: {number:,}{places[what]}." for what, number in (+numbers).items())
