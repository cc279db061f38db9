"""A point's flags and folder."""

import dataclasses
import itertools
import math
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from morph import plugins
from morph.config.fields import About, Settings, describe
from morph.config.gloss import GlossConfig
from morph.config.train import TrainConfig
from morph.errors import UserError
from morph.formats.config import ReadConfig
from morph.grid.identity import DATA_FLAGS, PATH_FLAGS, disagrees, essentials, key, source_digest, spelled_out
from morph.grid.spec import Grid, Values, check_names, filled, listed, names_of, text

MAX_CELLS = 20_000
PROGRAM = (sys.executable, "-m", "morph")
LABELS = ("language", "corpus", "split", "fold", "system", "name", "label")
_OURS = ("workdir", "predictions", "json")


class Verb(NamedTuple):
    """What the command knows of a verb."""

    groups: Sequence[type[Settings]]
    parse: Callable[[Sequence[str]], list[Any]]

    @property
    def flags(self) -> dict[str, About]:
        """Those that a grid may set."""
        every = {name: about for group in self.groups for name, about in describe(group).items()}
        return {name: about for name, about in every.items() if name not in _OURS}

    @property
    def lists(self) -> set[str]:
        return {f.name for group in self.groups for f in dataclasses.fields(group) if "tuple" in str(f.type)}

    def for_cell(self, values: Values) -> "tuple[Verb, dict[str, str]]":
        """The verb with the flags that a cell's `values` bring, and those that it has no use for there."""
        given = {name: text(value) for name, value in values.items()}
        unused = {name: why for group in self.groups for name, why in group.unused(given).items()}
        return self._replace(groups=[group.variant(given) for group in self.groups]), unused


class Evaluation(NamedTuple):
    arguments: list[str]
    gold: str
    layout: ReadConfig  # the gold's
    key: str
    glossing: list[str]  # the flags of `gloss`, if that predicts in place of `segment`


class Network(NamedTuple):
    key: str
    members: int


@dataclasses.dataclass(frozen=True)
class Cell:
    """Cells that differ only in their evaluation share a folder."""

    point: Values  # where it lies on each axis
    values: Values  # those and the fixed flags
    verb: str
    arguments: list[str]
    folder: Path
    evaluation: Evaluation | None
    network: Network | None
    program: Sequence[str]

    @property
    def trusted(self) -> list[str]:
        """The modules of its method and its scorers. The user's own grid file names them."""
        return plugins.modules_named(
            {"model": self.values.get("model"), "scorer": listed(self.values.get("scorer", []))}
        )

    @property
    def result(self) -> Path:
        return self.folder / (f"result-{self.evaluation.key}.json" if self.evaluation else "result.json")

    @property
    def predictions(self) -> Path:
        return self.folder / self.result.with_suffix(".tsv").name.replace("result", "predictions")

    def __str__(self) -> str:
        return " ".join(f"{name}={text(value)}" for name, value in self.point.items()) or self.folder.name


def plan(grid: Grid, workdir: Path, verb: Verb, evaluate: Verb) -> list[Cell]:
    """The cells of `grid`, with their folders in `workdir`. Writes nothing.

    Every flag is checked: a cell's own by `verb`, and those that score it by `evaluate`.
    """
    if (size := math.prod(map(len, grid.axes))) > MAX_CELLS:
        raise UserError(f"{grid.source}: {size:,} cells are over the limit of {MAX_CELLS:,}; split it.")
    _check_names(grid, verb, evaluate)
    folders = {path.name.rpartition("_")[2]: path for path in (workdir / "cells").glob("*")}
    cells = []
    for point, given, own, unused in _points(grid, verb):
        values = {name: value for name, value in given.items() if name not in unused}
        try:
            arguments = _arguments(values, own.flags)
            settings = verb.parse([*arguments, "--workdir=run"])
            evaluation = _evaluation(grid, given, own, evaluate)
        except UserError as error:
            raise UserError(f"{grid.source}: {error}") from error
        identity = key(grid.verb, _merged(settings))
        if identity in folders and disagrees(folders[identity] / "run", settings):
            identity = key(identity, spelled_out(settings))
        folder = folders.setdefault(identity, workdir / "cells" / f"{_slug(point)}_{identity}")
        cells.append(
            Cell(point, values, grid.verb, arguments, folder, evaluation, _network(settings), PROGRAM)
        )
    return cells


def families(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells that share a network or a folder, largest ensemble first. A family is one job."""
    grouped = defaultdict(list)
    for cell in {cell.result: cell for cell in cells}.values():
        grouped[cell.network.key if cell.network else str(cell.folder)].append(cell)
    return [sorted(f, key=lambda c: -c.network.members if c.network else 0) for f in grouped.values()]


def _points(grid: Grid, verb: Verb) -> Iterator[tuple[Values, Values, Verb, dict[str, str]]]:
    """Each point, all its values, and what `Verb.for_cell` says of those."""
    for point in grid.points():
        point = filled(point, grid.flags | point, f"{grid.source}")
        values = filled(grid.flags | point, grid.flags | point, f"{grid.source}")
        try:
            yield point, values, *verb.for_cell(values)
        except UserError as error:
            raise UserError(f"{grid.source}: {error}") from error


def _check_names(grid: Grid, verb: Verb, evaluate: Verb) -> None:
    """A name must be a flag that some cell uses, a placeholder, or a label for the values zipped with it."""
    for name in grid.flags.keys() & verb.flags.keys() - verb.lists:
        if isinstance(grid.flags[name], list):
            raise UserError(f"{grid.source}: {name} takes one value; a list of them belongs under [grid].")
    known, idle = dict.fromkeys([*verb.flags, *evaluate.flags, *grid.placeholders]), dict[str, str]()
    used = {*evaluate.flags, *grid.placeholders, *LABELS}
    # A flag for the cells that --only or --small left out is no mistake.
    whole = _points(dataclasses.replace(grid.whole or grid, flags=grid.flags), verb)
    for _, values, own, unused in itertools.islice(whole, MAX_CELLS):
        known |= own.flags
        used |= values.keys() & own.flags.keys() - unused.keys()
        idle |= {name: why for name, why in unused.items() if text(values.get(name))}
        if used >= {*grid.flags, *grid.names}:
            break
    for names in (grid.flags, *map(names_of, grid.axes)):
        labels = LABELS if len(names) > 1 and names is not grid.flags else ()
        check_names(names, [*known, *labels], f"{grid.source}", f"a flag that a {grid.verb} grid can set")
    for name in sorted(idle.keys() - used):
        raise UserError(f"{grid.source}: no cell uses {name}. {idle[name]}")
    check_names(grid.evaluate, evaluate.flags, f"{grid.source}", "a flag that [evaluate] can set")


def _arguments(values: Values, flags: Mapping[str, About]) -> list[str]:
    """An empty value leaves its flag out, so that an axis can try with and without."""
    return [
        f"--{name}={_absolute(name, value) if name in PATH_FLAGS else value}"
        for name in values
        if name in flags
        for value in _spelled(name, values[name], flags[name])
        if value
    ]


def _spelled(name: str, value: Any, about: About) -> list[str]:
    if isinstance(value, dict) or re.search(r"[\r\n\0]", text(value)):
        raise UserError(f"--{name} takes one line of text or a number, not {value!r}.")
    return [text(item) for item in listed(value)] if about.repeated else [text(value)]


def _absolute(flag: str, source: str) -> str:
    """So that a flag file works from any folder. No shell is there to expand a tilde."""
    path = os.path.expanduser(source)  # noqa: PTH111 (pathlib's raises for an unknown user)
    # A folder called "consensus" does not make a path of that grammar.
    is_path = {"network_from": os.path.isdir, "start_from": os.path.exists}.get(flag, os.path.isfile)
    return str(Path(path).absolute()) if is_path(path) else path


def _evaluation(grid: Grid, values: Values, verb: Verb, evaluate: Verb) -> Evaluation | None:
    # Analysed training data is laid out like its gold; a word list is not.
    layout = set(describe(ReadConfig)) - {"encoding"} if grid.verb == "train" else set()
    own = {name: values[name] for name in values if name in evaluate.flags and name not in verb.flags}
    given = filled(grid.evaluate, values, "[evaluate]") | own
    if not given or given.get("gold") == "":
        return None
    arguments = _arguments({name: values[name] for name in values if name in layout} | given, evaluate.flags)
    flags, reading, config = evaluate.parse([*arguments, "--predictions=-"])
    reading = dataclasses.replace(reading, encoding=flags.gold_encoding or reading.encoding)
    identity = key(_merged([flags, reading]))
    if "gloss" not in flags.metrics and given.keys().isdisjoint(describe(GlossConfig)):
        return Evaluation(arguments, flags.gold, reading, identity, [])
    if given.get("redo") == "nothing":
        raise UserError(
            'with redo = "nothing" the gold would be scored against itself; give "all" or "glosses".'
        )
    glossing = [f"--context={text(config.context)}", f"--redo={config.redo.replace('nothing', 'all')}"]
    arguments = [flag for flag in arguments if flag[2:].partition("=")[0] not in describe(GlossConfig)]
    return Evaluation(arguments, flags.gold, reading, key(identity, glossing), glossing)


def _network(settings: Sequence[Settings]) -> Network | None:
    config = next((each for each in settings if isinstance(each, TrainConfig)), None)
    others = _merged([each for each in settings if each is not config])
    if (
        config is None
        or "network_from" not in config.method.inputs
        or others.keys() & {"network_from", "start_from"}
    ):
        return None
    # The networks never see the word list.
    others = {name: value for name, value in others.items() if not name.startswith("word_list")}
    settled = config.sized(0).network_settings()
    for name in {"folds", "encoder", "ngram_rows"} - essentials(config).keys():
        del settled[name]  # stored keys that predate a flag stand for its default
    if given := [name for name in config.method.sizes(0) if getattr(config, name) is not None]:
        settled["given"] = given  # only the corpus tells whether a size that is not given comes to the same
    code = filter(None, [source_digest(config.model)])
    return Network(key(others, settled, *code), config.sized(0).ensemble or 1)


def _merged(settings: Sequence[Settings]) -> Values:
    return {name: value for each in settings for name, value in essentials(each).items()}


def _slug(point: Values) -> str:
    shown = [
        Path(v).name if isinstance(v, str) else name + text(v)
        for name, v in point.items()
        if name not in DATA_FLAGS
    ]
    return re.sub(r"[^A-Za-z0-9+]+", "-", "-".join(shown))[:60].strip("-") or "cell"
