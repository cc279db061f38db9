"""A saved model holds a few words with their scores, which show whether the code still computes it alike."""

import math
from collections.abc import Sequence

from morph import plugins
from morph.api.contract import analyse
from morph.data.analysis import Analysis
from morph.errors import UserError
from morph.model import Model
from morph.store.schema import Probe

_WORDS = 6  # from training, and as many new ones
_LETTERS = 10  # at most, so that they share the program that is compiled for short words
_ANALYSES = 3  # of each word. The runners-up move first, where the best is all but certain.
_MOST_WRONG = 0.25  # of the words. Rounding can tip a near tie.


def record(model: Model) -> list[Probe]:
    """Probes of `model`: some of its training words, and new ones that are spliced from those."""
    known = list(dict.fromkeys(word for morpheme in model.morphemes for word in morpheme.examples))
    short = [word for word in known if len(word) <= _LETTERS] or [word[:_LETTERS] for word in known]
    seen = short[:: max(1, len(short) // _WORDS)][:_WORDS]
    new = [
        one[: len(one) // 2] + other[len(other) // 2 :]
        for one, other in zip(seen, seen[1:] + seen[:1], strict=True)
    ]
    words = list(dict.fromkeys(seen + new))
    return [_probe(analyses) for analyses in analyse(model, words, _ANALYSES, _own_beam(model))]


def check(model: Model, words: Sequence[str] | None = None, beam: int | None = None) -> None:
    """Refuses a loaded `model` if its probes no longer come out as they were saved. Each is checked once.

    The `words` and the `beam` of a batch save compiling a program that the batch itself has no need of.
    """
    if not model.unchecked:
        return
    looks_up = getattr(model.segmenter, "looks_up", lambda word: False)
    for looked_up in {True, False} if words is None else set(map(looks_up, words)):
        due = [probe for probe in model.unchecked if looks_up(probe["word"]) == looked_up]
        beams = dict.fromkeys([beam or _own_beam(model), _own_beam(model)])
        try:
            if due and not any(_are_reproduced(model, due, each) for each in beams):
                raise ValueError("its probe words get other scores")
        except UserError:
            raise
        except Exception as error:  # whatever an edited network raises on the old parameters
            raise plugins.changed("this model", model.config, error) from error
        model.unchecked[:] = [probe for probe in model.unchecked if probe not in due]


def _are_reproduced(model: Model, probes: Sequence[Probe], beam: int | None) -> bool:
    found = map(_probe, analyse(model, [probe["word"] for probe in probes], _ANALYSES, beam))
    return sum(not _agree(*pair) for pair in zip(probes, found, strict=True)) <= _MOST_WRONG * len(probes)


def _probe(analyses: Sequence[Analysis]) -> Probe:
    import jax  # here, since a tokenizer imports this module and must not start JAX

    numbers = [x for a in analyses for x in (a.confidence or 0, *(a.scores or {}).values(), *a.boundaries)]
    tolerance = 0.01 if jax.default_backend() == "cpu" else 0.1  # accelerators multiply with fewer bits
    best = analyses[0]
    return Probe(
        word=best.word, morphs=list(best.morphs), numbers=list(map(float, numbers)), tolerance=tolerance
    )


def _agree(saved: Probe, found: Probe) -> bool:
    tolerance = max(saved["tolerance"], found["tolerance"])
    pairs = zip(saved["numbers"], found["numbers"], strict=False)
    return saved["morphs"] == found["morphs"] and all(
        math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance) for old, new in pairs
    )


def _own_beam(model: Model) -> int | None:
    """Given outright, since a long n-best list would widen a narrow beam, and so need another program.

    A model that screens its words is probed by the program that makes its guesses.
    """
    if getattr(model.segmenter, "screen", None):
        return 1
    return getattr(model.config, "beam", None)
