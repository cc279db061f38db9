"""Writes the review sheet for a verb."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from morph import extras
from morph.atomic import whole_file
from morph.errors import UserError

if TYPE_CHECKING:
    from morph.output.workbook import SheetRow

log = logging.getLogger(__name__)


def write(output: Path, rows: Callable[[], Sequence["SheetRow"]]) -> None:
    """Works out the `rows` only once it is clear that `output` can take them."""
    from morph.output.workbook import write_workbook

    if output.exists():
        raise UserError(f"{output} exists, and may hold corrections; choose another name.")
    if output.suffix.lower() != ".xlsx":
        raise UserError(f"a sheet is compressed already; end {output.name} in .xlsx.")
    extras.require("openpyxl", "linguist")
    with whole_file(output, overwrite=False) as file:
        write_workbook(table := rows(), file)
    log.info('%s: %d words. Fill in "ok" or "correction", and give it to --data.', output, len(table))
