"""Interlinear texts exported from FieldWorks Language Explorer, `.flextext`."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from morph.config.read import ReadConfig
from morph.data.analysis import ROLES, Analysis
from morph.data.formats.entries import Entry, Reading, Sentence, Unused, Word
from morph.data.formats.notation import Morph, is_empty, unmarked
from morph.errors import UserError
from morph.extras import require

_GUESSES = ("guess", "guessByStatisticalAnalysis")  # FLEx's own, which nobody has approved
_CIRCUMFIX_GAP = re.compile(r"\s*(?:\.\.\.|…)\s*")


def read(data: bytes, name: str, config: ReadConfig) -> Reading:
    return Reading("flextext", _entries(data, name, config), f"the {config.tier} tier")


def _entries(data: bytes, name: str, config: ReadConfig) -> Iterator[Entry]:
    xml = require("defusedxml.ElementTree", "linguist")
    tag, tokens = None, []
    try:
        parser = xml.XMLParser(target=TreeBuilder(), encoding=config.encoding)
        for _, element in xml.iterparse(io.BytesIO(data), parser=parser):
            tag = element.tag
            if tag == "word":
                tokens.append(_item(element, "txt") or _item(element, "punct"))
                yield from _word(element, config.tier)
            elif tag == "phrase":
                text = _item(element, "txt")
                yield Sentence(text or " ".join(tokens)) if tokens else Word(text)
                tokens = []
            if tag in ("word", "phrase"):
                element.clear()
    except (ParseError, ValueError, LookupError) as error:
        raise UserError(f"{name}: this XML cannot be read ({error}); export it from FLEx again.") from error
    if tag != "document":
        raise UserError(f"{name} is XML, but no .flextext; in FLEx, export the text as FLExText.")


def _item(element: Element, kind: str) -> str:
    """Of several writing systems, the first that has any text."""
    texts = ((item.text or "").strip() for item in element.iterfind("item") if item.get("type") == kind)
    return next(filter(None, texts), "")


def _word(element: Element, tier: str) -> Iterator[Entry]:
    if not (word := _item(element, "txt")):
        return  # punctuation
    morphs = [_morph(morph, tier) for morph in element.iterfind("morphemes/morph")]
    if any(each.get("analysisStatus") in _GUESSES for each in element.iterfind("morphemes")):
        yield Unused("analyses that FLEx only guessed")
        morphs = []
    elif not all(form for form, _ in morphs):
        yield Unused("analyses with a blank morph")
        morphs = []
    parts = [(part, role) for form, role in morphs for part in form.split() if not is_empty(part, word)]
    forms, roles = tuple(form for form, _ in parts), tuple(role for _, role in parts)
    yield Analysis(word, forms, roles=roles) if parts else Word(word)


def _morph(element: Element, tier: str) -> Morph:
    written, cited = _item(element, "txt"), _item(element, "cf")
    role = _role(element.get("type", ""), written or cited)
    form = (cited or written) if tier == "canonical" else (written or cited)
    halves = _CIRCUMFIX_GAP.split(form)  # both parts of a circumfix cite all of it: t-...-se
    half = halves[0] if role == "prefix" else halves[-1]
    return unmarked((half or form).lstrip("*"))[0], role  # a star marks a bound root


def _role(kind: str, form: str) -> str:
    named = (role for role in ROLES if kind.startswith(role))  # so "infixing interfix" is an infix
    return next(named, unmarked(form)[1])
