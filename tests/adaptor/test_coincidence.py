import numpy as np
import pytest

from morph.adaptor.inference.coincidence import doubted, surprisals
from morph.adaptor.sampler.spans import Text, with_edges
from morph.data.alphabet import Alphabet


def after_doubt(chance, word, training):
    alphabet = Alphabet.of(with_edges(training))
    text = Text.of(with_edges([word]), alphabet)
    return doubted(np.full(len(word), chance), text, surprisals(training, alphabet))[-1]


def test_the_odds_fall_with_the_nats_that_a_word_lacks():
    factor = np.exp(-(20 - 2 * np.log(4)) / 4)
    assert after_doubt(0.5, "ab", ["ab", "cd"]) == pytest.approx(factor / (1 + factor))
    assert after_doubt(0.5, "abcd" * 4, ["ab", "cd"]) == 0.5


def test_a_few_letters_of_a_large_script_make_a_long_word():
    han = [chr(0x4E00 + number) for number in range(1000)]
    assert after_doubt(0.5, "".join(han[:3]), han) == 0.5


@pytest.mark.parametrize("chance", [0.0, 1.0])
def test_what_is_sure_stays_so(chance):
    assert after_doubt(chance, "ab", ["ab"]) == chance
