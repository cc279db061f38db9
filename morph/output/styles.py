"""Views of one analysis: on the word's own letters, with roles, with Leipzig marks, and as JSON."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from morph import api
from morph.config.segment import SegmentConfig
from morph.data.analysis import Analysis
from morph.data.orthography import Orthography
from morph.model import Model

_MARKED = {
    "prefix": "{}-",
    "suffix": "-{}",
    "proclitic": "{}=",
    "enclitic": "={}",
    "infix": "<{}>",
    "reduplicant": "{}~",
}

log = logging.getLogger(__name__)


def on_surface(orthography: Orthography, analysis: Analysis) -> Analysis:
    """Cuts the word as it was typed. A morpheme that has no letters there is left out."""
    from morph.data.alignment import surface

    if "".join(analysis.morphs) == "".join(analysis.word.split()):
        return analysis
    pieces = surface(orthography.plain(analysis.word), tuple(map(orthography.plain, analysis.morphs)))
    pieces = tuple(piece.strip() for piece in orthography.cut_like(analysis.word, pieces))
    roles = tuple(role for role, piece in zip(analysis.roles, pieces, strict=False) if piece)
    return analysis._replace(morphs=tuple(filter(None, pieces)), roles=roles)


def leipzig(analysis: Analysis, divider: str = " ") -> str:
    """`la- stem -la =ka`, or with no divider `la-stem-la=ka`."""
    roles = analysis.roles or ["stem"] * len(analysis.morphs)
    forms = [_MARKED.get(role, "{}") for role in roles]
    if not divider:
        for index in range(1, len(forms)):
            forms[index] = _touching(forms[index - 1], forms[index])
    return divider.join(map(str.format, forms, analysis.morphs))


def _touching(before: str, form: str) -> str:
    """Exactly one mark stands between two morphemes."""
    if before.endswith("}"):
        return f"-{form}" if form.startswith("{") else form
    return form if before.endswith(">") else form.lstrip("-=")


def stems(analysis: Analysis) -> list[str]:
    return [morph for morph, role in zip(analysis.morphs, analysis.roles, strict=True) if role == "stem"]


@dataclass(frozen=True)
class Stylist:
    """Analyses words and writes their morphemes, as `config` asks."""

    model: Model
    config: SegmentConfig

    def analyse(self, words: Sequence[str]) -> list[list[Analysis]]:
        lists = self._nbest(words) if self.config.style == "plain" else self._with_stems(words)
        return list(map(self._on_surface, lists)) if self.config.surface else lists

    def write(self, analysis: Analysis) -> str:
        if self.config.style == "leipzig":
            return leipzig(analysis, self.config.divider)
        morphs = stems(analysis) if self.config.style == "stems" else analysis.morphs
        return self.config.divider.join(morphs or analysis.morphs)

    def _nbest(self, words: Sequence[str]) -> list[list[Analysis]]:
        return api.nbest(self.model, words, self.config.nbest or 1, beam=self.config.beam)

    def _with_stems(self, words: Sequence[str]) -> list[list[Analysis]]:
        """Each word of a phrase has a stem of its own."""
        phrases = {word: parts for word in words if len(parts := word.split()) > 1}
        asked = [*words, *itertools.chain(*phrases.values())]
        lists = zip(asked, self._nbest(asked), strict=True)
        found = {word: list(map(self._with_stem, analyses)) for word, analyses in lists}
        for phrase, parts in phrases.items():
            roles = tuple(role for part in parts for role in found[part][0].roles)
            found[phrase] = [found[phrase][0]._replace(roles=roles)]
        return [found[word] for word in words]

    def _with_stem(self, analysis: Analysis) -> Analysis:
        """Where the model names no stem, takes the morpheme that is least like an affix: rare, and long."""
        if "stem" in analysis.roles or not analysis.morphs:
            return analysis
        plain = map(self.model.orthography.plain, analysis.morphs)
        likeness = [(self._types[morph] + 2) / (len(morph) ** 2 or 1e-9) for morph in plain]
        stem = likeness.index(min(likeness))
        roles = analysis.roles or ("prefix",) * stem + ("suffix",) * (len(likeness) - stem)
        return analysis._replace(roles=(*roles[:stem], "stem", *roles[stem + 1 :]))

    @functools.cached_property
    def _types(self) -> Counter[str]:
        if not any(morpheme.role for morpheme in self.model.morphemes):
            log.info("This model knows no roles: a word's stem is taken to be its rarest, longest morpheme.")
        types: Counter[str] = Counter()
        for morpheme in self.model.morphemes:
            types[self.model.orthography.plain(morpheme.morph)] += morpheme.types
        return types

    def _on_surface(self, analyses: list[Analysis]) -> list[Analysis]:
        distinct: dict[tuple[str, ...], Analysis] = {}
        for analysis in analyses:
            cut = on_surface(self.model.orthography, analysis)
            distinct.setdefault(cut.morphs, cut)
        return list(distinct.values())
