"""Rebuilds ready models. Each resumes in runs/ready/NAME, and ends as NAME.safetensors in --output.

    python -m experiments.ready.build en fr
    python -m experiments.ready.build en --nocorrections --output=runs/ready/uncorrected

Then `experiments.ready.accuracy` scores them, and writes the figures on their cards.
"""

import argparse
import dataclasses
import logging
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import morph
from experiments.ready import corpora
from morph import Analysis
from morph.data.words import APOSTROPHES
from morph.supervised.seen import SeenAnalyses

ELIDING = ("fr", "it")
_REVIEWED = 500  # of the commonest words
_COPIES = 10  # of a correction, and of a reviewed word; other common words get a fifth
_MADE_UP = 50_000  # the most inflected forms that are used


class Recipe(NamedTuple):
    settings: Mapping[str, Any]  # of the compact tagger
    words_seen: int  # in all the epochs together


# Sized for 10 to 25 minutes of one core. English words are mostly derived, and so have most to remember.
_SETTINGS = {"batch": 512, "hidden": 96, "ngram_rows": 750_000, "dropout": 0.02}
_WORDS_SEEN = {
    "en": 2_700_000,
    "fr": 1_200_000,
    "it": 1_300_000,
    "es": 800_000,
    "hu": 850_000,
    "la": 1_600_000,
}
RECIPES = {name: Recipe(_SETTINGS, seen) for name, seen in _WORDS_SEEN.items()} | {
    "cs": Recipe(_SETTINGS | {"ngram_rows": 500_000}, 1_100_000)
}


def mixture(origins: Mapping[str, Sequence[Analysis]], common: Sequence[str]) -> list[Analysis]:
    """The training tokens: each analysis of `origins` as often as it deserves, given the `common` words."""
    copies = dict.fromkeys(common, _COPIES // 5) | dict.fromkeys(common[:_REVIEWED], _COPIES)
    made_up = sorted(origins.get("inflected", ()), key=lambda each: each.word)
    chosen = {**origins, "inflected": random.Random(0).sample(made_up, min(len(made_up), _MADE_UP))}
    return [
        each
        for origin, analyses in chosen.items()
        for each in sorted(analyses, key=lambda each: each.word)
        for _ in range(_COPIES if origin == "correction" else copies.get(each.word, 1))
    ]


def train(data: corpora.Data, common: Sequence[str], recipe: Recipe, workdir: Path | None) -> morph.Model:
    """The held-out words of `data` only calibrate its confidence."""
    tokens = mixture(data.origins, common)
    epochs = max(1, round(recipe.words_seen / len(tokens)))
    config = morph.TrainConfig(
        model="compact", regime="tokens", keep_words=False, epochs=epochs, **recipe.settings
    )
    return morph.train(tokens, config, dev=data.held_out, workdir=workdir)


def for_running_text(model: morph.Model, corrections: Sequence[Analysis], *, elides: bool) -> morph.Model:
    """`model`, looking its `corrections` up, with either apostrophe.

    A dictionary has no words like `l'homme`, so in a language that `elides`, an apostrophe divides words.
    """
    curly = [
        Analysis(a.word.replace("'", "’"), tuple(m.replace("'", "’") for m in a.morphs), roles=a.roles)
        for a in corrections
    ]
    listed = list(dict.fromkeys([*corrections, *curly]))
    own: Any = model.segmenter
    roles = own.roles._replace(of_word={" ".join(a.morphs): " ".join(a.roles) for a in listed})
    words = model.orthography.words
    if elides:
        inner = "".join(letter for letter in words.inner if letter not in APOSTROPHES)
        whole = sorted({*words.exceptions, *(a.word for a in listed if not a.word.isalpha())})
        words = dataclasses.replace(words, inner=inner, exceptions=tuple(whole))
    segmenter = dataclasses.replace(own, seen=SeenAnalyses.of(listed), roles=roles)
    return dataclasses.replace(
        model, segmenter=segmenter, orthography=dataclasses.replace(model.orthography, words=words)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="+", choices=list(corpora.LANGUAGES))
    parser.add_argument("--output", type=Path, default="morph/ready", help="default: %(default)s")
    parser.add_argument("--nocorrections", action="store_true")
    parser.add_argument("--words_seen", type=int, help="in all the epochs together; default: the recipe's")
    flags = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("morph").setLevel(logging.INFO)
    flags.output.mkdir(parents=True, exist_ok=True)
    for name in flags.names:
        workdir = Path("runs/ready", name + "-uncorrected" * flags.nocorrections)
        data = corpora.corpus(name, corrected=not flags.nocorrections)
        recipe = RECIPES[name]._replace(words_seen=flags.words_seen or RECIPES[name].words_seen)
        model = train(data, corpora.common_words(name), recipe, workdir)
        model = for_running_text(model, data.origins.get("correction", ()), elides=name in ELIDING)
        (path := flags.output / f"{name}.safetensors").unlink(missing_ok=True)
        morph.save(model, path)


if __name__ == "__main__":
    main()
