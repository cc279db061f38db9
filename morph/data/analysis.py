"""A word with its morphemes, and a corpus of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from morph.data.document import Sentence

UNKNOWN = "???"  # the guess at the gloss of a morph that training never showed
ROLES = ("stem", "prefix", "suffix", "proclitic", "enclitic", "infix", "reduplicant")


class Analysis(NamedTuple):
    word: str
    morphs: tuple[str, ...]  # bare: `la`, whether it was written `la-`, `-la` or `=la`
    confidence: float | None = None  # the model's probability that this analysis is right
    roles: tuple[str, ...] = ()  # one of ROLES for each morph, where they are known
    alternatives: tuple[tuple[str, ...], ...] = ()  # in gold data, other analyses that are right too
    scores: Mapping[str, float] | None = None  # a supervised model's components, before weighting
    boundaries: tuple[float, ...] = ()  # an induced model's chance of a cut after each letter but the last
    # Between each two morphs, as in `la-stem=ka`. Empty where the roles say it, or all are the plain divider.
    marks: tuple[str, ...] = ()
    glosses: tuple[str, ...] = ()  # like the next two, one for each morph, where the file has them
    tags: tuple[str, ...] = ()  # parts of speech, or other labels
    homographs: tuple[str, ...] = ()  # the numbers that tell like-spelled entries of a lexicon apart


def respelled(analysis: Analysis, morphs: Sequence[str]) -> Analysis:
    """`analysis` with these spellings of its morphs. An empty one goes, with its role and its mark."""
    roles = tuple(role for role, morph in zip(analysis.roles, morphs, strict=False) if morph)
    marks = [mark for mark, morph in zip(("", *analysis.marks), morphs, strict=False) if morph][1:]
    return analysis._replace(morphs=tuple(filter(None, morphs)), roles=roles, marks=tuple(marks))


@dataclass(frozen=True, repr=False)
class Corpus(Sequence[Analysis]):
    """A view of documents' tokens, with words composed. As a sequence, the analysed ones in order."""

    analyses: Sequence[Analysis] = ()
    unanalysed: Mapping[str, int] = field(default_factory=dict)  # other words, with their counts
    source: str = "the data"  # its name in messages
    format: str = ""
    sentences: Sequence[Analysis] = ()  # of a table of sentences, each row whole, with its punctuation
    texts: Sequence["Sentence"] = ()  # the sentences that have analyses, as they were written
    casefolded: bool = False  # whether its words have lost their ß and ς, as wordfreq's have

    @property
    def words(self) -> Counter[str]:
        """Every word, analysed or not, with its count."""
        return Counter(analysis.word for analysis in self.analyses) + Counter(self.unanalysed)

    def __getitem__(self, index: Any) -> Any:
        return self.analyses[index]

    def __iter__(self) -> Iterator[Analysis]:
        return iter(self.analyses)

    def __len__(self) -> int:
        return len(self.analyses)

    def __repr__(self) -> str:
        return f"Corpus({self.source}: {len(self)} analysed tokens, {len(self.unanalysed)} other words)"


Words = Corpus | Iterable[Analysis] | Iterable[str] | Mapping[str, int]


def as_corpus(items: Words) -> Corpus:
    """Takes analyses, (word, morphs) pairs, bare words or words with counts."""
    if isinstance(items, Corpus):
        return items
    if isinstance(items, str):
        raise TypeError(f"expected a list, not the string {items!r}; morph.read reads a file.")
    if isinstance(items, Mapping):
        return Corpus(unanalysed=items)
    listed: list[Any] = list(items)
    analyses = [_analysis(*item) for item in listed if not isinstance(item, str)]
    return Corpus(analyses, Counter(item for item in listed if isinstance(item, str)))


def _analysis(word: str, morphs: str | Iterable[str], *rest: Any) -> Analysis:
    return Analysis(word, tuple(morphs.split() if isinstance(morphs, str) else morphs), *rest)
