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
_GUESSED = "guessed"  # among an element's items, says that one of them was

Morph = tuple[str, dict[str, str]]  # its type, and its items


def recognise(file: File) -> bool:
    root, declared = markup.root_of(file)
    return declared or root == "document"


def read(file: File) -> Reading:
    return Reading("flextext", _entries(file), f"the {file.config.tier} tier")


def _entries(file: File) -> Iterator[Entry]:
    sentences: list[Sentence] = []
    plain: dict[int, list[Text]] = {}  # phrases without words, by how many sentences are before them
    root, trusting = None, file.need == "predictions"
    for element in markup.elements(file, "phrase", "word", "document"):
        root = element.tag
        if is_phrase(element):
            items, parts, tokens = items_of(element), [], []
            for word in element.iterfind("words/word"):
                own = items_of(word)
                parts.append(own.get("txt") or own.get("punct", ""))
                if "txt" in own:
                    token, fault = _token(word, own, file.config.tier, trusting)
                    tokens.append(token)
                    yield from [LeftOut(fault, word.sourceline)] if fault else []
            text = items.get("txt") or " ".join(parts)
            if tokens:
                labels = items.get("gls", ""), items.get("segnum", ""), element.get("speaker", "")
                sentences.append(Sentence(text, tiers.placed(text, tokens), *labels))
            else:
                plain.setdefault(len(sentences), []).append(Text(text))
            element.clear()
    if root != "document":
        raise UserError(
            f"{file.name} is XML, but not from FLEx or ELAN; export it as .flextext, .lift or .eaf."
        )
    for index, sentence in enumerate(tiers.checked(sentences, file, "")):
        yield from (*plain.get(index, ()), sentence)
    yield from plain.get(len(sentences), ())


def is_phrase(element: Element) -> bool:
    """Some exports call a phrase a word."""
    return element.tag == "phrase" or (element.tag == "word" and element.find("words") is not None)


def is_approved(element: Element) -> bool:
    """Each other status is a guess of FLEx's, even one that it based on an approved word elsewhere."""
    return element.get("analysisStatus", "humanApproved") == "humanApproved"


def items_of(element: Element) -> dict[str, str]:
    """By their type, and with the guessed ones as "gls?". Of several writing systems, the first with text."""
    found: dict[str, str] = {}
    for item in element.iterchildren("item"):
        if (kind := item.get("type")) not in found and (text := markup.text_of(item)):
            if is_approved(item):
                found[kind] = text
            else:
                found.setdefault(f"{kind}?", text)
                found[_GUESSED] = text
                if kind in ("txt", "cf"):
                    found[kind] = text
    return found


def group_of(word: Element) -> Element | None:
    """The analysis that counts, of those of `word`."""
    groups = list(word.iterchildren("morphemes"))
    return next(filter(is_approved, groups), next(iter(groups), None))


def morphs_of(group: Element | None) -> list[Morph]:
    return [] if group is None else [(m.get("type", ""), items_of(m)) for m in group.iterchildren("morph")]


def _token(element: Element, items: dict[str, str], tier: str, trusting: bool) -> tuple[Token, str]:
    """With the reason, if its analysis is left out. One who is `trusting` takes guesses for analyses."""
    word = items["txt"]
    token = Token(word, gloss=items.get("gls", ""), tag=items.get("pos", ""))
    if not (morphs := morphs_of(group := group_of(element))):
        return token, ""
    approved = is_approved(group)
    if not all("txt" in own or "cf" in own for _, own in morphs):
        return token._replace(locked=approved), "analyses with a blank morph"
    if not (analysis := _analysis(word, morphs, tier)):
        return token._replace(locked=approved), ""
    if approved and not any(_GUESSED in own for _, own in morphs):
        return token._replace(analysis=analysis), ""
    completed = [(kind, {k.rstrip("?"): v for k, v in own.items()} | own) for kind, own in morphs]
    guess = _analysis(word, completed, tier)
    if trusting:
        return token._replace(analysis=guess), ""
    given = [approved and "txt?" not in own and "cf?" not in own for _, own in morphs]
    if not all(given):
        return token._replace(guess=guess, locked=any(given)), "analyses that FLEx only guessed"
    return token._replace(analysis=analysis, guess=None if guess == analysis else guess), ""


def _analysis(word: str, morphs: Sequence[Morph], tier: str) -> Analysis | None:
    if not (rows := [row for morph in morphs for row in rows_of(word, morph, tier)]):
        return None
    forms, roles, glosses, tags, numbers = (each if any(each) else () for each in zip(*rows, strict=True))
    return Analysis(word, forms, roles=roles, glosses=glosses, tags=tags, homographs=numbers)


def rows_of(word: str, morph: Morph, tier: str) -> list[tuple[str, ...]]:
    """The form, role, gloss, tag and number of `morph`. An empty morph has no row, and a phrase several."""
    kind, own = morph
    written, cited = own.get("txt"), own.get("cf")
    role = role_of(kind, written or cited or "")
    form = ((cited or written) if tier == "canonical" else (written or cited)) or ""
    halves = CIRCUMFIX_GAP.split(form)  # both parts of a circumfix cite all of it: t-...-se
    bare, _ = unmarked(((halves[0] if role == "prefix" else halves[-1]) or form).lstrip("*"))  # a bound root
    labels = own.get("gls", "") + own.get("glsAppend", ""), own.get("msa", ""), own.get("hn", "")
    return [(part, role, *labels) for part in bare.split() if not is_empty(part, word)]


def role_of(kind: str, form: str) -> str:
    """By FLEx's type of morph, so that "infixing interfix" is an infix; or else by the marks on `form`."""
    return next((role for role in ROLES if kind.startswith(role)), "") or unmarked(form)[1]
