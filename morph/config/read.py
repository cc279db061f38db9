"""Settings of reading, for files that leave doubt."""

from dataclasses import dataclass

from morph.config.fields import Settings, setting

FORMATS = (
    "auto",
    "table",
    "words",
    "text",
    "hunspell",
    "jsonl",
    "xlsx",
    "toolbox",
    "flextext",
    "cldf",
    "labels",
    "morphochallenge",
    "chipmunk",
    "ukwabelana",
    "farasa",
)


@dataclass(frozen=True, kw_only=True)
class ReadConfig(Settings):
    """A setting left at None is recognised from the file."""

    format: str = setting("auto", "The file's layout.", choices=FORMATS)
    encoding: str | None = setting(None, "The file's encoding, such as cp1252, if it is not Unicode.")
    word_column: str | None = setting(None, "A table's column of words: its header, or its number from 1.")
    analysis_column: str | None = setting(None, "A table's column of analyses, likewise.")
    divider: str | None = setting(None, 'What stands between morphemes, such as "-", "+", "@@" or "space".')
    sheet: str | None = setting(None, "The sheet of a workbook to read, if not the first.")
    tier: str = setting("surface", "FLEx morphs as written, or as cited.", choices=("surface", "canonical"))
    word_marker: str | None = setting(None, "The Toolbox marker of the text line, such as tx.")
    morph_marker: str | None = setting(None, "The Toolbox marker of the morpheme line, such as mb.")
