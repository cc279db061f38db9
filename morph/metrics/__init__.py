"""Scores of predicted analyses against gold ones. Nothing here imports JAX."""

from morph.metrics.scoring import METRICS, evaluate, token_scores

__all__ = ["METRICS", "evaluate", "token_scores"]
