"""Sentences with the candidates of each of their tokens."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from morph.context.candidates import BORROWED, Candidate
from morph.context.lexicon import Lexicon, lexical_stems, stems, words_of
from morph.data.document import Sentence

# What is chosen, and so what a confidence speaks of: the morphs, the glosses of given morphs, or both.
Task = Literal["morphs", "glosses", "both"]
TASKS: tuple[Task, ...] = get_args(Task)

_COMMON = 0.004  # a word with this share of the translations says nothing of a new morph


class Word(NamedTuple):
    """A word in plain form with its candidates, best first. Its tokens share them."""

    plain: str
    candidates: Sequence[Candidate]
    task: Task = "both"


class Line(NamedTuple):
    """A sentence, as the features see it."""

    words: Sequence[Word]
    capitals: Sequence[bool]
    gaps: Sequence[str]  # the punctuation before each word, and after the last
    translation: Sequence[str]  # its words
    spare: Mapping[str, str]  # the gloss that each of BORROWED stands for here

    @classmethod
    def of(cls, sentence: Sentence, words: Sequence[Word], lexicon: Lexicon) -> "Line":
        """`words` are those of the tokens of `sentence`."""
        gaps, end = [], 0
        for token in sentence.tokens:
            gaps.append(sentence.text[end : max(token.start, end)].strip()[:1])
            end = end if token.start < 0 else token.start + len(token.word)
        translation = words_of(sentence.translation[:2000])
        capitals = [token.word[:1].isupper() for token in sentence.tokens]
        spare = _spare(words, translation, lexicon) if translation else {}
        return cls(words, capitals, [*gaps, sentence.text[end:].strip()[:1]], translation, spare)

    def glosses(self, candidate: Candidate) -> tuple[str, ...]:
        """With the translation's words in place of their stand-ins."""
        return tuple(map(self.spare.get, candidate.glosses, candidate.glosses))


def _spare(words: Sequence[Word], translation: Sequence[str], lexicon: Lexicon) -> dict[str, str]:
    """The rarest words of the translation that no likely gloss accounts for."""
    if not any(candidate.borrows for word in words for candidate in word.candidates[:8]):
        return {}
    used = {
        stem for word in words for c in word.candidates[:3] for g in c.glosses for stem in lexical_stems(g)
    }
    counts = {
        word: lexicon.translated.get(word.lower(), 0) for word in translation if not stems([word]) & used
    }
    rare = sorted(
        (word for word in counts if counts[word] <= 3 + _COMMON * lexicon.translated_size),
        key=counts.__getitem__,
    )
    named = (word.lower() if word == translation[0] else word for word in rare)
    return dict(zip(BORROWED, dict.fromkeys(map(lexicon.as_gloss, named)), strict=False))
