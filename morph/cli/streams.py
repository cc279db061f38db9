"""The standard streams, which may be closed, full, or a pipe that nobody reads any more."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

from morph.errors import UserError

_STDERR = 2


class _Closed(io.RawIOBase):
    """Stands for a closed stream, which is a mistake only once a verb uses it."""

    def __init__(self, complaint: str) -> None:
        self._complaint = complaint

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def readinto(self, _buffer: Any) -> NoReturn:
        raise UserError(self._complaint)

    def write(self, _data: Any) -> NoReturn:
        raise UserError(self._complaint)


@contextlib.contextmanager
def standard_streams() -> Iterator[None]:
    """Within the block all three streams exist, and output is UTF-8.

    Afterwards, what could not be written is dropped: Python would try again as it exits, and change the
    exit status.
    """
    _replace_closed()
    outputs = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]
    for stream in outputs:
        stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        yield
    finally:
        for stream in outputs:
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _replace_closed() -> None:
    # A file of ours would otherwise get a free standard descriptor, and XLA's messages with it.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stdin is None:
        closed = _Closed("standard input is closed, so there is nothing to read; name a file instead.")
        sys.stdin = io.TextIOWrapper(io.BufferedReader(closed), "utf-8")
    if sys.stdout is None:
        closed = _Closed("standard output is closed, so the results have nowhere to go; send it to a file.")
        sys.stdout = io.TextIOWrapper(closed, "utf-8", write_through=True)  # type: ignore[type-var]
    if sys.stderr is None:
        sys.stderr = io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8", "backslashreplace")
