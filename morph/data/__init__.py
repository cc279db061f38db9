"""Strings, and the files they come from. Nothing here imports JAX."""

from morph.data.reading import fetch, read, read_analysed, read_words, stream_words

__all__ = ["fetch", "read", "read_analysed", "read_words", "stream_words"]
