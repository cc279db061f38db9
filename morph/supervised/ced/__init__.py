"""The character encoder-decoder (cED) and its fusion with a morpheme language model (cED+LM)."""

from morph.supervised.ced.proposer import learn, restore

__all__ = ["learn", "restore"]
