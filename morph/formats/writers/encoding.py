"""Text in the encoding, and with the line ends, of the file that it came from."""

import codecs
import re

import webencodings

from morph.errors import UserError
from morph.formats.entries import File
from morph.formats.markup import Element

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE_END = re.compile(r"\r\n?|\n")
_DECLARATION = re.compile(r"<\?xml\s.*?\?>\s*", re.DOTALL)


def line_end(text: str) -> str:
    return found[0] if (found := _LINE_END.search(text)) else "\n"


def codec_of(file: File, label: str | None = None) -> tuple[bytes, str]:
    """The byte-order mark of `file`, and Python's name for its encoding. `label` is one that it declares."""
    for mark, name in _MARKS.items():
        if file.start.startswith(mark):
            return mark, name
    if label:
        return b"", label
    known = webencodings.lookup(label := file.config.encoding or "utf-8")
    return b"", known.codec_info.name if known else label


def encoded(text: str, file: File) -> bytes:
    mark, codec = codec_of(file)
    try:
        return mark + text.encode(codec)
    except UnicodeEncodeError as error:
        raise UserError(
            f'{file.name} is in {codec}, which has no "{text[error.start]}" for a guess; '
            "save it as UTF-8, and gloss that."
        ) from error


def serialised(root: Element, file: File) -> bytes:
    """The XML of `root`, which was parsed from `file`, under the same declaration."""
    from lxml import etree

    tree = root.getroottree()
    mark, codec = codec_of(file, file.config.encoding or tree.docinfo.encoding)
    old = file.start[len(mark) :].decode(codec, "replace")
    declaration = found[0] if (found := _DECLARATION.match(old)) else ""
    text = etree.tostring(tree, encoding="unicode").replace("\n", line_end(old))
    return mark + f"{declaration}{text}{old[len(old.rstrip()) :]}".encode(codec, "xmlcharrefreplace")
