"""cSMT: monotone phrase-based translation of a word's letters into its analysis."""

from morph.supervised.smt.proposer import learn, restore

__all__ = ["learn", "restore"]
