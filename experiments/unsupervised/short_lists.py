"""The default on short word lists: boundary F, and how often and how rightly it cuts off a first letter.

python -m experiments.unsupervised.short_lists

A random list has as many of the gold words as fit, up to a thousand, and then words of the language's list.
A text gives its first distinct words, and so most of the commonest; those that their morphs spell are scored.
"""

import itertools
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import morph
from experiments import figures
from experiments.unsupervised.languages import MEANS, language
from morph import Analysis

TEXTS = {
    "czech": "sigmorphon2022:ces.sentence.train.tsv",
    "tsez": "glossing2023:ddo-train-track2-uncovered",
    "lezgi": "glossing2023:lez-train-track2-uncovered",
    "arabic": "arabic:WikiNews.pos.ref",  # no setting was chosen on it
}
COMMONEST = {"english": "en", "russian": "ru"}


def cuts_first_letter(morphs: Sequence[str]) -> bool:
    return len(morphs) > 1 and len(morphs[0]) == 1


def measure(words: Sequence[str], gold: Sequence[Analysis]) -> dict[str, float]:
    found = morph.segment(morph.induce(words), [analysis.word for analysis in gold])
    cut = [cuts_first_letter(analysis.morphs) for analysis in found]
    wanted = [any(map(cuts_first_letter, (a.morphs, *a.alternatives))) for a in gold]
    pairs = list(zip(cut, wanted, strict=True))
    return {
        "boundary_f": morph.evaluate(gold, found, metrics="boundary")["boundary"]["f"],
        "first_letter_rightly_cut": pairs.count((True, True)) / len(pairs),
        "first_letter_wrongly_cut": pairs.count((True, False)) / len(pairs),
        "first_letter_missed": pairs.count((False, True)) / len(pairs),
    }


def at_random(name: str, size: int) -> dict[str, float]:
    rng, surface = random.Random(0), language(name).surface
    gold = rng.sample(surface, min(size, 1000, len(surface)))
    words = dict.fromkeys([*(analysis.word for analysis in gold), *rng.sample(language(name).listed, size)])
    return measure(list(words)[:size], gold)


def in_text(source: str, size: int) -> dict[str, float]:
    seen: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    for token in morph.read(source):
        if token.word.isalpha():
            seen[token.word.lower()][tuple(map(str.lower, token.morphs))] = None
    first = itertools.islice(seen.items(), size)
    spelt = {word: [morphs for morphs in found if "".join(morphs) == word] for word, found in first}
    gold = [Analysis(word, own[0], alternatives=tuple(own[1:])) for word, own in spelt.items() if own]
    return measure(list(spelt), gold)


def commonest(code: str, size: int) -> dict[str, float]:
    """There is no gold, but few of these words have a prefix of one letter, or two letters and two morphs."""
    words = morph.read(f"wordfreq:{code}:{size}").words
    found = morph.segment(morph.induce(words), list(words))
    return {
        "first_letter_cut": fmean(cuts_first_letter(analysis.morphs) for analysis in found),
        "two_letter_words_cut": fmean(len(a.morphs) > 1 for a in found if len(a.word) == 2),
    }


def main(sizes: Sequence[int], results: Path) -> None:
    rows: list[figures.Row] = []
    for size in sizes:
        found = {}
        for title, group in MEANS.items():
            found |= {(name, "random"): at_random(name, size) for name in group}
            found[title, "random"] = figures.mean([found[name, "random"] for name in group])
        found |= {(name, "text"): in_text(source, size) for name, source in TEXTS.items()}
        found |= {(name, "commonest"): commonest(code, size) for name, code in COMMONEST.items()}
        rows += [
            {"language": name, "list": kind, "words": size, **row} for (name, kind), row in found.items()
        ]
    figures.write_csv(results / "unsupervised_short_lists.csv", rows)


if __name__ == "__main__":
    parser = figures.parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[400, 3000])
    flags = parser.parse_args()
    main(flags.sizes, flags.results)
