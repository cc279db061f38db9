"""Strings: analyses and documents, letters and words, and the bytes they come from. No JAX."""
