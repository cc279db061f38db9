"""Chooses a tokenizer's pieces: characters and morphs to spell any word, and common words whole."""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from morph.data.words import WordDefinition
from morph.tokenizing import pipeline, scores

_MORPH_SHARE = 0.5  # of the ids, which go to characters and morphs before any word gets one
_FRAGMENT_LENGTHS = (2, 3, 4, 5)
_FRAGMENT_WEIGHT = 0.2  # of a use inside a rare morph, beside a use as a morph
_LONGEST = 64  # characters in a piece
_EDGE = 0.01  # by which a whole chunk outscores the best path of smaller pieces


class Form(NamedTuple):
    """A chunk that is a word. ` Walked∎` and `walked∎` are forms of one word."""

    morphs: Sequence[str]  # they spell the chunk
    share: float  # of its word's uses


def choose(
    words: WordDefinition, counts: Mapping[str, float], forms: Sequence[Form], size: int
) -> dict[str, float]:
    """Up to `size` pieces with their scores, for a text with these `counts` of chunks and these `forms`."""
    weights = _with_fragments(_morph_weights(forms))
    first = math.ceil(_MORPH_SHARE * size)
    characters = _ranked(_character_counts(counts))
    parts = list(dict.fromkeys([*characters[: first // 2], *_ranked(weights), *characters]))

    chunks = [chunk for chunk in _ranked(counts) if _may_be_whole(chunk)][: 4 * size]
    paths = _best_paths(words, _log_shares(parts[:first], weights), chunks)
    chunks = _ranked({chunk: counts[chunk] * (len(paths[chunk]) - 1) for chunk in chunks})
    repeated = (chunk for chunk in chunks if counts[chunk] > 1)
    pieces = _first(size, itertools.chain(parts[:first], repeated, parts[first:], chunks, _inner_runs(forms)))

    whole = paths.keys() & set(pieces) - set(parts)
    rng = random.Random(0)
    sample = [form.morphs for form in forms if rng.random() < form.share]  # about one form of each word
    fitted = scores.fit(_log_shares([piece for piece in pieces if piece not in whole], weights), sample)
    outscoring = {
        chunk: sum(fitted.get(piece, 0) for piece in path) + _EDGE * len(path)
        for chunk, path in _best_paths(words, fitted, whole).items()
    }
    return {piece: round(outscoring[piece] if piece in whole else fitted[piece], 4) for piece in pieces}


def _may_be_whole(chunk: str) -> bool:
    """With no space or capital at its start, a word's piece would match the ends of longer words too."""
    return 1 < len(chunk) <= _LONGEST and (chunk[0].istitle() or not chunk[0].isalpha())


def _morph_weights(forms: Iterable[Form]) -> dict[str, float]:
    """The number of words that have each morph. Rare words count in full, since new ones are like them."""
    weights: dict[str, float] = defaultdict(float)
    for morphs, share in forms:
        for morph in morphs if len(morphs) > 1 else [morphs[0].removesuffix(pipeline.END)]:
            if len(morph) <= _LONGEST:
                weights[morph] += share
    return weights


def _with_fragments(morphs: Mapping[str, float]) -> dict[str, float]:
    """Adds the strings that recur inside rare morphs, so that a new stem is not spelled letter by letter."""
    weights = defaultdict(float, morphs)
    for morph, weight in morphs.items():
        for length in _FRAGMENT_LENGTHS if weight <= 1 else ():
            for start in range(len(morph) - length + 1) if length < len(morph) else ():
                weights[morph[start : start + length]] += _FRAGMENT_WEIGHT * weight
    return weights


def _character_counts(counts: Mapping[str, float]) -> dict[str, float]:
    characters: dict[str, float] = defaultdict(float)
    for chunk, count in counts.items():
        for character in chunk:
            characters[character] += count
    return characters


def _inner_runs(forms: Iterable[Form]) -> Iterator[str]:
    """Runs of morphs, commonest first. They are counted only if ids are left for them."""
    spans = (
        (morphs, span) for morphs, _ in forms for span in itertools.combinations(range(len(morphs) + 1), 2)
    )
    runs = Counter("".join(morphs[start:end]) for morphs, (start, end) in spans)
    yield from (run for run in _ranked(runs) if len(run) <= _LONGEST)


def _log_shares(pieces: Iterable[str], weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values()) + 1
    return {piece: math.log((weights.get(piece, 0) + 0.5) / total) for piece in pieces}


def _best_paths(
    words: WordDefinition, pieces: Mapping[str, float], chunks: Iterable[str]
) -> dict[str, list[str]]:
    unigram = pipeline.assemble(words, pieces).model
    return {chunk: [token.value for token in unigram.tokenize(chunk)] for chunk in chunks}


def _ranked(weights: Mapping[str, float]) -> list[str]:
    return sorted(weights, key=lambda piece: (-weights[piece], piece))


def _first(size: int, pieces: Iterable[str]) -> list[str]:
    """The first `size` that are distinct."""
    found: dict[str, None] = {}
    for piece in itertools.takewhile(lambda _: len(found) < size, pieces):
        found[piece] = None
    return list(found)
