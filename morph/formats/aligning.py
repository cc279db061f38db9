"""Shares out a line's morphs among its words, so that each word is spelled as well as it can be."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Sequence

from morph.data.spelling import distance

# Costs, in letters lost or added.
_NO_MORPH = 1.5  # for a word
_NO_WORD = 1.0  # for morphs that marks tie together, besides half their letters
_HEAD = 2.5  # more, if they start just under a word
_JOINED = 1.4  # for two morphs in a word with no mark between them
_PARTED = 1.5  # for two with a mark between them, in different words
_OFF_COLUMN = 0.6  # for a morph under another word
_MARGIN = 0.3  # by which a word's morphs must beat any others
_BEAM = 7.0
_MOST_MORPHS = 40
WIDTHS: tuple[Callable[[str], int], ...] = (
    len,
    lambda text: len(text.encode()),  # Toolbox counts bytes
    lambda text: len(
        unicodedata.normalize("NFD", text).encode()
    ),  # and its file may have been composed since
    lambda text: sum(not unicodedata.combining(character) for character in text),  # people count letters
)


def align(
    words: Sequence[str], morphs: Sequence[str], linked: Sequence[bool], under: Callable[[], Sequence[int]]
) -> list[range | None]:
    """The morphs of each word; None where others would do as well.

    Both are given as their letters. `linked` says whether a mark ties each morph to the one before, and
    `under` gives the word that each stands under, or nothing if the lines are not in columns.
    """
    starts = [index for index, link in enumerate(linked) if not link]
    spans = list(map(range, starts, [*starts[1:], len(morphs)]))
    if len(spans) == len(words) and _is_settled(words, morphs, spans):
        return list(spans)
    found = _search(words, morphs, [*linked, False], under())
    # One morph may have been written for two words, and then it is not the second's alone.
    for bare in [index for index, span in enumerate(found) if span == range(0)]:
        for i in (bare - 1, bare + 1):
            if 0 <= i < len(words) and (span := found[i]):
                spelled, both = (
                    "".join(morphs[span.start : span.stop]),
                    words[min(i, bare)] + words[max(i, bare)],
                )
                found[i] = None if distance(both, spelled) < distance(words[i], spelled) else span
    return found


def _is_settled(words: Sequence[str], morphs: Sequence[str], spans: Sequence[range]) -> bool:
    """Whether no morph would spell the word next to its own any better."""
    spelled = ["".join(morphs[span.start : span.stop]) for span in spans]
    faults = list(map(distance, words, spelled))
    for i in itertools.compress(range(1, len(words)), map(min, faults, faults[1:])):
        last, first = morphs[spans[i].start - 1], morphs[spans[i].start]
        if distance(words[i - 1], spelled[i - 1] + first) < faults[i - 1]:
            return False
        if distance(words[i], last + spelled[i]) < faults[i]:
            return False
    return True


def _search(
    words: Sequence[str], morphs: Sequence[str], linked: Sequence[bool], under: Sequence[int]
) -> list[range | None]:
    """The cheapest path through (words done, morphs used), and for each word the cheapest that differs."""
    heads = [a != b for a, b in itertools.pairwise([-1, *under])] or [False] * len(morphs)
    each = zip(morphs, linked, heads, strict=False)
    costs = (len(morph) / 2 + _NO_WORD * (not link) + _HEAD * head for morph, link, head in each)
    skipped = list(itertools.accumulate(costs, initial=0.0))

    def skipping(start: int, end: int) -> float:
        return skipped[end] - skipped[start] + _BEAM * (linked[start] and end > start)

    forward, steps = {0: 0.0}, []
    for index, word in enumerate(words):
        edges = []  # the morphs used before and after, the word's own, the cost so far, and its own
        for used, before in forward.items():
            for start in [
                used,
                *itertools.islice((i for i in range(used + 1, len(morphs)) if not linked[i]), 2),
            ]:
                cost = skipping(used, start) + _PARTED * linked[start]
                if start == used:
                    edges.append((used, used, range(0), before, len(word) + _NO_MORPH))
                spelled = ""
                for end in range(start, min(start + _MOST_MORPHS, len(morphs))):
                    spelled += morphs[end]
                    cost += _JOINED * (end > start and not linked[end])
                    cost += _OFF_COLUMN * (bool(under) and under[end] != index)
                    edges.append(
                        (used, end + 1, range(start, end + 1), before, cost + distance(word, spelled))
                    )
                    if len(spelled) > len(word) + 2 and not linked[end + 1]:
                        break
        limit = min(edge[3] + edge[4] for edge in edges) + _BEAM + len(word) / 2
        steps.append(edges := [edge for edge in edges if edge[3] + edge[4] <= limit])
        reached: dict[int, float] = {}
        for _, end, _, before, cost in edges:
            reached[end] = min(before + cost, reached.get(end, math.inf))
        forward = dict(sorted(reached.items(), key=lambda state: state[1])[:5])
    backward, found = {used: skipping(used, len(morphs)) for used in forward}, []
    for edges in reversed(steps):
        totals: dict[range, float] = {}
        reached = {}
        for used, end, span, before, cost in edges:
            if end in backward:
                totals[span] = min(before + cost + backward[end], totals.get(span, math.inf))
                reached[used] = min(cost + backward[end], reached.get(used, math.inf))
        best, *others = sorted(totals, key=totals.__getitem__)
        found.append(None if others and totals[others[0]] < totals[best] + _MARGIN else best)
        backward = reached
    return found[::-1]


def columns(upper: str, lower: str) -> list[int]:
    """The token of `upper` that each of `lower` stands under; nothing if they are not lined up."""
    if "  " not in upper and "  " not in lower:  # without padding, tokens line up only by chance
        return []
    for width in WIDTHS:
        tops, bottoms = starts_of(upper, width), starts_of(lower, width)
        if len(shared := set(tops) & set(bottoms)) >= 0.8 * len(tops) and shared:
            places = sorted([*((top, 0) for top in tops), *((bottom, 1) for bottom in bottoms)])
            counts = itertools.accumulate(1 - is_lower for _, is_lower in places)
            return [count - 1 for count, (_, is_lower) in zip(counts, places, strict=True) if is_lower]
    return []


def starts_of(line: str, width: Callable[[str], int]) -> list[int]:
    parts = re.findall(r"\s+|\S+", line)
    starts = itertools.accumulate(map(width, parts), initial=0)
    return [start for start, part in zip(starts, parts, strict=False) if not part.isspace()]
