"""Settings of how analyses are found and written."""

from dataclasses import dataclass

from morph.config.fields import Settings, setting
from morph.errors import UserError

STYLES = ("plain", "leipzig", "stems", "jsonl")


@dataclass(frozen=True, kw_only=True)
class SegmentConfig(Settings):
    text: bool = setting(False, "The input is running text: keep all of it, and mark the boundaries.")
    context: bool = setting(True, "With --text, let a word's neighbours count, if the model knows sentences.")
    nbest: int | None = setting(
        None, "Up to this many analyses a word, best first, with confidence.", minimum=1, maximum=256
    )
    confidence: bool = setting(False, "Add a column: the probability that the analysis is right.")
    beam: int | None = setting(
        None, "Hypotheses kept in the search, if not the model's own.", minimum=1, maximum=256
    )
    surface: bool = setting(False, "Cut the word's own letters: un happi ness, not un happy ness.")
    style: str = setting(
        "plain",
        "leipzig marks affixes and clitics; stems drops them; jsonl gives roles and scores too.",
        choices=STYLES,
    )
    marker: str | None = setting(
        None,
        'Between morphemes. Default: a space; with --text, "@@ ", or none beside a Leipzig mark.',
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.text and self.style != "jsonl" and self.has_confidence:
            raise UserError("running text has no place for --nbest or --confidence; add --style=jsonl.")
        if self.marker and any(end in self.marker for end in "\r\n" + "\t" * (not self.text)):
            raise UserError("--marker would break a line or a column; choose another.")

    @property
    def has_confidence(self) -> bool:
        return bool(self.confidence or self.nbest)

    @property
    def divider(self) -> str:
        """What stands between morphemes."""
        if self.marker is not None:
            return self.marker
        if self.text:
            return "" if self.style == "leipzig" else "@@ "
        return " "
