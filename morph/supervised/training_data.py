"""Analysed words, made ready to learn from."""

import itertools
import logging
import operator
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from morph.data.alignment import BOUNDARY, align
from morph.data.alphabet import MAX_LETTERS, fits
from morph.data.analysis import Analysis
from morph.data.orthography import Orthography

Morphs = tuple[str, ...]
Pair = tuple[str, Morphs]
Gold = Mapping[str, Mapping[Morphs, int]]  # for each word, how many of its tokens an analysis gets right

IN_DATA = 9  # a rank
COMMONEST = 4000  # the morphemes that a model lists if it keeps no words
_SURFACE = 0.98  # the share of analyses that must spell their words, since induction only cuts
_MOST_TO_INDUCE = 5000  # analysed words; the gain from induction falls as they grow
LEAST_LISTED = 300  # other words; fewer say too little of affixes to be worth compiling the sampler
AHEAD_OF_INDUCTION = 50  # analysed words; from here, a tagger that has induction does better than it alone

log = logging.getLogger(__name__)


class TrainingData(NamedTuple):
    """What a supervised method learns from."""

    train: Sequence[Analysis]  # tokens, in plain form
    dev: Sequence[Analysis] = ()
    word_list: Mapping[str, int] = {}  # each word's rank, as `word_list` gives it
    derived: Sequence[Analysis] = ()  # what a program made of a dictionary; less to be trusted than `train`


def usable(analyses: Iterable[Analysis], source: str) -> list[Analysis]:
    """`analyses` as single words with no empty morph. A warning of overlong ones names `source`."""
    words = [word for analysis in analyses for word in _words(analysis)]
    kept = [a for a in words if a.word and a.morphs and fits(a.word) and _is_short(a.morphs)]
    if left_out := len(words) - len(kept):
        log.warning(
            "%s: %d word(s), empty or of over %d letters, are left out.", source, left_out, MAX_LETTERS
        )
    return kept


def _is_short(morphs: Morphs) -> bool:
    return sum(map(len, morphs)) <= 8 * MAX_LETTERS


def _words(analysis: Analysis) -> Iterator[Analysis]:
    """A space is always a boundary, so a phrase teaches each of its words."""
    morphs = tuple(" ".join(analysis.morphs).split())
    if morphs != analysis.morphs:
        analysis = analysis._replace(morphs=morphs, roles=(), marks=())
    if analysis.word.split() == [analysis.word] or not (fits(analysis.word) and _is_short(morphs)):
        yield analysis
        return
    typed = " " + " ".join(analysis.word.split())
    aligned = zip(typed, align(typed[1:], morphs), strict=True)
    word, written = "", ""
    for letter, entry in itertools.chain(aligned, [(" ", [])]):
        if letter == " " and word:
            yield Analysis(word, tuple(filter(None, written.split(BOUNDARY))))
            word, written = "", ""
        word, written = word + letter.strip(), written + "".join(entry)


def word_list(counts: Mapping[str, int], in_data: Iterable[str], orthography: Orthography) -> dict[str, int]:
    """Each word in the plain form of `orthography`, sorted, with its rank: a band of frequency.

    In `counts`, that is 1 if it always has a capital, as a name or a German noun does; otherwise 2, or up to
    8 the further its count is above the least. A word that is only `in_data` has IN_DATA.
    """
    least, rank = max(1, min(counts.values(), default=1)), dict[str, int]()
    for word, count in counts.items():
        plain, frequency = orthography.plain(word), min(int(count // least).bit_length() // 2, 6)
        own = 1 if word[:1].isupper() and plain[:1].islower() else 2 + frequency
        rank[plain] = max(own, rank.get(plain, 0))
    others = {word: IN_DATA for phrase in in_data for word in orthography.plain(phrase).split()}
    return dict(sorted((others | rank).items()))


def unfolded(word_list: Mapping[str, int], letters: Collection[str]) -> dict[str, int]:
    """A case-folded `word_list` with every spelling in `letters` that folds to one of its words, sorted.

    So `strasse` stands for `straße` too, and `λόγοσ` for `λόγος`.
    """
    found = dict(word_list)
    for letter in sorted(letter for letter in letters if letter.casefold() != letter == letter.lower()):
        folded = letter.casefold()
        for word, rank in [each for each in found.items() if folded in each[0] and each[1] != IN_DATA]:
            head, *parts = word.rsplit(folded, 1 if letter == "ς" else 3)
            for choice in itertools.product((folded, letter), repeat=len(parts)):
                spelling = head + "".join(map(operator.add, choice, parts))
                if "ς" not in spelling[:-1] and found.get(spelling, IN_DATA) == IN_DATA:
                    found[spelling] = rank
    return dict(sorted(found.items()))


def pairs(analyses: Iterable[Analysis], regime: str) -> list[Pair]:
    """The (word, morphs) of `analyses`: all of them if `regime` is "tokens", or else the distinct ones."""
    tokens = [(analysis.word, analysis.morphs) for analysis in analyses]
    return tokens if regime == "tokens" else list(dict.fromkeys(tokens))


def commonest(analyses: Iterable[Analysis]) -> dict[str, Morphs]:
    """The morphs that each word has most often in `analyses`."""
    return dict(pair for pair, _ in reversed(Counter(pairs(analyses, "tokens")).most_common()))


def is_surface(analyses: Iterable[Analysis]) -> bool:
    """Whether the morphs of nearly all the words in `analyses` spell them."""
    spelled = ["".join(morphs) == word for word, morphs in commonest(analyses).items()]
    return sum(spelled) >= _SURFACE * len(spelled)


def gains_by_induction(data: TrainingData) -> bool:
    """Whether `data` has few analyses, all but a few of them surface ones, and a list of other words."""
    analysed = {analysis.word for analysis in data.train}
    others = (
        word for word in data.word_list if word not in analysed and word.split() == [word] and fits(word)
    )
    return (
        len(analysed) <= _MOST_TO_INDUCE
        and is_surface(data.train)
        and len(list(itertools.islice(others, LEAST_LISTED))) == LEAST_LISTED
    )


def gold(analyses: Iterable[Analysis]) -> Gold:
    """For each word in `analyses`, how many of its tokens each analysis would get right."""
    right: dict[str, Counter[Morphs]] = defaultdict(Counter)
    for analysis in analyses:
        right[analysis.word].update(dict.fromkeys((analysis.morphs, *analysis.alternatives), 1))
    return dict(right)


def folds(words: Iterable[str], count: int, seed: int) -> dict[str, int]:
    """The fold of each of `words`, out of `count` equal ones. It follows `seed`, not their order."""
    shuffled = sorted(set(words), key=lambda word: (zlib.crc32(repr((word, seed)).encode()), word))
    return {word: place % count for place, word in enumerate(shuffled)}


def with_dev(data: TrainingData, seed: int) -> TrainingData:
    """`data` with a dev set. If it has none, `seed` picks a tenth of the types, or about 1,000 if fewer."""
    if data.dev:
        return data
    words = {analysis.word for analysis in data.train}
    fold = folds(words, max(10, len(words) // 1000), seed)
    train, dev = ([a for a in data.train if (fold[a.word] == 0) == held] for held in (False, True))
    log.info("With no --dev, %d of the %d distinct words are held out.", len(gold(dev)), len(words))
    return data._replace(train=train, dev=dev)
