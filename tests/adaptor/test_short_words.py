import numpy as np
import pytest

from morph.adaptor.inference.short_words import discount_short_words
from morph.adaptor.sampler.spans import Text, with_edges
from morph.data.alphabet import Alphabet


def discounted(chance, word, training):
    alphabet = Alphabet.of(with_edges(training))
    text = Text.of(with_edges([word]), alphabet)
    spelt = "".join(training)
    nats = [0, *(np.log(len(spelt) / spelt.count(x)) if x in spelt else 0 for x in alphabet.symbols)]
    return discount_short_words(np.full(len(word), chance), text, np.array(nats))[-1]


def test_the_odds_fall_with_the_nats_that_a_word_lacks():
    factor = np.exp(-(20 - 2 * np.log(4)) / 4)
    assert discounted(0.5, "ab", ["ab", "cd"]) == pytest.approx(factor / (1 + factor))
    assert discounted(0.5, "abcd" * 4, ["ab", "cd"]) == 0.5


def test_a_few_letters_of_a_large_script_make_a_long_word():
    han = [chr(0x4E00 + number) for number in range(1000)]
    assert discounted(0.5, "".join(han[:3]), han) == 0.5


@pytest.mark.parametrize("chance", [0.0, 1.0])
def test_what_is_sure_stays_so(chance):
    assert discounted(chance, "ab", ["ab"]) == chance
