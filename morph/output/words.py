"""A line for each word of a list."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from morph.config.segment import SegmentConfig
from morph.data.analysis import Analysis
from morph.model import Model
from morph.output.memory import Memory
from morph.output.styles import Stylist, as_json


def segment_words(model: Model, blocks: Iterable[Sequence[str]], config: SegmentConfig) -> Iterator[str]:
    """The lines of each block of words, as soon as it has come. An empty word stands for a blank line."""
    stylist = Stylist(model, config)
    line = functools.partial(_line, stylist)

    def lines(words: list[str]) -> list[str]:
        return ["".join(map(line, analyses)) for analyses in stylist.analyse(words)]

    remembered = Memory(lines, megabytes=32)
    return ("".join(remembered(block)) for block in blocks)


def _line(stylist: Stylist, analysis: Analysis) -> str:
    config = stylist.config
    if config.style == "jsonl":
        return f"{as_json(analysis)}\n"
    if not analysis.word:
        return "\n"
    confidence = f"\t{analysis.confidence:.4f}" if config.confidence or config.nbest else ""
    return f"{analysis.word}\t{stylist.write(analysis)}{confidence}\n"
