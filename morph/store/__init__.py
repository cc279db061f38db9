"""The only place that knows Orbax and the format of a workdir."""

from morph.store.workdir import (
    ReadOnlyCheckpointer,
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
    "ReadOnlyCheckpointer",
    "Workdir",
    "can_lend",
    "fingerprint",
    "is_finished",
    "open_workdir",
    "read_metrics",
    "read_model",
    "read_run",
]
