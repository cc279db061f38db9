"""How the default models of release 0.1.0 discount cuts in words that could look inflected by chance.

No new model does: its network weighs length against the other evidence. Length is measured in nats.
"""

import numpy as np
from jaxtyping import Float

from morph.adaptor.sampler.spans import Text

_ENOUGH = 20.0  # nats; about seven letters of the Latin alphabet
_DISCOUNT = 0.25  # off a cut's log-odds, for each nat that its word lacks


def discount_short_words(
    cuts: Float[np.ndarray, "letters"], text: Text, surprisal: Float[np.ndarray, "symbols"]
) -> Float[np.ndarray, "letters"]:
    """Lowers the probability of each cut in words so short that they could look inflected by chance.

    `cuts` has a probability for each letter of the words in `text`, of a cut before it. `surprisal` has the
    nats of each letter. Odds are scaled, so a probability of 0 or 1 stays as it is.
    """
    lacking = np.maximum(_ENOUGH - np.add.reduceat(surprisal[text.letters], text.start), 0)
    kept = cuts * np.repeat(np.exp(-_DISCOUNT * lacking), text.length - 2)
    return kept / (kept + (1 - cuts))
