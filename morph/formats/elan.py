"""ELAN's `.eaf`. Each file names and nests its tiers in its own way, so they are told by what they spell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from morph.data.leipzig import PIECE
from morph.data.spelling import PLAUSIBLE, letters_of, similarity
from morph.errors import UserError
from morph.formats import guesses, markup, tiers
from morph.formats.annotations import OWN_TYPE, Annotations, load
from morph.formats.entries import Entry, File, Reading

NAMES = {  # parts of a tier's name or type
    "gloss": ("ge", "gl", "gls", "gloss", "glosses", "gn", "g"),
    "tag": ("ps", "pos", "msa", "rx"),
    "homograph": ("hn",),
    "translation": ("ft", "fte", "gls", "translation", "trans", "tr", "ftn", "free"),
    "id": ("ref", "segnum"),
    "words": ("wd", "word", "words", "mot", "tx"),
    "morphs": ("mb", "mr", "morph", "morphs", "morpheme", "morphemes"),
}
_WEIGHED = 200  # annotations of a tier
_MARKED = re.compile(r"\w[-=~]+\s*\w|\w[+./|·–]\w|\s[-=~]\w|^\S+ \S+$")
_INNER = re.compile(r"\w[+./_|·–]\w")  # other dividers


class _Pair(NamedTuple):
    words: str  # a tier of words, or of whole lines
    morphs: str
    score: float
    divides: bool


class Unit(NamedTuple):
    """A sentence, and where the file keeps it."""

    line: tiers.Line
    annotation: str
    words: Sequence[str]  # the annotation of each word, if they have their own
    tiers: Mapping[str, str]  # those that there are, of "words", "morphs" and the labels of morphs


def recognise(file: File) -> bool:
    return markup.root_of(file)[0] == "ANNOTATION_DOCUMENT"


def read(file: File) -> Reading:
    document = load(file)
    pairs, plain = _chosen(document, file)
    detail = "; ".join([*(f"{p.words} and {p.morphs}" for p in pairs), *(f"{tier} alone" for tier in plain)])
    lack = (
        f"no tier spells another's words as morphs; give --word_tier and --morph_tier, {_choices(document)}"
    )
    return Reading("elan", _entries(document, pairs, plain, file), detail, "" if pairs else lack)


def units_of(document: Annotations, file: File) -> list[Unit]:
    """One for each sentence that `read` gives."""
    return _units(document, *_chosen(document, file), file)


def _chosen(document: Annotations, file: File) -> tuple[list[_Pair], list[str]]:
    """The tiers of the speakers who have morphs, and the text of the others."""
    pairs = _pairs(document, file)
    analysed = {document.root(pair.words) for pair in pairs}
    return pairs, [tier for tier in _texts(document, pairs, file) if document.root(tier) not in analysed]


def _choices(document: Annotations) -> str:
    return f"from {', '.join(list(document.tiers)[:30])}"


def _flagged(document: Annotations, file: File, flag: str) -> list[str]:
    """The tiers that a flag names, for every speaker; without the flag, all."""
    if not (name := getattr(file.config, flag)):
        return list(document.tiers)
    found = [
        t for t in document.tiers if name in (t, t.partition("@")[0], t.partition("_")[2], document.kinds[t])
    ]
    if not found:
        raise UserError(
            f"{file.name}: --{flag}={name} is not a tier with annotations; choose {_choices(document)}."
        )
    return found


def _pairs(document: Annotations, file: File) -> list[_Pair]:
    """The tiers of words and morphs of each speaker."""
    words, morphs = _flagged(document, file, "word_tier"), _flagged(document, file, "morph_tier")
    weighed = [_weighed(document, w, m) for w in words for m in morphs if document.reaches(w, m)]
    if not file.config.morph_tier:
        weighed = [p for p in weighed if p.score >= PLAUSIBLE and not _are_translations(document, p)]
        # A speaker who says little may have no divided word, but has the same types of tier as the others.
        kinds = {_kinds(document, pair) for pair in weighed if pair.divides}
        weighed = [pair for pair in weighed if _kinds(document, pair) in kinds and (pair.divides or all(
            not other.divides for other in weighed if document.root(other.words) == document.root(pair.words)
        ))]  # fmt: skip
    # The finest tier of words first; of its morphs, those as written, or as cited.
    sign = -1 if file.config.tier == "surface" else 1
    best = {pair.morphs: pair.score for pair in sorted(weighed, key=lambda pair: pair.score)}
    weighed.sort(
        key=lambda p: (p.score < best[p.morphs] - 0.1, -len(document.tiers[p.words]), sign * p.score)
    )
    chosen: list[_Pair] = []
    for pair in weighed:
        if not any(document.reaches(a, b) or a == b for c in chosen for a in c[:2] for b in pair[:2]):
            chosen.append(pair)
    return sorted(chosen, key=lambda pair: list(document.tiers).index(pair.words))


def _are_translations(document: Annotations, pair: _Pair) -> bool:
    """Two may be much alike. But "trans" is a transcription if it has morphs under it."""
    is_marked = pair.divides and (pair.score > 0.95 or bool(_named(document, [pair.morphs], "morphs")))
    return bool(_named(document, pair[:2], "translation")) and not is_marked


def _kinds(document: Annotations, pair: _Pair) -> tuple[str, str]:
    return document.kinds[pair.words], document.kinds[pair.morphs]


def _weighed(document: Annotations, words: str, morphs: str) -> _Pair:
    ids = document.tiers[words]
    some = [(document.values[i], document.text(i, morphs)) for i in ids[:: len(ids) // _WEIGHED + 1]]
    some = [(word, cell) for word, cell in some if letters_of(word) and cell]
    score = similarity([letters_of(word) for word, _ in some], [letters_of(cell) for _, cell in some])
    pieces = sum(bool(letters_of(piece)) for _, cell in some for piece in PIECE.findall(cell))
    pieces += sum(max(0, len(_INNER.findall(cell)) - len(_INNER.findall(word))) for word, cell in some)
    # A tier that only splits a line into words cuts at its spaces, and now and then at a hyphen.
    size = sum(bool(letters_of(part)) for word, _ in some for part in word.split())
    # And two translations of a line may be much alike, but neither is in parts or has marks.
    parted = len(document.tiers[morphs]) > len(ids) or 10 * sum(
        bool(_MARKED.search(c)) for _, c in some
    ) > len(some)
    is_own = document.kinds[morphs] == OWN_TYPE.format("morphs")
    return _Pair(words, morphs, score, is_own or (parted and pieces > 1.04 * size))


def _texts(document: Annotations, pairs: Sequence[_Pair], file: File) -> list[str]:
    """The tiers of text of the speakers who have no morphs."""
    if file.config.word_tier:
        return _flagged(document, file, "word_tier")
    stems = {_stem(tier) for pair in pairs for tier in document.lineage(pair.words)}
    found: dict[str, str] = {}
    for tier in sorted(document.tiers, key=lambda tier: len(document.lineage(tier))):
        values = [document.values[i] for i in document.tiers[tier]]
        is_id = _named(document, [tier], "id") or (
            len(values) > 2 and len({re.sub(r"\d", "", v) for v in values}) == 1
        )
        if not is_id and not _named(document, [tier], "translation") and (not pairs or _stem(tier) in stems):
            found.setdefault(document.root(tier), tier)
    return list(found.values())


def _stem(tier: str) -> str:
    """A tier's name without its speaker."""
    return re.sub(r"^[^_@]*_|@.*", "", tier)


def _named(document: Annotations, candidates: Sequence[str], kind: str) -> str:
    return named({tier: document.kinds[tier] for tier in candidates}, kind)


def named(candidates: Mapping[str, str], kind: str) -> str:
    """The first tier that is called a `kind`, by its name or by its type, which `candidates` gives."""
    parts = {t: re.split(r"[\W_]+", f"{t.partition('@')[0]} {own}".lower()) for t, own in candidates.items()}
    return next((tier for name in NAMES[kind] for tier in candidates if name in parts[tier]), "")


def _is_label(document: Annotations, tier: str, pair: _Pair) -> bool:
    """Whether its name and place say so, however few annotations it has as yet."""
    is_named = _named(document, [tier], "gloss") or _named(document, [tier], "tag")
    return bool(is_named) and document.parents.get(tier) == pair.morphs


def _labels(document: Annotations, pair: _Pair, file: File) -> dict[str, str]:
    """The tiers that say something of each morph."""
    near = [t for t in document.tiers if t not in pair[:2] and document.reaches(pair.morphs, t)]
    least = len(document.tiers[pair.words]) / 2
    near = [t for t in near if len(document.tiers[t]) > least or "hn" in t or _is_label(document, t, pair)]
    labels = {kind: _named(document, near, kind) for kind in ("gloss", "tag", "homograph")}
    if file.config.gloss_tier:
        labels["gloss"] = next(
            (t for t in _flagged(document, file, "gloss_tier") if document.reaches(pair.morphs, t)), ""
        )
    elif not labels["gloss"]:  # glosses spell nothing, and are more varied than parts of speech
        others = [
            t
            for t in near
            if t not in labels.values() and _weighed(document, pair.morphs, t).score < PLAUSIBLE
        ]
        labels["gloss"] = max(
            others, key=lambda t: len(set(map(document.values.get, document.tiers[t]))), default=""
        )
    return labels


def _entries(
    document: Annotations, pairs: Sequence[_Pair], plain: Sequence[str], file: File
) -> Iterator[Entry]:
    lines = [unit.line for unit in _units(document, pairs, plain, file)]
    return tiers.read(lines, tiers.notation_of(lines, file.config.divider), file, "morph_tier")


def _units(document: Annotations, pairs: Sequence[_Pair], plain: Sequence[str], file: File) -> list[Unit]:
    units = [unit for pair in pairs for unit in _analysed(document, pair, file)]
    for tier in plain:
        if not _has_lines(document, tier) and tier in document.parents and not document.is_single(tier):
            units += _analysed(document, _Pair(tier, "", 0, False), file)
            continue
        about = _about(document, tier, ())
        for unit in document.tiers[tier]:
            fields: dict = {kind: document.text(unit, each) for kind, each in about.items()}
            line = tiers.Line(document.values[unit], speaker=document.speakers[tier], **fields)
            units.append(Unit(line, unit, (), {}))
    return sorted(units, key=lambda unit: document.time(unit.annotation))


def _has_lines(document: Annotations, tier: str) -> bool:
    """Whether its annotations are whole lines, and not words."""
    return 2 * sum(" " in document.values[i] for i in document.tiers[tier]) > len(document.tiers[tier])


def _about(document: Annotations, top: str, others: Sequence[str]) -> dict[str, str]:
    """The tiers that translate and name the sentences of `top`, which are none of the `others`."""
    near = [t for t in document.tiers if t not in others and document.is_beside(top, t)]
    return {"translation": _named(document, near, "translation"), "id": _named(document, [top, *near], "id")}


def _analysed(document: Annotations, pair: _Pair, file: File) -> Iterator[Unit]:
    """Each sentence of a speaker, who may have words and no morphs."""
    labels = _labels(document, pair, file) if pair.morphs else {}
    whole_lines = _has_lines(document, pair.words)
    top = pair.words if whole_lines else document.parents.get(pair.words, pair.words)
    about = _about(document, top, pair[:2])
    used = {"words": "" if whole_lines else pair.words, "morphs": pair.morphs} | labels
    used = {kind: tier for kind, tier in used.items() if tier}
    is_text = top != pair.words and _weighed(document, top, pair.words).score >= PLAUSIBLE

    def cells(word: str) -> tuple[str, ...]:
        morphs = document.found(word, pair.morphs)
        each = ([document.text(morph, tier) for morph in morphs] for tier in labels.values())
        if len(morphs) == 1 and whole_lines:
            return document.values[word], document.values[morphs[0]], *(texts[0] for texts in each)
        under = (" ".join(text.replace(" ", "_") or "_" for text in texts) * any(texts) for texts in each)
        return document.values[word], document.text(word, pair.morphs), *(under if labels else ("", ""))

    for unit in document.tiers.get(top, ()):
        fields: dict = {kind: document.text(unit, tier) for kind, tier in about.items()}
        words, morphs = () if whole_lines else document.found(unit, pair.words), ""
        if whole_lines:
            text, morphs, fields["gloss"], fields["tag"], _ = cells(unit)
            fields["guess"] = document.guesses.get(unit, "")
        elif words:
            fields["paired"] = list(map(cells, words))
            text = " ".join(written := [word for word, *_ in fields["paired"]])
            if document.guesses:
                fields["guess"] = guesses.line_of(written, [document.guesses.get(i, "") for i in words])
        else:  # nobody has divided it into words yet
            text = document.values[unit] * is_text
        line = tiers.Line(text, morphs, speaker=document.speakers[pair.words], **fields)
        yield Unit(line, unit, words, used)
