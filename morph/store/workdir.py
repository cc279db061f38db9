"""A run's folder.

run.json                     format version, settings, data hash, command, versions, devices
metrics.jsonl, tensorboard/  a record for each step
checkpoints/STAGE/STEP/      the last two of each stage
model/N/                     the finished model; N grows when a run is extended
"""

import contextlib
import dataclasses
import hashlib
import json
import logging
import shutil
import sys
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

import morph
from morph.checkpointer import Checkpoint, Checkpointer, Tree
from morph.config.fields import Settings, describe
from morph.errors import UserError
from morph.store import checkpoints

FORMAT = 1
_SAVING_SHARE = 0.03  # of a run's time

log = logging.getLogger(__name__)


def fingerprint(*data: Any) -> str:
    """A hash of a run's data, given as JSON values."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


class ReadOnlyCheckpointer(Checkpointer):
    """The checkpointer of a host that resumes from the workdir and leaves the writing to the first host."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def restore(self, stage: str) -> Checkpoint | None:
        folders = _numbered(self.path / "checkpoints" / stage)
        for folder in reversed(folders):
            try:
                tree = checkpoints.read(folder)
            except checkpoints.DamagedError as error:
                if folder == folders[0]:
                    raise UserError(f"{error} Delete {folder.parent} to redo that stage.") from error
                log.warning("%s Going back to the checkpoint before it.", error)
            else:
                log.info("%s: resuming %s from step %s.", self.path, stage, folder.name)
                return Checkpoint(int(folder.name), tree)
        return None

    def finished_model(self) -> Tree | None:
        try:
            return checkpoints.read(folders[-1]) if (folders := _numbered(self.path / "model")) else None
        except checkpoints.DamagedError as error:
            log.warning("%s Rebuilding it.", error)
            return None

    def save_model(self, tree: Tree) -> None:
        pass


class Workdir(ReadOnlyCheckpointer):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._next_save = 0.0
        self._tensorboard: Any = None

    def save(self, stage: str, step: int, tree: Tree, *, last: bool = False) -> None:
        start = time.monotonic()
        if last or start >= self._next_save:
            _write_numbered(self.path / "checkpoints" / stage, step, tree, keep=2)
            self._next_save = start + min(60, (time.monotonic() - start) / _SAVING_SHARE)

    def save_model(self, tree: Tree) -> None:
        earlier = _numbered(self.path / "model")
        _write_numbered(self.path / "model", int(earlier[-1].name) + 1 if earlier else 1, tree, keep=1)

    def report(self, stage: str, step: int, total: int, **metrics: float) -> None:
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
def open_workdir(path: Path, config: Settings, data_hash: str) -> Iterator[ReadOnlyCheckpointer]:
    """Locks `path` for a run. It must be new, empty, or hold the same run."""
    from morph import devices

    if devices.host_index():
        yield ReadOnlyCheckpointer(path)
        return
    ours = {"lock", "run.json.partial"}
    if not (path / "run.json").exists() and any(p.name not in ours for p in path.glob("[!.]*")):
        raise UserError(f"{path} holds files that are not a morph run; choose a new or empty folder.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / "lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise UserError(f"{path} is in use by another run; wait for it, or choose another folder.") from error
    with lock, contextlib.closing(Workdir(path)) as workdir:
        if (path / "run.json").exists():
            _check_same_run(path, config, data_hash)
        _write_run(path, config, data_hash, devices.describe())
        yield workdir


def _check_same_run(path: Path, config: Settings, data_hash: str) -> None:
    run, remedy = read_run(path), "choose another --workdir."
    if run["kind"] != type(config).__name__:
        raise UserError(f"{path} holds another kind of run; {remedy}")
    before = type(config)(**run["settings"])
    theirs, ours = [], []
    for name, about in describe(config).items():
        old, new = getattr(before, name), getattr(config, name)
        if old != new and not (about.grows and None not in (old, new) and new > old):
            theirs.append(f"--{name}={old}")
            ours.append(str(new))
    if theirs:
        differences = f"{' '.join(theirs)}, not {', '.join(ours)}"
        raise UserError(f"{path} holds a run with {differences}; give what it had, or {remedy}")
    if run["data_hash"] != data_hash:
        raise UserError(f"{path} holds a run on other data, or on a file that has since changed; {remedy}")


def _write_run(path: Path, config: Settings, data_hash: str, devices: str) -> None:
    libraries = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy")
    run = {
        "format": FORMAT,
        "kind": type(config).__name__,
        "settings": dataclasses.asdict(config),
        "data_hash": data_hash,
        "command": sys.argv,
        "versions": {"morph": morph.__version__} | {name: metadata.version(name) for name in libraries},
        "devices": devices,
    }
    (path / "run.json.partial").write_text(json.dumps(run, indent=2) + "\n", "utf-8")
    (path / "run.json.partial").replace(path / "run.json")


def read_run(path: Path) -> dict[str, Any]:
    if not (path / "run.json").is_file():
        raise UserError(f'{path} holds no model; "morph train" or "morph induce" makes one.')
    try:
        run = json.loads((path / "run.json").read_text("utf-8"))
        version = int(run["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path / 'run.json'} is damaged, or not morph's; restore it from a copy.") from error
    if version > FORMAT:
        raise UserError(f"{path} has format {version}, and this morph reads up to {FORMAT}; upgrade morph.")
    return run


def is_finished(path: Path) -> bool:
    return bool(_numbered(path / "model"))


def can_lend(path: Path) -> bool:
    """Networks are lent from checkpoints, which a run that borrowed its own does not have."""
    return is_finished(path) and (path / "checkpoints").is_dir()


def read_model(path: Path) -> Tree:
    read_run(path)
    if not (folders := _numbered(path / "model")):
        raise UserError(f"{path}: the run has not finished; run its command again to resume it.")
    try:
        return checkpoints.read(folders[-1])
    except checkpoints.DamagedError as error:
        raise UserError(f"{error} Run the command that made it again to rebuild it.") from error


def read_metrics(path: Path) -> list[dict[str, Any]]:
    """The records of a run's steps. Of a step that was redone after a kill, the last."""
    records = {}
    if (path / "metrics.jsonl").exists():
        for line in (path / "metrics.jsonl").read_text("utf-8").splitlines():
            with contextlib.suppress(json.JSONDecodeError):  # a line cut short by a kill
                record = json.loads(line)
                records[record["stage"], record["step"]] = record
    return list(records.values())


def _numbered(parent: Path) -> list[Path]:
    return sorted((path for path in parent.glob("*") if path.name.isdecimal()), key=lambda p: int(p.name))


def _write_numbered(parent: Path, number: int, tree: Tree, keep: int) -> None:
    for folder in _numbered(parent):
        if int(folder.name) >= number:  # passed over as damaged
            shutil.rmtree(folder)
    checkpoints.write(parent / str(number), tree)
    for folder in _numbered(parent)[:-keep]:
        shutil.rmtree(folder)
