"""The character encoder-decoder (cED) and its fusion with a morpheme language model (cED+LM)."""
