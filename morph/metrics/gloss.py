"""The accuracy of glosses, as in the SIGMORPHON 2023 shared task (Ginn et al. 2023)."""

import operator
from collections.abc import Sequence

from morph.data.analysis import UNKNOWN, Corpus
from morph.data.document import Token
from morph.data.leipzig import BOUNDARY
from morph.data.words import identity
from morph.errors import UserError
from morph.metrics.pairs import matched
from morph.metrics.tallies import Tally


def gloss_tallies(gold: Corpus, predictions: Corpus) -> list[Tally]:
    """For each glossed token, `right` says if its whole gloss is, and `found` counts its right glosses.

    As in the task, so has each number or mark of punctuation that stands alone, which is its own gloss.
    """
    tokens = [token for sentence in gold.texts for token in sentence.tokens if token.analysis]
    tokens = tokens if len(tokens) == len(gold) else [Token(analysis.word, analysis) for analysis in gold]
    wanted = [_parts(t.analysis.glosses if t.analysis and t.analysis.glosses else [t.gloss]) for t in tokens]
    given = [_parts(analysis.glosses if analysis else ()) for analysis in matched(gold, predictions)]
    for name, found in (("gold has", wanted), ("predictions have", given)):
        if not any(found):
            raise UserError(f'the {name} no glosses to score; "morph gloss" writes them.')
    tallies = [
        Tally(own == other and UNKNOWN not in own, 1, sum(map(operator.eq, own, other)), len(own))
        for own, other in zip(wanted, given, strict=True)
        if own
    ]
    marks = sum(not any(map(str.isalpha, run)) for sentence in gold.texts for run in sentence.text.split())
    return tallies + [Tally(1, 1, 1, 1)] * marks


def _parts(glosses: Sequence[str]) -> list[str]:
    """A gloss of several words is the same with spaces as with full stops."""
    return [".".join(part.split()) for part in BOUNDARY.split(identity("-".join(glosses))) if part]
