"""The rows of a review sheet: which words a person should check, and in what order."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from morph.api.segmenting import segment
from morph.config.segment import SegmentConfig
from morph.data import leipzig
from morph.data.alphabet import fits
from morph.data.analysis import UNKNOWN, Analysis
from morph.data.document import Document
from morph.data.files import split_lines
from morph.data.words import Span, identity
from morph.errors import UserError
from morph.formats import guesses
from morph.model import Model
from morph.output.styles import Stylist
from morph.output.text import word_finder
from morph.output.workbook import NOT_XML, SheetRow

MAX_WORDS = 2**20 - 1  # the rows of a sheet, less its header
QUESTIONS_HOW_TO = (
    "The words that the model would learn most from come first. Any that are ticked were given before.",
    "If an analysis is right, type x under ok.",
    "If it is wrong, type the word under correction, with a space at each cut. Change no letter.",
    "Skip a word that you are unsure of.",
    "Save this file, and give it to the same morph induce as --annotations.",
)
_BLOCK = 8192  # words
_CONTEXT = 40  # characters of an example on each side of its word
_TRANSLATION = 500  # characters

log = logging.getLogger(__name__)


def concordance(model: Model, blocks: Iterable[str]) -> tuple[Counter[str], dict[str, str]]:
    """The count of each word of running text, and its first context."""
    find = word_finder(model)
    counts: Counter[str] = Counter()
    examples = {}
    for line in (identity(line.strip()) for block in blocks for line in split_lines(block)):
        for span in find(line):
            counts[span.word] += 1
            if span.word not in examples:
                examples[span.word] = _context(line, span)
        _check_size(counts)
    return counts, examples


def _context(line: str, span: Span) -> str:
    start, end = max(0, span.start - _CONTEXT), span.start + len(span.word) + _CONTEXT
    before, after = line[start : span.start], line[span.start : end]
    if start:
        before = "… " + before.split(" ", 1)[-1]
    if end < len(line):
        after = after.rsplit(" ", 1)[0] + " …"
    return " ".join((before + after).split())


def _check_size(counts: Mapping[str, object]) -> None:
    if len(counts) > MAX_WORDS:
        raise UserError(f"a sheet holds at most {MAX_WORDS:,} words; review a part of the input.")


def rows(
    model: Model, counts: Mapping[str, int], examples: Mapping[str, str], config: SegmentConfig
) -> list[SheetRow]:
    """A row for each word, least sure first. `Walked` and `walked` share one."""
    _check_size(counts)
    usable = {word: count for word, count in counts.items() if fits(word) and not NOT_XML.search(word)}
    if len(usable) < len(counts):
        log.warning("Left out %d word(s) too long or with control characters.", len(counts) - len(usable))
    totals: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for word, count in usable.items():
        plain = model.orthography.plain(word)
        totals[plain] += count
        if plain not in spelling or word == plain:
            spelling[plain] = word
    stylist = Stylist(model, replace(config, nbest=config.nbest or 4, text=False, style="plain", marker=None))
    analysed = zip(_analyse(stylist, list(spelling.values())), totals.values(), strict=True)
    table = [_row(analyses, count, examples) for analyses, count in analysed]
    return sorted(table, key=lambda row: (row.confidence, -row.tokens))


def _analyse(stylist: Stylist, words: Sequence[str]) -> Iterator[list[Analysis]]:
    for start in range(0, len(words), _BLOCK):
        yield from stylist.analyse(words[start : start + _BLOCK])


def _row(analyses: list[Analysis], count: int, examples: Mapping[str, str]) -> SheetRow:
    best, *others = analyses
    confidence = round(float(best.confidence or 0), 4)
    return SheetRow(
        best.word,
        leipzig.written(best),
        confidence,
        count,
        examples.get(best.word, ""),
        ";  ".join(map(leipzig.written, others)),
    )


def rows_of_questions(model: Model) -> list[SheetRow]:
    """A row for each word that the induced `model` asks about, and a ticked one for each of its examples."""
    from morph.adaptor.inference.segmenter import AdaptorSegmenter

    induced = model.segmenter
    if not (isinstance(induced, AdaptorSegmenter) and induced.tailored):
        raise UserError(
            "this model is of release 0.1.0, and asks nothing; give it --annotations, or run afresh."
        )
    asked = [word for word in induced.questions if not NOT_XML.search(word)]
    return [
        SheetRow(
            a.word, " ".join(a.morphs), round(a.confidence or 0, 4), 1, "", "", ok="x" * (place >= len(asked))
        )
        for place, a in enumerate(segment(model, [*asked, *induced.words[: induced.examples]]))
    ]


def rows_of_document(model: Model, document: Document) -> list[SheetRow]:
    """A row for each word that has a guess. Those whose checking would remove the most errors come first."""
    uses = defaultdict(list)
    for sentence in document.sentences:
        for token in sentence.tokens:
            if (shown := guesses.mark_of(token) and guesses.shown(token)) and not NOT_XML.search(token.word):
                uses[model.orthography.plain(token.word)].append(
                    (shown._replace(word=token.word), token, sentence)
                )
    _check_size(uses)
    seen = model.context.lexicon.tokens if model.context else Counter()
    table = []
    for plain, own in uses.items():
        readings = defaultdict(list)
        for use in own:
            readings[model.orthography.plain(" ".join(use[0].morphs)), use[0].glosses].append(use)
        commonest, *rarer = sorted(readings.values(), key=len, reverse=True)
        best, token, sentence = commonest[0]
        tokens = sum(each.tokens for _, each, _ in own)
        errors = sum((1 - (a.confidence or 0)) * each.tokens for a, each, _ in own)
        others = (reading[-1][0] for reading in rarer[:3])
        example = _context(sentence.text, Span(start=max(token.start, 0), word=token.word))
        row = SheetRow(
            token.word, leipzig.written(best), round(1 - errors / tokens, 4), tokens, example,
            ";  ".join(f"{leipzig.written(a)}  {_glossed(a)}".strip() for a in others),
            _glossed(best), sentence.translation[:_TRANSLATION],
        )  # fmt: skip
        # One more example teaches little of a word that has many.
        table.append((errors / (1 + seen[plain]), row))
    return [row for _, row in sorted(table, key=lambda each: -each[0])]


def _glossed(analysis: Analysis) -> str:
    return " - ".join(gloss or UNKNOWN for gloss in analysis.glosses)
