"""The default on short word lists: boundary F, and how often and how rightly it cuts off a first letter.

python -m experiments.unsupervised.short_lists

A list has as many of the gold words as fit, up to a thousand, and then random words of the language's list.
"""

import argparse
import random
from collections.abc import Sequence
from statistics import fmean

import morph
from experiments import figures
from experiments.unsupervised.languages import MEANS, language


def cuts_first_letter(morphs: Sequence[str]) -> bool:
    return len(morphs) > 1 and len(morphs[0]) == 1


def measure(name: str, size: int) -> dict[str, float]:
    rng, surface = random.Random(0), language(name).surface
    gold = rng.sample(surface, min(size, 1000, len(surface)))
    scored = [analysis.word for analysis in gold]
    words = list(dict.fromkeys([*scored, *rng.sample(language(name).listed, size)]))[:size]
    found = morph.segment(morph.induce(words), scored)
    cut = [cuts_first_letter(analysis.morphs) for analysis in found]
    wanted = [any(map(cuts_first_letter, (a.morphs, *a.alternatives))) for a in gold]
    pairs = list(zip(cut, wanted, strict=True))
    return {
        "boundary_f": morph.evaluate(gold, found, metrics="boundary")["boundary"]["f"],
        "first_letter_rightly_cut": pairs.count((True, True)) / len(pairs),
        "first_letter_wrongly_cut": pairs.count((True, False)) / len(pairs),
        "first_letter_missed": pairs.count((False, True)) / len(pairs),
    }


def commonest_english(size: int) -> dict[str, float]:
    """There is no gold, but next to none of these words has a prefix of one letter."""
    words = morph.read(f"wordfreq:en:{size}").words
    found = morph.segment(morph.induce(words), list(words))
    return {"first_letter_wrongly_cut": fmean(cuts_first_letter(analysis.morphs) for analysis in found)}


def main(sizes: Sequence[int]) -> None:
    rows: list[figures.Row] = []
    for size in sizes:
        found = {}
        for title, group in MEANS.items():
            found |= {name: measure(name, size) for name in group}
            found[title] = figures.mean([found[name] for name in group])
        found["commonest english"] = commonest_english(size)
        rows += [{"language": name, "words": size, **row} for name, row in found.items()]
    figures.write_csv(figures.RESULTS / "unsupervised_short_lists.csv", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[400, 3000])
    main(parser.parse_args().sizes)
