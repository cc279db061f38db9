"""Describes each candidate by hashed conjunctions of attributes, in three groups that can be turned off.

Those of a word alone are found once for all its tokens. The others belong to an *option*: a morph with a
gloss, or a whole analysis, that some candidates of a token have and others lack.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.context import attributes
from morph.context.attributes import NEAR, Attributes, Column, Option, hashes, paired
from morph.context.candidates import MEASURES
from morph.context.lattice import Line, Word
from morph.context.lexicon import Lexicon

Templates = Mapping[str, Sequence[str]]  # by group; each is the names of some attributes

TEMPLATES: dict[str, Sequence[str]] = {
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
        "entry stem-1", "entry stem+1", "entry heads", "entry word-1 word+1", "entry first-1 first+1",
        "entry head-1 head+1", "label first-2", "label first+2", "label first-1 first-2",
    ],
    "translation": [
        "match uses", "match label", "label translated", "label spare", "borrowed rarity", "borrowed known",
        "borrowed resemblance", "borrowed capital spare_capital", "borrowed distance",
    ],
}  # fmt: skip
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
    own = {name: column[option] for name, column in attributes.of_options(flat, lexicon).items()}
    of_tokens = attributes.of_tokens(lines, words, word_of, line_of, lexicon)
    named = {name for group in templates.values() for template in group for name in template.split()}
    own |= {name: column[owner] for name, column in of_tokens.items() if name in named}
    own |= attributes.of_translations(lines, flat, option, owner, lexicon)
    translated = [list(dict.fromkeys(map(str.lower, line.translation)))[:_MOST_TRANSLATED] for line in lines]
    lengths = np.array(list(map(len, translated)), int)
    rows, which = _ranges(_starts(lengths)[line_of[owner]], lengths[line_of[owner]])
    bags = {"translated": (rows, hashes([word for each in translated for word in each])[which])}
    for bag, name in (("near", "stem"), ("heads", "head")):
        near = [of_tokens[f"{name}{offset:+}"][owner] for offset in NEAR if bag in named]
        bags[bag] = np.tile(np.arange(len(option)), len(near)), np.array(near, int).ravel()
    uses, of_uses = attributes.of_uses(words, lexicon)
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


def _options(word: Word) -> tuple[list[Option], list[list[int]]]:
    """The (morph, gloss) pairs that tell the candidates apart, and which of them each has."""
    each = [
        {*zip(c.morphs, c.glosses, strict=True), (" ".join(("", *c.morphs)), "")} for c in word.candidates
    ]
    for own, c in zip(each, word.candidates, strict=True):
        if c.tokens:  # a reading that training showed is an option as a whole
            own.add((" ".join(("", *c.morphs, "", *c.glosses)), ""))
    options = sorted(set.union(*each) - set.intersection(*each))
    place = {option: index for index, option in enumerate(options)}
    return options, [[place[option] for option in own if option in place] for own in each]


def _indicators(
    templates: Sequence[str],
    own: Attributes,
    bags: Mapping[str, tuple[Column, Column]],
    wanted: np.ndarray | None = None,
) -> Indicators:
    """A template may name one of the `bags`, of which a row has many values. Only `wanted` rows get any."""
    size, parts = len(own["label"]), [(np.zeros(0, np.int32), np.zeros(0, np.int64))]
    for template in templates:
        names = template.split()
        rows = next((bags[name][0] for name in names if name in bags), np.arange(size))
        keys = hashes([template])
        for name in names:
            keys = paired(keys, bags[name][1] if name in bags else own[name][rows])
        kept = (own[names[0]][rows] != 0) | (names[0] not in ("borrowed", "match"))
        kept &= True if wanted is None else wanted[rows]
        parts.append((rows[kept].astype(np.int32), keys[kept]))
    return Indicators(*map(np.concatenate, zip(*parts, strict=True)))


def _starts(sizes: Int[np.ndarray, "groups"]) -> Int[np.ndarray, "groups"]:
    return np.cumsum(sizes) - sizes


def _ranges(
    starts: np.ndarray, sizes: np.ndarray
) -> tuple[Int[np.ndarray, "items"], Int[np.ndarray, "items"]]:
    """For ranges laid end to end: the range of each item, and the item."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - _starts(sizes))[owner]
