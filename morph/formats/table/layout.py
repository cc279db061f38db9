"""What each column of a table holds."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.formats import wordlist
from morph.formats.notation import role_named
from morph.formats.table import headers
from morph.formats.table.cells import Row, column, is_numeric
from morph.formats.table.columns import Guess

_PROBABILITY = re.compile(r"0[.,]\d+|1[.,]0+|\d(?:[.,]\d+)?[eE]-\d+")
_NAMES = {
    "count": headers.COUNTS,
    "confidence": ("confidence",),
    "gloss": ("gloss", "glosse"),
    "tag": ("pos", "partofspeech"),
    "translation": ("translation", "translatedtext"),
}


class Layout(NamedTuple):
    guess: Guess  # of the words and their analyses
    header: Row
    others: Mapping[str, int]  # by the keys of _NAMES
    roles: Sequence[str]  # where the header names that of each column of morphs
    sentences: bool

    @classmethod
    def of(cls, guess: Guess, header: Row, sample: Sequence[Row]) -> "Layout":
        others = {kind: found[0] for kind, names in _NAMES.items() if (found := headers.named(header, names))}
        for index in set(range(max(map(len, sample), default=0))) - {guess.word, *guess.analysis}:
            cells, name = column(sample, index), column([header], index)[0]
            is_rank = index < (guess.word or 0) and wordlist.are_ids(cells)
            if (
                is_numeric(cells)
                and not is_rank
                and not (name and guess.analysis)
                and not headers.named([name], ("id", "rank"))
            ):
                others = {"count": index} | others if header else others | {"count": index}
                others = {"confidence": index} | others if _PROBABILITY.fullmatch(cells[0]) else others
        roles = [role_named(column([header], index)[0]) for index in guess.analysis]
        phrases = 2 * sum(" " in cell for cell in column(sample, guess.word or 0)) > len(sample)
        phrases = bool(guess.notation.divider or guess.notation.roles) and (
            phrases or bool(headers.named(header, ["sentence"]))
        )
        sentences = guess.word is not None and (phrases or bool(headers.named(header, ["primarytext"])))
        return cls(guess, header, others, roles if all(roles) and roles[1:] else (), sentences)

    def describe(self, *, analysed: bool) -> str:
        def label(index: int) -> str:
            return f'"{name}"' if (name := column([self.header], index)[0]) else f"column {index + 1}"

        word, span, notation = self.guess[:3]
        parts = [] if word is None else [f"words in {label(word)}"]
        if analysed:
            place = f"columns {self.guess.label}" if span[1:] else label(span.start)
            divider = f'"{notation.divider}"' if notation.divider else "spaces"
            parts.append(f"analyses in {place} {'with tags' if notation.tags else f'divided by {divider}'}")
        elif "count" in self.others:
            parts.append(f"counts in {label(self.others['count'])}")
        return ", ".join(parts)
