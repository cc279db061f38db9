"""A run's folder.

run.json                     format version, settings, data hash, command, versions, devices
metrics.jsonl, tensorboard/  a record for each step
checkpoints/STAGE/STEP/      the last two of each stage
model.safetensors            the finished model
"""

import contextlib
import functools
import json
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from morph import locks
from morph.atomic import remove_partials
from morph.checkpointer import WORD_LIST_STAGE, Checkpoint, Checkpointer, Tree
from morph.errors import UserError
from morph.model import Config
from morph.store import checkpoints, format1, model_file, runs, schema
from morph.store.trees import DamagedError

MODEL = f"model{model_file.SUFFIX}"
_SAVING_SHARE = 0.03  # of a run's time
_KEPT = 2  # checkpoints of a stage

log = logging.getLogger(__name__)


class ReadOnlyCheckpointer(Checkpointer):
    """Restores from the workdir `path` and writes nothing: for a lender, and for every host but the first."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def restore(self, stage: str) -> Checkpoint | None:
        """The latest checkpoint of `stage` that is not damaged, or None if it has none at all."""
        folders = checkpoints.numbered(self.path / "checkpoints" / stage)
        for folder in reversed(folders):
            try:
                tree = checkpoints.read(folder)
            except DamagedError as error:
                if folder == folders[0]:
                    raise UserError(f"{error} Delete {folder.parent} to redo that stage.") from error
                log.warning("%s Going back to the checkpoint before it.", error)
            else:
                log.info("%s: resuming %s from step %s.", self.path, stage, folder.name)
                return Checkpoint(int(folder.name), tree)
        return None

    def save_model(self, model: schema.ModelFile) -> None:
        """Keeps `model` as the run's result, in place of any earlier one."""


class Workdir(ReadOnlyCheckpointer):
    """Keeps a run's checkpoints, metrics and model in the folder `path`.

    It calls `write_run` before it keeps any, so that a run which is refused leaves run.json as it was.
    """

    def __init__(self, path: Path, write_run: Callable[[], None]) -> None:
        super().__init__(path)
        self.write_run = functools.cache(write_run)  # once is enough
        self._next_save = 0.0
        self._tensorboard: Any = None

    def save(self, stage: str, step: int, tree: Tree, *, last: bool = False) -> None:
        """Writes `tree` as `step` of `stage`, if it is the `last` or enough time has passed."""
        start, parent = time.monotonic(), self.path / "checkpoints" / stage
        if not last and start < self._next_save:
            return
        with checkpoints.explaining_failure(self.path / "run.json"):
            self.write_run()
        for folder in checkpoints.numbered(parent):
            if int(folder.name) >= step:  # passed over as damaged
                shutil.rmtree(folder)
        remove_partials(parent)
        checkpoints.write(parent / str(step), tree)
        for folder in checkpoints.numbered(parent)[:-_KEPT]:
            shutil.rmtree(folder)
        self._next_save = start + min(60, (time.monotonic() - start) / _SAVING_SHARE)

    def save_model(self, model: schema.ModelFile) -> None:
        """Writes `model` as the result of the run, in place of any earlier one."""
        self.write_run()
        remove_partials(self.path, MODEL)
        model_file.write(self.path / MODEL, model, overwrite=True)
        format1.remove_leftovers(self.path)

    def report(self, stage: str, step: int, total: int, **metrics: float) -> None:
        """Shows `step` of `total`, and adds its `metrics` to the learning curves of `stage`."""
        from tensorboardX import SummaryWriter

        metrics = {name: float(value) for name, value in metrics.items()}
        super().report(stage, step, total, **metrics)
        with (self.path / "metrics.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps({"stage": stage, "step": step} | metrics) + "\n")
        self._tensorboard = self._tensorboard or SummaryWriter(str(self.path / "tensorboard"))
        for name, value in metrics.items():
            self._tensorboard.add_scalar(f"{stage}/{name}", value, step)

    def close(self) -> None:
        if self._tensorboard:
            self._tensorboard.close()


@contextlib.contextmanager
def open_workdir(path: Path, config: Config, data_hash: str) -> Iterator[ReadOnlyCheckpointer]:
    """Locks `path` for a run of `config` on the data with `data_hash`, and gives its checkpointer.

    The folder must be new, empty, or hold the same run.
    """
    from morph import devices

    if devices.host_index():
        yield ReadOnlyCheckpointer(path)
        return
    if not (path / "run.json").exists() and any(p.name != "lock" for p in path.glob("[!.]*")):
        raise UserError(f"{path} holds files that are not a morph run; choose a new or empty folder.")
    path.mkdir(parents=True, exist_ok=True)
    workdir = Workdir(path, lambda: runs.write_run(path, config, data_hash, devices.describe()))
    with locks.claim(path, "another run; wait for it, or choose another folder"), contextlib.closing(workdir):
        if (path / "run.json").exists():
            runs.check_same_run(path, config, data_hash)
        else:
            workdir.write_run()
        yield workdir


def is_finished(path: Path) -> bool:
    """Whether the workdir `path` holds a model."""
    return (path / MODEL).exists() or format1.has_model(path)


def can_lend(path: Path) -> bool:
    """Whether the workdir `path` has a model and its checkpoints. A saved or borrowed one lacks some."""
    of_word_list = {stage.name.startswith(WORD_LIST_STAGE) for stage in path.glob("checkpoints/[!.]*")}
    return is_finished(path) and (path / "checkpoints").is_dir() and of_word_list != {True}


def read_model(path: Path) -> schema.ModelFile:
    """The model in `path`, which is a model file or a workdir of any format. Nothing there is changed."""
    if not path.is_dir() and (path.exists() or path.suffix == model_file.SUFFIX):
        return model_file.read(path)
    if not is_finished(path):
        runs.read_run(path)  # which says so if there is no run at all, or one of a later release
        raise UserError(f"{path}: the run has not finished; run its command again to resume it.")
    try:
        return model_file.read(path / MODEL) if (path / MODEL).exists() else format1.read_model(path)
    except DamagedError as error:
        raise DamagedError(f"{error} Run the command that made it again to rebuild it.") from error
