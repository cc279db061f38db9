"""The word lists, with their gold, on which the default induction is fitted and judged.

A *random* set is a random part of a list, without counts, and its gold words; each word counts once.
A *common* set is a list with counts, whose commonest words are judged by token.
"""

import functools
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import morph
from experiments.unsupervised import languages
from morph import Analysis

Item = TypeVar("Item")

SCRIPTS = ("hebrew", "japanese", "korean")
RANDOM = tuple(sorted((*languages.LANGUAGES, *SCRIPTS, "czech", "ndebele")))
COMMON = tuple(f"{name} common" for name in ("czech", "english", *SCRIPTS))
TEXTS = {
    "arabic text": "arabic:WikiNews.pos.ref",
    "lezgi text": "glossing2023:lez-train-track2-uncovered",
    "nyangbo text": "glossing2023:nyb-train-track2-uncovered",
    "tsez text": "glossing2023:ddo-train-track2-uncovered",
}
FITTED = (*RANDOM, *COMMON, *TEXTS, "turkish common", "indonesian common")  # the prior learns from these
LISTED, GOLD, COMMONEST = 20_000, 1500, 2000  # words

_CODES = {"czech": "cs", "english": "en", "indonesian": "id", "turkish": "tr"}
_SENTENCES = {"czech": "ces", "english": "eng"}
_FROM_CHALLENGE = str.maketrans("CGIOSU", "çğıöşü")
_KIN = {"ndebele": "zulu"}  # so alike that leaving one out leaves out both


class Set(NamedTuple):
    counts: Mapping[str, int]  # the word list
    gold: list[Analysis]  # each spells its word
    tokens: Mapping[str, int]  # how much each gold word counts


def language_of(name: str) -> str:
    """What is left out of the prior when the set `name` is judged."""
    return _KIN.get(name.split()[0], name.split()[0])


@functools.cache
def load(name: str, part: str = "train") -> Set:
    """The set `name`. Where the gold is sentences, `part` says which: train, dev or test.gold."""
    language, _, kind = name.partition(" ")
    if kind == "text":
        tokens = [a for a in morph.read(TEXTS[name]) if a.word.isalpha()]
        return _by_token(Counter(a.word.lower() for a in tokens), tokens)
    if kind == "common":
        return _common(language, part)
    if language in languages.LANGUAGES:
        whole = languages.language(language).cut_to(LISTED)
        return _by_type(whole.listed, whole.surface)
    listed, gold = _other(language)
    return _by_type(_some(listed, LISTED), _some(_merged(gold), GOLD))


def _other(language: str) -> tuple[list[str], Iterable[Analysis]]:
    if language in SCRIPTS:
        return list(_script(language, "words").words), _script(language, "gold")
    if language == "czech":
        listed, gold = (morph.read(f"sigmorphon2022:ces.word.{part}.tsv") for part in ("train", "dev"))
        return list(listed.words), gold
    lines = _local("nguni/ndebele.clean.train.conll").read_text("utf-8").lower().splitlines()
    rows = (line.split(" | ") for line in lines)
    gold = [Analysis(word, tuple(filter(None, morphs.split("-")))) for word, morphs, *_ in rows]
    return list(dict.fromkeys(a.word for a in gold)), gold


def _common(language: str, part: str) -> Set:
    if language in SCRIPTS:
        counts = _script(language, "words").words
        gold = [a for a in _merged(_script(language, "gold")) if a.word in counts]
        return Set(counts, gold, counts)
    counts = morph.read(f"wordfreq:{_CODES[language]}:{LISTED}").words
    if language in _SENTENCES:
        sentences = _local(f"sigmorphon2022/{_SENTENCES[language]}.sentence.{part}.tsv")
        return _by_token(counts, morph.read(sentences))
    spelling = _FROM_CHALLENGE if language == "turkish" else {}
    tokens = [
        Analysis(a.word.translate(spelling), tuple(each.translate(spelling) for each in morphs))
        for source in ("trn", "tst")
        for a in morph.read(f"chipmunk:{language[:3]}/{source}")
        for morphs in (a.morphs, *a.alternatives)
    ]
    return _by_token(counts, tokens)


def _script(language: str, ending: str) -> morph.Corpus:
    return morph.read(_local(f"scripts/{language}.{ending}"))


def _local(name: str) -> Path:
    """A file that has no published name, in the folder that MORPH_DATA names."""
    if not (path := Path(os.environ.get("MORPH_DATA", ""), name)).is_file():
        raise SystemExit(f"{name} is not in the folder that MORPH_DATA names; docs/results.md describes it.")
    return path


def _some(items: Sequence[Item], size: int) -> list[Item]:
    return random.Random(0).sample(items, size) if size < len(items) else list(items)


def _merged(analyses: Iterable[Analysis]) -> list[Analysis]:
    """Each word once, with those of its analyses that spell it, commonest first."""
    found: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for a in analyses:
        for morphs in (a.morphs, *a.alternatives):
            if "".join(morphs) == a.word and a.word.split() == [a.word]:
                found[a.word][tuple(filter(None, morphs))] += 1
    ranked = {word: [morphs for morphs, _ in own.most_common()] for word, own in found.items()}
    return [Analysis(word, first, alternatives=tuple(others)) for word, (first, *others) in ranked.items()]


def _by_type(listed: Sequence[str], gold: Iterable[Analysis]) -> Set:
    gold = _merged(gold)
    counts = dict.fromkeys([*listed, *(a.word for a in gold)], 1)
    return Set(counts, gold, counts)


def _by_token(counts: Mapping[str, int], tokens: Iterable[Analysis]) -> Set:
    lowered = [Analysis(a.word.lower(), tuple(map(str.lower, a.morphs))) for a in tokens]
    spelt = [a for a in lowered if a.word in counts and "".join(a.morphs) == a.word]
    return Set(counts, _merged(spelt), Counter(a.word for a in spelt))
