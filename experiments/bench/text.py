"""Times running text: `morph segment --text`, the same from Python, and the tokenizer.

    python experiments/bench/text.py --workdir=runs/a --language=en

The text is generated: common words drawn by their frequencies, with capitals and punctuation.
"""

import csv
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import wordfreq
from absl import app, flags, logging

import morph
from morph.config.segment import SegmentConfig
from morph.data import files
from morph.output.styles import on_surface
from morph.output.text import segment_text

WORKDIR = flags.DEFINE_string("workdir", None, "The model's folder.", required=True)
LANGUAGE = flags.DEFINE_string("language", "en", "A language of wordfreq.")
TOKENS = flags.DEFINE_integer("tokens", 10_000_000, "Tokens of text.")
TYPES = flags.DEFINE_integer("types", 100_000, "Words to draw them from.")
CSV = flags.DEFINE_string("csv", str(Path(__file__).parents[1] / "results" / "text.csv"), "Where to write.")

LINE = 20  # tokens


def generate(path: Path) -> None:
    words = np.array(wordfreq.top_n_list(LANGUAGE.value, TYPES.value), object)
    frequency = wordfreq.get_frequency_dict(LANGUAGE.value)
    shares, random = np.array([frequency[word] for word in words]), np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        for start in range(0, TOKENS.value, 10_000 * LINE):
            shape = (min(10_000, (TOKENS.value - start) // LINE), LINE)
            lines = random.choice(words, shape, p=shares / shares.sum())
            lines[:, :-1] += random.choice(
                np.array(["", ",", ";"], object), (shape[0], LINE - 1), p=[0.9, 0.09, 0.01]
            )
            file.writelines(f"{' '.join(line).capitalize()}.\n" for line in lines)


def clocks() -> np.ndarray:
    """Seconds on the wall, and of CPU in this process and its children."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def row(what: str, start: np.ndarray, **more: float) -> dict[str, object]:
    seconds, cpu_seconds = clocks() - start
    return {
        "what": what,
        "tokens": TOKENS.value,
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu_seconds, 2),
        "tokens_per_second": round(TOKENS.value / seconds),
    } | more


def time_command(text: Path) -> dict[str, object]:
    start = clocks()
    arguments = ["segment", f"--workdir={WORKDIR.value}", "--text", f"--input={text}", f"--output={text}.out"]
    subprocess.run([sys.executable, "-m", "morph", *arguments], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    return row("command, from a cold start", start, peak_megabytes=round(peak))


def time_python(model: morph.Model, text: Path) -> Iterator[dict[str, object]]:
    """Streams the text twice through one call: the second time, its vocabulary is known."""

    def blocks() -> Iterator[str]:
        return files.blocks(files.chunks(text), text.name, None, "encoding")

    count = sum(1 for _ in blocks())
    segmented = segment_text(model, itertools.chain(blocks(), blocks()), SegmentConfig(text=True))
    for what in ("python, new vocabulary", "python, known vocabulary"):
        start = clocks()
        with text.with_suffix(".out").open("w", encoding="utf-8") as file:
            file.writelines(itertools.islice(segmented, count))
        yield row(what, start)


def time_tokenizer(model: morph.Model, text: Path) -> dict[str, object]:
    """Also compares its cuts with the model's, on a sample of the words that it was not shown."""
    tokenizer = morph.tokenizer(model, 16_000)
    shown = {word for morpheme in model.morphemes for word in morpheme.examples}
    new = [
        word
        for word in wordfreq.top_n_list(LANGUAGE.value, TYPES.value)[::20]
        if word.isalpha() and word not in shown
    ]
    cuts = [on_surface(model.orthography, analysis).morphs for analysis in morph.segment(model, new)]
    agreement = np.mean([tokenizer.morphs(word) == morphs for word, morphs in zip(new, cuts, strict=True)])
    start, lines = clocks(), files.lines(text)
    while batch := list(itertools.islice(lines, 256)):
        tokenizer.encode(batch)
    return row("tokenizer", start, agreement=round(float(agreement), 3))


def main(_: list[str]) -> None:
    logging.set_verbosity(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        generate(text := Path(folder) / "text.txt")
        rows = [time_command(text)]
        model = morph.load(WORKDIR.value)
        rows += [*time_python(model, text), time_tokenizer(model, text)]
    with Path(CSV.value).open("w", encoding="utf-8", newline="") as file:
        for stream in (file, sys.stdout):
            writer = csv.DictWriter(stream, list(dict.fromkeys(itertools.chain(*rows))), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    app.run(main)
