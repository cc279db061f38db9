"""What the commands for the tables of Ruzsics and Samardžić (2017) share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from experiments.figures import RESULTS, read_csv, write_csv
from morph import cli

HERE = Path(__file__).parent
_ERRORS = {
    "error": "accuracy",
    "seen": "seen_accuracy",
    "new_combinations": "new_combinations_accuracy",
    "new_morphemes": "new_morphemes_accuracy",
}


def parser(description: str, name: str, *axes: str) -> argparse.ArgumentParser:
    """With a flag to cut down each of `axes`, such as --languages=english,german."""
    flags = argparse.ArgumentParser(
        description=description,
        epilog="Other flags go to morph grid: --dry_run, --status, --executor=slurm, --set=ensemble=1.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    # One folder for all the tables, so that they share their networks.
    flags.add_argument("--workdir", default="runs/paper2017", help="default: %(default)s")
    flags.add_argument("--output", type=Path, default=RESULTS / f"paper2017_{name}.csv")
    for axis in axes:
        flags.add_argument(f"--{axis}s", dest=axis, metavar="A,B", help="default: all")
    flags.set_defaults(axes=axes)
    return flags


def run(grid: Path, flags: argparse.Namespace, others: Sequence[str]) -> int:
    """Runs `grid`, and writes its word errors once every cell is done."""
    only = [f"--only={axis}={values}" for axis in flags.axes if (values := getattr(flags, axis))]
    status = cli.main(["grid", f"--grid={grid}", f"--workdir={flags.workdir}", *only, *others])
    cells = Path(flags.workdir, "results.csv")
    if status or "--dry_run" in others or not cells.exists():
        return status
    if all(cell["status"] == "done" for cell in read_csv(cells)):
        protocol = " ".join(
            flag for flag in (*only, *others) if flag.startswith(("--only", "--set", "--small"))
        )
        rows = read_csv(Path(flags.workdir, "summary.csv"))
        write_csv(flags.output, [_errors(row) | {"grid_flags": protocol.replace("--", "")} for row in rows])
    return 0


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
