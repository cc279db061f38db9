"""Lowers the odds of cuts in words that are short enough to look inflected by chance.

A language's commonest words use up its shortest strings, so Russian на, не, но, ни and ну make a paradigm
that no grammar can tell from a real one. Length is measured in nats, so that it means the same in any script.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from morph.adaptor.grammar.rules import BEGIN, END
from morph.adaptor.sampler.spans import Text
from morph.data.alphabet import Alphabet, letters

_ENOUGH = 20.0  # nats; about seven letters of the Latin alphabet
_DISCOUNT = 0.25  # off a cut's log-odds, for each nat that its word lacks


def letter_surprisals(words: Sequence[str], alphabet: Alphabet) -> Float[np.ndarray, "symbols"]:
    """The nats of each id of `alphabet`, by its share of `words`. An unknown letter counts as seen once."""
    ids = Text.of([letters(word) for word in words], alphabet).letters
    nats = np.log(len(ids) / np.bincount(ids, minlength=alphabet.size).clip(1))
    nats[[alphabet.ids[BEGIN], alphabet.ids[END]]] = 0
    return nats.astype(np.float32)


def discount_short_words(
    cuts: Float[np.ndarray, "letters"], text: Text, surprisal: Float[np.ndarray, "symbols"]
) -> Float[np.ndarray, "letters"]:
    """Lowers the probability of each cut in words so short that they could look inflected by chance.

    `cuts` has a probability for each letter of the words in `text`, of a cut before it. `surprisal` is what
    `letter_surprisals` gave. Odds are scaled, so a probability of 0 or 1 stays as it is.
    """
    lacking = np.maximum(_ENOUGH - np.add.reduceat(surprisal[text.letters], text.start), 0)
    kept = cuts * np.repeat(np.exp(-_DISCOUNT * lacking), text.length - 2)
    return kept / (kept + (1 - cuts))
