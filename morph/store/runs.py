"""A workdir's records of its run: run.json and metrics.jsonl. People edit both, so neither is trusted."""

import dataclasses
import hashlib
import json
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import morph
from morph.atomic import whole_text_file
from morph.config.fields import describe
from morph.errors import UserError
from morph.model import Config
from morph.store import format1, model_file, schema
from morph.store.validation import check

_LIBRARIES = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy")
_LARGEST = 1e300  # of a number in a record of metrics


def fingerprint(*data: Any) -> str:
    """A hash of a run's `data`, given as JSON values."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def write_run(workdir: Path, config: Config, data_hash: str, devices: str) -> None:
    """Records in `workdir` that it holds a run of `config` on `devices`, on the data with `data_hash`."""
    run = schema.Run(
        format=schema.FORMAT,
        verb=config.method.verb,
        settings=dataclasses.asdict(config),
        data_hash=data_hash,
    )
    versions = {"morph": morph.__version__} | {name: metadata.version(name) for name in _LIBRARIES}
    record = {**run, "command": sys.argv, "versions": versions, "devices": devices}
    with whole_text_file(workdir / "run.json") as file:
        file.write(json.dumps(record, indent=2) + "\n")


def read_run(workdir: Path) -> schema.Run:
    """The run that `workdir` holds. Its settings are as they were stored: they may be any JSON values."""
    if not (path := workdir / "run.json").is_file():
        raise UserError(f'{workdir} holds no model; "morph train" or "morph induce" makes one.')
    try:
        run: Any = json.loads(path.read_bytes())
        model_file.check_format(run["format"], workdir)
        run = format1.upgrade_run(run)
        run = {name: run[name] for name in schema.Run.__annotations__}
        check(schema.Run, run, "run")
    except UserError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        fault = f"no {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{path} is damaged, or not morph's ({fault}); restore it from a copy.") from error
    return run


def differences(
    stored: Mapping[str, Any], wanted: Mapping[str, Any], config: Config
) -> dict[str, tuple[Any, Any]]:
    """For each of the `wanted` settings that was `stored` with another value, the two values.

    One that was added to the class of `config` after the run counts as stored with its default.
    """
    defaults = {field.name: field.default for field in dataclasses.fields(config)}
    stored = {**json.loads(json.dumps(defaults)), **stored}
    pairs = {name: (stored.get(name), value) for name, value in json.loads(json.dumps(wanted)).items()}
    return {name: (old, new) for name, (old, new) in pairs.items() if old != new}


def check_same_run(workdir: Path, config: Config, data_hash: str) -> None:
    """Refuses `workdir` unless `config`, on the data with `data_hash`, repeats or extends its run."""
    run, about, remedy = read_run(workdir), describe(config), "choose another --workdir."
    if run["verb"] != config.method.verb:
        raise UserError(f"{workdir} holds another kind of run; {remedy}")
    changed = {
        name: (old, new)
        for name, (old, new) in differences(run["settings"], dataclasses.asdict(config), config).items()
        if not (about[name].grows and type(old) is type(new) and new > old)
    }
    if changed:
        theirs = " ".join(f"--{name}={as_flag(old)}" for name, (old, _) in changed.items())
        ours = ", ".join(as_flag(new) for _, new in changed.values())
        raise UserError(f"{workdir} holds a run with {theirs}, not {ours}; give what it had, or {remedy}")
    if run["data_hash"] != data_hash:
        raise UserError(f"{workdir} holds a run on other data, or on a file that has since changed; {remedy}")


def as_flag(value: Any) -> str:
    """A stored setting's `value` for a message, on one line."""
    return " ".join(str(value).split())


def read_metrics(workdir: Path) -> list[dict[str, Any]]:
    """The records of the steps in `workdir`: of one that was redone after a kill, the last.

    Each has a stage, a step and numbers. Other lines, such as one cut short by a kill, are passed over.
    """
    records, path = {}, workdir / "metrics.jsonl"
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            record = json.loads(line)
            stage, step = record["stage"], record["step"]
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
        numbers = {k: v for k, v in record.items() if type(v) in (int, float) and abs(v) < _LARGEST}
        if isinstance(stage, str) and "step" in numbers and "".join([stage, *numbers]).isprintable():
            records[stage, step] = {"stage": stage} | numbers
    return list(records.values())
