"""The sentences and glosses of the training data, made ready to learn from."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from morph import store
from morph.api.glossing import SEGMENTATIONS, plain_analysis
from morph.data.analysis import Analysis, Corpus
from morph.data.document import Sentence, Token
from morph.data.orthography import Orthography

if TYPE_CHECKING:
    from morph.context.choosing import Context, Segmentations

log = logging.getLogger(__name__)


class Texts(NamedTuple):
    sentences: Sequence[Sentence]  # as `context.learning.learn` takes them
    others: Sequence[Analysis]
    data_hash: str

    @classmethod
    def of(cls, corpus: Corpus, orthography: Orthography) -> "Texts | None":
        """None if `corpus` has neither sentences nor glosses."""
        if not (any(len(sentence.tokens) > 1 for sentence in corpus.texts) or any(a.glosses for a in corpus)):
            return None
        written = (token.analysis for sentence in corpus.texts for token in sentence.tokens if token.analysis)
        plain = {id(a): a for a in (*corpus, *written)}
        plain = {key: plain_analysis(orthography, analysis) for key, analysis in plain.items()}
        spare = Counter(plain[id(analysis)] for analysis in corpus)

        def token(own: Token) -> Token:
            analysis = plain[id(own.analysis)] if own.analysis else None
            if analysis and not spare[analysis]:  # a review sheet has overruled it
                analysis = None
            spare.subtract([analysis] if analysis else [])
            return own._replace(analysis=analysis, gloss=orthography.plain(own.word) or own.word)

        sentences = [sentence._replace(tokens=list(map(token, sentence.tokens))) for sentence in corpus.texts]
        others = list(spare.elements())
        if not sentences:  # a list of glossed words
            sentences, others = [Sentence(a.word, [Token(a.word, a, gloss=a.word)]) for a in others], []
        rows = [(s.text, s.translation, [t.analysis for t in s.tokens]) for s in sentences]
        return cls(sentences, others, store.fingerprint(rows, others))

    def learn(self, held_out: Mapping[str, "Segmentations"], seed: int) -> tuple["Context", dict[str, float]]:
        """A model of context, given what the segmenter proposed for `held_out` words; and what to expect."""
        from morph.context import learning

        log.info("Learning from the context of %d sentence(s).", len(self.sentences))
        best = {word: dict(Counter(own).most_common(SEGMENTATIONS)) for word, own in held_out.items()}
        return learning.learn(self.sentences, self.others, best, seed, self.data_hash)
