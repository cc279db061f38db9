"""Settings of reading, for files that leave doubt."""

from dataclasses import dataclass

from morph.config.fields import Settings, setting
from morph.formats import FORMATS


@dataclass(frozen=True, kw_only=True)
class ReadConfig(Settings):
    """A setting left at None is recognised from the file. One that is given is not checked against it."""

    format: str = setting("auto", "The file's layout.", choices=("auto", *FORMATS))
    encoding: str | None = setting(None, "The file's encoding, such as cp1252, if it is not Unicode.")
    word_column: str | None = setting(None, "A table's column of words: its header, or its number from 1.")
    analysis_column: str | None = setting(
        None, "A table's column of analyses, likewise; or a range, such as 2-5, with a morph in each."
    )
    divider: str | None = setting(None, 'What stands between morphemes, such as "-", "+", "@@" or "space".')
    sheet: str | None = setting(None, "The sheet of a workbook to read, if not the first.")
    tier: str = setting(
        "surface",
        "Of a file that has both: morphs as written, or as cited.",
        choices=("surface", "canonical"),
    )
    word_tier: str | None = setting(None, "ELAN's tiers of words: a name or type, such as tx for tx@Ana.")
    morph_tier: str | None = setting(None, "ELAN's tiers of morphemes, likewise.")
    gloss_tier: str | None = setting(None, "ELAN's tiers of glosses, likewise.")
    word_marker: str | None = setting(None, "The Toolbox marker of the text line, such as tx.")
    gloss_marker: str | None = setting(None, "The Toolbox marker of the gloss line, such as ge.")
    morph_marker: str | None = setting(None, "The Toolbox marker of the morpheme line, such as mb.")
