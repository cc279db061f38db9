"""The only place that knows Orbax and the format of a workdir."""

from morph.store.workdir import (
    Follower,
    Workdir,
    can_lend,
    fingerprint,
    is_finished,
    open_workdir,
    read_metrics,
    read_model,
    read_run,
)

__all__ = [
    "Follower",
    "Workdir",
    "can_lend",
    "fingerprint",
    "is_finished",
    "open_workdir",
    "read_metrics",
    "read_model",
    "read_run",
]
