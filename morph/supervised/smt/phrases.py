"""Phrase extraction and scoring (Koehn, Och and Marcu, 2003).

A link is a letter with what it becomes. Alignments are monotone and give each written letter one link, so
every run of links is a consistent phrase pair.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

Link = tuple[str, tuple[str, ...]]
Phrase = tuple[Link, ...]

LONGEST = 7  # links in a phrase
SCORES = ("phrase_forward", "phrase_backward", "lexical_forward", "lexical_backward")
_NULL = ""  # what an inserted letter comes from, and what a deleted one becomes


def phrase_table(aligned: Mapping[Phrase, int]) -> dict[Phrase, tuple[float, ...]]:
    """The log SCORES of each phrase in the `aligned` words, which map to their counts."""
    phrases: Counter[Phrase] = Counter()
    for links, count in aligned.items():
        for start in range(len(links)):
            for end in range(start + 1, min(start + LONGEST, len(links)) + 1):
                phrases[links[start:end]] += count
    sides = {phrase: _sides(phrase) for phrase in phrases}
    phrasal = _both_ways((sides[phrase], count) for phrase, count in phrases.items())
    links_seen = {phrase[0]: count for phrase, count in phrases.items() if len(phrase) == 1}
    lexical = _lexical(links_seen)
    return {
        phrase: (*phrasal[sides[phrase]], *map(sum, zip(*(lexical[link] for link in phrase), strict=True)))
        for phrase in phrases
    }


def _sides(phrase: Phrase) -> tuple[str, str]:
    return "|".join(letter for letter, _ in phrase), "".join("".join(written) for _, written in phrase)


def _lexical(links: Mapping[Link, int]) -> dict[Link, Sequence[float]]:
    """Each link's share of the two lexical weights."""
    letters = _both_ways((pair, count) for link, count in links.items() for pair in _letter_pairs(link))
    return {
        link: (
            sum(letters[source, target][0] for source, target in _letter_pairs(link) if target != _NULL),
            sum(letters[source, target][1] for source, target in _letter_pairs(link) if source != _NULL),
        )
        for link in links
    }


def _letter_pairs(link: Link) -> list[tuple[str, str]]:
    """A letter is aligned with its copy, or else with the first thing that it becomes."""
    letter, written = link
    own = written.index(letter) if letter in written else 0
    return [(letter if place == own else _NULL, target) for place, target in enumerate(written or (_NULL,))]


def _both_ways(counted: Iterable[tuple[tuple[str, str], int]]) -> dict[tuple[str, str], tuple[float, float]]:
    """Log relative frequencies: of the target given the source, and of the source given the target."""
    joint: Counter[tuple[str, str]] = Counter()
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    for (source, target), count in counted:
        joint[source, target] += count
        sources[source] += count
        targets[target] += count
    return {(s, t): (math.log(n / sources[s]), math.log(n / targets[t])) for (s, t), n in joint.items()}
