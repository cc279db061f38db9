"""A text that has no format of its own, as the glossed text of SIGMORPHON 2023."""

from collections.abc import Iterator, Sequence

from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.data.spelling import letters_of
from morph.formats import guesses
from morph.formats.writers import cells
from morph.formats.writers.cells import Column


def written(sentences: Sequence[Sentence]) -> str:
    return "\n".join(_record(sentence) for sentence in sentences if sentence.text.strip())


def _record(sentence: Sentence) -> str:
    columns, tokens = [], []
    for word, own in _items(sentence):
        token = _merged(word, own) if own else None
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


def _items(sentence: Sentence) -> Iterator[tuple[str, list[Token]]]:
    """What stands between each two spaces, with the tokens that start in it."""
    tokens, end = [token for token in reversed(sentence.tokens) if token.start >= 0], 0
    for word in sentence.text.split():
        end, own = sentence.text.index(word, end) + len(word), []
        while tokens and tokens[-1].start < end:
            own.append(tokens.pop())
        yield word, own


def _merged(word: str, tokens: Sequence[Token]) -> Token:
    """One token for those that no space divides, as in `black/white`. It is a guess if any of them is."""
    if len(tokens) == 1 and letters_of(word) == letters_of(tokens[0].word):
        return tokens[0]
    found = [analysis for token in tokens if (analysis := guesses.shown(token))]
    if len(found) < len(tokens):
        return Token(word)
    morphs = tuple(morph for each in found for morph in each.morphs)
    glosses = tuple(label for each in found for label in guesses.labels(each, "gloss", len(each.morphs)))
    confidence = min((each.confidence for each in found if each.confidence is not None), default=None)
    analysis = Analysis(word, morphs, confidence, glosses=glosses)
    return Token(word, guess=analysis) if any(map(guesses.mark_of, tokens)) else Token(word, analysis)
