"""What the training texts say of each morpheme, and where they disagree with themselves."""

from collections import Counter, defaultdict
from typing import NamedTuple

from morph.context.lexicon import Lexicon, glosses_of

_MOST = 6  # items in a cell


class Listing(NamedTuple):
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]


def listings(lexicon: Lexicon) -> list[Listing]:
    """Those that have rows. Every count is of tokens."""
    found = [
        Listing("Glosses and allomorphs", ("morph", "glosses", "allomorphs"), _morphemes(lexicon)),
        Listing("Words analysed in more than one way", ("word", "analyses"), _inconsistent(lexicon)),
    ]
    return [listing for listing in found if listing.rows]


def _morphemes(lexicon: Lexicon) -> list[tuple[str, ...]]:
    """A morph's allomorphs are the others that have its commonest gloss."""
    by_morph, by_gloss = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for analysis, tokens in lexicon.analyses.items():
        for morph, gloss in zip(analysis.morphs, glosses_of(analysis), strict=True):
            if gloss:
                by_morph[morph][gloss] += tokens
                by_gloss[gloss][morph] += tokens
    return [
        (morph, _counted(own), _counted(by_gloss[own.most_common(1)[0][0]], without=morph))
        for morph, own in sorted(by_morph.items(), key=lambda each: -each[1].total())
    ]


def _inconsistent(lexicon: Lexicon) -> list[tuple[str, ...]]:
    """Likely slips first: a rare analysis beside a common one. Homographs are among the rest."""
    found = {}
    for word, analyses in lexicon.by_word.items():
        glossed = {analysis.morphs for analysis in analyses if analysis.glosses}
        ways = Counter[str]()
        for analysis, tokens in analyses.items():
            if analysis.glosses or analysis.morphs not in glossed:  # to lack glosses is not to disagree
                ways[f"{'-'.join(analysis.morphs)} {'-'.join(analysis.glosses)}".strip()] += tokens
        if len(ways) > 1:
            found[word] = ways
    ranked = sorted(found, key=lambda word: min(found[word].values()) / found[word].total())
    return [(word, _counted(found[word])) for word in ranked]


def _counted(counts: Counter[str], without: str = "") -> str:
    items = [f"{item} ({tokens:,})" for item, tokens in counts.most_common(_MOST + 2) if item != without]
    return ", ".join(items[:_MOST] + ["…"] * (len(items) > _MOST))
