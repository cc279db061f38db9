"""Describes each candidate by hashed conjunctions of attributes, in three groups that can be turned off.

Those of a word alone are found once for all its tokens. The others belong to an *option*: a morph with a
gloss, or a whole analysis, that some candidates of a token have and others lack.
"""

import itertools
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.context.candidates import BORROWED, MEASURES, Candidate
from morph.context.lattice import Line, Word
from morph.context.lexicon import Lexicon, lexical_stems, stems
from morph.data.analysis import UNKNOWN
from morph.data.spelling import letters_of, similarity
from morph.supervised.tagger.hashing import Hashes, Strings, paired

Templates = Mapping[str, Sequence[str]]  # by group; each is the names of some attributes
Attributes = dict[str, Int[np.ndarray, "rows"]]

TEMPLATES = {
    "word": [
        "entry place", "label place", "label label_before", "label morph_before", "label morph_after",
        "entry morph_before", "entry morph_after", "label label_before label_after", "label first",
        "label last", "label tag_before", "label tag_after", "tag tag_before", "entry ending",
        "entry beginning", "uses place size", "uses length place is_new", "uses is_new morph_after",
        "tokens word_tokens place",
    ],
    "neighbours": [
        "entry word-1", "entry word+1", "label word-1", "label word+1", "label last-1", "label last+1",
        "label first-1", "label first+1", "label tag-1", "label tag+1", "label last-2", "label last+2",
        "label gap-1", "label gap+1", "label capital gap-1", "label last-1 last+1", "label near",
        "entry head-1", "entry head+1", "entry first-1", "entry first+1", "entry last-1", "entry gap-1",
        "entry stem-1", "entry stem+1",
    ],
    "translation": [
        "match uses", "match label", "label translated", "label spare", "borrowed rarity", "borrowed known",
        "borrowed resemblance", "borrowed capital spare_capital", "borrowed distance",
    ],
}  # fmt: skip
_NEAR = 3  # words on each side
_MOST_TRANSLATED = 40


class Indicators(NamedTuple):
    """A sparse matrix of ones."""

    rows: Int[np.ndarray, "entries"]
    keys: Int[np.ndarray, "entries"]  # hashes of conjunctions, or their places among a model's weights


class Features(NamedTuple):
    """Of the candidates of some tokens. A *choice* is a candidate of a token."""

    measures: Float[np.ndarray, "candidates measures"]
    word: Indicators  # of candidates
    neighbours: Indicators  # of options
    translation: Indicators
    line: Int[np.ndarray, "options"]
    takes: Indicators  # the options of each choice
    candidate: Int[np.ndarray, "choices"]
    token: Int[np.ndarray, "choices"]  # in ascending order, counted through the lines


def describe(lines: Sequence[Line], lexicon: Lexicon, templates: Templates) -> Features:
    """The features that `templates` name, for every candidate of every token of `lines`."""
    tokens = [word for line in lines for word in line.words]
    words = list({id(word): word for word in tokens}.values())
    place = {id(word): index for index, word in enumerate(words)}
    word_of = np.array([place[id(word)] for word in tokens], int)
    sizes = np.array([len(word.candidates) for word in words], int)
    token, candidate = _ranges(_starts(sizes)[word_of], sizes[word_of])
    measures = np.array([c.measures for word in words for c in word.candidates], np.float32)

    options, takes = zip(*map(_options, words), strict=True)
    counts = np.array(list(map(len, options)), int)
    owner, option = _ranges(_starts(counts)[word_of], counts[word_of])
    taken = [each for word in takes for each in word]
    lengths = np.array(list(map(len, taken)), int)
    choice, within = _ranges(_starts(lengths)[candidate], lengths[candidate])
    chosen = _starts(counts[word_of])[token[choice]] + np.fromiter(itertools.chain(*taken), int)[within]

    flat = [each for word in options for each in word]
    line_of = np.repeat(np.arange(len(lines)), [len(line.words) for line in lines])
    own = {name: column[option] for name, column in _of_options(flat, lexicon).items()}
    own |= {
        name: column[owner] for name, column in _of_tokens(lines, words, word_of, line_of, lexicon).items()
    }
    own |= _of_translations(lines, [flat[i] for i in option.tolist()], owner, line_of, lexicon)
    translated = [list(dict.fromkeys(map(str.lower, line.translation)))[:_MOST_TRANSLATED] for line in lines]
    lengths = np.array(list(map(len, translated)), int)
    rows, which = _ranges(_starts(lengths)[line_of[owner]], lengths[line_of[owner]])
    bags = {"translated": (rows, _hashes([word for each in translated for word in each])[which])}
    near = [own[f"stem{offset:+}"] for offset in range(-_NEAR, _NEAR + 1) if offset]
    bags["near"] = np.tile(np.arange(len(option)), len(near)), np.concatenate(near)
    uses, of_uses = _of_uses(words, lexicon)
    alone = _indicators(templates["word"], of_uses, {})
    return Features(
        measures.reshape(-1, len(MEASURES)),
        alone._replace(rows=uses[alone.rows]),
        _indicators(templates["neighbours"], own, bags),
        _indicators(templates["translation"], own, bags, lengths[line_of[owner]] > 0),
        line_of[owner],
        Indicators(choice, chosen),
        candidate,
        token,
    )


def _options(word: Word) -> tuple[list[tuple[str, str]], list[list[int]]]:
    """The (morph, gloss) pairs that tell the candidates apart, and which of them each has."""
    each = [
        {*zip(c.morphs, c.glosses, strict=True), (" ".join(("", *c.morphs)), "")} for c in word.candidates
    ]
    options = sorted(set.union(*each) - set.intersection(*each))
    place = {option: index for index, option in enumerate(options)}
    return options, [[place[option] for option in own if option in place] for own in each]


def _of_uses(words: Sequence[Word], lexicon: Lexicon) -> tuple[Int[np.ndarray, "uses"], Attributes]:
    """The candidate of each use of a morph, and its attributes. A word with no choice has none."""
    strings, numbers, owners = [], [], []
    candidates = ((word, candidate) for word in words for candidate in word.candidates)
    for index, (word, c) in enumerate(candidates):
        seen = sum(lexicon.by_word.get(word.plain, {}).values()) if len(word.candidates) > 1 else -1
        labels = _labels(c)
        for i, (morph, gloss) in enumerate(zip(c.morphs, c.glosses, strict=True) if seen >= 0 else ()):
            owners.append(index)
            strings += (
                morph,
                labels[i],
                _tag(lexicon, morph, gloss),
                labels[0],
                labels[-1],
                word.plain[:2],
                word.plain[-2:],
            )
            numbers += (
                i == 0,
                i == len(labels) - 1,
                lexicon.morphs.get(morph, 0),
                len(morph),
                len(labels),
                c.tokens,
                seen,
            )
    morph_, label, tag, first, last, beginning, ending = _hashes(strings).reshape(-1, 7).T
    starts, ends, uses, length, size, tokens, word_tokens = np.array(numbers, int).reshape(-1, 7).T
    own = {"morph": morph_, "label": label, "tag": tag}
    own |= {f"{name}_before": np.roll(own[name], 1) * (1 - starts) for name in ("morph", "label", "tag")}
    own |= {f"{name}_after": np.roll(own[name], -1) * (1 - ends) for name in ("morph", "label", "tag")}
    return np.array(owners, int), own | {
        "entry": paired(morph_, label),
        "first": first,
        "last": last,
        "beginning": beginning,
        "ending": ending,
        "place": starts + 2 * ends,
        "uses": _band(uses),
        "length": np.minimum(length, 9),
        "size": np.minimum(size, 4),
        "tokens": _band(tokens),
        "word_tokens": _band(word_tokens),
        "is_new": word_tokens == 0,
    }


def _labels(candidate: Candidate) -> list[str]:
    """A morph is known by its gloss, or without one by itself."""
    return [
        UNKNOWN if g in BORROWED else g or m for m, g in zip(candidate.morphs, candidate.glosses, strict=True)
    ]


def _tag(lexicon: Lexicon, morph: str, gloss: str) -> str:
    return entry.tag if (entry := lexicon.entries.get((morph, gloss))) else ""


def _of_options(options: Sequence[tuple[str, str]], lexicon: Lexicon) -> Attributes:
    label = _hashes([gloss or morph for morph, gloss in options])
    uses = np.array([lexicon.glosses.get(morph, {}).get(gloss, 0) for morph, gloss in options], int)
    return {
        "label": label,
        "entry": paired(_hashes([morph for morph, _ in options]), label),
        "uses": _band(uses),
    }


def _of_tokens(
    lines: Sequence[Line], words: Sequence[Word], word_of: np.ndarray, line_of: np.ndarray, lexicon: Lexicon
) -> Attributes:
    """A neighbour is known by its first candidate, so that each token's choice is its own."""
    strings = []
    for word in words:
        best = word.candidates[0]
        labels, stem = (
            _labels(best),
            max(
                range(len(best.morphs)),
                key=lambda i: (bool(lexical_stems(best.glosses[i])), len(best.morphs[i])),
            ),
        )
        strings += (
            best.morphs[0],
            word.plain,
            labels[0],
            labels[-1],
            labels[stem],
            _tag(lexicon, best.morphs[stem], best.glosses[stem]),
        )
    columns = dict(
        zip(
            ("head", "word", "first", "last", "stem", "tag"),
            _hashes(strings).reshape(-1, 6)[word_of].T,
            strict=True,
        )
    )
    own = {
        f"{name}{offset:+}": np.roll(column, -offset) * _within(line_of, offset)
        for name, column in columns.items()
        for offset in range(-_NEAR, _NEAR + 1)
        if offset and (name == "stem" or abs(offset) <= 1 + (name == "last"))
    }
    before, after = (
        _hashes([gap for line in lines for gap in line.gaps[part]]) for part in (np.s_[:-1], np.s_[1:])
    )
    capital = np.array([capital for line in lines for capital in line.capitals], int)
    gaps = {"gap-1": paired(before, _within(line_of, -1)), "gap+1": paired(after, _within(line_of, 1))}
    return own | gaps | {"capital": capital}


def _within(line_of: np.ndarray, offset: int) -> Int[np.ndarray, "tokens"]:
    """1 for each token that has another so far from it in its line."""
    places = np.arange(len(line_of)) + offset
    return ((places >= 0) & (places < len(line_of)) & (np.roll(line_of, -offset) == line_of)).astype(int)


def _of_translations(
    lines: Sequence[Line],
    options: Sequence[tuple[str, str]],
    owner: np.ndarray,
    line_of: np.ndarray,
    lexicon: Lexicon,
) -> Attributes:
    """Whether the translation has a gloss's words; and of a borrowed word, how well it suits its morph."""
    found, starts = (
        [stems(line.translation) for line in lines],
        _starts(np.array([len(line.words) for line in lines], int)),
    )
    names = ("match", "spare", "borrowed", "rarity", "known", "resemblance", "spare_capital", "distance")
    table = np.zeros((len(options), len(names)), int)
    rows = zip(options, owner.tolist(), line_of[owner].tolist(), strict=True)
    for row, ((morph, gloss), token, number) in enumerate(rows):
        line = lines[number]
        if word := line.spare.get(gloss):
            at = next(i for i, each in enumerate(line.translation) if each.lower().startswith(word.lower()))
            far = abs((at + 0.5) / len(line.translation) - (token - starts[number] + 0.5) / len(line.words))
            counts = lexicon.translated.get(word.lower(), 0), lexicon.singles.get(word, 0)
            alike = similarity([letters_of(morph)], [letters_of(word)])
            table[row, 1:] = (
                len(line.spare),
                1,
                *(min(n, 31).bit_length() for n in counts),
                4 * alike,
                word.istitle(),
                5 * far,
            )
        elif own := lexical_stems(gloss):
            table[row, 0] = 1 + (not own.isdisjoint(found[number])) + (own <= found[number])
    return dict(zip(names, table.T, strict=True))


def _indicators(
    templates: Sequence[str],
    own: Attributes,
    bags: Mapping[str, tuple[np.ndarray, Hashes]],
    wanted: np.ndarray | None = None,
) -> Indicators:
    """A template may name one of the `bags`, of which a row has many values. Only `wanted` rows get any."""
    size, parts = len(own["label"]), [(np.zeros(0, np.int32), np.zeros(0, np.int64))]
    for template in templates:
        names = template.split()
        rows, bag = next((bags[name] for name in names if name in bags), (np.arange(size), None))
        keys = np.array([zlib.crc32(template.encode())], np.int64)
        for name in names:
            keys = paired(keys, bag if name in bags else own[name][rows].astype(np.int64))
        kept = (own[names[0]][rows] != 0) | (names[0] not in ("borrowed", "match"))
        kept &= True if wanted is None else wanted[rows]
        parts.append((rows[kept].astype(np.int32), keys[kept]))
    return Indicators(*map(np.concatenate, zip(*parts, strict=True)))


def _hashes(strings: Sequence[str]) -> Hashes:
    distinct = {string: index for index, string in enumerate(dict.fromkeys(strings))}
    return Strings.of(list(distinct)).whole()[
        np.fromiter(map(distinct.__getitem__, strings), int, len(strings))
    ]


def _band(counts: Int[np.ndarray, "rows"]) -> Int[np.ndarray, "rows"]:
    return np.minimum(np.frexp(counts)[1], 7)


def _starts(sizes: Int[np.ndarray, "groups"]) -> Int[np.ndarray, "groups"]:
    return np.cumsum(sizes) - sizes


def _ranges(
    starts: np.ndarray, sizes: np.ndarray
) -> tuple[Int[np.ndarray, "items"], Int[np.ndarray, "items"]]:
    """For ranges laid end to end: the range of each item, and the item."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - _starts(sizes))[owner]
