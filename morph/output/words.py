"""A line for each word of a list."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from morph.config.segment import SegmentConfig
from morph.data.analysis import Analysis
from morph.formats import FORMATS, json_lines
from morph.formats.table import cells
from morph.model import Model
from morph.output.memo import Memo
from morph.output.styles import Stylist


def segment_words(
    model: Model, blocks: Iterable[Sequence[str]], config: SegmentConfig, ending: str = ""
) -> Iterator[str]:
    """The lines of each block of words, as soon as it has come. An empty word stands for a blank line.

    `ending` is that of the output's name. A table that a spreadsheet may open is kept free of formulas.
    """
    stylist = Stylist(model, config)
    line = functools.partial(line_of, stylist, ending if ending in FORMATS["table"].endings else "")

    def lines(words: list[str]) -> list[str]:
        return ["".join(map(line, analyses)) for analyses in stylist.analyse(words)]

    remembered = Memo(lines, megabytes=32)
    if header := cells.header(["word", "analysis", "confidence"][: 2 + config.has_confidence], ending):
        yield header
    yield from ("".join(remembered(block)) for block in blocks)


def line_of(stylist: Stylist, ending: str, analysis: Analysis) -> str:
    if stylist.config.style == "jsonl":
        return f"{json_lines.written(analysis)}\n"
    row = [analysis.word, stylist.write(analysis)] if analysis.word else []
    if row and stylist.config.has_confidence:
        row.append(f"{analysis.confidence:.4f}")
    return cells.written(row, ending) if ending else "\t".join(row) + "\n"
