"""Edits to XML that keep its indentation."""

import re

from lxml import etree

from morph.formats.markup import Element

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # in XML, however escaped


def allowed(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


def element(tag: str, attributes: dict[str, str], *children: Element, text: str = "") -> Element:
    """A new element, without those of the `attributes` that are empty."""
    made = etree.Element(tag, {name: allowed(value) for name, value in attributes.items() if value})
    made.text = allowed(text) or None
    made.extend(children)
    return made


def insert(parent: Element, child: Element, after: Element | None = None) -> Element:
    """Puts `child` in `parent`, last or `after` another child, on lines of its own if the file has lines."""
    after = next(parent.iterchildren(reversed=True), None) if after is None else after
    ancestors = [parent, *parent.iterancestors()]
    step = (ancestors[-1].text or "").rpartition("\n")[2]
    indentation = "\n" + step * len(ancestors)
    if after is None:
        parent.append(child)
    else:
        after.addnext(child)
    if step.isspace():
        etree.indent(child, step, level=len(ancestors))
        if after is None:
            parent.text, child.tail = indentation, indentation.removesuffix(step)
        else:
            child.tail, after.tail = after.tail or child.tail, indentation
    return child


def remove(child: Element) -> None:
    if (before := child.getprevious()) is not None:
        before.tail = child.tail
    child.getparent().remove(child)
