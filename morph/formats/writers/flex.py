"""Guesses in a `.flextext`, and any document as a new one."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from lxml import etree

from morph.data.analysis import UNKNOWN, Analysis
from morph.data.document import Document, Sentence, Token
from morph.formats import flex, guesses, markup
from morph.formats.entries import File
from morph.formats.markup import Element
from morph.formats.writers import cells, encoding, trees

_GUESS = {"analysisStatus": "guess"}
_ITEMS = {"gloss": "gls", "tag": "msa"}  # the type of item for each kind of label
_ORDER = ("txt", "cf", "hn", "variantTypes", "gls", "glsAppend", "msa")  # of a morph's items
_FORMS = {"prefix": "{}-", "suffix": "-{}", "infix": "-{}-", "proclitic": "{}=", "enclitic": "={}"}


class Languages(NamedTuple):
    """The codes of two writing systems."""

    vernacular: str
    analysis: str  # of glosses and translations


class _Entry(NamedTuple):
    """A morph as a person analysed it."""

    form: str
    role: str
    gloss: str
    tag: str
    homograph: str


class _Lexicon(NamedTuple):
    """What a file's approved words show of the lexicon that FLEx will match a guess to."""

    entries: dict[str, Counter[_Entry]]  # by their forms
    elements: dict[_Entry, Element]
    guids: dict[str, str]  # of each type of morph


def rewritten(file: File, old: Sequence[Sentence], new: Sequence[Sentence]) -> bytes:
    *_, root = markup.elements(file, "document")
    phrases, tier = list(filter(flex.is_phrase, root.iter("phrase", "word"))), file.config.tier
    lexicon, languages = _lexicon(root, tier), _languages(root)
    for phrase, before, after in zip(phrases, old, new, strict=True):
        if before == after:
            continue
        words = [word for word in phrase.iterfind("words/word") if "txt" in flex.items_of(word)]
        own = languages._replace(vernacular=_language_of([*words, phrase], "txt") or languages.vernacular)
        if not words and phrase.find("words/word") is None:
            holder = phrase.find("words")
            holder = trees.insert(phrase, trees.element("words", {})) if holder is None else holder
            for word in _words(after, own, lexicon):
                trees.insert(holder, word)
        for word, was, token in zip(words, before.tokens, after.tokens, strict=False):
            if was.guess != token.guess and token.analysis:
                _relabel(flex.group_of(word), token, own, tier)
            elif was.guess != token.guess:
                _replace(word, token, own, lexicon)
    return encoding.serialised(root, file)


def _language_of(elements: Iterable[Element], kind: str) -> str:
    """The writing system that is most often the first for this `kind` of item."""
    items = (each.find(f"item[@type='{kind}'][@lang]") for each in elements)
    counts = Counter(item.get("lang") for item in items if item is not None)
    return max(counts, key=counts.__getitem__, default="")


def _languages(root: Element) -> Languages:
    vernacular = _language_of(root.iter("word", "phrase"), "txt")
    declared = (each.get("lang") for each in root.iter("language") if each.get("vernacular") != "true")
    analysis = _language_of(root.iter("morph"), "gls") or _language_of(root.iter("word", "phrase"), "gls")
    return Languages(vernacular or "qaa", analysis or next(declared, "") or "en")


def _lexicon(root: Element, tier: str) -> _Lexicon:
    lexicon = _Lexicon(defaultdict(Counter), {}, {})
    for morph in root.iter("morph"):
        kind, items = morph.get("type", ""), flex.items_of(morph)
        lexicon.guids.setdefault(kind, morph.get("guid", ""))
        is_approved = all(map(flex.is_approved, (morph.getparent(), *morph.iterchildren("item"))))
        if is_approved and len(rows := flex.rows_of("", (kind, items), tier)) == 1:
            entry = _Entry(*rows[0])
            lexicon.entries[entry.form][entry] += 1
            lexicon.elements.setdefault(entry, morph)
    return lexicon


def _replace(word: Element, token: Token, languages: Languages, lexicon: _Lexicon) -> None:
    """Gives a word that has no approved morphs those of its guess."""
    groups = list(word.iterchildren("morphemes"))
    earlier = [
        i for i in word.iterchildren("item") if i.get("type") in ("gls", "pos") and not flex.is_approved(i)
    ]
    for each in [*groups, *earlier]:
        trees.remove(each)
    if token.guess:
        forms = word.findall("item[@type='txt']")
        trees.insert(word, _group(token.guess, _GUESS, languages, lexicon), forms[-1])


def _relabel(group: Element, token: Token, languages: Languages, tier: str) -> None:
    """Puts a guessed gloss or tag under each of a person's morphs that has none."""
    proposed = {kind: iter(guesses.guessed(token, kind)) for kind in _ITEMS}
    for morph, read in zip(group.iterchildren("morph"), flex.morphs_of(group), strict=True):
        rows = flex.rows_of(token.word, read, tier)
        for kind, name in _ITEMS.items():
            label = " ".join(dict.fromkeys(filter(None, [next(proposed[kind], "") for _ in rows])))
            for item in morph.findall(f"item[@type='{name}']"):
                is_blank = not markup.text_of(item) and item.get("lang") == languages.analysis
                if not flex.is_approved(item) or (label and is_blank):
                    trees.remove(item)
            if label:
                above = [
                    i for i in morph.iterchildren("item") if i.get("type") in _ORDER[: _ORDER.index(name)]
                ]
                trees.insert(
                    morph, _item(name, languages.analysis, label, _GUESS), above[-1] if above else None
                )


def _item(kind: str, language: str, text: str, status: dict[str, str] | None = None) -> Element:
    return trees.element("item", {"type": kind, "lang": language, **(status or {})}, text=text)


def _group(analysis: Analysis, status: dict[str, str], languages: Languages, lexicon: _Lexicon) -> Element:
    size, roles = len(analysis.morphs), cells.with_roles(analysis).roles
    labels = (guesses.labels(analysis, kind, size) for kind in guesses.LABELS)
    entries = map(
        _Entry, analysis.morphs, analysis.roles or [""] * size, *labels, analysis.homographs or [""] * size
    )
    morphs = []
    for index, (entry, role) in enumerate(zip(entries, roles, strict=True)):
        if known := _known(entry, lexicon):
            morphs.append(copy.deepcopy(lexicon.elements[known]))
        else:
            side = "suffix" if "stem" in roles[:index] else "prefix"  # FLEx has no type for reduplicants
            morphs.append(_morph(entry, side if role == "reduplicant" else role, languages, lexicon))
    return trees.element("morphemes", status, *morphs)


def _known(entry: _Entry, lexicon: _Lexicon) -> _Entry | None:
    """The commonest of the file's own morphs that has this gloss, and agrees in all else that is known."""
    counts = lexicon.entries.get(entry.form, Counter()) if entry.gloss else Counter()
    alike = (e for e, _ in counts.most_common() if all(a in ("", b) for a, b in zip(entry, e, strict=True)))
    return next(alike, None)


def _morph(entry: _Entry, kind: str, languages: Languages, lexicon: _Lexicon) -> Element:
    form = _FORMS.get(kind, "{}").format(entry.form)
    cited = "" if entry.gloss == UNKNOWN else form
    of_vernacular = {"txt": form, "cf": cited, "hn": entry.homograph}
    items = [_item(name, languages.vernacular, text) for name, text in of_vernacular.items() if text]
    items += [
        _item(name, languages.analysis, text)
        for name, text in (("gls", entry.gloss), ("msa", entry.tag))
        if text
    ]
    return trees.element("morph", {"type": kind, "guid": lexicon.guids.get(kind, "")}, *items)


def _words(sentence: Sentence, languages: Languages, lexicon: _Lexicon) -> Iterator[Element]:
    for text, token in sentence.pieces():
        word = trees.element("word", {}, _item("txt" if token else "punct", languages.vernacular, text))
        if token and token.analysis:
            word.append(group := _group(token.analysis, {}, languages, _Lexicon({}, {}, lexicon.guids)))
            _relabel(group, token, languages, "surface")
        elif token and token.guess:
            word.append(_group(token.guess, _GUESS, languages, lexicon))
        if token and not (token.analysis and token.analysis.glosses):
            labels = {"gls": token.gloss, "pos": token.tag}
            word.extend(_item(name, languages.analysis, label) for name, label in labels.items() if label)
        yield word


def written(document: Document, languages: Languages) -> bytes:
    """A new file, with a paragraph for each sentence."""
    element, paragraphs = trees.element, []
    for number, sentence in enumerate((s for s in document.sentences if s.text.strip()), 1):
        phrase = element(
            "phrase",
            {"speaker": sentence.speaker},
            _item("txt", languages.vernacular, sentence.text.strip()),
            _item("segnum", languages.analysis, sentence.id or str(number)),
            element("words", {}, *_words(sentence, languages, _Lexicon({}, {}, {}))),
            *[_item("gls", languages.analysis, sentence.translation)] * bool(sentence.translation),
        )
        paragraphs.append(element("paragraph", {}, element("phrases", {}, phrase)))
    systems = {languages.analysis: "", languages.vernacular: "true"}
    text = element(
        "interlinear-text",
        {},
        _item("title", languages.analysis, PurePath(document.source).stem),
        element("paragraphs", {}, *paragraphs),
        element(
            "languages", {}, *(element("language", {"lang": k, "vernacular": v}) for k, v in systems.items())
        ),
    )
    return etree.tostring(
        element("document", {"version": "2"}, text), encoding="utf-8", xml_declaration=True, pretty_print=True
    )
