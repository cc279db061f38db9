"""Strings, and the files they come from. Nothing here imports JAX."""

from morph.data.named import fetch
from morph.data.reading import read, read_analysed, read_in_context, read_words, word_blocks

__all__ = ["fetch", "read", "read_analysed", "read_in_context", "read_words", "word_blocks"]
