"""All that stays fixed while a chain runs: a grammar and a word list, as arrays."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import ArrayLike, Int

from morph import devices
from morph.adaptor.grammar.automaton import Automaton, Emission, compile_grammar, levels_of
from morph.adaptor.grammar.rules import BEGIN, END, Grammar
from morph.adaptor.padding import padded, size_class
from morph.adaptor.sampler.spans import Spans, SubstringTrie, Text, with_edges
from morph.adaptor.sampler.tiling import Tiling
from morph.data.alphabet import Alphabet, letters
from morph.errors import UserError

FREE, CUT, UNCUT = range(3)


@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True)
class Sizes:
    block: int  # words or tables that are resampled at once
    width: int  # no word is longer, edges included
    substrings: int
    tiling: Tiling


class Lexicon(NamedTuple):
    """The rules that are strings of terminals, once for each node that emits them."""

    substring: Int[ArrayLike, "entries"]
    node: Int[ArrayLike, "entries"]
    rule: Int[ArrayLike, "entries"]


class Annotations(NamedTuple):
    mark: Int[ArrayLike, "positions"]  # FREE, CUT or UNCUT, before each letter
    room: Int[ArrayLike, "positions"]  # the letters from here to the next cut; 0 in a word with no analysis


class Problem(NamedTuple):
    automaton: Automaton
    lexicon: Lexicon
    level: Int[ArrayLike, "kinds"]  # the kinds of one level are resampled together
    spans: Spans
    start: Int[ArrayLike, "words"]  # the position of each word's first edge
    length: Int[ArrayLike, "words"]  # edges included; 0 for padding
    annotations: Annotations | None
    sizes: Sizes


class WordList:
    """Words, indexed once for any number of grammars."""

    def __init__(self, words: Sequence[str], grammars: Sequence[Grammar]) -> None:
        self.words = words
        spellings = with_edges([letters(word) for word in words])
        self.alphabet = Alphabet.of(spellings)
        self.text = Text.of(spellings, self.alphabet)
        # Listed twice, the letters and the grammars' strings have ids however rare they are.
        strings: list[tuple[str, ...]] = [(letter,) for letter in self.alphabet.symbols]
        strings += [rule.children for grammar in grammars for rule in grammar.rules]
        strings = [string for string in dict.fromkeys(strings) if self._can_spell(string)]
        tails = Text.of([*spellings, *strings, *strings], self.alphabet).tails()
        self._trie = SubstringTrie.of(tails, self.alphabet.size, least=2)
        self._spans = self._trie.prefixes(self.text.tails())

    def _can_spell(self, string: Sequence[str]) -> bool:
        return all(letter in self.alphabet.ids for letter in string)

    def compile(self, grammar: Grammar) -> tuple[Automaton, list[Emission]]:
        """The automaton of `grammar` over these words' letters, and the strings that its nodes emit."""
        automaton, emissions = compile_grammar(grammar.with_letters(self.alphabet.symbols))
        emissions = [emission for emission in emissions if self._can_spell(emission.letters)]
        if not emissions:
            raise UserError(f"{grammar.name} can spell none of the words; check its letters.")
        return automaton, emissions

    def problems(
        self,
        grammars: Sequence[Grammar],
        block: int | None = None,
        annotations: Mapping[str, Sequence[str]] | None = None,
        tile: int | None = None,
    ) -> list[Problem]:
        """A problem for each of `grammars`, in which `annotations` holds some of the words to their morphs.

        `block` and `tile` are as in `prepare`.
        """
        # Each size is counted in units of the one before, so that few lists differ in any of them.
        words = size_class(len(self.words), 1024)
        positions = size_class(len(self.text.letters) + 1, 16 * words)
        block, width = block or default_block(len(self.words)), size_class(int(self.text.length.max()), 36)
        tiling = Tiling.of(devices.tile() if tile is None else tile, block, width)
        sizes = Sizes(block, width, size_class(len(self._trie.keys) + 1, 4 * words), tiling)
        spans = self._spans.padded(positions, size_class(np.size(self._spans.ids), 6 * positions))
        start, length = padded(self.text.start, words), padded(self.text.length, words)
        held = self._annotate(annotations, positions) if annotations else None
        problems = []
        for grammar in grammars:
            automaton, emissions = self.compile(grammar)
            lexicon, level = self._lexicon(emissions), padded(levels_of(grammar), np.size(automaton.discount))
            problems.append(Problem(automaton, lexicon, level, spans, start, length, held, sizes))
        return problems

    def _lexicon(self, emissions: list[Emission]) -> Lexicon:
        strings, nodes, rules = zip(*emissions, strict=True)
        columns = (self._trie.ids(Text.of(strings, self.alphabet)), nodes, rules)
        return Lexicon(*(padded(column, size_class(len(nodes), 1024)) for column in columns))

    def _annotate(self, analyses: Mapping[str, Sequence[str]], positions: int) -> Annotations:
        mark, room = np.zeros((2, positions), np.int32)
        for word, start in zip(self.words, self.text.start.tolist(), strict=True):
            if word in analyses:
                morphs = [letters(morph) for morph in analyses[word]]
                morphs[0].insert(0, BEGIN)
                morphs[-1].append(END)
                left = [len(morph) - i for morph in morphs for i in range(len(morph))]
                room[start : start + len(left)] = left
                mark[start + 2 : start + len(left) - 1] = [CUT if n == 1 else UNCUT for n in left[1:-2]]
        return Annotations(mark, room)


def default_block(words: int) -> int:
    """The block for a list of `words` words: a small share, as the words of a block do not see each other."""
    if words >= 40_000:
        return 4096
    return max(block for block in (1, 8, 32, 128, 512) if block == 1 or block * 32 <= words)


def prepare(
    words: Sequence[str], grammar: Grammar, block: int | None = None, tile: int | None = None
) -> Problem:
    """The problem that `init` and `sweep` take, of `words`, which are distinct, under `grammar`.

    `block` is the number of words that are resampled at once; it changes the result, and by default follows
    the number of words. `tile` is the number of those that are parsed at once; it changes only the speed, and
    by default follows the device. 0 is a whole block, in the few large steps that suit an accelerator.
    """
    return WordList(words, [grammar]).problems([grammar], block, tile=tile)[0]
