"""One checkpoint: a folder with a tree's arrays (Orbax), its other values (JSON), and a hash of them all."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from morph.atomic import whole_folder
from morph.checkpointer import Tree
from morph.errors import UserError
from morph.store import trees


def write(folder: Path, tree: Tree) -> None:
    """Writes `tree` to the new `folder`, whole or not at all."""
    text, arrays = trees.split(tree, "checkpoint")
    with explaining_failure(folder), whole_folder(folder) as partial:
        (partial / "tree.json").write_bytes(text)
        if arrays:
            _checkpointer().save((partial / "arrays").resolve(), arrays)
        (partial / "sha256").write_text(_digest(partial), "utf-8")


@contextlib.contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    """Turns a failure to write `path` in the middle of a run into a UserError that says how to go on."""
    try:
        yield
    except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError
        cause = getattr(error, "strerror", None) or str(error).split(" [")[0].partition("\n")[0]
        raise UserError(
            f"{path}: could not be written ({cause}). Earlier checkpoints are safe; "
            "free some space and run the same command again."
        ) from error


def read(folder: Path) -> Tree:
    """The tree in `folder`. Raises a DamagedError if its files have changed."""
    # Orbax restores a flipped bit without complaint.
    if not (folder / "sha256").is_file() or (folder / "sha256").read_bytes() != _digest(folder).encode():
        raise trees.DamagedError(f"{folder} is damaged: its files do not match their hash.")
    arrays = _checkpointer().restore((folder / "arrays").resolve()) if (folder / "arrays").exists() else {}
    return trees.join((folder / "tree.json").read_bytes(), arrays)


def numbered(parent: Path) -> list[Path]:
    """The folders in `parent` that are named by a number, lowest first."""
    return sorted((path for path in parent.glob("*") if path.name.isdecimal()), key=lambda p: int(p.name))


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
