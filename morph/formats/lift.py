"""Lexicons in LIFT, as FLEx and WeSay export them. Each form of an entry is a token, with its role."""

from collections.abc import Iterator

from morph.data.document import Token
from morph.formats import markup
from morph.formats.entries import Entry, File, LeftOut, Reading
from morph.formats.flex import CIRCUMFIX_GAP, role_of
from morph.formats.notation import is_empty, unmarked


def recognise(file: File) -> bool:
    return markup.root_of(file)[0] == "lift"


def read(file: File) -> Reading:
    lack = "a lexicon has no analysed words; give it to --word_list, or to induce as --affixes"
    return Reading("lift", _entries(file), "headwords, citation forms and variants", lack)


def _entries(file: File) -> Iterator[Entry]:
    for entry in markup.elements(file, "entry"):
        if entry.get("dateDeleted"):
            yield LeftOut("deleted entries", entry.sourceline)
            continue
        gloss, tag = entry.find("sense/gloss/text"), entry.find("sense/grammatical-info")
        labels = "" if gloss is None else markup.text_of(gloss), "" if tag is None else tag.get("value", "")
        forms = dict.fromkeys(_forms(entry))
        yield from (Token(form, gloss=labels[0], tag=labels[1], role=role) for form, role in forms)
        yield from [] if forms else [LeftOut("entries without a form", entry.sourceline)]
        entry.clear()


def _forms(entry: markup.Element) -> Iterator[tuple[str, str]]:
    """In the first writing system of each."""
    for holder in entry.iterchildren("lexical-unit", "citation", "variant"):
        traits = [*holder.iterchildren("trait"), *entry.iterchildren("trait")]
        kind = next((trait.get("value", "") for trait in traits if trait.get("name") == "morph-type"), "")
        form = next(filter(None, map(markup.text_of, holder.iterfind("form/text"))), "").lstrip("*")
        halves = CIRCUMFIX_GAP.split(form) if kind == "circumfix" else [form]
        if len(halves) == 1 and kind == "circumfix":
            halves = form.split() if " " in form else [form, ""]
        roles = ("prefix", "suffix") if len(halves) == 2 else [role_of(kind, form)] * len(halves)
        for half, role in zip(halves, roles, strict=True):
            if (bare := unmarked(half)[0]) and not is_empty(bare, "x"):
                yield bare, role
