"""What `import morph` gives: learning a model, using it, and keeping it."""

from morph.api.segmenting import nbest, segment

__all__ = ["nbest", "segment"]
