"""A text that has no format of its own, as the glossed text of SIGMORPHON 2023."""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from morph.data.document import Sentence, Token
from morph.data.spelling import letters_of
from morph.formats import guesses
from morph.formats.writers import cells
from morph.formats.writers.cells import Column


def written(sentences: Sequence[Sentence]) -> str:
    return "\n".join(_record(_spaced(sentence)) for sentence in sentences if sentence.text.strip())


def _spaced(sentence: Sentence) -> Sentence:
    """With a space in `black/white`, since here only spaces divide words."""
    text, tokens = sentence.text, list(sentence.tokens)
    pairs = itertools.pairwise(token.start for token in tokens if token.start >= 0)
    cuts = [start for before, start in pairs if not any(map(str.isspace, text[before:start]))]
    parts = (text[start:end] for start, end in itertools.pairwise([0, *cuts, len(text)]))
    moved = [token._replace(start=token.start + bisect.bisect(cuts, token.start)) for token in tokens]
    return sentence._replace(text=" ".join(parts), tokens=moved)


def _record(sentence: Sentence) -> str:
    columns, tokens = [], []
    for word, token in _items(sentence):
        analysis = guesses.shown(token) if token else None
        found = cells.cells_of(analysis._replace(tags=()), cells.JOINED) if analysis else []
        columns.append(Column(word, [cell._replace(morph="_".join(cell.morph.split())) for cell in found]))
        tokens += [guesses.without(token, ["tag"])] if token else []
    columns = cells.with_placeholders(columns, tokens, padded=False)
    morphs, glosses = (" ".join(cells.items_of(columns, tier)) for tier in ("morphs", "gloss"))
    marks = guesses.line_of([token.word for token in tokens], list(map(guesses.mark_of, tokens)))
    lines = {"t": sentence.text, "m": morphs, "g": glosses, guesses.NAME: marks, "l": sentence.translation}
    kept = (" ".join([f"\\{m}", *text.split()]) for m, text in lines.items() if text or m in ("g", "l"))
    return "".join(f"{line}\n" for line in kept)


def _items(sentence: Sentence) -> Iterator[tuple[str, Token | None]]:
    """What stands between each two spaces, with its token, named as it will be read: `a#2` for `a`."""
    tokens, end = [token for token in reversed(sentence.tokens) if token.start >= 0], 0
    for word in sentence.text.split():
        end = sentence.text.index(word, end) + len(word)
        token = tokens.pop() if tokens and tokens[-1].start < end else None
        if token and letters_of(word) != letters_of(token.word):
            token = token._replace(word=word)
        yield word, token
