"""The numbers by which a place is judged. Lengths are in nats, so that they mean the same in any script."""

import numpy as np
from jaxtyping import Float

from morph.adaptor.tailoring import statistics as stats
from morph.adaptor.tailoring.contexts import Places

Features = dict[str, Float[np.ndarray, "places"] | float]

_SMOOTHING = 0.5  # the places' worth of a general mean that goes into the mean of each context
_SUREST = 0.02  # added to a posterior and to its complement, before their ratio is taken


def list_features(
    statistics: stats.Statistics, places: Places, listed: stats.Listed | None
) -> tuple[Features, Float[np.ndarray, "2 places"]]:
    """What the other words of the list say of `places`. `listed` is None for new words.

    Returns:
        The features; and how far those words make the letter before each place part of a prefix, and the one
        after it part of a suffix.
    """
    windows = dict(zip(stats.WINDOWS, stats.windows(statistics, places, listed), strict=True))
    sides, usual = stats.sides(statistics, places, listed), statistics.profile["cuts_at_a_place"]
    features: Features = {f"list {name}": value for name, value in statistics.profile.items()}
    features["commonness"] = listed.commonness[places.word] if listed else 0
    features["word nats"] = np.log(sides[0].nats + sides[1].nats + 0.1)
    for (before, after), seen in windows.items():
        features[f"window {before} {after} places"] = np.log(1 + seen.places)  # log1p is slower
        features[f"window {before} {after} cuts"] = _mean(seen.cuts, seen, usual)
    affixes = []
    for (name, window), side, opposite, table in zip(
        stats.SIDES.items(), sides, reversed(sides), statistics.partners, strict=True
    ):
        partners = table.look_up(side.keys) - (opposite.signs if listed else 0)
        own = _side_features(side, statistics, places, is_beginning=window[0] > 0)
        own |= zip((f"partner {sign}" for sign in stats.SIGNS), _mean(partners, side.seen, 0), strict=True)
        features |= {f"{name} {key}": value for key, value in own.items()}
        near = windows[min(window[0], 3), min(window[1], 3)]
        affixes.append(_mean(side.seen.affixes, side.seen, _mean(near.affixes, near, 0)))
    return features, np.stack(affixes)


def _side_features(
    side: stats.Side, statistics: stats.Statistics, places: Places, *, is_beginning: bool
) -> Features:
    seen, letter = side.seen, places.text.letters[places.position - is_beginning]
    surplus = np.log(seen.places + 0.5) - statistics.profile["log_words"] + side.nats
    letters = places.position - places.start if is_beginning else places.stop - places.position
    return {
        "nats": np.log(side.nats + 0.1),
        "letter nats": np.log(statistics.nats + 0.1)[letter],
        "is_letter": letters == 2,
        "places": np.log(1 + seen.places),
        "cuts": _mean(seen.cuts, seen, statistics.profile["cuts_at_a_place"]),
        "others": np.log(1 + side.others),
        "surplus": np.arcsinh(surplus / 2) * (seen.places > 0.5),  # over what its letters predict
        **dict(zip(stats.SIGNS, side.signs, strict=True)),
    }


def grammar_features(places: Places, cut: Float[np.ndarray, "places"]) -> Features:
    """What the grammars say of each of `places`, given their posterior of a `cut` there."""
    total = np.append(0, np.cumsum(cut, dtype=np.float64))
    first, end = places.first[places.word], (places.first + places.count)[places.word]
    return {
        "log odds": np.log((cut + _SUREST) / (1 - cut + _SUREST)),
        "previous cut": places.neighbours(cut, -1),
        "next cut": places.neighbours(cut, 1),
        "cuts before": np.minimum(total[:-1] - total[first], 2),
        "cuts after": np.minimum(total[end] - total[1:], 2),
    }


def stacked(features: Features, names: list[str], places: int) -> Float[np.ndarray, "names places"]:
    """A row for each of the `features` with these `names`."""
    rows = np.empty((len(names), places), np.float32)
    for row, name in zip(rows, names, strict=True):
        row[:] = features[name]
    return rows


def _mean(sums: np.ndarray, seen: stats.Seen, general: np.ndarray | float) -> np.ndarray:
    return (sums + _SMOOTHING * general) / (seen.places + _SMOOTHING)
