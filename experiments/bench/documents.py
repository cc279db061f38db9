"""Glossing a document, and writing it back or in other formats. A morph's gloss is the morph in capitals."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments.bench.inputs import Bench
from experiments.bench.measuring import (
    COLD,
    COMMAND_COLD,
    COMMAND_WARM,
    MORPH,
    WARM,
    Timing,
    command,
    isolated,
    timed,
)

_TOKENS, _TYPES = 3000, 1000  # usually
_SENTENCE = 10  # tokens
_ENDINGS = ("tsv", "csv", "jsonl", "flextext", "html", "txt")  # the last is the input's own format


def documents(bench: Bench) -> Iterator[Timing]:
    """The networks train briefly, since their time is another part's."""
    usual, words, workdir = bench.usual(_TOKENS), bench.analysed("train")[:_TYPES], bench.new_folder()
    cache, known = bench.new_folder(), bench.file(_text(words[::2], usual, glossed=True))
    flags = [f"--data={known}", f"--workdir={workdir}", "--epochs=3", "--folds=2", "--ensemble=1"]
    yield command(
        "train on a glossed text, briefly", COMMAND_COLD, usual, [*MORPH, "train", *flags], cache=cache
    )
    paths = {size: bench.file(_text(words, size, glossed=False)) for size in (_SENTENCE, usual, 10 * usual)}
    for how, size in [(COMMAND_COLD, usual), *((COMMAND_WARM, size) for size in paths)]:
        arguments = [*MORPH, "gloss", f"--workdir={workdir}", f"--input={paths[size]}"]
        yield command("gloss", how, size, arguments, cache=cache)
    yield from isolated(_gloss_and_write, workdir, paths, bench.new_folder())


def _text(words: Sequence[morph.Analysis], tokens: int, *, glossed: bool) -> Iterator[str]:
    rng, shares = random.Random(glossed), [1 / rank for rank in range(1, len(words) + 1)]
    for _ in range(tokens // _SENTENCE):
        sentence = rng.choices(words, shares, k=_SENTENCE)
        morphs = " ".join("-".join(each.morphs) for each in sentence) * glossed
        yield f"\\t {' '.join(each.word for each in sentence)}\n\\m {morphs}\n\\g {morphs.upper()}\n"


def _gloss_and_write(workdir: Path, paths: dict[int, Path], folder: Path) -> Iterator[Timing]:
    model, read = morph.load(workdir), {size: morph.read_document(path) for size, path in paths.items()}
    yield timed("gloss", COLD, max(read), morph.gloss, model, read[max(read)])
    for size, document in read.items():
        yield timed("gloss", WARM, size, morph.gloss, model, document)
        glossed = morph.gloss(model, document)
        for ending in _ENDINGS:
            how = COLD if size == _SENTENCE else WARM
            yield timed(
                f"write {ending}", how, size, morph.write_document, glossed, folder / f"{size}.{ending}"
            )
