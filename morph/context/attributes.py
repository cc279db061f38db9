"""What features are made of: facts about a morph in its word, an option, a token and a translation.

Each is an array of small numbers or of hashes, in which zero means that there is none.
"""

import functools
import zlib
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from morph.context.candidates import BORROWED, Candidate
from morph.context.lattice import Line, Word
from morph.context.lexicon import Lexicon, lexical_stems, stems
from morph.data.analysis import UNKNOWN
from morph.data.spelling import letters_of, similarity

Column = Int[np.ndarray, "rows"]
Attributes = dict[str, Column]
Option = tuple[str, str]  # a morph and its gloss; or all the morphs of a word, with no gloss

NEAR = (-3, -2, -1, 1, 2, 3)  # the places of a token's neighbours
_OF_NEIGHBOUR = ("head", "word", "first", "last", "stem", "tag")
_OF_BORROWED = ("spare", "borrowed", "rarity", "known", "resemblance", "spare_capital", "distance")
_MIX = np.int64(0x2545F4914F6CDD1D)


def of_uses(words: Sequence[Word], lexicon: Lexicon) -> tuple[Column, Attributes]:
    """The candidate of each use of a morph, and its attributes. A word with no choice has none."""
    choosing = np.repeat([len(w.candidates) > 1 for w in words], [len(w.candidates) for w in words])
    pairs = [(word, c) for word in words if len(word.candidates) > 1 for c in word.candidates]
    size = _numbers([len(c.morphs) for _, c in pairs])
    owner = np.repeat(np.arange(len(pairs)), size)
    used = [pair for _, c in pairs for pair in zip(c.morphs, c.glosses, strict=True)]
    distinct = {pair: index for index, pair in enumerate(dict.fromkeys(used))}
    each = _numbers(list(map(distinct.__getitem__, used)))
    own = {
        "morph": hashes([morph for morph, _ in distinct])[each],
        "label": hashes([_label(*pair) for pair in distinct])[each],
        "tag": hashes([_tag(lexicon, *pair) for pair in distinct])[each],
    }
    starts, ends = np.diff(owner, prepend=-1), np.diff(owner, append=len(pairs))
    for name, column in list(own.items()):
        own[f"{name}_before"] = np.roll(column, 1) * (1 - starts)
        own[f"{name}_after"] = np.roll(column, -1) * (1 - ends)
    seen = _numbers([lexicon.tokens[word.plain] for word, _ in pairs])
    of_candidates = {
        "first": own["label"][starts > 0],
        "last": own["label"][ends > 0],
        "beginning": hashes([word.plain[:2] for word, _ in pairs]),
        "ending": hashes([word.plain[-2:] for word, _ in pairs]),
        "size": np.minimum(size, 4),
        "tokens": _band([c.tokens for _, c in pairs]),
        "word_tokens": _band(seen),
        "is_new": seen == 0,
    }
    own |= {name: column[owner] for name, column in of_candidates.items()}
    return np.flatnonzero(choosing)[owner], own | {
        "entry": paired(own["morph"], own["label"]),
        "place": starts + 2 * ends,
        "uses": _band([lexicon.morphs[morph] for morph, _ in distinct])[each],
        "length": _numbers([min(len(morph), 9) for morph, _ in distinct])[each],
    }


def _label(morph: str, gloss: str) -> str:
    """A morph is known by its gloss, or without one by itself."""
    return UNKNOWN if gloss in BORROWED else gloss or morph


def _tag(lexicon: Lexicon, morph: str, gloss: str) -> str:
    return entry.tag if lexicon.is_tagged and (entry := lexicon.entries.get((morph, gloss))) else ""


def of_options(options: Sequence[Option], lexicon: Lexicon) -> Attributes:
    label = hashes([gloss or morph for morph, gloss in options])
    uses = [lexicon.glosses[morph][gloss] if morph in lexicon.glosses else 0 for morph, gloss in options]
    return {"label": label, "entry": paired(hashes([m for m, _ in options]), label), "uses": _band(uses)}


def of_tokens(
    lines: Sequence[Line], words: Sequence[Word], word_of: Column, line_of: Column, lexicon: Lexicon
) -> Attributes:
    """A neighbour is known by its first candidate, so that each token's choice is its own."""
    strings = [string for word in words for string in _as_neighbour(word.plain, word.candidates[0], lexicon)]
    columns = hashes(strings).reshape(len(words), -1)[word_of].T
    within = {offset: _within(line_of, offset) for offset in NEAR}
    own = {
        f"{name}{offset:+}": np.roll(column, -offset) * within[offset]
        for name, column in zip(_OF_NEIGHBOUR, columns, strict=True)
        for offset in NEAR
    }
    for offset, part in ((-1, np.s_[:-1]), (1, np.s_[1:])):
        gaps = hashes([gap for line in lines for gap in line.gaps[part]])
        own[f"gap{offset:+}"] = paired(gaps, within[offset])
    return own | {"capital": _numbers([capital for line in lines for capital in line.capitals])}


def _as_neighbour(plain: str, best: Candidate, lexicon: Lexicon) -> tuple[str, ...]:
    pairs = list(zip(best.morphs, best.glosses, strict=True))
    stem = max(pairs, key=lambda pair: (bool(lexical_stems(pair[1])), len(pair[0])))
    return best.morphs[0], plain, _label(*pairs[0]), _label(*pairs[-1]), _label(*stem), _tag(lexicon, *stem)


def _within(line_of: Column, offset: int) -> Column:
    """1 for each token that has another so far from it in its line."""
    places = np.arange(len(line_of)) + offset
    return 1 * ((places >= 0) & (places < len(line_of)) & (np.roll(line_of, -offset) == line_of))


def of_translations(
    lines: Sequence[Line], options: Sequence[Option], option: Column, owner: Column, lexicon: Lexicon
) -> Attributes:
    """Whether the translation has a gloss's words; and of a borrowed word, how well it suits its morph.

    A row is an `option` of the token that is its `owner`.
    """
    sizes = [len(line.words) for line in lines]
    line_of, starts = np.repeat(np.arange(len(lines)), sizes)[owner], np.cumsum([0, *sizes]).tolist()
    found = [stems(line.translation) for line in lines]
    telling = np.array([gloss in BORROWED or bool(lexical_stems(gloss)) for _, gloss in options], bool)
    rows = np.flatnonzero(telling[option] & np.array(list(map(bool, found)))[line_of])
    table = np.zeros((len(option), 1 + len(_OF_BORROWED)), int)
    for row, index, token, n in np.stack([rows, option[rows], owner[rows], line_of[rows]], 1).tolist():
        morph, gloss = options[index]
        if word := lines[n].spare.get(gloss):
            table[row, 1:] = _of_borrowed(word, morph, token - starts[n], lines[n], lexicon)
        elif own := lexical_stems(gloss) if gloss not in BORROWED else None:
            table[row, 0] = 1 + (not own.isdisjoint(found[n])) + (own <= found[n])
    return dict(zip(("match", *_OF_BORROWED), table.T, strict=True))


def _of_borrowed(word: str, morph: str, place: int, line: Line, lexicon: Lexicon) -> tuple[float, ...]:
    at = next((i for i, each in enumerate(line.translation) if each.lower().startswith(word.lower())), 0)
    far = abs((at + 0.5) / len(line.translation) - (place + 0.5) / len(line.words))
    counts = (
        min(n, 31).bit_length() for n in (lexicon.translated.get(word.lower(), 0), lexicon.singles[word])
    )
    alike = similarity([letters_of(morph)], [letters_of(word)])
    return len(line.spare), 1, *counts, 4 * alike, word.istitle(), 5 * far


def hashes(strings: Sequence[str]) -> Column:
    return _numbers(list(map(_hash, strings)))


@functools.lru_cache(2**16)
def _hash(string: str) -> int:
    return zlib.crc32(string.encode(errors="replace"))


def paired(one: Column, other: Column) -> Column:
    return (one ^ (one >> 29)) * _MIX + other


def _band(counts: Sequence[int] | Column) -> Column:
    return np.minimum(np.frexp(_numbers(counts))[1], 7)


def _numbers(values: Sequence[int] | Column) -> Column:
    return np.array(values, np.int64)
