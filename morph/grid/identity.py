"""When two pieces of work are the same."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import morph
from morph import plugins, store
from morph.config.fields import Settings, describe
from morph.config.induce import InduceConfig
from morph.config.train import TrainConfig
from morph.grid.spec import Values, listed

DATA_FLAGS = ("data", "dev", "word_list", "derivations", "annotations", "affixes", "gold", "train")
PATH_FLAGS = (
    *DATA_FLAGS,
    "network_from",
    "start_from",
    *(name for name, about in describe(InduceConfig).items() if about.path),
)


def key(*values: Any) -> str:
    """A short hash of JSON `values`, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:10]


def essentials(settings: Settings) -> Values:
    """The settings that differ from their defaults, with each file stood for by its contents.

    So a cell outlives a new axis through its default value, and a moved file, but not an edited one.
    """
    kept = {}
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if value == field.default or field.name in ("workdir", "predictions") or _is_implied(settings, field):
            continue
        if field.name in PATH_FLAGS:
            kept[field.name] = [_digest(_file_of(field.name, source)) or source for source in listed(value)]
        elif field.name == "scorer":
            kept[field.name] = [(scorer, source_digest(scorer)) for scorer in value]
        elif field.name == "model" and (digest := source_digest(value)):
            kept[field.name] = [value, digest]
        else:
            kept[field.name] = value
    return kept


def _file_of(flag: str, source: str) -> Path:
    path = Path(source)
    return path / "model.safetensors" if flag == "start_from" and path.is_dir() else path


def disagrees(run: Path, settings: Sequence[Settings]) -> bool:
    """Whether `run` was made with other settings, as it is when a default has changed since."""
    if any(getattr(each, "start_from", None) for each in settings):  # then that model's settings hold
        return False
    try:
        before = store.read_run(run)["settings"]
    except morph.UserError:
        return False
    sizes = {name for each in settings if isinstance(each, TrainConfig) for name in each.method.sizes(0)}
    # A size that is left to the corpus is known only to the run.
    fixed = {name: now for name, now in spelled_out(settings).items() if now is not None or name not in sizes}
    return any(key(before[name]) != key(now) for name, now in fixed.items() if name in before)


def spelled_out(settings: Sequence[Settings]) -> Values:
    """Every value of `settings`, default or not, but for the paths."""
    every = {name: value for each in settings for name, value in dataclasses.asdict(each).items()}
    return {name: value for name, value in every.items() if name not in PATH_FLAGS}


def _is_implied(settings: Settings, field: dataclasses.Field[Any]) -> bool:
    """Whether a default of None would have come to the same, as a model's own default does."""
    try:
        return field.default is None and dataclasses.replace(settings, **{field.name: None}) == settings
    except morph.UserError:  # another setting needs this one
        return False


def source_digest(name: str) -> str | None:
    """A hash of the module of "module:name". It is not imported, since it may need an accelerator."""
    if not (module := plugins.module_of(name).replace(".", "/")):
        return None
    files = (Path(root, module + end) for root in plugins.folders() for end in ("/__init__.py", ".py"))
    return next(filter(None, map(_digest, files)), None)


def _digest(path: Path) -> str | None:
    try:
        stat = path.stat()
        return _hashed(path.absolute(), stat.st_mtime_ns, stat.st_size) if path.is_file() else None
    except OSError:  # the cell will say what is wrong with it
        return None


@functools.cache
def _hashed(path: Path, *stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def code_version() -> str:
    """The release, and a hash of the installed files, which sees uncommitted edits too."""
    root = Path(morph.__file__).parent
    paths = sorted(path for path in root.rglob("*") if path.suffix in (".py", ".txt", ".tsv", ".csv"))
    digests = [_digest(path) for path in paths if path.relative_to(root).parts[0] != "grid"]
    return f"{morph.__version__}+{key(digests)}"
