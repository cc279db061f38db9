"""Files that are written whole or not at all."""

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
    if path.is_file() and is_same(path, source):
        raise UserError(f"{path} is also the input, which writing would destroy; choose another name.")


@contextlib.contextmanager
def whole_file(path: Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Gives a hidden file, which takes the name `path` if the block ends without an error."""
    if path.exists() and not path.is_file():  # a device or a named pipe must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with _create(partial, path) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            target.touch(exist_ok=False)
        elif target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _create(partial: Path, path: Path) -> BinaryIO:
    try:
        if path.exists():
            path.open("ab").close()  # renaming would get round a read-only file's protection
        return partial.open("xb")
    except OSError as error:
        raise UserError(f"{path} cannot be written ({error.strerror}); choose another place.") from error


@contextlib.contextmanager
def whole_text_file(path: Path) -> Iterator[TextIO]:
    """UTF-8 with its line ends as given, and compressed if the name ends in .gz."""
    with whole_file(path) as file, contextlib.ExitStack() as stack:
        if path.suffix.lower() == ".gz":
            file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        text = io.TextIOWrapper(file, "utf-8", newline="")
        stack.callback(text.detach)
        yield text
