"""Files and folders that are written whole or not at all."""

import contextlib
import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from morph.errors import UserError


def is_same(path: Path, other: str | Path | int) -> bool:
    """Whether `path` is the file with the name or descriptor `other`, by whatever link."""
    try:
        return os.path.samestat(path.stat(), os.stat(other))  # noqa: PTH116
    except OSError:
        return False


def check_is_not_input(path: Path, source: str | Path | int) -> None:
    """Refuses to write to `path` if it is the file with the name or descriptor `source`."""
    if path.is_file() and is_same(path, source):
        raise UserError(f"{path} is also the input, which writing would destroy; choose another name.")


@contextlib.contextmanager
def whole_file(path: Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Gives a hidden file, which takes the name `path` if the block ends without an error.

    Without `overwrite`, a file that has that name by then raises a FileExistsError.
    """
    if path.exists() and not path.is_file():  # a device or a named pipe must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    with _staged(target, overwrite=overwrite) as partial, _create(partial, path) as file:
        yield file


@contextlib.contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Gives a hidden folder, which takes the unused name `path` if the block ends without an error."""
    with _staged(path, overwrite=True) as partial:
        partial.mkdir(parents=True)
        yield partial


def remove_partials(folder: Path, name: str = "*") -> None:
    """Removes what killed writers of `name` left in `folder`. No such writer may still be at work."""
    for partial in list(folder.glob(f".{name}.*.partial")):
        _remove(partial)


@contextlib.contextmanager
def _staged(target: Path, *, overwrite: bool) -> Iterator[Path]:
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        for path in filter(Path.is_file, [partial, *partial.rglob("*")]):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        if not overwrite:
            target.touch(exist_ok=False)
        elif target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()


def _create(partial: Path, path: Path) -> BinaryIO:
    try:
        if path.exists():
            path.open("ab").close()  # renaming would get round a read-only file's protection
        return partial.open("xb")
    except OSError as error:
        raise UserError(f"{path} cannot be written ({error.strerror}); choose another place.") from error


@contextlib.contextmanager
def whole_text_file(path: Path) -> Iterator[TextIO]:
    """Like `whole_file`, for UTF-8 with its line ends as given. It is compressed if `path` ends in .gz."""
    with whole_file(path) as file, contextlib.ExitStack() as stack:
        if path.suffix.lower() == ".gz":
            file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        text = io.TextIOWrapper(file, "utf-8", newline="")
        stack.callback(text.detach)
        yield text
