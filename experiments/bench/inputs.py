"""What a run of the benchmark works on: real words at the usual size, and more generated from them."""

import functools
import itertools
import random
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import morph
from experiments.unsupervised.languages import Language, language
from morph import Analysis
from morph.data.sample import generated_sample

_TRADED = 3  # letters of a stem
_LINE = 10  # tokens


@dataclass(frozen=True)
class Bench:
    folder: Path
    supervised: str
    unsupervised: str
    quick: bool = False
    steps: int = 20
    block: int | None = None
    yoyodyne: str | None = None
    py_cfg: str | None = None
    morfessor: str | None = None

    def usual(self, size: int) -> int:
        return min(size, 20) if self.quick else size

    def analysed(self, part: str) -> list[Analysis]:
        """The train, dev or test words."""
        if self.quick:
            return generated_sample(300)[("train", "dev", "test").index(part) * 100 :][:100]
        return list(morph.read(f"cotterell2016:{self.supervised}/{part}0"))

    @property
    def english(self) -> list[Analysis]:
        return generated_sample(300) if self.quick else list(morph.read("cotterell2016:english/train0"))

    @functools.cached_property
    def bare(self) -> Language:
        sample = generated_sample(300)
        return Language([], sample, sample) if self.quick else language(self.unsupervised)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def file(self, lines: Iterable[str]) -> Path:
        path = self.new_folder() / "input.txt"
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return path

    def table(self, analyses: Iterable[Analysis]) -> Path:
        return self.file(f"{a.word}\t{' '.join(a.morphs)}" for a in analyses)


def enlarged(analyses: Sequence[Analysis], size: int) -> list[Analysis]:
    """`size` distinct words: those given, then copies of them in which the stems trade their first letters.

    Lengths, affixes, spelling changes and paradigms stay as they were, so each copy is about as hard.
    """
    stems = [max(analysis.morphs, key=len) for analysis in analyses]
    starts = sorted({stem[:_TRADED] for stem in stems if len(stem) >= _TRADED})
    found = {analysis.word: analysis for analysis in analyses}
    for seed in range(100 + size // len(analyses) * 2):
        if len(found) >= size:
            return list(found.values())[:size]
        traded = dict(zip(starts, random.Random(seed).sample(starts, len(starts)), strict=True))
        for (word, morphs, *_), stem in zip(analyses, stems, strict=True):
            if (start := stem[:_TRADED]) in word and start in traded:
                word = word.replace(start, traded[start], 1)
                morphs = tuple(traded[start] + stem[_TRADED:] if each == stem else each for each in morphs)
                found.setdefault(word, Analysis(word, morphs))
    raise ValueError(f"{len(analyses)} words are too few to make {size} from.")


def more_words(words: Sequence[str], size: int) -> list[str]:
    return [analysis.word for analysis in enlarged([Analysis(word, (word,)) for word in words], size)]


def running_text(words: Sequence[str], tokens: int) -> list[str]:
    """Lines of `words` by Zipf's law, with capitals and punctuation."""
    shares = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    draw = functools.partial(random.Random(0).choices, words, cum_weights=shares, k=_LINE // 2)
    return [f"{' '.join(draw())}, {' '.join(draw())}.".capitalize() for _ in range(tokens // _LINE)]
