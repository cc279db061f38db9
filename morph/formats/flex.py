"""Interlinear texts exported from FieldWorks Language Explorer, `.flextext`."""

import re
from collections.abc import Iterator, Sequence

from morph.data.analysis import ROLES, Analysis
from morph.data.document import Sentence, Token
from morph.errors import UserError
from morph.formats import markup, tiers
from morph.formats.entries import Entry, File, LeftOut, Reading, Text
from morph.formats.markup import Element
from morph.formats.notation import is_empty, unmarked

CIRCUMFIX_GAP = re.compile(r"\s*(?:\.\.\.|…)\s*")
_GUESSED = "guessed"  # among an element's items, says that a form was one


def recognise(file: File) -> bool:
    root, declared = markup.root_of(file)
    return declared or root == "document"


def read(file: File) -> Reading:
    return Reading("flextext", _entries(file), f"the {file.config.tier} tier")


def _entries(file: File) -> Iterator[Entry]:
    sentences, root = [], None
    for element in markup.elements(file, "phrase", "word", "document"):
        root = element.tag
        if element.tag == "phrase" or (element.tag == "word" and element.find("words") is not None):
            items, parts, tokens = _items(element), [], []
            for word in element.iterfind("words/word"):
                own = _items(word)
                parts.append(own.get("txt") or own.get("punct", ""))
                if "txt" in own:
                    token, fault = _token(word, own, file.config.tier)
                    tokens.append(token)
                    yield from [LeftOut(fault, word.sourceline)] if fault else []
            text = items.get("txt") or " ".join(parts)
            if tokens:
                labels = items.get("gls", ""), items.get("segnum", ""), element.get("speaker", "")
                sentences.append(Sentence(text, tiers.placed(text, tokens), *labels))
            else:
                yield Text(text)
            element.clear()
    if root != "document":
        raise UserError(
            f"{file.name} is XML, but not from FLEx or ELAN; export it as .flextext, .lift or .eaf."
        )
    yield from tiers.checked(sentences, file, "")


def _is_approved(element: Element) -> bool:
    """Each other status is a guess of FLEx's, even one that it based on an approved word elsewhere."""
    return element.get("analysisStatus", "humanApproved") == "humanApproved"


def _items(element: Element) -> dict[str, str]:
    """By their type. Of several writing systems, the first that has any text."""
    found: dict[str, str] = {}
    for item in element.iterchildren("item"):
        if (kind := item.get("type")) not in found and (text := markup.text_of(item)):
            if _is_approved(item):
                found[kind] = text
            elif kind in ("txt", "cf"):
                found[kind] = found[_GUESSED] = text
    return found


def _token(element: Element, items: dict[str, str], tier: str) -> tuple[Token, str]:
    """With the reason, if its analysis is left out."""
    word = items["txt"]
    token = Token(word, gloss=items.get("gls", ""), tag=items.get("pos", ""))
    groups = list(element.iterchildren("morphemes"))
    group = next(filter(_is_approved, groups), next(iter(groups), None))
    morphs = [] if group is None else [(m.get("type", ""), _items(m)) for m in group.iterchildren("morph")]
    if not all("txt" in own or "cf" in own for _, own in morphs):
        return token, "analyses with a blank morph"
    if not (analysis := _analysis(word, morphs, tier)):
        return token, ""
    if not _is_approved(group) or any(_GUESSED in own for _, own in morphs):
        return token._replace(guess=analysis), "analyses that FLEx only guessed"
    return token._replace(analysis=analysis), ""


def _analysis(word: str, morphs: Sequence[tuple[str, dict[str, str]]], tier: str) -> Analysis | None:
    rows = []
    for kind, own in morphs:
        written, cited = own.get("txt"), own.get("cf")
        role = role_of(kind, written or cited or "")
        form = ((cited or written) if tier == "canonical" else (written or cited)) or ""
        halves = CIRCUMFIX_GAP.split(form)  # both parts of a circumfix cite all of it: t-...-se
        bare = unmarked(((halves[0] if role == "prefix" else halves[-1]) or form).lstrip("*"))[
            0
        ]  # a bound root
        labels = own.get("gls", "") + own.get("glsAppend", ""), own.get("msa", ""), own.get("hn", "")
        rows += [(part, role, *labels) for part in bare.split() if not is_empty(part, word)]
    if not rows:
        return None
    forms, roles, glosses, tags, numbers = (each if any(each) else () for each in zip(*rows, strict=True))
    return Analysis(word, forms, roles=roles, glosses=glosses, tags=tags, homographs=numbers)


def role_of(kind: str, form: str) -> str:
    """By FLEx's type of morph, so that "infixing interfix" is an infix; or else by the marks on `form`."""
    return next((role for role in ROLES if kind.startswith(role)), "") or unmarked(form)[1]
