"""Analyses of words as they are typed, by any model."""

import contextlib
import dataclasses
import gc
import logging
from collections.abc import Iterable, Iterator

from morph.api import probes
from morph.api.contract import analyse
from morph.config.induce import InduceConfig
from morph.data.alphabet import MAX_LETTERS, fits
from morph.data.analysis import Analysis, Corpus
from morph.data.words import MARKER
from morph.errors import UserError
from morph.model import Model

_COLLECT_EVERY = 50_000  # new objects

log = logging.getLogger(__name__)


@contextlib.contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Analyses have no cycles, yet a long list of them makes Python search all that JAX has imported."""
    usual = gc.get_threshold()
    if is_raised := 0 < usual[0] < _COLLECT_EVERY:
        gc.set_threshold(_COLLECT_EVERY)
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(*usual)


def segment(
    model: Model, words: Iterable[str] | Corpus, *, beam: int | None = None, threshold: float | None = None
) -> list[Analysis]:
    """Splits words into morphemes.

    Args:
        model: What `train`, `induce` or `load` gave.
        words: Words or phrases, in any letter case.
        beam: The hypotheses to keep in the search, if not the model's own number.
        threshold: For an induced model, cut where a boundary is likelier than this, if not its own.

    Returns:
        The best analysis of each word, in order.
    """
    return [analyses[0] for analyses in nbest(model, words, 1, beam=beam, threshold=threshold)]


@_collecting_seldom()
def nbest(
    model: Model,
    words: Iterable[str] | Corpus,
    k: int,
    *,
    beam: int | None = None,
    threshold: float | None = None,
) -> list[list[Analysis]]:
    """Up to `k` analyses of each of `words`, best first. The other arguments are as in `segment`."""
    if isinstance(words, str):
        raise TypeError(f"expected a list of words, not the string {words!r}.")
    if k < 1 or (beam is not None and beam < 1):
        raise UserError("the number of analyses and the beam must be at least 1.")
    if beam and not getattr(model.config, "beam", None):
        raise UserError("this model does no beam search, and so has no use for --beam; drop it.")
    model = with_threshold(model, threshold)
    typed = [*(a.word for a in words), *words.unanalysed] if isinstance(words, Corpus) else list(words)
    plain = {
        word: model.orthography.plain(model.orthography.words.divided(word)) for word in dict.fromkeys(typed)
    }
    markers = (word for word in plain if word[-1:] in ">]" and MARKER.fullmatch(word))
    plain |= {word: "" for word in markers if not model.orthography.words.find(word)}  # they pass through
    distinct = dict.fromkeys(" ".join(plain.values()).split())
    usable = list(filter(fits, distinct))
    if too_long := len(distinct) - len(usable):
        log.warning("%d word(s) of over %d letters passed through whole.", too_long, MAX_LETTERS)
    probes.check(model, usable, beam)
    found = dict(zip(usable, analyse(model, usable, k, beam) if usable else [], strict=True))

    def analyses(word: str, form: str) -> list[Analysis]:
        if form not in found:
            return [
                _whole(word)
                if form in distinct or (word.strip() and not form)
                else _by_parts(model, word, found)
            ]
        if word == form:
            return found[form]
        unlike: dict[tuple[str, ...], Analysis] = {}  # the word's capitals may make two alike
        for each in (model.orthography.as_typed(word, a) for a in found[form]):
            unlike.setdefault(each.morphs, each)
        return list(unlike.values())

    lists = {word: (word == form and found.get(word)) or analyses(word, form) for word, form in plain.items()}
    return [lists[word] for word in typed]


def with_threshold(model: Model, threshold: float | None) -> Model:
    """The induced `model`, cutting where a boundary is likelier than `threshold`; with None, unchanged."""
    if threshold is None:
        return model
    if not isinstance(model.config, InduceConfig):
        raise UserError("only an induced model has a --threshold; drop it.")
    config = dataclasses.replace(model.config, threshold=threshold)  # which checks its range
    probes.check(model)  # they hold at its own threshold alone
    segmenter = dataclasses.replace(model.segmenter, threshold=threshold)  # type: ignore[type-var]
    return dataclasses.replace(model, config=config, segmenter=segmenter)


def _whole(word: str) -> Analysis:
    return Analysis(word, (word,), 0.0)


def _by_parts(model: Model, phrase: str, found: dict[str, list[Analysis]]) -> Analysis:
    """A space is always a boundary."""
    morphs: list[str] = []
    roles: list[str] = []
    confidence = 1.0
    for word in model.orthography.words.divided(phrase).split():
        plain = model.orthography.plain(word)
        best = model.orthography.as_typed(word, found[plain][0]) if plain in found else _whole(word)
        morphs += best.morphs
        roles += best.roles
        confidence *= best.confidence or 0.0
    return Analysis(phrase, tuple(morphs), confidence, tuple(roles) if len(roles) == len(morphs) else ())
