"""Scores ready models on the test data of SIGMORPHON 2022, and writes the figures on their cards.

    python -m experiments.ready.accuracy
    python -m experiments.ready.accuracy en --folder=runs/ready/uncorrected     # no card lies there
    python -m experiments.ready.accuracy --adapting                              # what 100 examples gain

A test word is *seen* if the task's training or dev data has it, in any case, or a correction does.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import morph
from experiments import figures
from experiments.ready import corpora
from morph import Analysis

_EXAMPLES = 100
# Two other conventions for English: a training file, and the file to score on.
_CONVENTIONS = {
    "CELEX, canonical": ("cotterell2016:english/train0", "cotterell2016:english/test0"),
    "Morpho Challenge, surface": ("chipmunk:eng/trn", "chipmunk:eng/tst"),
}
_ON_CARDS = {
    "f": "morpheme F on the SIGMORPHON 2022 test words",
    "unseen_f": "morpheme F on those that it never saw",
    "accuracy": "test words analysed exactly",
    "token_accuracy": "tokens of the test sentences analysed exactly",
}


def _scores(gold: Sequence[Analysis], found: Sequence[Analysis]) -> tuple[float, float]:
    scores = morph.evaluate(gold, found, metrics="accuracy,morpheme")
    return scores["morpheme"]["f"], scores["accuracy"]


def score(model: morph.Model, name: str) -> figures.Row:
    """Of `model` on the test words of the language `name`, and on its test sentences if it has any."""
    test, seen = corpora.test_analyses(name), corpora.seen_words(name)
    found = morph.segment(model, [each.word for each in test])
    unseen = [each for each in test if each.word.casefold() not in seen]
    row: figures.Row = {
        "model": name,
        "words": len(test),
        **dict(zip(("f", "accuracy"), _scores(test, found), strict=True)),
    }
    row |= {"unseen_words": len(unseen), "unseen_f": _scores(unseen, found)[0]}
    if tokens := [a for a in corpora.sentence_tokens(name, ["test.gold"]) if any(map(str.isalpha, a.word))]:
        found = morph.segment(model, [each.word for each in tokens])
        right = (
            " ".join(a.morphs).lower() == " ".join(b.morphs).lower()
            for a, b in zip(tokens, found, strict=True)
        )
        row |= {"tokens": len(tokens), "token_accuracy": sum(right) / len(tokens)}
    return row


def adapting(start: morph.Model, convention: str) -> figures.Row:
    """Accuracy in another `convention`: of `start`, and after a few examples with it and without."""
    train, test = map(morph.read, _CONVENTIONS[convention])
    few = list(train)[:: len(train) // _EXAMPLES][:_EXAMPLES]
    models = {"ready": start, "from_scratch": morph.train(few), "adapted": morph.train(few, start_from=start)}
    words = [each.word for each in test]
    return {"convention": convention} | {
        key: _scores(test, morph.segment(m, words))[1] for key, m in models.items()
    }


def _write_card(card: Path, row: figures.Row) -> None:
    lines = [f"{json.dumps(measure)} = {row[key]:.4f}\n" for key, measure in _ON_CARDS.items() if key in row]
    card.write_text(
        card.read_text("utf-8").partition("[accuracy]")[0] + "[accuracy]\n" + "".join(lines), "utf-8"
    )


def main() -> None:
    parser = figures.parser(__doc__)
    parser.add_argument("names", nargs="*", default=list(corpora.LANGUAGES))
    parser.add_argument(
        "--folder", type=Path, default="morph/ready", help="of the models; default: %(default)s"
    )
    parser.add_argument("--adapting", action="store_true")
    flags = parser.parse_args()
    if flags.adapting:
        start = morph.load(flags.folder / "en.safetensors")
        figures.write_csv(
            flags.results / "ready_adapting.csv", [adapting(start, each) for each in _CONVENTIONS]
        )
        return
    rows = [score(morph.load(flags.folder / f"{name}.safetensors"), name) for name in flags.names]
    figures.write_csv(flags.results / f"{flags.folder.name}_accuracy.csv", rows)
    for name, row in zip(flags.names, rows, strict=True):
        if (card := flags.folder / f"{name}.toml").exists():
            _write_card(card, row)


if __name__ == "__main__":
    main()
