"""The parts that start from a ready model: segmenting, its file, going on, and the exported tokenizer."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments.bench import segmenting
from experiments.bench.inputs import Bench, running_text
from experiments.bench.measuring import COLD, COMMAND_COLD, MORPH, WARM, Timing, command, isolated, timed
from experiments.ready import corpora

_NEW = 5000  # words, usually
_TOKENS = 100_000  # of a tokenizer's text, usually
_EXAMPLES = 100


def ready(bench: Bench) -> Iterator[Timing]:
    """The English model, on real words that are new to it: made-up ones would be doubted more often."""
    usual, gold = bench.usual(_NEW), bench.english
    new = gold if bench.quick else corpora.test_analyses("en")
    words = random.Random(0).sample([analysis.word for analysis in new], 11 * usual)
    yield from segmenting.in_python("ready", "en", words)
    yield from segmenting.by_command(bench, "ready", "en", words[:usual])
    yield from isolated(_save_and_load, bench.new_folder() / "copy.safetensors")
    flags = [f"--data={bench.table(gold[:_EXAMPLES])}", "--start_from=en", f"--workdir={bench.new_folder()}"]
    yield command(
        "train --start_from", COMMAND_COLD, _EXAMPLES, [*MORPH, "train", *flags], cache=bench.new_folder()
    )


def export(bench: Bench) -> Iterator[Timing]:
    """`morph tokenizer`, and the library with what it wrote."""
    usual, cache = bench.usual(_TOKENS), bench.new_folder()
    lines = running_text([analysis.word for analysis in bench.english], 10 * usual)
    for size in (usual, 10 * usual):
        folder, text = bench.new_folder() / "tokenizer", bench.file(lines[: size // 10])
        flags = ["--model=en", f"--data={text}", "--format=text", "--vocab_size=4000", f"--output={folder}"]
        yield command("tokenizer", COMMAND_COLD, size, [*MORPH, "tokenizer", *flags], cache=cache)
    yield from isolated(_encode, folder, lines)


def _save_and_load(path: Path) -> Iterator[Timing]:
    yield timed("load", COLD, 0, morph.load, "en")
    morph.segment(model := morph.load("en"), ["walked"])
    yield timed("save", COLD, 0, morph.save, model, path)
    yield timed("load", WARM, 0, morph.load, path)
    yield timed("with_params", WARM, 0, morph.with_params, model, morph.networks(model)[1])


def _encode(folder: Path, lines: Sequence[str]) -> Iterator[Timing]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    for some in (lines[: len(lines) // 10], lines):
        yield timed("the exported tokenizer", WARM, 10 * len(some), tokenizer.encode_batch_fast, some)
