"""What follows sampling: pooled boundaries, new words, ranked analyses, and the selector."""
