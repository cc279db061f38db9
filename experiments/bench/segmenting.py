"""Times a saved model of any kind: on new words, on running text, and as a tokenizer."""

import dataclasses
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments.bench import measuring
from experiments.bench.inputs import Bench, running_text
from experiments.bench.measuring import COLD, COMMAND_COLD, COMMAND_WARM, MORPH, WARM, Timing, command, timed

_TOKENS = 500_000  # of running text, usually
_LINES = 1000  # given to the tokenizer at once


def in_python(name: str, workdir: Path | str, words: Sequence[str]) -> list[Timing]:
    """`words` are the usual number, and then ten times as many."""
    return measuring.isolated(_segment, f"segment {name}", workdir, words)


def _segment(what: str, workdir: Path | str, words: Sequence[str]) -> Iterator[Timing]:
    usual, more = words[: len(words) // 11], words[len(words) // 11 :]
    yield timed(what, COLD, 10, lambda: morph.segment(morph.load(workdir), words[:10]))
    morph.segment(model := morph.load(workdir), words[:10])
    # Words of the same lengths compile the same programs, and leave no answer in any cache.
    others = [other[0] + word[1:] for word, other in zip(usual, reversed(usual), strict=True)]
    for how, some in [(WARM, words[:10]), (COLD, others), (WARM, usual), (WARM, more)]:
        yield timed(what, how, len(some), morph.segment, model, some)


def by_command(bench: Bench, name: str, workdir: Path | str, words: Sequence[str]) -> Iterator[Timing]:
    """Ten words and then all, each cold and warm."""
    cache, arguments = bench.new_folder(), [*MORPH, "segment", f"--model={workdir}"]
    for some in (words[:10], words):
        job = {"arguments": arguments, "stdin": bench.file(some), "cache": cache}
        yield command(f"segment {name}", COMMAND_COLD, len(some), **job)
        yield command(f"segment {name}", COMMAND_WARM, len(some), **job, repeats=3 if len(some) == 10 else 1)


def text(bench: Bench, workdir: Path, words: Sequence[str]) -> Iterator[Timing]:
    usual, cache = bench.usual(_TOKENS), bench.new_folder()
    lines = running_text(words, 10 * usual)
    paths = {size: bench.file(lines[: size // 10]) for size in (10, usual, 10 * usual)}
    for how, size in [(COMMAND_COLD, usual), *((COMMAND_WARM, size) for size in paths)]:
        flags = [f"--workdir={workdir}", "--text", f"--input={paths[size]}"]
        yield command("segment --text", how, size, [*MORPH, "segment", *flags], cache=cache)
    yield from measuring.isolated(_rewrite, workdir, paths[usual], usual)
    yield from measuring.isolated(_tokenize, workdir, paths, words[::10])


def _rewrite(workdir: Path, path: Path, size: int) -> Iterator[Timing]:
    """The same text twice through one stream: the second time, its vocabulary is known."""
    from morph.config.segment import SegmentConfig
    from morph.output.text import segment_text

    rewritten = segment_text(morph.load(workdir), [path.read_text("utf-8")] * 2, SegmentConfig(text=True))
    yield from (timed("segment --text", how, size, next, rewritten) for how in (COLD, WARM))


def _tokenize(workdir: Path, paths: dict[int, Path], words: Sequence[str]) -> Iterator[Timing]:
    """Its score is the share of `words` that it was not shown, and yet cuts as the model does."""
    from morph.tokenizing import Tokenizer

    model, made = morph.load(workdir), []

    def encode(tokenizer: Tokenizer, lines: Sequence[str]) -> None:
        for start in range(0, len(lines), _LINES):
            tokenizer.encode(lines[start : start + _LINES])

    making = timed("make a tokenizer", COLD, 0, lambda: made.append(morph.tokenizer(model, 16_000)))
    shown = {word for morpheme in model.morphemes for word in morpheme.examples}
    found = morph.segment(model, [word for word in words if word not in shown] or words)
    yield making._replace(score=statistics.fmean(made[0].morphs(a.word) == a.morphs for a in found))
    for size, path in paths.items():
        fresh, lines = dataclasses.replace(made[0]), path.read_text("utf-8").splitlines()  # remembers nothing
        yield timed("tokenizer, on new text", COLD, size, encode, fresh, lines)
        yield timed("tokenizer", WARM, size, encode, fresh, lines)
