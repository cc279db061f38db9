"""The word lists, with their gold, on which the default induction is fitted and judged.

A *random* set is a random part of a list, without counts, and its gold words; each word counts once.
A *short* one has only some of the gold words.
A *common* set is a list with counts, whose commonest words are judged by token.
A *top* one has only the first thousand of those, without their counts.
A *chipmunk* set has the gold of Cotterell et al. (2015), whose words are not added to its list.
A *chipmunk long* one has as many words in that list as the tagger samples.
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
from morph.supervised.tagger.inducing import MOST_SAMPLED

Item = TypeVar("Item")

SCRIPTS = ("hebrew", "japanese", "korean")
RANDOM = tuple(sorted((*languages.LANGUAGES, *SCRIPTS, "czech", "ndebele")))
COMMON = tuple(f"{name} common" for name in ("czech", "english", *SCRIPTS))
# Their licence is for benchmarks alone, so the prior never learns from these.
GLOSSED = {"lezgi text": "lez", "nyangbo text": "nyb", "tsez text": "ddo"}
SHORT = tuple(
    f"{name} short"
    for name in ["adyghe", "arabic", "english", "georgian", "korean", "ndebele", "turkish", "zulu"]
)
TOP = tuple(f"{name} top" for name in ("czech", "english", "hebrew"))
CHIPMUNK = tuple(
    f"{name} chipmunk" for name in ["english", "finnish", "german", "indonesian", "turkish", "zulu"]
)
FITTED = (
    *RANDOM,
    *COMMON,
    *SHORT,
    *TOP,
    "arabic text",
    "turkish common",
    "indonesian common",
)  # the prior's data
LISTED, GOLD, COMMONEST, FEW = 20_000, 1500, 2000, 600  # words

_BESIDE_PEER = 5000  # words of a chipmunk set's list; Morfessor is trained anew for each point of the curve
_ARABIC = "arabic:WikiNews.pos.ref"
_CODES = {"czech": "cs", "english": "en", "indonesian": "id", "turkish": "tr"}
_SENTENCES = {"czech": "ces", "english": "eng"}
_FROM_CHALLENGE = str.maketrans("CGIOSU", "çğıöşü")


class Set(NamedTuple):
    counts: Mapping[str, int]  # the word list
    gold: list[Analysis]  # each spells its word
    tokens: Mapping[str, int]  # how much each gold word counts


@functools.cache
def load(name: str, part: str = "train") -> Set:
    """The set `name`. Where its gold comes in parts, `part` says which: train, dev or test.gold."""
    language, _, kind = name.partition(" ")
    if kind == "text":
        source = (
            _local(f"glossing2023/{GLOSSED[name]}-train-track2-uncovered") if name in GLOSSED else _ARABIC
        )
        tokens = [a for a in morph.read(source) if a.word.isalpha()]
        return _by_token(Counter(a.word.lower() for a in tokens), tokens)
    if kind in ("chipmunk", "chipmunk long"):
        gold = morph.read(f"chipmunk:{language[:3]}/{'trn' if part == 'train' else 'tst'}")
        size = _BESIDE_PEER if kind == "chipmunk" else MOST_SAMPLED
        return Set(dict.fromkeys(languages.language(language).cut_to(size).listed, 1), _merged(gold), {})
    if kind == "top":
        counts, gold, tokens = _common(language, part)
        top = dict.fromkeys([word for word, _ in Counter(counts).most_common(COMMONEST // 2)], 1)
        return Set(top, [a for a in gold if a.word in top], tokens)
    if kind == "short":
        return _by_type([], _some(load(language).gold, FEW))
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
