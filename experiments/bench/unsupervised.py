"""Times the adaptor-grammar sampler beside py-cfg and Morfessor, on the Georgian word list.

python -m experiments.bench.unsupervised --py_cfg=PATH --morfessor=PATH
python -m experiments.bench.unsupervised --parts=sweep --block=4096     # on a GPU

Either peer may be left out. Each part runs beside its peer, and writes a CSV file of its own. Unix only.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments import figures
from experiments.bench.measuring import Cost, cost, written
from experiments.unsupervised import runs
from experiments.unsupervised.languages import language
from experiments.unsupervised.morfessor import Morfessor

SETTLING, TIMED = 10, 3  # sweeps
SCALE = "wordfreq:fi:500000"
# The model and the sampling that ours has. The trace, with CPU seconds before each sweep, goes to -F.
PY_CFG = "-r 1 -d 10 -x 1 -E -a 0.1 -b 1000 -e 1 -f 1 -g 10 -h 0.1 -w 1 -T 1 -m 0 -R -1"


def induce(data: Path, workdir: Path, *flags: str) -> Cost:
    """The whole command, with nothing compiled beforehand."""
    command = [sys.executable, "-m", "morph", "induce", f"--data={data}", f"--workdir={workdir}", *flags]
    return cost(command, JAX_COMPILATION_CACHE_DIR=f"{workdir}.compiled")


def steady_sweep(words: Sequence[str], grammar: str, block: int | None, settling: int = SETTLING) -> float:
    import jax

    from morph import adaptor

    problem = jax.device_put(adaptor.prepare(words, adaptor.load_grammar(grammar), block))
    state, times = jax.jit(adaptor.init)(problem), []
    for key in jax.random.split(jax.random.key(0), settling + TIMED):
        start = time.perf_counter()
        state, info = jax.block_until_ready(jax.jit(adaptor.sweep)(key, state, problem))
        times.append(time.perf_counter() - start)
        assert not info.full
    return statistics.median(times[settling:])


def py_cfg_sweep(program: str, words: Sequence[str], folder: Path) -> Cost:
    from morph.adaptor.rule_files import SHIPPED

    rules = [line for line in SHIPPED["PrStSu+SM"].read_text("utf-8").splitlines() if "-->" in line]
    rules += [f"1 1 Char --> {ord(letter):x}" for letter in sorted(set("".join(words)))]
    spelt = [" ".join(["^^^", *(f"{ord(letter):x}" for letter in word), "$$$"]) for word in words]
    command = [program, *PY_CFG.split(), "-n", SETTLING + TIMED, "-F", folder / "trace"]
    whole = cost([*command, written(folder / "rules", rules)], written(folder / "spelt", spelt))
    trace = [line.split() for line in (folder / "trace").read_text("utf-8").splitlines()]
    clock = [float(fields[2]) for fields in trace if fields and fields[0].isdecimal()]
    return whole._replace(seconds=(clock[SETTLING + TIMED] - clock[SETTLING]) / TIMED)


def sweep(flags: argparse.Namespace, folder: Path) -> Iterator[figures.Row]:
    from morph import devices
    from morph.adaptor.rule_files import SHIPPED

    words = language("georgian").words
    ours = {grammar: steady_sweep(words, grammar, flags.block) for grammar in SHIPPED}
    if flags.py_cfg:
        ours["py-cfg, PrStSu+SM"] = py_cfg_sweep(flags.py_cfg, words, folder).seconds
    for name, seconds in ours.items():
        yield {
            "what": name,
            "seconds": seconds,
            "ratio": seconds / ours["PrStSu+SM"],
            "on": devices.describe(),
        }


def training(flags: argparse.Namespace, folder: Path) -> Iterator[figures.Row]:
    """Whole commands; then the rate on new words, less the time of the same command on ten."""
    gold = language("georgian")
    data = written(folder / "words.txt", gold.words)
    # The first half of one word and the second half of another.
    pairs = zip(gold.words, random.Random(0).sample(gold.words, len(gold.words)), strict=True)
    new = sorted({a[: len(a) // 2] + b[len(b) // 2 :] for a, b in pairs} - set(gold.words))

    def row(what: str, spent: Cost, analyses: list[morph.Analysis], seconds: Sequence[float]) -> figures.Row:
        rate = round((len(new) - 10) / (seconds[-1] - seconds[-2]))
        f = runs.scores(gold, analyses)["boundary_f"]
        return {"what": what, **spent._asdict(), "boundary_f": f, "new_words_per_second": rate}

    batches = new[:10], new[:10], new  # the first fills the compilation cache
    segmenters = {"default": [], "PrStSu+SM, 100 sweeps": ["--grammar=PrStSu+SM"]}
    for number, (what, settings) in enumerate(segmenters.items()):
        spent = induce(data, workdir := folder / f"run{number}", *settings)
        command = [sys.executable, "-m", "morph", "segment", f"--workdir={workdir}"]
        seconds = [cost(command, written(folder / "new.txt", words)).seconds for words in batches]
        yield row(what, spent, runs.predictions(workdir, gold), seconds)
    if flags.morfessor:
        peer = Morfessor.on(flags.morfessor, folder, gold.words)
        spent = cost(peer.training())
        seconds = [cost(peer.segmenting(words)).seconds for words in batches]
        yield row("Morfessor", spent, peer.segment(gold.gold_words), seconds)


def scale(flags: argparse.Namespace, folder: Path) -> Iterator[figures.Row]:
    many = list(morph.read(SCALE).words)
    for words in (random.Random(0).sample(many, len(many) // 10), many):
        data, workdir = written(folder / "many.txt", words), folder / f"scale{len(words)}"
        spent = induce(data, workdir, "--grammar=PrStSu+SM", "--sweeps=5")
        one = steady_sweep(words, "PrStSu+SM", flags.block, settling=3)
        yield {"words": len(words), "sweep_seconds": one, "command_of_5_sweeps_seconds": spent.seconds} | {
            "peak_mib": spent.peak_mib
        }


PARTS = {part.__name__: part for part in (sweep, training, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--py_cfg", metavar="PATH", help="its program, built with optimisation")
    parser.add_argument("--morfessor", metavar="PATH", help="its command")
    parser.add_argument("--parts", default=",".join(PARTS), help="default: %(default)s")
    parser.add_argument("--block", type=int, help="words resampled at once in a timed sweep")
    parser.add_argument("--results", type=Path, default=figures.RESULTS, help="the folder for the CSV files")
    parser.add_argument("--scratch", type=Path, help="a new folder, in which the models are kept")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (folder := flags.scratch or Path(temporary, "runs")).mkdir(parents=True)
        for part in flags.parts.split(","):
            figures.write_csv(
                flags.results / f"unsupervised_speed_{part}.csv", list(PARTS[part](flags, folder))
            )


if __name__ == "__main__":
    main()
