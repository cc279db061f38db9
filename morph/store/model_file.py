"""A finished model as one safetensors file, laid out as `schema.py` declares."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

import morph
from morph.atomic import whole_file
from morph.errors import UserError
from morph.store import schema, trees
from morph.store.validation import check

SUFFIX = ".safetensors"


def write(path: Path, model: schema.ModelFile, *, overwrite: bool) -> None:
    """Writes `model` to `path`, whole or not at all, and over another file only if `overwrite`.

    One model always gives the same bytes.
    """
    text, arrays = trees.split(model, "model")
    arrays = {**arrays, "json": np.frombuffer(text, np.uint8)}  # the header has no room for long word lists
    header = schema.Header(format=schema.FORMAT, release=morph.__version__, sha256=_digest(arrays))
    with whole_file(path, overwrite=overwrite) as file:
        file.write(safetensors.numpy.save(arrays, {"morph": json.dumps(header)}))


def read(path: Path) -> schema.ModelFile:
    """The model in the file `path`. All but its segmenter has been checked against the schema."""
    path.open("rb").close()  # for the system's own error, where safetensors would call any "not found"
    try:
        with safetensors.safe_open(path, "np") as file:
            if "morph" not in (file.metadata() or {}):
                raise ValueError("it has no header of morph's")
            header = json.loads(file.metadata()["morph"])
            check_format(header["format"], path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        if header["sha256"] != _digest(arrays):
            raise ValueError("its contents do not match their hash")
        model = trees.join(arrays["json"].tobytes(), arrays)
        check(schema.ModelFile, model, "model")
    except UserError:
        raise
    except (safetensors.SafetensorError, OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise trees.DamagedError(f"{path} is damaged, or is not a morph model: {error}.") from error
    return model


def as_read(model: schema.ModelFile) -> schema.ModelFile:
    """What `read` would give if `model` were written. Raises a SchemaError if it could not be read."""
    check(schema.ModelFile, model := trees.join(*trees.split(model, "model")), "model")
    return model


def morpheme_table(rows: Sequence[Sequence[Any]]) -> schema.Morphemes:
    """The columns of `rows`, each of which is laid out as a `model.Morpheme`."""
    morphs, roles, types, examples = ([row[column] for row in rows] for column in range(4))
    return schema.Morphemes(morphs=morphs, roles=roles, types=np.array(types, int), examples=examples)


def check_format(version: int, path: Path) -> None:
    """Refuses `path` if a later release wrote it, in the format `version`."""
    check(int, version, "format")
    if version > schema.FORMAT:
        raise UserError(
            f"{path} has format {version}, and this morph reads up to {schema.FORMAT}; upgrade morph."
        )


def _digest(arrays: trees.Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
