"""The example table of a CLDF data set, found through its folder or its metadata."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from morph.errors import UserError
from morph.formats import table, tiers
from morph.formats.entries import File, Reading

_TERMS = {  # CLDF's name for each field of a line
    "text": "primaryText",
    "morphs": "analyzedWord",
    "gloss": "gloss",
    "translation": "translatedText",
    "id": "id",
}


def recognise(file: File) -> bool:
    return is_described(file) or (
        b"Primary_Text" in file.start[:500] and b"Analyzed_Word" in file.start[:500]
    )


def is_described(file: File) -> bool:
    """Whether `file` is a data set's folder or metadata, and not just its table."""
    return file.name != "standard input" and (file.path.is_dir() or file.path.name.endswith("metadata.json"))


def read(file: File) -> Reading:
    if not is_described(file):
        return table.read(file)
    path = file.path
    if path.is_dir():
        if not (found := sorted([*path.glob("*metadata.json"), *path.glob("cldf/*metadata.json")])):
            raise UserError(f"{path} is a folder, and no CLDF data set; name a file in it.")
        path = found[0]
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about the finer points of the standard
            lines = list(_lines(path, file))
    except (UserError, OSError):
        raise
    except Exception as error:  # csvw lets out whatever its parts raise
        cause = " ".join(f"{type(error).__name__} {error}".split())[:200]
        raise UserError(
            f"{path} describes no CLDF ExampleTable that can be read ({cause}); name the table's own file."
        ) from error
    notation = tiers.notation_of(lines, file.config.divider)
    return Reading("cldf", tiers.read(lines, notation, file, "analysis_column"), "the example table")


def _lines(path: Path, file: File) -> Iterator[tiers.Line]:
    import csvw

    about = json.loads(path.read_bytes())
    # It is known by its columns, since dc:conformsTo may be null.
    described = next(each for each in about["tables"] if _TERMS["text"] in _names(each))
    if "://" in described["url"]:
        raise UserError(f"{path} points to a table elsewhere; download that, and name its own file.")
    by_term = _names(described)
    names = {field: by_term[term] for field, term in _TERMS.items() if term in by_term}
    given = {"text": file.config.word_column, "morphs": file.config.analysis_column}
    names |= {field: name for field, name in given.items() if name}
    # The library is told only what it needs: it would follow addresses, and refuse a row for any bad cell.
    kept = ("name", "titles", "separator", "null")
    columns = [{k: c[k] for k in kept if c.get(k)} for c in described["tableSchema"]["columns"]]
    dialect = next((d for d in (described.get("dialect"), about.get("dialect")) if isinstance(d, dict)), {})
    dialect = (
        {"commentPrefix": None}
        | dialect
        | {"encoding": file.config.encoding or dialect.get("encoding", "utf-8")}
    )
    examples = csvw.Table.fromvalue(
        {"url": described["url"], "dialect": dialect, "tableSchema": {"columns": columns}}
    )
    for _, number, row in examples.iterdicts(with_metadata=True, fname=path.parent / described["url"]):
        cells: dict[str, Any] = {field: _text(row.get(name), field) for field, name in names.items()}
        cells["text"] = _text(row[names["text"]], "text")  # the one column that must be there
        yield tiers.Line(number=number, **cells)


def _names(described: dict[str, Any]) -> dict[str, str]:
    """The name of each column of a table, by its CLDF term."""
    columns = described["tableSchema"]["columns"]
    return {(column.get("propertyUrl") or "").rpartition("#")[2]: column["name"] for column in columns}


def _text(value: Any, field: str) -> str:
    """A column with a separator gives a list, with an item for each word."""
    if not isinstance(value, list):
        return "" if value is None else str(value)
    return " ".join("_".join((item or "_").split()) if field == "gloss" else item or "" for item in value)
