"""The default model: networks label each letter with an edit, and a reranker weighs their best analyses."""

from morph.supervised.tagger.learning import learn
from morph.supervised.tagger.proposer import restore

__all__ = ["learn", "restore"]
