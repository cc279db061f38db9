"""The model file and the workdir: the only code that knows their formats, safetensors and Orbax."""

from morph.store.runs import fingerprint, read_metrics, read_run
from morph.store.trees import DamagedError
from morph.store.workdir import ReadOnlyCheckpointer, Workdir, can_lend, is_finished, open_workdir, read_model

__all__ = [
    "DamagedError",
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
