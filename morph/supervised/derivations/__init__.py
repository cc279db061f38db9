"""More analysed words from a few: those that the gold and a list of derivations imply.

`paradigms` finds the lemmas of the gold's words and inflects them, `expansion` turns derivations into the
gold's conventions, and `affixes` gives morphs their roles. `agreement` checks each against the gold.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from morph.data.analysis import Analysis
from morph.supervised.derivations import affixes, expansion, paradigms
from morph.supervised.derivations.agreement import Proposal, checked
from morph.supervised.training_data import Morphs

ORIGINS = ("implied", "derived", "base", "attested", "inflected", "whole")  # an earlier one wins a word


def further_analyses(
    gold: Iterable[Analysis],
    derivations: Iterable[Analysis] = (),
    attested: Mapping[str, int] | None = None,
    *,
    excluded: Iterable[str] = (),
    inflected: int = 0,
    seed: int = 0,
) -> dict[str, list[Analysis]]:
    """Analyses of words that `gold` lacks, in its conventions.

    Args:
        gold: Analysed words. They always win, and whatever mostly disagrees with them is dropped.
        derivations: Shallow analyses, such as `un- happy -ness`, or a base and an affix. Their stems are
            analysed further. Without roles, any morph may be a stem. Phrases are passed over.
        attested: Words that are known to exist, with their counts: a word list.
        excluded: Words, in any case, that are neither returned nor used as a base: those of a test set.
        inflected: How many forms to make up by analogy, at most.
        seed: Chooses those forms.

    Returns:
        For each of ORIGINS, analyses without roles, which `with_roles` adds. No word comes twice.
        - implied: lemmas and bases inside the gold's words; `walk er s` implies `walk er` and `walk`.
        - derived: the words of `derivations`.
        - base: their stems that have no analysis, whole.
        - attested: words of `attested` that are inflected forms of the lemmas above.
        - inflected: further forms of those lemmas, which may not exist.
        - whole: the other words of `attested`, where the gold mostly leaves such words whole.
    """
    banned = {word.casefold() for word in excluded}
    listed = _commonest(gold)
    derivations = [each for each in derivations if each.word.casefold() not in banned and _is_word(each)]
    attested = {word: count for word, count in (attested or {}).items() if word.casefold() not in banned}
    taken = banned | {word.casefold() for word in listed}
    surface = sum("".join(morphs) != word for word, morphs in listed.items()) < len(listed) / 100
    found: dict[str, dict[str, Morphs]] = {}

    def add(origin: str, analyses: Mapping[str, Morphs], most: int | None = None) -> None:
        new = (pair for pair in analyses.items() if pair[0].casefold() not in taken)
        new = (pair for pair in new if not surface or "".join(pair[1]) == pair[0])
        found[origin] = dict(itertools.islice(new, most))
        taken.update(map(str.casefold, found[origin]))

    endings = paradigms.inflections(listed, derivations)
    words = {*attested, *listed, *(each.word for each in derivations)}
    implied, lemmas = paradigms.lemmas_of(listed, endings, words)
    if surface:  # a lemma is then a stem, which need be no word
        implied = {word: morphs for word, morphs in implied.items() if word in words}
    add("implied", checked(_by_ending(implied), listed))
    known = found["implied"] | listed
    derived, bases = expansion.expand(derivations, known, banned)
    add("derived", derived)
    lemmas = paradigms.with_uninflected(lemmas, known | found["derived"], endings)
    forms = {each.word for each in paradigms.recognise(lemmas, bases, attested)} - listed.keys()
    add("base", checked(_whole(base for base in bases if base not in forms), known))
    lemmas = paradigms.with_uninflected(lemmas, found["base"], endings)
    readings = paradigms.recognise(lemmas, attested, attested)
    add("attested", checked(readings, listed))
    made_up = checked(paradigms.inflect(lemmas, inflected, seed), listed)
    add("inflected", {word: made_up[word] for word in made_up if word.lower() not in attested}, inflected)
    # Any word may be a lemma here, so that the forms of unknown lemmas are not taken for whole.
    lemmas = paradigms.with_uninflected(lemmas, {word: (word,) for word in attested}, endings)
    forms = {each.word for each in paradigms.recognise(lemmas, attested, attested)} - listed.keys()
    forms.update(each.word for each in readings if not each.circular)
    unexplained = _whole(word for word in attested if word not in derived and word not in forms)
    folded = {word.lower(): tuple(map(str.lower, morphs)) for word, morphs in listed.items()}  # for names
    add("whole", checked(unexplained, folded, least=0.75))
    return {origin: list(itertools.starmap(Analysis, found[origin].items())) for origin in ORIGINS}


def with_roles(
    analyses: Iterable[Analysis], gold: Iterable[Analysis], derivations: Sequence[Analysis] = ()
) -> list[Analysis]:
    """`analyses`, each with its own roles, or those that `derivations` and the inflections of `gold` show."""
    listed = _commonest(gold)
    tag = affixes.tagger(listed, derivations)
    return [each if each.roles else each._replace(roles=tag(each.morphs)) for each in analyses]


def _is_word(analysis: Analysis) -> bool:
    return " " not in "".join((analysis.word, *analysis.morphs))


def _commonest(analyses: Iterable[Analysis]) -> dict[str, Morphs]:
    found: dict[str, Morphs] = {}
    for (word, morphs), _ in Counter((each.word, each.morphs) for each in analyses).most_common():
        found.setdefault(word, morphs)
    return found


def _by_ending(analyses: Mapping[str, Morphs]) -> list[Proposal]:
    return [Proposal(word, morphs, (len(morphs) > 1, word[-3:])) for word, morphs in analyses.items()]


def _whole(words: Iterable[str]) -> list[Proposal]:
    return _by_ending({word: (word,) for word in words})
