"""Times every verb, model, grammar, reader and metric, beside whichever peers are given. Unix only.

    python -m experiments.bench --yoyodyne=PATH --py_cfg=PATH --morfessor=PATH
    python -m experiments.bench --parts=tagger,sweep      # replaces those parts' rows
    python -m experiments.bench --parts=                  # only prints the goals

It writes speed.csv; on an accelerator, speed_gpu.csv or speed_tpu.csv. docs/speed.md describes the method.
"""

import argparse
import os
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Sequence
from pathlib import Path

from experiments.bench import arithmetic, documents, goals, ready, strings, supervised, unsupervised, verbs
from experiments.bench.inputs import Bench
from experiments.bench.measuring import Timing, isolated
from experiments.figures import RESULTS, csv_text, read_csv

_USUAL = (
    *(strings.start, strings.readers, strings.metrics),
    *(supervised.tagger, supervised.paper, supervised.train_scale),
    *(unsupervised.sweep, unsupervised.induce, unsupervised.induce_scale),
    *(ready.ready, ready.export, documents.documents),
    *(verbs.grid, verbs.demo),
)
PARTS = {part.__name__: part for part in (*_USUAL, supervised.epochs, unsupervised.sweeps)}
_LINE = "{what:<34}{how:<15}{size:>8}{seconds:>10}{per_second:>11}{peak_mib:>9}{times_peer:>11}"
_LINE += "{share_of_peak:>14}{score:>7}"
_COLUMNS = ["part", *re.findall(r"{(\w+)", _LINE), "language", "on"]


def _flags(arguments: Sequence[str] | None) -> dict:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    usual = ",".join(part.__name__ for part in _USUAL)
    parser.add_argument("--parts", default=usual, help="default: %(default)s\nfor the plot: epochs,sweeps")
    parser.add_argument("--yoyodyne", metavar="PATH", help="the Python of an environment that has it")
    parser.add_argument("--py_cfg", metavar="PATH", help="its program, built with optimisation")
    parser.add_argument("--morfessor", metavar="PATH", help="its command")
    parser.add_argument("--supervised", default="german", help="a language; default: %(default)s")
    parser.add_argument("--unsupervised", default="turkish", help="a language; default: %(default)s")
    parser.add_argument("--steps", type=int, default=20, help="of epochs and sweeps; default: %(default)s")
    parser.add_argument("--block", type=int, help="words resampled at once in a timed sweep")
    parser.add_argument("--quick", action="store_true", help="checks the benchmark on a few generated words")
    parser.add_argument("--results", type=Path, help="the folder for the CSV file; with --quick, none")
    flags = vars(parser.parse_args(arguments))
    flags["parts"] = list(filter(None, flags["parts"].split(",")))
    if unknown := set(flags["parts"]) - PARTS.keys():
        parser.error(f"{', '.join(unknown)}: no such part; choose from {', '.join(PARTS)}.")
    return flags


def _row(timing: Timing, peak: float) -> dict[str, str]:
    figures = timing._asdict() | {"per_second": round(timing.size / timing.seconds) or None}
    figures["share_of_peak"] = figures.pop("operations") and timing.operations / timing.seconds / peak
    return {name: "" if x is None else format(x, ".4g" * isinstance(x, float)) for name, x in figures.items()}


def _run(bench: Bench, parts: Sequence[str], results: Path) -> list[str]:
    """Gives the parts that failed. Those do not stop the others."""
    backend, hardware, peak = isolated(arithmetic.peak, 256 if bench.quick else 4096)
    print(on := f"{hardware}, {peak / 1e9:.0f} GFLOP/s")
    results.mkdir(parents=True, exist_ok=True)
    path = results / ("speed.csv" if backend == "cpu" else f"speed_{backend}.csv")
    rows, failed = read_csv(path) if path.exists() else [], []
    for part in parts:
        print(f"\n{_LINE.format_map({name: name for name in _COLUMNS} | {'what': part.upper()})}", flush=True)
        bare = PARTS[part].__module__ == unsupervised.__name__ or part == "demo"
        language = "generated" if bench.quick else bench.unsupervised if bare else bench.supervised
        language = "english" if PARTS[part].__module__ == ready.__name__ and not bench.quick else language
        rows, start = [row for row in rows if row["part"] != part], time.perf_counter()
        try:
            for timing in PARTS[part](bench):
                rows.append(_row(timing, peak) | {"part": part, "language": language, "on": on})
                print(_LINE.format_map(rows[-1]), flush=True)
                path.write_text(csv_text(rows, _COLUMNS), "utf-8")
        except Exception:
            traceback.print_exc()
            failed.append(part)
        print(f"({time.perf_counter() - start:.0f} s)")
    print("", *goals.table(rows), sep="\n")
    return failed


def main(arguments: Sequence[str] | None = None) -> None:
    flags = _flags(arguments)
    parts, results = flags.pop("parts"), flags.pop("results")
    os.environ.pop("JAX_COMPILATION_CACHE_DIR", None)  # or nothing would be cold
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), **flags)
        if failed := _run(bench, parts, results or (bench.folder if bench.quick else RESULTS)):
            sys.exit(f"These parts failed: {','.join(failed)}")


if __name__ == "__main__":
    main()
