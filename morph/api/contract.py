"""Checks what a user's own method returns against what `model.Learned` and `model.Segmenter` promise."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from morph import plugins
from morph.data.analysis import Analysis, respelled
from morph.errors import UserError
from morph.model import Learned, Model


def is_users_own(model: Model) -> bool:
    """Whether the method or the network of `model` comes from a user's module."""
    return bool(plugins.module_of(getattr(model.config, "model", "")))


def check_learned(learned: Any, name: str) -> None:
    """Refuses `learned`, which the method `name` returned, unless it is a `Learned` with numeric scores."""
    if not isinstance(learned, Learned):
        raise UserError(f"--model={name}: learn must return morph.Learned(segmenter).")
    if not _are_numbers(learned.scores):
        raise UserError(f"--model={name}: the scores of morph.Learned must be a dict of numbers.")


def analyse(model: Model, words: Sequence[str], nbest: int, beam: int | None) -> list[list[Analysis]]:
    """Calls the segmenter of `model`, with the `words`, `nbest` and `beam` of `Segmenter.analyse`.

    A user's lists are checked, cut down to `nbest`, and given a confidence of 0 where they have none.
    """
    lists = model.segmenter.analyse(words, nbest, beam)
    if not is_users_own(model):
        return lists
    must = f"--model={vars(model.config)['model']}: analyse must return"
    if not isinstance(lists, list | tuple) or len(lists) != len(words):
        raise UserError(f"{must} a list with one entry for each word.")
    for word, found in zip(words, lists, strict=True):
        if lack := _lack(word, found):
            raise UserError(f'{must} {lack}, and did not for "{word}".')
    return [[_tidied(analysis) for analysis in found[:nbest]] for found in lists]


def _lack(word: str, found: Any) -> str | None:
    if not (isinstance(found, list | tuple) and found and all(isinstance(a, Analysis) for a in found)):
        return "a list of at least one morph.Analysis for each word"
    for a in found:
        if a.word != word:
            return "each word's own analyses, in the order of the words"
        if not (isinstance(a.morphs, list | tuple) and all(isinstance(morph, str) for morph in a.morphs)):
            return "morphs as a tuple of strings"
        if not any(a.morphs) or len(a.roles) not in (0, len(a.morphs)):
            return "at least one morph, and a role for each or for none"
        if not (a.confidence is None or _is_number(a.confidence)) or not _are_numbers(a.scores or {}):
            return "a confidence and scores that are numbers"
        if any(map(math.isnan, (a.confidence or 0, *(a.scores or {}).values()))):
            return "a confidence and scores that are not NaN"
    return None


def _tidied(analysis: Analysis) -> Analysis:
    scores = analysis.scores and {name: float(score) for name, score in analysis.scores.items()}
    plain = analysis._replace(confidence=float(analysis.confidence or 0), scores=scores)
    return respelled(plain, analysis.morphs)


def _are_numbers(scores: Any) -> bool:
    return isinstance(scores, Mapping) and all(map(_is_number, scores.values()))


def _is_number(value: Any) -> bool:
    return hasattr(value, "__float__") and not getattr(value, "shape", ())
