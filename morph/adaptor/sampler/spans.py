"""Gives substrings ids on the host, so that the device finds a span's tables by one look-up.

A trie is a sorted array of keys, `parent id * radix + last letter`; a substring's id is its place, plus one.
Id 0 is for every other string. In a corpus those are the ones that occur once, so that no table with such
a yield can have a second customer.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Int

from morph.adaptor.grammar.rules import BEGIN, END
from morph.adaptor.padding import padded
from morph.data.alphabet import UNKNOWN, Alphabet
from morph.data.batches import ranges


class Text(NamedTuple):
    """Strings, as places in one array of letters. `of` and `joined` lay them end to end."""

    letters: Int[np.ndarray, "positions"]
    start: Int[np.ndarray, "strings"]
    length: Int[np.ndarray, "strings"]

    @classmethod
    def of(cls, strings: Sequence[Sequence[str]], alphabet: Alphabet, *, edges: bool = False) -> "Text":
        """`strings`, by their letters' ids in `alphabet`; with `edges`, each between BEGIN and END."""
        length = np.fromiter(map(len, strings), np.int32, len(strings))
        ids, stop = _ids(strings, alphabet), np.cumsum(length)
        if edges:
            around = np.tile([alphabet.ids[BEGIN], alphabet.ids[END]], len(length))
            ids, length = np.insert(ids, np.column_stack([stop - length, stop]).ravel(), around), length + 2
        return cls(ids, np.cumsum(length, dtype=np.int32) - length, length)

    @classmethod
    def joined(cls, texts: Sequence["Text"]) -> "Text":
        """The strings of all of `texts`, in order."""
        letters = [text.letters[text.positions()] for text in texts]
        length = np.concatenate([text.length for text in texts])
        return cls(np.concatenate(letters), np.cumsum(length) - length, length)

    def positions(self) -> Int[np.ndarray, "letters"]:
        """The place of each letter of each string."""
        return ranges(self.start, self.length)

    def tails(self) -> "Text":
        """The rest of its string, from each position."""
        start = np.arange(len(self.letters), dtype=np.int32)
        return Text(self.letters, start, np.repeat(self.start + self.length, self.length) - start)


def _ids(strings: Sequence[Any], alphabet: Alphabet) -> Int[np.ndarray, "letters"]:
    """Of all the letters of `strings`. If each is a `str`, no Python runs for a letter."""
    if set(map(type, strings)) != {str}:
        ids = map(alphabet.ids.get, itertools.chain.from_iterable(strings), itertools.repeat(UNKNOWN))
        return np.fromiter(ids, np.int32)
    known = {ord(symbol): id_ for symbol, id_ in alphabet.ids.items() if len(symbol) == 1}
    by_code = np.full(max(known, default=0) + 2, UNKNOWN, np.int32)  # the last stands for all higher ones
    by_code[list(known)] = list(known.values())
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
    return by_code.take(codes, mode="clip")


class Spans(NamedTuple):
    """The ids of the known substrings that start at each position, shortest first."""

    ids: Int[ArrayLike, "spans"]
    first: Int[ArrayLike, "positions+1"]  # where each position's ids begin

    def padded(self, positions: int, spans: int) -> "Spans":
        """The same, with room for `positions` positions and `spans` ids."""
        return Spans(padded(self.ids, spans), padded(self.first, positions + 1, np.asarray(self.first)[-1]))


class SubstringTrie(NamedTuple):
    keys: Int[np.ndarray, "substrings"]
    radix: int

    @classmethod
    def of(cls, text: Text, radix: int, least: int = 1) -> "SubstringTrie":
        """The prefixes that at least `least` strings of `text` have. Its letters are below `radix`."""
        levels = [np.zeros(0, np.int64)]
        start, length, node = text.start, text.length, np.zeros(len(text.start), np.int64)
        while len(start):
            extended = node * radix + text.letters[start]
            keys, which, counts = np.unique(extended, return_inverse=True, return_counts=True)
            common = counts >= least
            node = sum(map(len, levels)) + np.cumsum(common)[which]
            levels.append(keys[common])
            going = common[which] & (length > 1)
            start, length, node = start[going] + 1, length[going] - 1, node[going]
        return cls(np.concatenate(levels), radix)

    def prefixes(self, text: Text) -> Spans:
        """The ids of the prefixes of each string of `text`, as far as they are known."""
        levels: list[tuple[np.ndarray, np.ndarray]] = []
        known = np.zeros(len(text.start), np.int32)
        strings, node = np.arange(len(known), dtype=np.int32), np.zeros(len(known), np.int64)
        while len(strings):
            keys = node * self.radix + text.letters[text.start[strings] + len(levels)]
            place = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
            found = self.keys[place] == keys
            strings, node = strings[found], place[found] + 1
            levels.append((strings, node.astype(np.int32)))
            known[strings] += 1
            going = text.length[strings] > len(levels)
            strings, node = strings[going], node[going]
        first = np.concatenate([[0], np.cumsum(known)]).astype(np.int32)
        ids = np.zeros(first[-1], np.int32)
        for depth, (strings, node) in enumerate(levels):
            ids[first[strings] + depth] = node
        return Spans(ids, first)

    def ids(self, text: Text) -> Int[np.ndarray, "strings"]:
        """The id of each string of `text`, all of which are known."""
        ids, first = map(np.asarray, self.prefixes(text))
        return ids[first[1:] - 1]


def with_edges(spellings: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Each of `spellings`, between the letters that stand for a word's edges."""
    return [(BEGIN, *spelling, END) for spelling in spellings]
