"""Scores of predicted analyses against gold ones. Nothing here imports JAX."""

from morph.metrics.scoring import ALL_METRICS, METRICS, evaluate, token_scores

__all__ = ["ALL_METRICS", "METRICS", "evaluate", "token_scores"]
