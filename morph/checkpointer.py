"""How a training loop keeps its place and tells of its progress, without knowing about files."""

import logging
from typing import Any, NamedTuple

# Nested dicts (with string keys) and lists, whose leaves are numeric arrays or JSON values.
# Tuples come back as lists, and arrays as numpy's.
Tree = Any

WORD_LIST_STAGE = "word_list"  # begins the name of a stage that learns from that alone, and has no networks

progress = logging.getLogger("morph.progress")


class Checkpoint(NamedTuple):
    step: int
    tree: Tree


class Progress(NamedTuple):
    stage: str
    step: int
    total: int
    metrics: dict[str, float]


class Checkpointer:
    """Remembers nothing. `store.Workdir` is the checkpointer that does."""

    def restore(self, stage: str) -> Checkpoint | None:
        """The latest checkpoint of `stage`, a name that is fit for a folder."""
        return None

    def save(self, stage: str, step: int, tree: Tree, *, last: bool = False) -> None:
        """Keeps `tree` as the checkpoint of `stage` after `step`.

        Call it after every step: unless it is the `last`, a step is skipped if saving would slow the run.
        """

    def report(self, stage: str, step: int, total: int, **metrics: float) -> None:
        """Says that `step` of the `total` in `stage` is done. `metrics` go into its learning curves."""
        progress.debug("%s", stage, extra={"progress": Progress(stage, step, total, metrics)})
