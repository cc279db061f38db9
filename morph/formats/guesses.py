"""The mark that stands beside a program's guess until a person deletes it.

A mark lists what was guessed, and then the confidence: `morphs,0.87` for a whole analysis, `gloss,0.90` for
the glosses under a person's morphs, and `gloss2,tag2,0.90` for the labels of the second morph alone.
On a line, each mark follows its word: `walked[morphs,0.87] the#2[gloss,0.99]`, for the second "the".
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from morph.data.analysis import Analysis
from morph.data.document import Token
from morph.data.spelling import letters_of

NAME = "guess"  # of the line or tier of marks
NO_LABEL = "***"  # keeps the place of a gloss or tag that nobody has given, as in Toolbox
LABELS = {"gloss": "glosses", "tag": "tags"}  # the field of an analysis for each kind of label

_WHOLE = "morphs"
_LABEL = re.compile(r"(?:gloss|tag)\d*")
_CONFIDENCE = re.compile(r"0\.\d+|1\.0+")
_ON_LINE = re.compile(r"(.+?)(?:#(\d{1,6}))?(?:\[([^\[\]]*)\])?")

Key = tuple[str, int]  # a word's letters, and how many times they have come in its line


def labels(analysis: Analysis | None, kind: str, size: int) -> tuple[str, ...]:
    """The gloss or tag of each of `size` morphs, which is empty where `analysis` has none."""
    found = getattr(analysis, LABELS[kind], ())
    return found if len(found) == size else ("",) * size


def guessed(token: Token, kind: str) -> tuple[str, ...]:
    """The guessed gloss or tag of each morph; empty where a person gave one."""
    size = len(analysis.morphs) if (analysis := token.analysis or token.guess) else 0
    given, proposed = (labels(each, kind, size) for each in (token.analysis, token.guess))
    return tuple("" if own else label for own, label in zip(given, proposed, strict=True))


def shown(token: Token) -> Analysis | None:
    """All that a person gave, with the guess in its gaps."""
    if not (token.analysis and token.guess and mark_of(token)):
        return token.analysis or token.guess
    size = len(token.analysis.morphs)
    glosses, tags = (
        _if_any(tuple(map(max, labels(token.analysis, kind, size), guessed(token, kind)))) for kind in LABELS
    )
    return token.analysis._replace(glosses=glosses, tags=tags, confidence=token.guess.confidence)


def without(token: Token, kinds: Sequence[str]) -> Token:
    """`token` with no guess at these `kinds` of label, for which a file has no place."""
    emptied: dict = {LABELS[kind]: () for kind in kinds}
    return token._replace(guess=token.guess._replace(**emptied)) if token.guess else token


def mark_of(token: Token) -> str:
    """Empty if nothing about `token` is a guess."""
    if not token.guess:
        return ""
    parts = [] if token.analysis else [_WHOLE]
    for kind in LABELS if token.analysis else ():
        found = guessed(token, kind)
        parts += [kind] if all(found) else [f"{kind}{n}" for n, label in enumerate(found, 1) if label]
    if parts and token.guess.confidence is not None:
        parts.append(f"{token.guess.confidence:.2f}")
    return ",".join(parts)


def named(mark: str, kind: str, size: int) -> list[bool]:
    """For each of `size` morphs, whether `mark` says that its gloss or tag is a guess."""
    parts = mark.split(",")
    return [kind in parts or f"{kind}{n}" in parts for n in range(1, size + 1)]


def is_whole(mark: str) -> bool:
    """Whether `mark` covers the morphs too. So does any that is not understood."""
    parts = [part for part in mark.split(",") if not _CONFIDENCE.fullmatch(part)]
    return not parts or not all(map(_LABEL.fullmatch, parts))


def confidence_in(mark: str) -> float | None:
    return next(map(float, filter(_CONFIDENCE.fullmatch, mark.split(","))), None)


def marked(token: Token, mark: str) -> Token:
    """Moves what `mark` names from the analysis of `token` to its guess."""
    if not (analysis := token.analysis):
        return token
    token = token._replace(guess=analysis._replace(confidence=confidence_in(mark)))
    if is_whole(mark):
        return token._replace(analysis=None, gloss="", tag="", locked=False)
    size = len(analysis.morphs)
    token = token._replace(locked=token.locked and not all(named(mark, "gloss", size)))
    for kind, field in LABELS.items():
        if any(flags := named(mark, kind, size)):
            kept = (
                "" if flag else own for flag, own in zip(flags, labels(analysis, kind, size), strict=True)
            )
            per_morph: dict = {field: _if_any(tuple(kept))}
            of_word: dict = {kind: ""}
            analysis, token = analysis._replace(**per_morph), token._replace(**of_word)
    return token._replace(analysis=analysis)


def _if_any(found: tuple[str, ...]) -> tuple[str, ...]:
    return found if any(found) else ()


def line_of(words: Sequence[str], marks: Sequence[str]) -> str:
    """The line of `marks`, given one for each of the `words`."""
    return " ".join(
        f"{'_'.join(word.split())}{f'#{count}' * (count > 1 or '#' in word)}[{''.join(mark.split())}]"
        for word, (letters, count), mark in zip(words, _keys(words), marks, strict=True)
        if mark and letters
    )


def marks_on(line: str, words: Sequence[str]) -> list[str] | None:
    """The mark of each of the `words`, or "" for none. None if `line` marks a word that is not among them."""
    found = filter(None, map(_ON_LINE.fullmatch, line.split()))
    marks = {(letters_of(each[1]), int(each[2] or 1)): each[3] or _WHOLE for each in found}
    own = [marks.pop(key, "") for key in _keys(words)]
    return None if marks else own


def places(words: Sequence[str], tokens: Sequence[Token]) -> list[int | None]:
    """Which of `tokens` each of the `words` is. These are as written, with punctuation and numbers."""
    indices = {key: index for index, key in enumerate(_keys([token.word for token in tokens]))}
    return list(map(indices.get, _keys(words)))


def _keys(words: Sequence[str]) -> Iterator[Key]:
    """These outlast most edits to a line, as the places of its words would not."""
    counts: Counter[str] = Counter()
    for letters in map(letters_of, words):
        counts[letters] += 1
        yield letters, counts[letters]
