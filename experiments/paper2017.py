"""What the commands for the tables of Ruzsics and Samardžić (2017) share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from experiments import figures

HERE = Path(__file__).parent
_ERRORS = {
    "error": "accuracy",
    "seen": "seen_accuracy",
    "new_combinations": "new_combinations_accuracy",
    "new_morphemes": "new_morphemes_accuracy",
}


def parser(description: str, *axes: str) -> argparse.ArgumentParser:
    """With a flag to cut down each of `axes`, such as --languages=english,german."""
    flags = figures.parser(description, "--dry_run, --status, --executor=slurm, --set=ensemble=1")
    # One folder for all the tables, so that they share their networks.
    flags.add_argument("--workdir", type=Path, default="runs/paper2017", help="default: %(default)s")
    for axis in axes:
        fold = str if axis == "system" else str.lower
        flags.add_argument(f"--{axis}s", dest=axis, type=fold, metavar="A,B", help="default: all")
    flags.set_defaults(axes=axes)
    return flags


def run(
    name: str,
    grid: Path,
    flags: argparse.Namespace,
    others: Sequence[str],
    fixed: Sequence[str] = (),
    protocol: figures.Row | None = None,
) -> None:
    """Runs `grid`, and writes its errors once all is done. `protocol` describes the `fixed` flags."""
    only = [f"--only={axis}={values}" for axis in flags.axes if (values := getattr(flags, axis))]
    figures.run_grid(grid, flags.workdir, [*only, *fixed, *others])
    changes = [flag[2:] for flag in (*only, *others) if flag.startswith(("--only", "--set", "--small"))]
    rows = figures.read_csv(flags.workdir / "summary.csv")
    figures.write_csv(
        flags.results / f"paper2017_{name}.csv",
        [_errors(row) | {"grid_flags": " ".join(changes)} | (protocol or {}) for row in rows],
    )


def _errors(row: dict[str, str]) -> dict[str, object]:
    """The paper reports errors where the grid has accuracies."""

    def figure(column: str, start: int = 0, sign: int = 1) -> float | None:
        return round(start + sign * float(row[column]), 4) if row.get(column) else None

    record: dict[str, object] = {name: row[name] for name in ("language", "system", "n") if name in row}
    for name, column in _ERRORS.items():
        record |= {name: figure(column, 1, -1), f"{name}_sd": figure(f"{column}_sd")}
    record |= {f"{name}_share": figure(f"{name}_share") for name in _ERRORS if name != "error"}
    return record | {
        "error_over_baseline": figure("difference", 0, -1),
        "p": figure("p"),
        "other_code": row["other_code"],
    }
