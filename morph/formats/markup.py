"""XML, which FLEx, ELAN and LIFT share."""

import io
import re
from collections.abc import Iterator
from typing import Any

import webencodings

from morph.data import files
from morph.errors import UserError
from morph.formats.entries import File

Element = Any  # lxml's
_ROOT = re.compile(
    r"(?s)\s*+((?:<\?xml\s.*?\?>\s*+|<!--.*?-->\s*+|<\?.*?\?>\s*+)*+)<(?:!DOCTYPE\s+)?([\w:.-]+)[\s/>]"
)


def root_of(file: File) -> tuple[str, bool]:
    """The name of the first element, if the file starts like XML; and whether it declares itself so."""
    match = _ROOT.match(webencodings.decode(file.start[:8000], "utf-8")[0])
    return (match[2], bool(match[1]) or "<!" in match[0]) if match else ("", False)


def elements(file: File, *tags: str) -> Iterator[Element]:
    """Each element with one of these `tags`, once it is whole."""
    from lxml import etree

    data = io.BytesIO(files.whole(file.data, file.name))
    try:
        parser = etree.iterparse(data, tag=tags, resolve_entities=False, encoding=file.config.encoding)
        for index, (_, element) in enumerate(parser):
            if not index and (types := element.getroottree().docinfo.internalDTD) and types.entities():
                raise UserError(f"{file.name} declares XML entities, which are not read; export it again.")
            yield element
    except (etree.LxmlError, LookupError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{file.name}: this XML cannot be read ({cause}); export it again.") from error


def text_of(element: Element) -> str:
    """With that of its children, such as the runs of text in different styles."""
    if not len(element):
        return (element.text or "").strip()
    # A line break between two children is only the file's indentation.
    return "".join(part for part in element.itertext() if part.strip() or "\n" not in part).strip()
