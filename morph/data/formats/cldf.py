"""The example table of a CLDF data set. It is a table of sentences; the metadata says where."""

import dataclasses
import json
from pathlib import Path

from morph.config.read import ReadConfig
from morph.errors import UserError


def locate_examples(path: Path, config: ReadConfig) -> tuple[Path, ReadConfig]:
    """Takes a data set's folder or its metadata file, and gives the table with the names of its columns."""
    if path.is_dir():
        found = sorted([*path.glob("*metadata.json"), *path.glob("cldf/*metadata.json")])
        if not found:
            raise UserError(f"{path} is a folder, and no CLDF data set; name a file in it.")
        path = found[0]
    try:
        tables = json.loads(path.read_bytes())["tables"]
        table = next(table for table in tables if table.get("dc:conformsTo", "").endswith("#ExampleTable"))
        names = {
            c.get("propertyUrl", "").rpartition("#")[2]: c["name"] for c in table["tableSchema"]["columns"]
        }
        columns = dataclasses.replace(
            config,
            format="cldf",
            word_column=config.word_column or str(names["primaryText"]),
            analysis_column=config.analysis_column or names.get("analyzedWord"),
        )
        return path.parent / table["url"], columns
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError) as error:
        raise UserError(f"{path} describes no CLDF ExampleTable; name the table's own file.") from error
