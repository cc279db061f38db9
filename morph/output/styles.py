"""Views of one analysis: on the word's own letters, with roles, and with Leipzig marks."""

import functools
import itertools
import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from morph.api import segmenting
from morph.api.glossing import InContext
from morph.config.segment import SegmentConfig
from morph.data import leipzig
from morph.data.analysis import Analysis, respelled
from morph.data.document import Sentence
from morph.data.orthography import Orthography
from morph.model import Model

# A logistic regression of whether a morph besides the likeliest stem is a stem too, fitted on labelled words
# of six languages. Its features are logarithms: of the morph's length over the mean, of the training words
# that have it, and of all the training words. The bias favours keeping a stem over dropping an affix.
_BY_LENGTH, _BY_TYPES, _BY_SIZE, _BIAS = 2.16, -1.45, 0.95, -3.9
_FEW = 10  # a morph of no more training words than this is a stem if it is one of them

log = logging.getLogger(__name__)


def on_surface(orthography: Orthography, analysis: Analysis) -> Analysis:
    """Cuts the word as it was typed. A morpheme that has no letters there is left out."""
    from morph.data.alignment import surface

    if "".join(analysis.morphs) == "".join(analysis.word.split()):
        return analysis
    pieces = surface(orthography.plain(analysis.word), tuple(map(orthography.plain, analysis.morphs)))
    return respelled(analysis, [piece.strip() for piece in orthography.cut_like(analysis.word, pieces)])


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

    @property
    def heeds_context(self) -> bool:
        return bool(self.config.context and self.model.context and self.model.context.knows_sentences)

    def analyse_in(self, sentences: Sequence[Sentence]) -> list[list[Analysis]]:
        """Like `analyse`, for all the tokens of `sentences`. The first analysis suits its sentence."""
        chosen = list(itertools.chain(*self._in_context.analyse(sentences)))
        lists, most = [[best] for best in chosen], self.config.nbest or 1
        for own, others in zip(lists, self._nbest([a.word for a in chosen]), strict=True) if most > 1 else ():
            own += [other for other in others if other.morphs != own[0].morphs][: most - 1]
        if self.config.style == "plain" and not self.config.surface:
            return lists
        views: dict[tuple, list[Analysis]] = {}
        for own in lists:
            if (key := own[0][:2]) not in views:
                view = own if self.config.style == "plain" else list(map(self._with_stem, own))
                views[key] = self._on_surface(view) if self.config.surface else view[:]
            own[:] = views[key][0]._replace(confidence=own[0].confidence), *views[key][1:]
        return lists

    @functools.cached_property
    def _in_context(self) -> InContext:
        return InContext(self.model, glosses=False, beam=self.config.beam)

    def write(self, analysis: Analysis) -> str:
        if self.config.style == "leipzig":
            return leipzig.written(analysis, self.config.divider)
        morphs = stems(analysis) if self.config.style == "stems" else analysis.morphs
        return self.config.divider.join(morphs or analysis.morphs)

    def _nbest(self, words: Sequence[str]) -> list[list[Analysis]]:
        return segmenting.nbest(self.model, words, self.config.nbest or 1, beam=self.config.beam)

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
        """Where the model names no stem, takes the morphemes that are unlike affixes: rare, and long."""
        if not analysis.morphs or ("stem" in analysis.roles and not analysis.marks):
            return analysis
        plain = list(map(self.model.orthography.plain, analysis.morphs))
        affix_like = [(self._types[morph] + 2) / (len(morph) ** 2 or 1e-9) for morph in plain]
        best = affix_like.index(min(affix_like))
        if analysis.roles and not analysis.marks:
            return analysis._replace(roles=(*analysis.roles[:best], "stem", *analysis.roles[best + 1 :]))
        gaps = ["-", *(analysis.marks or "-" * (len(plain) - 1)), "-"]
        bound = [gaps[i + (i < best)] != "-" for i in range(len(plain))]  # as a clitic or a reduplicant
        is_stem = [i == best or (not bound[i] and self._is_stem(morph)) for i, morph in enumerate(plain)]
        is_stem = [role == "stem" for role in analysis.roles] if "stem" in analysis.roles else is_stem
        return analysis._replace(roles=leipzig.roles_around(is_stem, analysis.marks))

    def _is_stem(self, morph: str) -> bool:
        length, types = (len(morph) or 1e-9) / self._mean_length, self._types[morph]
        score = _BY_LENGTH * math.log(length) + _BY_TYPES * math.log(types + 1)
        return score + _BY_SIZE * math.log(self._size) + _BIAS > 0 or morph in self._free

    @functools.cached_property
    def _types(self) -> Counter[str]:
        if not any(morpheme.role for morpheme in self.model.morphemes):
            log.info("This model knows no roles: a word's stems are taken to be its rare, long morphemes.")
        types: Counter[str] = Counter()
        for morpheme in self.model.morphemes:
            types[self.model.orthography.plain(morpheme.morph)] += morpheme.types
        return types

    @functools.cached_property
    def _size(self) -> float:
        return self._types.total() / 2 or 1  # a word has about two morphs

    @functools.cached_property
    def _mean_length(self) -> float:
        return sum(map(len, self._types)) / (len(self._types) or 1) or 1

    @functools.cached_property
    def _free(self) -> set[str]:
        words = {word for morpheme in self.model.morphemes for word in morpheme.examples}
        return {
            morph for morph, types in self._types.items() if morph in words and types <= _FEW and morph[2:]
        }

    def _on_surface(self, analyses: list[Analysis]) -> list[Analysis]:
        distinct: dict[tuple[str, ...], Analysis] = {}
        for analysis in analyses:
            cut = on_surface(self.model.orthography, analysis)
            distinct.setdefault(cut.morphs, cut)
        return list(distinct.values())
