"""Runs `morph induce` on the experiments' languages through `morph grid`, and scores the models."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import morph
from experiments.figures import RESULTS, Row, read_csv, write_csv
from experiments.unsupervised.languages import Language, language
from morph import Analysis, cli

Settings = Mapping[str, object]  # flags of `morph induce`


def parser(description: str, languages: Sequence[str]) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(
        description=description,
        epilog="Other flags go to morph grid: --dry_run, --jobs=4, --executor=slurm.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    # One folder for all the tables, so that they share their runs.
    flags.add_argument("--workdir", type=Path, default="runs/unsupervised", help="default: %(default)s")
    flags.add_argument("--results", type=Path, default=RESULTS, help="the folder for the CSV files")
    flags.add_argument("--languages", type=lambda text: text.split(","), default=languages, metavar="A,B")
    flags.add_argument("--sweeps", type=int, default=500, help="default: %(default)s")
    flags.add_argument("--cascade_sweeps", type=int, help="of a cascade's first run; default: --sweeps")
    flags.add_argument("--words", type=int, help="a random part of each word list; default: all")
    return flags


class Grid(NamedTuple):
    flags: argparse.Namespace
    others: Sequence[str]  # for `morph grid`

    @property
    def protocol(self) -> Row:
        return {"words": self.flags.words or "all", "sweeps": self.flags.sweeps, **self._cascade}

    @property
    def _cascade(self) -> Settings:
        return {"cascade_sweeps": self.flags.cascade_sweeps or self.flags.sweeps}

    def named(self, grammar: str, setting: str = "standard", **more: object) -> Settings:
        if setting == "cascaded":
            more |= {"setting": setting, **self._cascade}
        return {"grammar": grammar, "sweeps": self.flags.sweeps} | more

    def file(self, name: str, lines: Iterable[str]) -> str:
        path = self.flags.workdir / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return str(path)

    def words(self, name: str) -> Settings:
        size = self.flags.words
        return {"data": self.file(f"{name}.{size or 'all'}.txt", language(name).cut_to(size).words)}

    def run(self, cells: Sequence[Settings]) -> list[Path]:
        """The workdir of each cell's model. Leaves the program unless all are done."""
        lines = ['verb = "induce"']
        for number, cell in enumerate(cells):
            pairs = {"name": f"cell {number}", **cell}.items()
            lines += [
                "[[zip]]",
                *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs),
            ]
        grid, workdir = self.file("grid.toml", lines), self.flags.workdir / "grid"
        status = cli.main(["grid", f"--grid={grid}", f"--workdir={workdir}", *self.others])
        rows = [] if status or "--dry_run" in self.others else read_csv(workdir / "results.csv")
        if len(rows) < len(cells) or any(row["status"] != "done" for row in rows):
            sys.exit(status)
        return [workdir / row["folder"] / "run" for row in rows]

    def write(self, name: str, rows: Sequence[Row]) -> None:
        write_csv(self.flags.results / f"{name}.csv", rows)


def predictions(workdir: Path, gold: Language) -> list[Analysis]:
    return morph.segment(morph.load(workdir), gold.gold_words)


def scores(gold: Language, analyses: Sequence[Analysis]) -> dict[str, float]:
    boundary = morph.evaluate(gold.surface, analyses, metrics="boundary")["boundary"]
    emma = morph.evaluate(gold.labelled, analyses, metrics="emma")["emma"]
    return {f"boundary_{name}": value for name, value in boundary.items()} | {"emma_f": emma["f"]}


def controls(gold: Language) -> dict[str, list[Analysis]]:
    return {
        "no cuts": [Analysis(word, (word,)) for word in gold.gold_words],
        "every cut": [Analysis(word, tuple(word)) for word in gold.gold_words],
    }
