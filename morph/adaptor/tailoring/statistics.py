"""What the other words of a list say of a place: who shares its sides, and how the grammars cut those.

A listed word is left out of all that is said of it, so that it is judged as a new word would be.
"""

import itertools
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.tailoring.contexts import WHOLE, Places, Table

WINDOWS = ((0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0), (1, 1), (2, 2))
SIDES = {"beginning": (WHOLE, 0), "ending": (0, WHOLE)}
# That a side of a place is a stem: it is a word, or other letters can follow it; each of those again, less
# what is usual for a string so long; and it is a commoner word than the one that it is part of.
SIGNS = ("is_word", "alternates", "is_word_beyond_chance", "alternates_beyond_chance", "is_commoner")

_BAND, _BANDS = 1.5, 26  # strings are of like length if their nats lie in one band


class Listed(NamedTuple):
    """What is known of some words because they are in the list."""

    cut: Float[np.ndarray, "places"]  # the grammars' posterior
    prefix: Float[np.ndarray, "places"]  # theirs that the letter before the place is in a prefix
    suffix: Float[np.ndarray, "places"]  # and that the one after it is in a suffix
    commonness: Float[np.ndarray, "words"]


class Statistics(NamedTuple):
    nats: Float[np.ndarray, "symbols"]  # of each letter
    windows: list[Table]  # for each of WINDOWS, the sums of `_marks`
    sides: list[Table]  # for each of SIDES, those; whether it is a word, and its commonness
    partners: list[Table]  # for each of SIDES, the sums of the SIGNS of what completes it
    chance: Float[np.ndarray, "sides 2 bands"]  # the mean of the first two SIGNS
    profile: dict[str, float]  # of the list as a whole


class Seen(NamedTuple):
    """Sums over the other places that have the same context."""

    places: Float[np.ndarray, "places"]
    cuts: Float[np.ndarray, "places"]
    affixes: Float[np.ndarray, "places"]


class Side(NamedTuple):
    seen: Seen
    nats: Float[np.ndarray, "places"]
    others: Float[np.ndarray, "places"]  # the other words that have it, and not this word's next letter
    signs: Float[np.ndarray, "signs places"]
    keys: Int[np.ndarray, "places"]


def commonness(counts: Float[np.ndarray, "words"]) -> Float[np.ndarray, "words"]:
    """The log of how many times its rank goes into the list: 0 for the rarest words, or with no counts."""
    rank = len(counts) - np.searchsorted(np.sort(counts), counts)
    return np.log(len(counts) / rank).astype(np.float32)


def gather(places: Places, listed: Listed, nats: Float[np.ndarray, "symbols"]) -> Statistics:
    """The statistics of a whole list, which has these `places`. Its letters have these `nats`."""
    windows = [Table.of(places.keys(window), _marks(listed, window)) for window in WINDOWS]
    tables = []
    for window in SIDES.values():
        columns = np.zeros((5, len(listed.cut) + len(listed.commonness)), np.float32)
        inner, whole = np.split(columns, [len(listed.cut)], 1)
        inner[:3], whole[3], whole[4] = _marks(listed, window), 1, listed.commonness
        tables.append(Table.of(_side_keys(places, window), columns))
    chance = np.zeros((len(SIDES), 2, _BANDS), np.float32)
    statistics = Statistics(nats, windows, tables, [], chance, _profile(places, listed, nats))
    for own, side in zip(chance, sides(statistics, places, listed), strict=True):
        band = _band(side.nats)
        own[:] = [np.bincount(band, sign, _BANDS) for sign in side.signs[:2]]
        own /= np.bincount(band, minlength=_BANDS).clip(1)
    pairs = itertools.permutations(sides(statistics, places, listed))
    return statistics._replace(partners=[Table.of(side.keys, opposite.signs) for side, opposite in pairs])


def windows(statistics: Statistics, places: Places, listed: Listed | None) -> list[Seen]:
    """What has been seen in each of WINDOWS around `places`. `listed` is None for new words."""
    sums = (table.look_up(places.keys(w)) for table, w in zip(statistics.windows, WINDOWS, strict=True))
    return [_by_others(own, listed, window) for own, window in zip(sums, WINDOWS, strict=True)]


def sides(statistics: Statistics, places: Places, listed: Listed | None) -> list[Side]:
    """What is known of each of the SIDES of `places`. `listed` is None for new words."""
    total = np.append(0, np.cumsum(statistics.nats[places.text.letters], dtype=np.float64))
    own_commonness = listed.commonness[places.word] if listed else 0
    found = []
    for window, table, chance in zip(SIDES.values(), statistics.sides, statistics.chance, strict=True):
        keys = _side_keys(places, window)
        inner, whole = np.split(table.look_up(keys), [len(places.word)], 1)
        seen, (is_word, its_commonness) = _by_others(inner[:3], listed, window), inner[3:]
        sharing, step = seen.places + is_word, 1 if window[0] else -1
        others = (sharing - places.neighbours(sharing, step, whole[0])).clip(0)
        edge = places.start if window[0] else places.stop
        nats = np.abs(total[places.position] - total[edge]).astype(np.float32)
        plain = np.stack([is_word, np.minimum(others, 1)])
        is_commoner = is_word * np.tanh((its_commonness - own_commonness) / 2)
        signs = np.concatenate([plain, plain - chance.take(_band(nats), 1), is_commoner[None]])
        found.append(Side(seen, nats, others, signs, keys[: len(places.word)]))
    return found


def _marks(listed: Listed, window: tuple[int, int]) -> Float[np.ndarray, "3 places"]:
    """What each place adds to the fields of `Seen`."""
    return np.stack([np.ones_like(listed.cut), listed.cut, listed.suffix if window[1] else listed.prefix])


def _by_others(sums: Float[np.ndarray, "3 places"], listed: Listed | None, window: tuple[int, int]) -> Seen:
    return Seen(*((sums - _marks(listed, window)).clip(0) if listed else sums))


def _side_keys(places: Places, window: tuple[int, int]) -> Int[np.ndarray, "places+words"]:
    """Of that side of each place, and then of each whole word as such a side."""
    start, stop = places.text.start, places.text.start + places.text.length
    whole = places.hashes(start, stop - 1) if window[0] else places.hashes(start + 1, stop)
    return np.append(places.keys(window), whole)


def _band(nats: Float[np.ndarray, "places"]) -> Int[np.ndarray, "places"]:
    # A letter's nats can fall on the edge of a band, so rounding in their sums must not decide.
    return np.minimum(nats / _BAND + 1e-3, _BANDS - 1).astype(np.intp)


def _profile(places: Places, listed: Listed, nats: Float[np.ndarray, "symbols"]) -> dict[str, float]:
    words, inner = len(places.count), max(len(listed.cut), 1)
    total, cuts = nats[places.text.letters].sum(dtype=np.float64) + 1, listed.cut.sum(dtype=np.float64)
    profile = {
        "log_words": np.log(words),
        "log_word_nats": np.log(total / words),
        "log_letter_nats": np.log(total / (inner + words)),
        "cuts_in_a_word": cuts / words,
        "cuts_at_a_place": cuts / inner,
        "agreement": np.square(listed.cut).sum() / max(cuts, 1),
        "prefixes": listed.prefix.sum() / inner,
        "suffixes": listed.suffix.sum() / inner,
        "has_counts": listed.commonness.mean(),
    }
    return {name: float(value) for name, value in profile.items()}
