"""From a file, gzip or standard input to lines of text."""

import codecs
import contextlib
import gzip
import io
import itertools
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import webencodings

from morph.errors import UserError

MAX_LINE = 2**24  # characters
MAX_EXPANSION = 200  # of gzip; text shrinks to a third or so
MAX_WHOLE = 2**28  # bytes of XML or of a workbook, once expanded
_FREE_EXPANSION = 2**26  # bytes; a small file may be as repetitive as it likes
_CHUNK = 2**16
_NOT_TEXT = {
    b"BZh91AY": "compressed with bzip2; pipe it through bzcat, or use gzip",
    b"\xfd7zXZ": "compressed with xz; pipe it through xzcat, or use gzip",
    b"(\xb5/\xfd": "compressed with zstd; pipe it through zstdcat, or use gzip",
    b"%PDF-": "a PDF document; save it as plain text",
    b"{\\rtf": "a rich-text document; save it as plain text",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .xlsx, CSV or plain text",
}

Source = str | Path | None  # None and "-" are standard input


def is_stdin(source: Source) -> bool:
    return source is None or source == "-"


def name_of(source: Source) -> str:
    return "standard input" if is_stdin(source) else str(source)


def lines(source: Source, encoding: str | None = None, flag: str = "encoding") -> Iterator[str]:
    """Each line with its own line end, as soon as it has arrived. `flag` is named in an encoding error."""
    return lines_of(chunks(source), name_of(source), encoding, flag)


def lines_of(data: Iterable[bytes], name: str, encoding: str | None, flag: str) -> Iterator[str]:
    return itertools.chain.from_iterable(map(split_lines, blocks(data, name, encoding, flag)))


def text(source: Source, encoding: str | None = None, flag: str = "encoding") -> Iterator[str]:
    """Runs of whole lines, as soon as they have arrived."""
    return blocks(chunks(source), name_of(source), encoding, flag)


def peek(source: Source) -> tuple[bytes, Iterator[bytes]]:
    """The first of the `chunks`, and all of them."""
    first = next(data := chunks(source), b"")
    return first, itertools.chain([first], data)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, ends lines at LF, CRLF and CR only."""
    return io.StringIO(text, newline="").readlines()


def chunks(source: Source) -> Iterator[bytes]:
    """The bytes of `source`, unzipped if they are gzip."""
    with _open(source) as stream:
        start = stream.peek(1)
        for signature, kind in _NOT_TEXT.items():
            if start.startswith(signature):
                raise UserError(f"{name_of(source)} is {kind}.")
        if start.startswith(b"\x1f\x8b"):
            yield from _unzipped(stream, name_of(source))
        else:
            yield from iter(lambda: stream.read1(_CHUNK), b"")


def whole(data: Iterable[bytes], name: str) -> bytes:
    """For the formats that cannot be read by lines."""
    buffer = io.BytesIO()
    for chunk in data:
        check_size(buffer.tell() + buffer.write(chunk), name)
    return buffer.getvalue()


def check_size(size: int, name: str) -> None:
    if size > MAX_WHOLE:
        raise UserError(f"{name} holds over {MAX_WHOLE >> 20} MiB; split it, and give each part.")


@contextlib.contextmanager
def _open(source: Source) -> Iterator[Any]:
    if is_stdin(source):
        stream: Any = sys.stdin.buffer
        yield stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        return
    try:
        file = Path(str(source)).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UserError(f"{source}: {error.strerror}; check the path.") from error
    with file:
        yield file


class _Counted:
    """A stream that knows how much of it has been read, as a pipe does not."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.stream, self.size = stream, 0

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.size += len(data)
        return data


def _unzipped(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    packed: Any = _Counted(stream)
    held: list[bytes] = []  # unzipping is far quicker than parsing, so what may yet be refused waits here
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as file:
            while chunk := file.read(_CHUNK):
                held.append(chunk)
                if file.tell() <= MAX_EXPANSION * packed.size:
                    yield from held
                    held = []
                elif file.tell() > _FREE_EXPANSION:
                    raise UserError(
                        f"{name} expands over {MAX_EXPANSION} times; if it is text, unzip it first."
                    )
        yield from held
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{name} is a damaged gzip file ({error}); copy it again.") from error


def blocks(data: Iterable[bytes], name: str, encoding: str | None, flag: str) -> Iterator[str]:
    """Decodes `data` into runs of whole lines."""
    decoder = webencodings.IncrementalDecoder(_codec(encoding, flag), "strict")
    rest, number = "", 1
    for chunk in _ended(data):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            line = number + _line_ends(rest + _decoded_before(error))
            raise UserError(
                f"{name}:{line}: this is not {decoder.encoding.name.upper()} text; save it as UTF-8, "
                f"or name its encoding, as in --{flag}=cp1252."
            ) from error
        if "\0" in text:
            line = number + _line_ends(rest + text[: text.index("\0")])
            raise UserError(
                f"{name}:{line}: text has no NUL in it; if this is UTF-16, give --{flag}=utf-16le."
            )
        # A last CR waits for the LF that may follow it.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1 if chunk else len(text)
        if end or not chunk:
            block, rest = rest + text[:end], ""
            yield from [block] if block else []
            number += _line_ends(block)
        rest += text[end:]
        if len(rest) > MAX_LINE:
            raise UserError(f"{name}:{number}: the line is over {MAX_LINE:,} characters long; break it up.")


def _ended(data: Iterable[bytes]) -> Iterator[bytes]:
    yield from filter(None, data)
    yield b""


def _line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _decoded_before(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return error.object[: error.start].decode(error.encoding, "replace")


def _codec(label: str | None, flag: str) -> webencodings.Encoding:
    """Users type both the web's labels and Python's."""
    label = label or "utf-8"
    try:
        b"\n".decode(label, "ignore")  # refuses codecs that are not for text
        return webencodings.lookup(label) or webencodings.Encoding(label, codecs.lookup(label))
    except (LookupError, ValueError) as error:
        if known := webencodings.lookup(label):
            return known
        raise UserError(f"--{flag}={label} is not an encoding; try utf-8, cp1252 or latin1.") from error
