import math

import jax
import numpy as np
import pytest

from experiments.unsupervised.oracle import Oracle
from morph import adaptor
from morph.adaptor.grammar.rule_files import SHIPPED
from morph.adaptor.inference import parsing
from morph.adaptor.inference.learned import learn
from morph.adaptor.sampler.chart import inside
from morph.adaptor.sampler.problem import WordList
from morph.adaptor.sampler.spans import Text, with_edges
from morph.data.alphabet import Alphabet

WORDS = ["a", "ab", "ba", "aab", "abb", "bab", "abab", "baab", "aabb", "bbab", "babab", "abbaa"]
LEFT_RECURSIVE = """# readout: Stem Suffix
1 1 Word --> ^^^ Base $$$
1 1 Base --> Base Suffix
1 1 Base --> Base b Suffix
1 1 Base --> Stem
Stem --> Chars
Suffix --> Char
Suffix --> a b
1 1 Chars --> Chars Char
1 1 Chars --> Char
"""
STEM_AND_SUFFIX = """# readout: Stem Suffix
# stem: Stem
# suffix: Suffix
1 1 Word --> ^^^ Stem Ending
1 0.1 1 Ending --> Suffix $$$
1 0.1 1 Stem --> Chars
1 0.1 1 Suffix --> Chars
1 1 Chars --> Char
1 1 Chars --> Char Chars
"""
GRAMMARS = {name: adaptor.load_grammar(name) for name in SHIPPED} | {
    "left-recursive": adaptor.parse_grammar(LEFT_RECURSIVE.splitlines()),
    "seeded": adaptor.load_grammar("PrStSu+SM").with_affixes([("ab", "prefix"), ("b", "suffix")]),
    "seeded at the edges": adaptor.load_grammar("Simple").with_affixes([("ab", "prefix"), ("b", "suffix")]),
}
log_inside = jax.jit(lambda *arguments: inside(*arguments, width=130).total)


def parsed(grammar, words, state, new):
    """The log-probability of each new word, and the probability of a cut before each letter."""
    trie, [learned] = learn(words, [grammar], [jax.device_get(state)])
    text = Text.of(with_edges(new), words.alphabet)
    [batch] = parsing._batches(text, trie.prefixes(text.tails()))
    totals = log_inside(*parsing._member(learned, 2**15).grammar[:2], batch.block)
    return totals[: len(new)], np.split(parsing.Parser(trie, [learned]).evidence(text)[0], text.start[1:])


@pytest.mark.parametrize("name", GRAMMARS)
def test_inside_and_cuts_equal_enumeration(name, sweep):
    grammar, new = GRAMMARS[name], ["b", "aa", "bab", "abba"]
    words = WordList(WORDS, [grammar])
    [problem] = words.problems([grammar], block=8)
    state = adaptor.init(problem)
    for number in range(3):
        state, _ = sweep(jax.random.key(number), state, problem)
    oracle = Oracle.of(grammar, words, state)._replace(frozen=True)
    for word, total, cuts in zip(new, *parsed(grammar, words, state, new), strict=True):
        joint = oracle.joint([word])
        assert total == pytest.approx(math.log(joint.total()), abs=1e-3)
        expected = [
            sum(p for [own], p in joint.items() if cut in own) / joint.total() for cut in range(1, len(word))
        ]
        assert cuts[2:-1] == pytest.approx(expected, abs=0.02)


def test_a_long_word_in_a_large_alphabet_does_not_underflow():
    grammar = adaptor.parse_grammar(["1 1 Word --> Char", "1 1 Word --> Char Word"], readout=["Word"])
    alphabet = [chr(0x4E00 + index) for index in range(5000)]
    words = WordList(["".join(alphabet[i : i + 100]) for i in range(0, 5000, 100)], [grammar])
    state = adaptor.init(words.problems([grammar])[0])
    [total], _ = parsed(grammar, words, state, [words.words[3]])
    assert total == pytest.approx(100 * math.log(1 / 2 / 5000), rel=1e-5)


def test_roles_equal_enumeration_where_a_word_has_one_cut(sweep):
    """A letter is in the suffix just if the cut comes before it."""
    grammar = adaptor.parse_grammar(STEM_AND_SUFFIX.splitlines())
    words = WordList(WORDS, [grammar])
    [problem] = words.problems([grammar], block=8)
    state, _ = sweep(jax.random.key(0), adaptor.init(problem), problem)
    trie, members = learn(words, [grammar], [jax.device_get(state)])
    text = Text.of(with_edges(["abbab"]), words.alphabet)
    _, prefix, stem, suffix = parsing.Parser(trie, members).evidence(text)[:, 1:-1]
    joint = Oracle.of(grammar, words, state)._replace(frozen=True).joint(["abbab"])
    expected = [sum(p for [[cut]], p in joint.items() if cut <= at) / joint.total() for at in range(5)]
    assert suffix == pytest.approx(expected, abs=0.01)
    assert stem == pytest.approx(1 - suffix, abs=0.01)
    assert not prefix.any()


def test_words_and_their_lists_of_letters_make_the_same_text():
    alphabet, words = Alphabet(("^^^", "$$$", "a", "ç")), ["aç", "", "b𝔞a"]
    for strings in (words, list(map(list, words))):
        text = Text.of(strings, alphabet, edges=True)
        assert text.letters.tolist() == [1, 3, 4, 2, 1, 2, 1, 0, 0, 3, 2]
        assert (text.start.tolist(), text.length.tolist()) == ([0, 4, 6], [4, 2, 5])
