"""Splits words or running text with a model.

morph segment --workdir=runs/a --input=words.txt --confidence
morph segment --model=a.safetensors --text < corpus.txt > corpus.segmented.txt
morph segment --workdir=runs/a --text --input=story.txt --output=review.xlsx
"""

import contextlib
import io
import itertools
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

from morph.atomic import check_is_not_input, is_same, whole_text_file
from morph.cli import sheets
from morph.cli.loading import ModelFlags
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import setting
from morph.config.segment import SegmentConfig
from morph.errors import UserError
from morph.formats import ENDINGS, FORMATS, ending_of
from morph.formats.config import ReadConfig
from morph.formats.reading import read_in_context, running_text, word_blocks

if TYPE_CHECKING:
    from morph.model import Model
    from morph.output.workbook import SheetRow

Block = TypeVar("Block", str, list[str])

_WRITTEN = (*FORMATS["table"].endings, *FORMATS["jsonl"].endings, *FORMATS["xlsx"].endings)
_STDIN, _STDOUT = 0, 1
_WORDS, _CHARACTERS = 2**15, 2**20  # given to the model at once


@dataclass(frozen=True, kw_only=True)
class Paths(ModelFlags):
    input: str = setting("-", "Words, an analysed file, or text; - is standard input.")
    output: str = setting(
        "-",
        "Where to write; - is standard output. The ending chooses: .tsv, .csv, .jsonl, or .xlsx for a sheet "
        "to tick and correct. .gz is compressed.",
    )
    threshold: float | None = setting(
        None,
        "With an induced model, cut where a boundary is likelier than this; lower cuts more.",
        minimum=0.01,
        maximum=0.99,
    )


FLAGS = (Paths, SegmentConfig, ReadConfig, Hardware)


def run(paths: Paths, config: SegmentConfig, reading: ReadConfig, hardware: Hardware) -> None:
    output, ending = Path(paths.output), ending_of(paths.output)
    check_is_not_input(output, _STDIN if paths.input == "-" else paths.input)
    config = _as_ending_says(config, ending, output)
    if ending == ".xlsx":
        _review(paths, config, reading, hardware)
        return
    with _opened(output) as stream:
        for block in _segmented(_load(paths, hardware), paths.input, config, reading, ending):
            stream.write(block)
            stream.flush()


def _as_ending_says(config: SegmentConfig, ending: str, output: Path) -> SegmentConfig:
    if ending in set(ENDINGS) - set(_WRITTEN) or output.name.lower().endswith(".xlsx.gz"):
        raise UserError(
            f"segment cannot write {output.name}; it writes {', '.join(_WRITTEN)} and plain text."
        )
    if ending == ".jsonl" and config.style == "plain":
        return replace(config, style="jsonl")
    if ending in _WRITTEN and (ending == ".jsonl") != (config.style == "jsonl"):
        raise UserError(
            f"a {ending} file has no place for --style={config.style}; drop that, or rename the file."
        )
    return config


def _load(paths: Paths, hardware: Hardware) -> "Model":
    start_jax(hardware, quiet=True)
    from morph.api.segmenting import with_threshold

    return with_threshold(paths.load(paths.output), paths.threshold)


def _opened(output: Path) -> contextlib.AbstractContextManager[TextIO]:
    if str(output) != "-" and not is_same(output, _STDOUT):
        return whole_text_file(output)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # or Windows would turn a text's CRLF into CRCRLF
    return contextlib.nullcontext(sys.stdout)


def _segmented(
    model: "Model", source: str, config: SegmentConfig, reading: ReadConfig, ending: str
) -> Iterator[str]:
    from morph.output.text import rows_of_text, segment_text
    from morph.output.words import segment_words

    if not config.text:
        groups = _gathered(word_blocks(source, reading, model.orthography.words), source, _WORDS)
        return segment_words(model, (list(itertools.chain(*group)) for group in groups), config, ending)
    is_table = ending in FORMATS["table"].endings
    text = running_text(source, reading, keep_mark=config.style != "jsonl" and not is_table)
    blocks = map("".join, _gathered(text, source, _CHARACTERS))
    return rows_of_text(model, blocks, config, ending) if is_table else segment_text(model, blocks, config)


def _gathered(blocks: Iterable[Block], source: str, size: int) -> Iterator[list[Block]]:
    """Models are faster on many words at once; but a terminal or a pipe may be waiting for its answer."""
    group, length, eager = [], 0, _is_live(source)
    for block in blocks:
        group.append(block)
        length += len(block)
        if eager or length >= size:
            yield group
            group, length = [], 0
    yield group


def _is_live(source: str) -> bool:
    try:
        mode = (os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()).st_mode
    except OSError:
        return True
    return not stat.S_ISREG(mode)


def _review(paths: Paths, config: SegmentConfig, reading: ReadConfig, hardware: Hardware) -> None:
    from morph.output import review

    if config.style == "stems" or config.marker is not None:
        raise UserError(
            "a sheet has a form of its own, so that it can be read back; drop --style and --marker."
        )

    def rows() -> list["SheetRow"]:
        model = _load(paths, hardware)
        return review.rows(model, *_counts_and_examples(model, paths.input, config, reading), config)

    sheets.write(Path(paths.output), rows)


def _counts_and_examples(
    model: "Model", source: str, config: SegmentConfig, reading: ReadConfig
) -> tuple[Mapping[str, int], Mapping[str, str]]:
    from morph.output.review import concordance

    if config.text:
        return concordance(model, running_text(source, reading))
    corpus, sentences = read_in_context(source, reading)
    counts, examples = concordance(model, sentences)
    return counts if corpus.format == "text" else corpus.words, examples
