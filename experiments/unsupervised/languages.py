"""The word lists and gold analyses of the unsupervised experiments, in matching spellings."""

import functools
import random
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import morph
from morph import Analysis

LANGUAGES = ("georgian", "english", "finnish", "zulu", "adyghe", "german", "turkish", "arabic")

_CHALLENGE = {
    "english": ("eng", "wordlist.eng.new"),
    "finnish": ("fin", "fin.txt"),
    "german": ("ger", "german.txt"),
    "turkish": ("tur", "turkish.train"),
}
_WITHOUT_GOLD = {"estonian": "frequencywords:et_50k.txt", "indonesian": "wordfreq:id"}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_BUCKWALTER = str.maketrans("ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي", "'|>&<}AbptvjHxd*rzs$SDTZEgfqklmnhwYy")


class Language(NamedTuple):
    listed: list[str]  # the word list as published
    surface: list[Analysis]  # gold for boundary F
    labelled: list[Analysis]  # gold for EMMA

    @property
    def gold_words(self) -> list[str]:
        return list(dict.fromkeys(analysis.word for analysis in (*self.surface, *self.labelled)))

    @property
    def words(self) -> list[str]:
        """The list with the gold words added, unanalysed."""
        return list(dict.fromkeys([*self.listed, *self.gold_words]))

    def cut_to(self, size: int | None) -> "Language":
        """With a random part of the list."""
        if not size or size >= len(self.listed):
            return self
        return self._replace(listed=random.Random(0).sample(self.listed, size))


@functools.cache
def language(name: str) -> Language:
    if name in _CHALLENGE:
        return _challenge(*_CHALLENGE[name])
    if name == "zulu":
        gold = random.Random(0).sample(list(morph.read("zulu:2010.07.17.WordListSegmented.txt")), 1000)
        listed = random.Random(0).sample(_words("zulu:2010.07.17.WordListUnlabelled.txt"), 50_000)
        return Language(listed, gold, gold)
    if name in _WITHOUT_GOLD:
        return Language([word for word in _words(_WITHOUT_GOLD[name]) if word.isalpha()], [], [])
    gold = _arabic() if name == "arabic" else list(morph.read(f"morphagram:{name}/{name}.dev.gold"))
    return Language(_words(f"morphagram:{name}/{name}.traindev"), gold, gold)


def _words(source: str) -> list[str]:
    return list(morph.read(source).words)


def _read(*sources: str) -> list[Analysis]:
    return list({analysis.word: analysis for source in sources for analysis in morph.read(source)}.values())


def _challenge(code: str, word_list: str) -> Language:
    listed = _words(f"morphochallenge:wordlists/{word_list}")
    labelled = _read(*(f"morphochallenge:goldstd_{part}set.labels.{code}" for part in ("train", "devel")))
    if code == "ger":
        listed = [word.translate(_UMLAUTS) for word in listed]
        return Language(listed, _read("chipmunk:ger/trn", "chipmunk:ger/tst"), labelled)
    return Language(listed, _read(f"morphochallenge:goldstd_combined.segmentation.{code}"), labelled)


def _arabic() -> list[Analysis]:
    """A thousand of WikiNews's word types, each with every analysis that its tokens have."""
    analyses = defaultdict(list)
    for morphs in map(_as_written, (token.morphs for token in morph.read("arabic:WikiNews.pos.ref"))):
        if re.fullmatch("[ء-غف-ي]+", "".join(morphs)):
            morphs = tuple(each.translate(_BUCKWALTER) for each in morphs)
            analyses["".join(morphs)].append(morphs)
    types = [(word, list(dict.fromkeys(found))) for word, found in analyses.items()]
    chosen = random.Random(0).sample(types, 1000)
    return [Analysis(word, first, alternatives=tuple(others)) for word, (first, *others) in chosen]


def _as_written(morphs: Iterable[str]) -> list[str]:
    """After the preposition l, the article loses its alif."""
    return " ".join(("", *morphs, "")).replace(" ل ال ", " ل ل ").split()
