"""A grid file, and the points that it spans."""

import dataclasses
import difflib
import itertools
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from morph.errors import UserError

PLACEHOLDER = re.compile(r"\{([a-z_]\w*)\}")

Values = dict[str, Any]
Axis = list[Values]  # at each step, the values that go together

_TABLES = ("flags", "grid", "evaluate", "report", "slurm", "small")


@dataclasses.dataclass(frozen=True)
class Grid:
    source: Path
    verb: str
    axes: list[Axis]
    flags: Values
    evaluate: Values
    report: Values
    slurm: Values
    small: Values
    placeholders: frozenset[str]
    whole: "Grid | None"  # what it was narrowed from

    @property
    def names(self) -> list[str]:
        """Whatever the axes set."""
        return [name for axis in self.axes for name in names_of(axis)]

    def points(self) -> Iterator[Values]:
        """Each combination of the axes' steps."""
        for steps in itertools.product(*self.axes):
            yield {name: value for step in steps for name, value in step.items()}

    def narrowed(self, only: Mapping[str, Any], flags: Values) -> Self:
        """Keeps `only` some values of some axes, and changes fixed `flags`."""
        check_names(only, self.names, f"{self.source}", "an axis")
        axes = self.axes
        for name, wanted in only.items():
            axes = [self._kept(axis, name, wanted) if name in names_of(axis) else axis for axis in axes]
        for name in flags:
            if any(all(name in step for step in axis) for axis in axes):
                raise UserError(f"{self.source}: {name} is an axis; choose among its values with --only.")
        return dataclasses.replace(self, axes=axes, flags=self.flags | flags, whole=self.whole or self)

    def _kept(self, axis: Axis, name: str, wanted: Any) -> Axis:
        texts = [text(value) for value in listed(wanted)]
        check_names(texts, [text(step.get(name)) for step in axis], f"{self.source}", f"a value of {name}")
        return [step for step in axis if text(step.get(name)) in texts]


def read_grid(path: Path) -> Grid:
    """The grid in the TOML file `path`."""
    top = read_toml(path)
    check_names(top, ("verb", "zip", *_TABLES), f"{path}", "part of a grid file")
    if top.get("verb") not in ("train", "induce"):
        raise UserError(f'{path}: begin the file with verb = "train" or verb = "induce".')
    tables = {name: table(top, name, path) for name in _TABLES}
    crossed = [[{name: v} for v in listed(values)] for name, values in tables.pop("grid").items()]
    axes = _zipped(listed(top.get("zip", [])), path) + crossed
    used = PLACEHOLDER.findall(repr((axes, tables["flags"], tables["evaluate"])))
    grid = Grid(path, top["verb"], axes, **tables, placeholders=frozenset(used), whole=None)
    if not all(grid.axes):
        raise UserError(f"{path}: an axis is an empty list; give it a value, or remove it.")
    for name, count in Counter(grid.names).items():
        if count > 1:
            raise UserError(f"{path}: {name} is on {count} axes; keep one.")
    return grid


def read_toml(path: Path) -> Values:
    """The contents of the TOML file `path`, which may begin with a byte-order mark."""
    import webencodings

    try:
        return tomllib.loads(webencodings.decode(path.read_bytes(), "utf-8", "strict")[0])
    except ValueError as error:
        raise UserError(f"{path}: {error}; a grid file is TOML, in UTF-8.") from error


def table(parent: Values, name: str, path: Path) -> Values:
    """The table `name` in `parent`, or an empty one. Errors name the file `path`."""
    if not isinstance(found := parent.get(name, {}), dict):
        raise UserError(f"{path}: {name} must be a table; write [{name}] above its lines.")
    return found


def _zipped(tables: list[Any], path: Path) -> list[Axis]:
    """A table of lists is an axis by columns. The other tables are the steps of one more axis."""
    axes, steps = [], []
    for entry in tables:
        if not isinstance(entry, dict):
            raise UserError(f"{path}: zip must be a table; write [[zip]] above its lines.")
        if not entry or not all(isinstance(values, list) for values in entry.values()):
            steps.append(entry)
        elif len({len(values) for values in entry.values()}) > 1:
            lengths = ", ".join(f"{name} has {len(values)}" for name, values in entry.items())
            raise UserError(f"{path}: the lists of a [[zip]] must be equally long, but {lengths}.")
        else:
            axes.append([dict(zip(entry, step, strict=True)) for step in zip(*entry.values(), strict=True)])
    return [*axes, steps] if steps else axes


def names_of(steps: Iterable[Mapping[str, Any]]) -> list[str]:
    """The keys of all `steps`, in order of first appearance."""
    return list(dict.fromkeys(name for step in steps for name in step))


def check_names(names: Iterable[str], known: Collection[str], place: str, what: str) -> None:
    """Refuses any of `names` that is not `known`, saying that at `place` it is not `what`."""
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f'did you mean "{near[0]}"?' if near else f"choose from {', '.join(dict.fromkeys(known))}."
            raise UserError(f'{place}: "{name}" is not {what}; {hint if known else "there is none."}')


def listed(value: Any) -> list[Any]:
    """`value` as a list: itself if it is one, or else its only item."""
    return list(value) if isinstance(value, list | tuple) else [value]


def text(value: Any) -> str:
    """A value as a flag spells it."""
    if isinstance(value, list | tuple):
        return ",".join(map(text, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def filled(values: Values, known: Values, place: str) -> Values:
    """`values`, with each {name} in them replaced by what `known` says."""

    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, str):
            return value
        check_names(PLACEHOLDER.findall(value), known, f"{place}: in {value}", "an axis")
        whole = PLACEHOLDER.fullmatch(value)
        return known[whole[1]] if whole else PLACEHOLDER.sub(lambda match: text(known[match[1]]), value)

    return {name: fill(value) for name, value in values.items()}


def assignments(pairs: Sequence[str], flag: str) -> dict[str, list[str]]:
    """The NAME=VALUE pairs of a repeated flag."""
    found: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UserError(f"--{flag}={pair} names no value; write --{flag}=NAME=VALUE.")
        found.setdefault(name, []).append(value)
    return found
