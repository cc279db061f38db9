"""Runs yoyodyne, py-cfg and Morfessor, each from the path that its flag gives."""

import functools
import json
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

import morph
from experiments.bench.inputs import Bench
from experiments.bench.measuring import PEER, Timing, command
from experiments.unsupervised.morfessor import Morfessor
from morph import Analysis

_SEARCHED = 200  # words
# The model and the sampling that ours has. The trace, with CPU seconds before each sweep, goes to -F.
_PY_CFG = "-r 1 -d 10 -x 1 -E -a 0.1 -b 1000 -e 1 -f 1 -g 10 -h 0.1 -w 1 -T 1 -m 0 -R -1"
_MORPH_STARTS = re.compile(r"\((?:PrefixMorph|Stem|SuffixMorph)[# ]")


def accuracy(gold: Sequence[Analysis], found: Sequence[Analysis]) -> float:
    return morph.evaluate(gold, found, metrics="accuracy")["accuracy"]


def boundary_f(bench: Bench, found: Sequence[Analysis]) -> float:
    return morph.evaluate(bench.bare.surface, found, metrics="boundary")["boundary"]["f"]


@functools.cache
def yoyodyne(bench: Bench, epochs: int) -> tuple[list[Timing], Timing]:
    """Its training up to the end of each epoch, without its start-up; and its beam search."""
    train, test, folder = bench.analysed("train"), bench.analysed("test"), bench.new_folder()
    some = sorted((analysis.word for analysis in test[: bench.usual(_SEARCHED)]), key=len)
    files = [
        bench.file(f"{a.word}\t{'|'.join(a.morphs)}" for a in train),
        bench.file(f"{a.word}\t{a.word}" for a in test),
        bench.file(f"{word}\t{word}" for word in some),
    ]
    arguments = [bench.yoyodyne, Path(__file__).with_name("yoyodyne_timer.py"), *files, folder, epochs]
    whole = command("train yoyodyne", PEER, len(train), arguments, stdout=folder / "printed")
    printed, training = json.loads((folder / "printed").read_bytes().splitlines()[-1]), []
    for seconds, morphs in zip(printed["ends"], printed["analyses"], strict=True):
        found = [Analysis(gold.word, tuple(own)) for gold, own in zip(test, morphs, strict=True)]
        training.append(whole._replace(seconds=seconds, score=accuracy(test, found)))
    return training, whole._replace(what="segment yoyodyne", size=len(some), seconds=printed["beam"])


def py_cfg(bench: Bench, rules: Sequence[str], sweeps: int, last: int) -> tuple[Timing, Timing]:
    """Its whole run of PrStSu+SM, and the median of its `last` sweeps."""
    words, folder = bench.bare.words, bench.new_folder()
    letters = [f"1 1 Char --> x{ord(letter):x}" for letter in sorted(set("".join(words)))]
    spelt = bench.file(" ".join(["^^^", *(f"x{ord(letter):x}" for letter in word), "$$$"]) for word in words)
    flags = [*_PY_CFG.split(), "-n", sweeps, "-F", folder / "trace", "-A", folder / "trees"]
    arguments = [bench.py_cfg, *flags, bench.file([*rules, *letters])]
    whole = command("induce py-cfg", PEER, len(words), arguments, stdin=spelt)
    trace = map(str.split, (folder / "trace").read_text("utf-8").splitlines())
    clock = [float(fields[2]) for fields in trace if fields and fields[0].isdecimal()]
    seconds = statistics.median(clock[n + 1] - clock[n] for n in range(sweeps - last, sweeps))
    found = map(_from_tree, filter(None, (folder / "trees").read_text("utf-8").splitlines()))
    scored = whole._replace(score=boundary_f(bench, list(found)))
    return scored, whole._replace(what="sweep py-cfg", seconds=seconds)


def _from_tree(tree: str) -> Analysis:
    codes = (re.findall(r" x([0-9a-f]+)", part) for part in _MORPH_STARTS.split(tree))
    morphs = tuple("".join(chr(int(code, 16)) for code in own) for own in codes if own)
    return Analysis("".join(morphs), morphs)


def morfessor(bench: Bench, new: Sequence[str]) -> tuple[Timing, Timing]:
    """Its training; and its time for the `new` words, less that for ten."""
    words = bench.bare.words
    peer = Morfessor.on(bench.morfessor, bench.new_folder(), words)
    training = command("induce Morfessor", PEER, len(words), peer.training())
    few, all_ = (command("segment Morfessor", PEER, len(s), peer.segmenting(s)) for s in (new[:10], new))
    score = boundary_f(bench, peer.segment(bench.bare.gold_words))
    return training._replace(score=score), all_.less(few)
