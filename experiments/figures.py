"""What all the experiments share: their flags, their grids, and the CSV files that keep their figures."""

import argparse
import csv
import io
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from morph import cli
from morph.data.analysis import Analysis

RESULTS = Path(__file__).parent / "results"  # the figures in the docs
_BINS = 10

Row = dict[str, object]


def parser(description: str, grid_flags: str = "") -> argparse.ArgumentParser:
    """`grid_flags` are examples of what the command passes on to `morph grid`."""
    flags = argparse.ArgumentParser(
        description=description,
        epilog=grid_flags and f"Other flags go to morph grid: {grid_flags}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    about = "the folder for the CSV files; default: %(default)s. The docs' figures are in experiments/results"
    flags.add_argument("--results", type=Path, default="runs/results", help=about)
    return flags


def run_grid(grid: Path, workdir: Path, others: Sequence[str]) -> list[dict[str, str]]:
    """The cells of `grid`. Leaves the program unless it was asked to run them, and all are done."""
    status = cli.main(["grid", f"--grid={grid}", f"--workdir={workdir}", *others])
    if status or not {"--dry_run", "--status"}.isdisjoint(flag.partition("=")[0] for flag in others):
        sys.exit(status)
    cells = read_csv(workdir / "results.csv")
    if any(cell["status"] != "done" for cell in cells):
        sys.exit(0)
    return cells


def mean(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}


def calibration_error(found: Sequence[Analysis], right: np.ndarray) -> float:
    """The expected one, over bins of equal width."""
    sure = np.array([analysis.confidence for analysis in found], float)
    gaps = np.bincount(np.minimum(sure * _BINS, _BINS - 1).astype(int), right - sure)
    return float(np.abs(gaps).sum() / len(found))


def read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def csv_text(rows: Sequence[Mapping[str, object]], names: Sequence[str]) -> str:
    writer = csv.DictWriter(text := io.StringIO(), names, lineterminator="\n")
    writer.writeheader()
    writer.writerows({k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()} for row in rows)
    return text.getvalue()


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    """Also to standard output."""
    text = csv_text(rows, list(dict.fromkeys(name for row in rows for name in row)))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="")
    print(text, end="", flush=True)
    print(f"Wrote {path}.", file=sys.stderr)
