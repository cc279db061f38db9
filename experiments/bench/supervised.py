"""Times training and segmenting beside yoyodyne, on split 0 of the English canonical data.

python -m experiments.bench.supervised --yoyodyne=PATH     # the Python of an environment that has it
python -m experiments.bench.supervised                     # on a GPU, with no peer

Timed commands have compilation caches of their own. Unix only.
"""

import argparse
import itertools
import json
import logging
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments.bench.measuring import cost, written
from experiments.figures import RESULTS, Row, write_csv
from morph import devices, journal

TRAIN, DEV = "cotterell2016:english/train0", "cotterell2016:english/dev0"
EPOCHS, PEER_EPOCHS, PEER_WORDS = 4, 1, 200  # enough for the networks to stop where words do
MORPH = [sys.executable, "-m", "morph"]


class Clock(logging.Handler):
    """The time at which each epoch ends."""

    def __init__(self) -> None:
        super().__init__()
        self.times = [time.perf_counter()]
        journal.progress.addHandler(self)
        journal.progress.setLevel(logging.DEBUG)

    def emit(self, record: logging.LogRecord) -> None:
        if record.progress.stage == "network":
            self.times.append(time.perf_counter())


def peer_rates(python: str, words: Sequence[str], folder: Path) -> dict[str, float]:
    train = morph.read(TRAIN)
    table = written(folder / "peer.tsv", [f"{a.word}\t{'|'.join(a.morphs)}" for a in train])
    some = written(folder / "peer.txt", [f"{word}\t{word}" for word in sorted(words[:PEER_WORDS], key=len)])
    command = [
        python,
        Path(__file__).with_name("yoyodyne_timer.py"),
        table,
        some,
        folder / "peer",
        str(PEER_EPOCHS),
    ]
    seconds = json.loads(subprocess.check_output(command).splitlines()[-1])
    return {"train": len(train) / seconds["epoch"], "segment": PEER_WORDS / seconds["beam"]}


def rate(model: morph.Model, words: Sequence[str]) -> float:
    """Once compiled. Nothing is remembered between calls."""
    morph.segment(model, [*words[:50], max(words, key=len)])
    start = time.perf_counter()
    morph.segment(model, words)
    return len(words) / (time.perf_counter() - start)


def paper(words: Sequence[str], folder: Path) -> Iterator[Row]:
    train, dev, clock = morph.read(TRAIN), morph.read(DEV)[:200], Clock()
    fused = morph.train(
        train, morph.TrainConfig(model="ced_lm", epochs=EPOCHS), dev=dev, workdir=folder / "five"
    )
    first, *later = (end - start for start, end in itertools.pairwise(clock.times))
    epoch = statistics.median(later)
    yield {"what": "cED training, a member", "kind": "train", "words_per_second": 5 * len(train) / epoch}
    yield {"what": "cED start-up and compilation", "seconds": first - epoch}
    yield {"what": "cED+LM, five members, beam 12", "kind": "segment", "words_per_second": rate(fused, words)}
    config = morph.TrainConfig(model="ced", epochs=EPOCHS, ensemble=1)
    one = morph.train(train, config, dev=dev, workdir=folder / "one", network_from=folder / "five")
    yield {"what": "cED, one member, beam 12", "kind": "segment", "words_per_second": rate(one, words)}
    smt = morph.train(train, morph.TrainConfig(model="smt"), dev=dev)
    yield {"what": "cSMT, beam 12", "kind": "segment", "words_per_second": rate(smt, words)}


def default(words: Sequence[str], folder: Path) -> Iterator[Row]:
    workdir, cache = f"--workdir={folder / 'tagger'}", {"JAX_COMPILATION_CACHE_DIR": str(folder / "compiled")}
    yield {"what": "morph train", **cost([*MORPH, "train", f"--data={TRAIN}", workdir], **cache)._asdict()}
    yield {
        "what": "tagger",
        "kind": "segment",
        "words_per_second": rate(morph.load(folder / "tagger"), words),
    }
    yield {"what": "import jax", **cost([sys.executable, "-c", "import jax"])._asdict()}
    cache = {"JAX_COMPILATION_CACHE_DIR": str(folder / "compiled anew")}
    for what, some in {
        "10 words, cold": words[:10],
        "10 words, warm": words[:10],
        "all the words": words,
    }.items():
        spent = cost([*MORPH, "segment", workdir], written(folder / "words.txt", some), **cache)
        yield {"what": f"morph segment, {what}", **spent._asdict()}


def stream(words: Sequence[str], folder: Path) -> Iterator[Row]:
    """Distinct words, through the cheapest search, for their memory."""
    halves = [sorted({word[cut] for word in words}) for cut in (slice(5), slice(-5, None))]
    distinct = dict.fromkeys(map("".join, itertools.islice(itertools.product(*halves), 1_100_000)))
    for count in (100_000, 1_000_000):
        source = written(folder / "many.txt", list(distinct)[:count])
        spent = cost([*MORPH, "segment", f"--workdir={folder / 'one'}", "--beam=1"], source)
        yield {"what": f"morph segment, {count} distinct words, one cED, beam 1", **spent._asdict()}


PARTS = {part.__name__: part for part in (paper, default, stream)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--yoyodyne", metavar="PATH", help="its Python")
    parser.add_argument("--parts", default=",".join(PARTS), help="default: %(default)s; stream needs paper")
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder for the CSV file")
    parser.add_argument("--words", type=int, default=5000, help="new words to segment")
    flags, seen = parser.parse_args(), morph.read(TRAIN).words
    common = morph.read(f"wordfreq:en:{10 * flags.words}").words
    words = [word for word in common if word.isalpha() and len(word) > 6 and word not in seen][: flags.words]
    with tempfile.TemporaryDirectory() as temporary:
        peer = peer_rates(flags.yoyodyne, words, Path(temporary)) if flags.yoyodyne else {}
        rows = [
            {"what": f"yoyodyne, {kind}", "kind": kind, "words_per_second": n} for kind, n in peer.items()
        ]
        rows += [row for part in flags.parts.split(",") for row in PARTS[part](words, Path(temporary))]
    for row in rows:
        if (kind := row.pop("kind", None)) in peer:
            row["ratio"] = row["words_per_second"] / peer[kind]
    write_csv(flags.results / "supervised_speed.csv", [row | {"on": devices.describe()} for row in rows])


if __name__ == "__main__":
    main()
