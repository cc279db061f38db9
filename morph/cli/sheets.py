"""Writes the review sheet for a verb."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from morph import extras
from morph.atomic import whole_file
from morph.errors import UserError
from morph.formats import FORMATS
from morph.formats.table import cells

if TYPE_CHECKING:
    from morph.model import Model
    from morph.output.workbook import SheetRow

log = logging.getLogger(__name__)


def write(output: Path, rows: Callable[[], Sequence["SheetRow"]]) -> None:
    """Works out the `rows` only once it is clear that `output` can take them."""
    from morph.output.workbook import write_workbook

    _check_is_new(output)
    if output.suffix.lower() != ".xlsx":
        raise UserError(f"a sheet is compressed already; end {output.name} in .xlsx.")
    extras.require("openpyxl", "linguist")
    with whole_file(output, overwrite=False) as file:
        write_workbook(table := rows(), file)
    log.info('%s: %d words. Fill in "ok" or "correction", and give it to --data.', output, len(table))


def check_for_questions(output: Path) -> None:
    """Refuses an `output` that `write_questions` could not write, before any work is done."""
    _check_is_new(output)
    if output.suffix.lower() == ".xlsx":
        extras.require("openpyxl", "linguist")
    elif output.suffix.lower() not in FORMATS["table"].endings:
        raise UserError(f"--questions cannot write {output.name}; end its name in .csv, .tsv or .xlsx.")


def write_questions(output: Path, model: "Model") -> None:
    """Writes the words that the induced `model` would learn most from, and its examples, already ticked."""
    from morph import devices
    from morph.output.review import QUESTIONS_HOW_TO, rows_of_questions
    from morph.output.workbook import write_workbook

    table, ending = rows_of_questions(model), output.suffix.lower()
    if devices.host_index():
        return
    with whole_file(output, overwrite=False) as file:
        if ending == ".xlsx":
            write_workbook(table, file, QUESTIONS_HOW_TO)
        else:
            names = ("word", "analysis", "ok", "correction", "proposed")
            lines = [cells.header(names, ending) or cells.written(names, ending)]
            lines += [
                cells.written((row.word, row.analysis, row.ok, "", row.analysis), ending) for row in table
            ]
            file.write("".join(lines).encode())
    log.info(
        '%s: for each word, put an x under "ok" or its morphs under "correction". '
        "Then run this command with --annotations=%s in place of --questions.",
        *(output, output),
    )


def _check_is_new(output: Path) -> None:
    if output.exists():
        raise UserError(f"{output} exists, and may hold corrections; choose another name.")
