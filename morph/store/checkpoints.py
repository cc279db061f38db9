"""One checkpoint: a folder with a tree's arrays (Orbax), its other values (JSON), and a hash of them all."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any

from morph.checkpointer import Tree
from morph.errors import UserError

_ARRAY = "\0array"  # no word holds NUL, so no key of a tree is mistaken for this


class DamagedError(UserError):
    """A checkpoint's files are not what was written."""


def write(folder: Path, tree: Tree) -> None:
    """Writes `folder` whole or not at all."""
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        partial.mkdir(parents=True)
        _write_files(partial, tree)
        partial.rename(folder)
    except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError
        cause = getattr(error, "strerror", None) or str(error).split(" [")[0].partition("\n")[0]
        raise UserError(
            f"{folder}: could not be written ({cause}). Earlier checkpoints are safe; "
            "free some space and run the same command again."
        ) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _write_files(folder: Path, tree: Tree) -> None:
    import numpy as np  # here, so that asking after a workdir stays quick

    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        array, name = np.asarray(value), str(len(arrays))
        if array.size:  # Orbax refuses empty arrays
            arrays[name] = array
        return {_ARRAY: name if array.size else None, "shape": array.shape, "dtype": array.dtype.name}

    (folder / "tree.json").write_text(json.dumps(tree, default=set_aside), "utf-8")
    if arrays:
        _checkpointer().save((folder / "arrays").resolve(), arrays)
    (folder / "sha256").write_text(_digest(folder), "utf-8")
    for path in _files(folder):
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def read(folder: Path) -> Tree:
    import numpy as np

    # Orbax restores a flipped bit without complaint.
    if not (folder / "sha256").is_file() or (folder / "sha256").read_bytes() != _digest(folder).encode():
        raise DamagedError(f"{folder} is damaged: its files do not match their hash.")
    arrays = _checkpointer().restore((folder / "arrays").resolve()) if (folder / "arrays").exists() else {}

    def put_back(node: dict[str, Any]) -> Any:
        if _ARRAY not in node:
            return node
        return np.asarray(arrays.get(node[_ARRAY], ()), node["dtype"]).reshape(node["shape"])

    return json.loads((folder / "tree.json").read_text("utf-8"), object_hook=put_back)


def _checkpointer() -> Any:
    import orbax.checkpoint as ocp

    from morph import devices

    # The arrays are whole on every host, so each host reads or writes alone.
    host = devices.host_index()
    alone = ocp.options.MultiprocessingOptions(host, {host}, f"host{host}")
    handler = ocp.PyTreeCheckpointHandler(multiprocessing_options=alone)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


def _files(folder: Path) -> list[Path]:
    # Hidden files are not ours: a file manager leaves them in any folder that it shows.
    return [path for path in folder.rglob("[!.]*") if path.is_file()]


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in sorted({path.relative_to(folder).as_posix() for path in _files(folder)} - {"sha256"}):
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
