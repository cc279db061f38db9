"""The training data of the ready models: SIGMORPHON 2022, corrections, and further words for Czech.

    python -m experiments.ready.corpora --output=DIR en fr    # writes NAME.tsv.gz and NAME.heldout.tsv
    python -m experiments.ready.corpora --measure en fr       # each origin's precision on the held-out words

The task's test words are taken out of the other sources. Their analyses serve only `accuracy.py`.
"""

import argparse
import gzip
import itertools
import os
import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import morph
from morph import Analysis
from morph.data import named
from morph.errors import UserError
from morph.supervised.derivations import further_analyses, with_roles
from morph.supervised.derivations.expansion import Respellings, respell

HELD_OUT = 2000
COMMON = 5000
CORRECTIONS = Path(__file__).with_name("corrections")
_ROLES = {"-": "suffix", "=": "enclitic"}  # by the mark before a morph


class Language(NamedTuple):
    code: str  # the task's
    derivations: str = ""  # which show the roles: a named data set, or a file under MORPH_DATA
    inflected: int = 0  # how many forms are made up by analogy; with none, only the task's words are used
    attested: int = 100_000  # how many of wordfreq's words are used
    has_sentences: bool = False


LANGUAGES = {
    "en": Language("eng", "wiktionary/eng.tsv", has_sentences=True),
    "cs": Language("ces", "morphynet:ces.derivational.v1.tsv", 60_000, has_sentences=True),
    "fr": Language("fra", "morphynet:fra.derivational.v1.tsv"),
    "it": Language("ita", "morphynet:ita.derivational.v1.tsv"),
    "es": Language("spa", "morphynet:spa.derivational.v1.tsv"),
    "hu": Language("hun", "morphynet:hun.derivational.v1.tsv"),
    "la": Language("lat", attested=0),
}


class Data(NamedTuple):
    # "correction", "gold", "sentence", and the ORIGINS of `further_analyses`. All have roles.
    origins: Mapping[str, Sequence[Analysis]]
    held_out: Sequence[Analysis]

    @property
    def train(self) -> list[Analysis]:
        return [analysis for analyses in self.origins.values() for analysis in analyses]


def corpus(name: str, *, corrected: bool = True, seed: int = 0) -> Data:
    """The data of the ready model `name`.

    Args:
        name: One of LANGUAGES.
        corrected: Whether the corrections are used. They win over every other source.
        seed: Chooses the held-out words, and the forms that are made up.
    """
    gold, held_out = _gold(name, seed)
    hidden = {analysis.word.casefold() for analysis in held_out}
    excluded = hidden | test_words(name)
    derivations = [each for each in _derivations(name) if each.word.casefold() not in excluded]
    origins = _origins(name, gold, derivations, hidden, excluded, seed)
    if corrected:
        origins = correct(origins, *corrections(name), hidden)
    tagged = iter(with_roles(Data(origins, ()).train, gold, derivations))
    return Data({origin: [next(tagged) for _ in each] for origin, each in origins.items()}, held_out)


def _origins(
    name: str,
    gold: Sequence[Analysis],
    derivations: Sequence[Analysis],
    hidden: Collection[str],
    excluded: Collection[str],
    seed: int,
) -> dict[str, list[Analysis]]:
    language = LANGUAGES[name]
    in_sentences = _sentence_words(name)
    # A model reads no capitals, so a dictionary's `WAs` must give way to a text's `was`.
    displaced = {each.word for each in in_sentences}.difference(each.word for each in gold).union(hidden)
    gold = [each for each in gold if each.word.casefold() not in displaced]
    listed = {*hidden, *(each.word.casefold() for each in gold)}
    sentences = [each for each in in_sentences if each.word.casefold() not in listed]
    if not language.inflected:
        return {"gold": gold, "sentence": sentences}
    frequent = named.frequent_words(f"wordfreq:{name}:{language.attested}") if language.attested else {}
    further = further_analyses(
        [each for each in (*gold, *sentences) if " " not in each.word],
        derivations,
        {word: count for word, count in frequent.items() if word.isalpha()},
        excluded=excluded,
        inflected=language.inflected,
        seed=seed,
    )
    return {"gold": gold, "sentence": sentences, **further}


def _rows(file: str) -> list[list[str]]:
    """The task's files have one layout, which spares the reader's search for it."""
    text = Path(named.fetch(f"sigmorphon2022:{file}.tsv")).read_text("utf-8")
    return [line.split("\t") for line in text.split("\n") if line]


def _analysis(word: str, written: str) -> Analysis:
    return Analysis(word, tuple(written.replace("@@", " ").split()))


def _words(file: str) -> list[Analysis]:
    return [_analysis(*row[:2]) for row in _rows(file)]


def _gold(name: str, seed: int) -> tuple[list[Analysis], list[Analysis]]:
    """The task's words to train on, and those to hold out: dev words, but no common one."""
    if name not in LANGUAGES:
        raise UserError(f"there is no corpus for {name!r}; choose from {', '.join(LANGUAGES)}.")
    language, common = LANGUAGES[name], {word.casefold() for word in common_words(name)}
    dev = _words(f"{language.code}.word.dev")
    random.Random(seed).shuffle(dev)
    held_out = [each for each in dev if each.word.casefold() not in common][: min(HELD_OUT, len(dev) // 4)]
    train = _words(f"{language.code}.word.train")
    return [*train, *itertools.filterfalse(set(held_out).__contains__, dev)], held_out


def common_words(name: str) -> list[str]:
    """The language's COMMON commonest words, in that order."""
    return list(named.frequent_words(f"wordfreq:{name}:{COMMON}")) if LANGUAGES[name].attested else []


def test_analyses(name: str) -> list[Analysis]:
    """The task's test words, with their gold analyses."""
    return _words(f"{LANGUAGES[name].code}.word.test.gold")


def test_words(name: str) -> set[str]:
    """The task's test words, case-folded."""
    return {each.word.casefold() for each in test_analyses(name)}


def seen_words(name: str) -> set[str]:
    """The words of the task's other files and of the corrections, case-folded."""
    sources = (*_gold(name, 0), _sentence_words(name), corrections(name)[0])
    return {each.word.casefold() for analyses in sources for each in analyses}


def sentence_tokens(name: str, parts: Sequence[str]) -> Iterator[Analysis]:
    """The tokens of those sentences in the task's `parts` whose analyses can be matched to their words."""
    for part in parts if LANGUAGES[name].has_sentences else ():
        for text, written in _rows(f"{LANGUAGES[name].code}.sentence.{part}"):
            words, analyses = text.split(), written.replace(" @@", "@@").split()
            if len(words) == len(analyses):
                yield from map(_analysis, words, analyses)


def _sentence_words(name: str) -> list[Analysis]:
    """Each word of the training and dev sentences once, in lower case if it ever is, as mostly analysed."""
    tokens = Counter(sentence_tokens(name, ["train", "dev"]))
    found: dict[str, Analysis] = {}
    for token in sorted(tokens, key=lambda token: (not token.word.islower(), -tokens[token])):
        if token.morphs and token.word.replace("'", "").isalpha():
            found.setdefault(token.word.casefold(), token)
    return list(found.values())


def _derivations(name: str) -> Sequence[Analysis]:
    source = LANGUAGES[name].derivations
    if source and ":" not in source:
        path = Path(os.environ.get("MORPH_DATA", ""), source)
        if not path.is_file():
            raise UserError(f"{source} has no download; put it in a folder that MORPH_DATA names.")
        source = str(path)
    return morph.read(source) if source else ()


def corrections(name: str) -> tuple[list[Analysis], Respellings]:
    """A language's corrected words, and the runs of morphs that they replace inside other words."""
    path = CORRECTIONS / f"{name}.tsv"
    analyses, respellings = [], {}
    for line in path.read_text("utf-8").splitlines()[1:] if path.exists() else ():
        word, written, *replaces = line.split("\t")
        marked = written.split()
        roles = tuple(_ROLES.get(each[0]) or ("prefix" if each[-1] == "-" else "stem") for each in marked)
        analyses.append(Analysis(word, tuple(each.strip("-=") for each in marked), roles=roles))
        if replaces:
            respellings[tuple(replaces[0].split())] = analyses[-1].morphs
    return analyses, respellings


def correct(
    origins: Mapping[str, Sequence[Analysis]],
    right: Sequence[Analysis],
    respellings: Respellings,
    hidden: Collection[str] = (),
) -> dict[str, list[Analysis]]:
    """`origins` with the words of `right` for their own, unless `hidden`, and the others respelled."""
    words, firsts = {each.word.casefold() for each in right}, {run[0] for run in respellings}

    def others(analyses: Sequence[Analysis]) -> Iterator[Analysis]:
        for each in analyses:
            if each.word.casefold() not in words:
                same = firsts.isdisjoint(each.morphs)
                yield each if same else Analysis(each.word, respell(each.morphs, respellings))

    shown = [each for each in right if each.word.casefold() not in hidden]
    return {"correction": shown, **{origin: list(others(each)) for origin, each in origins.items()}}


def precision(name: str, seed: int = 0) -> dict[str, tuple[int, int]]:
    """For each origin, the held-out words that it gets right and that it has, if they are not hidden."""
    gold, held_out = _gold(name, seed)
    right = {each.word: each.morphs for each in held_out}
    origins = _origins(name, gold, _derivations(name), (), test_words(name), seed)
    marks = {
        key: [a.morphs == right[a.word] for a in each if a.word in right] for key, each in origins.items()
    }
    return {origin: (sum(each), len(each)) for origin, each in marks.items()}


def coverage(data: Data) -> dict[str, float]:
    """The share of held-out words whose every morph is in an origin or in those before it."""
    seen, shares = set[str](), {}
    for origin, analyses in data.origins.items():
        seen.update(part for each in analyses for part in each.morphs)
        shares[origin] = sum(seen.issuperset(each.morphs) for each in data.held_out) / len(data.held_out)
    return shares


def write(data: Data, name: str, folder: Path) -> None:
    """Writes rows of word, morphs, roles and origin, and the held-out words with their morphs."""
    rows = (
        f"{each.word}\t{' '.join(each.morphs)}\t{' '.join(each.roles)}\t{origin}\n"
        for origin, analyses in data.origins.items()
        for each in sorted(analyses, key=lambda each: each.word)
    )
    files = {
        f"{name}.tsv.gz": gzip.compress("".join(rows).encode(), 6, mtime=0),
        f"{name}.heldout.tsv": "".join(f"{a.word}\t{' '.join(a.morphs)}\n" for a in data.held_out).encode(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        (unfinished := folder / f".{file}").write_bytes(content)
        unfinished.replace(folder / file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="+", choices=list(LANGUAGES))
    parser.add_argument("--output", type=Path, help="the folder to write to")
    parser.add_argument("--measure", action="store_true", help="print each origin's precision")
    parser.add_argument("--nocorrections", action="store_true")
    flags = parser.parse_args()
    if not (flags.output or flags.measure):
        parser.error("give --output, --measure or both.")
    for name in flags.names:
        if flags.measure:
            for origin, (right, tried) in precision(name).items():
                print(f"{name}\t{origin}\t{right} right of {tried} held-out words")
        if flags.output:
            write(data := corpus(name, corrected=not flags.nocorrections), name, flags.output)
            for origin, share in coverage(data).items():
                print(f"{name}\t{origin}\t{len(data.origins[origin])} rows\tcoverage {share:.3f}")


if __name__ == "__main__":
    main()
