"""A module for each kind of file, and the one table that lists them. Nothing here imports JAX.

A module has `recognise(file)` and `read(file)`, which take an `entries.File`. `reading` opens the file and
asks each in turn. One that `segment` can write has a function for that too.
"""

import importlib
from pathlib import Path
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    module: str
    endings: tuple[str, ...] = ()  # of the names of output files
    structured: bool = False  # marking boundaries in it, as in running text, would damage it
    writer: str = ""  # the module of `writers` that puts guesses into a copy of such a file

    def load(self) -> ModuleType:
        return importlib.import_module(f"morph.formats.{self.module}")


# By the name that --format takes. The first that recognises a file reads it.
FORMATS = {
    "cldf": Format("cldf", structured=True),
    "xlsx": Format("workbook", (".xlsx",), structured=True),
    "elan": Format("elan", (".eaf",), structured=True, writer="elan"),
    "lift": Format("lift", (".lift",), structured=True),
    "flextext": Format("flex", (".flextext",), structured=True, writer="flex"),
    "jsonl": Format("json_lines", (".jsonl",)),
    "conllu": Format("conll", (".conllu",), structured=True, writer="conll"),
    "toolbox": Format("toolbox", structured=True, writer="toolbox"),
    "hunspell": Format("hunspell"),
    "farasa": Format("farasa"),
    "morphynet": Format("morphynet"),
    "table": Format("table", (".tsv", ".csv")),
    "text": Format("text"),
    "words": Format("wordlist"),
    # Tables in the notation of a published corpus.
    **dict.fromkeys(("labels", "morphochallenge", "chipmunk", "ukwabelana"), Format("table")),
}
# Those that no output can have by accident.
ENDINGS = (*(ending for format in FORMATS.values() for ending in format.endings), ".html")


def ending_of(name: str | Path) -> str:
    """The last suffix of a file's name but `.gz`, in lower case."""
    return Path(str(name).lower().removesuffix(".gz")).suffix
