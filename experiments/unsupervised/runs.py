"""Runs `morph induce` on the experiments' languages through `morph grid`, and scores the models."""

import argparse
import functools
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import morph
from experiments import figures
from experiments.figures import Row
from experiments.unsupervised.languages import LANGUAGES, Language, language
from morph import Analysis

Key = TypeVar("Key")
Settings = Mapping[str, object]  # flags of `morph induce`


def language_names(text: str, known: Sequence[str] = LANGUAGES) -> list[str]:
    chosen = [name.strip() for name in text.lower().split(",") if name.strip()]
    if not set(chosen) <= set(known):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(known)}")
    return list(dict.fromkeys(chosen))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parser(description: str, languages: Sequence[str]) -> argparse.ArgumentParser:
    names = functools.partial(language_names, known=sorted({*LANGUAGES, *languages}))
    flags = figures.parser(description, "--dry_run, --status, --jobs=4, --executor=slurm")
    # One folder for all the tables, so that they share their runs.
    flags.add_argument("--workdir", type=Path, default="runs/unsupervised", help="default: %(default)s")
    flags.add_argument("--languages", type=names, default=languages, metavar="A,B")
    flags.add_argument("--sweeps", type=positive, default=500, help="default: %(default)s")
    flags.add_argument("--cascade_sweeps", type=positive, help="of a cascade's first run; default: --sweeps")
    flags.add_argument("--words", type=positive, help="a random part of each word list; default: all")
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

    def run(self, cells: Mapping[Key, Settings]) -> dict[Key, Path]:
        """The workdir of each cell's model. Leaves the program unless all are done."""
        if any(flag.startswith("--only") for flag in self.others):
            sys.exit(
                "A table needs all its cells; cut it down with --languages, --words or --sweeps, not --only."
            )
        lines = ['verb = "induce"']
        for number, cell in enumerate(cells.values()):
            pairs = {"name": f"cell {number}", **cell}.items()
            lines += [
                "[[zip]]",
                *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs),
            ]
        grid, workdir = self.file("grid.toml", lines), self.flags.workdir / "grid"
        rows = figures.run_grid(Path(grid), workdir, self.others)
        return {key: workdir / row["folder"] / "run" for key, row in zip(cells, rows, strict=True)}

    def write(self, name: str, rows: Sequence[Row]) -> None:
        figures.write_csv(self.flags.results / f"{name}.csv", rows)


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
