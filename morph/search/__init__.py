"""Beam search, and the fitting of weights to its n-best lists. Nothing here knows a model."""
