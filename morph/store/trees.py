"""A tree as JSON and named arrays, which is how checkpoints and model files both hold one."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from morph.checkpointer import Tree
from morph.errors import UserError

Arrays = Mapping[str, np.ndarray]

_ARRAY = "\0array"  # no word holds NUL, so no key of a tree is mistaken for this
_PLAIN = {str, int, float, bool, type(None)}


class DamagedError(UserError):
    """Stored files are not what was written."""


def split(tree: Tree, root: str) -> tuple[bytes, Arrays]:
    """`tree` as JSON, and the arrays that the JSON refers to. Each is named by its path from `root`."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any, place: str) -> Any:
        if type(value) in _PLAIN:
            return value
        if isinstance(value, Mapping):
            if not all(isinstance(key, str) for key in value):
                raise UserError(f"{place} cannot be saved: a dict's keys must be strings.")
            return {key: set_aside(item, f"{place}.{key}") for key, item in value.items()}
        if isinstance(value, list | tuple):
            plain = _PLAIN.issuperset(map(type, value))  # as a long list of words is
            return value if plain else [set_aside(item, f"{place}.{i}") for i, item in enumerate(value)]
        if isinstance(value, np.generic):
            return value.item()
        if (array := np.asarray(value, order="C")).dtype.kind in "OSU":
            raise UserError(f"{place} cannot be saved: it is no dict, list, number, string or numeric array.")
        name = place.replace("/", "_")  # which Orbax would take for a folder
        while name in arrays:  # a key may hold a full stop
            name += "'"
        if array.size:  # Orbax refuses empty arrays
            arrays[name] = array
        return {_ARRAY: name if array.size else None, "shape": array.shape, "dtype": array.dtype.name}

    return json.dumps(set_aside(tree, root), ensure_ascii=False).encode("utf-8", "surrogatepass"), arrays


def join(text: bytes, arrays: Arrays) -> Tree:
    """The tree that `split` made `text` and `arrays` of."""

    def put_back(node: dict[str, Any]) -> Any:
        if _ARRAY not in node:
            return node
        return np.asarray(arrays.get(node[_ARRAY], ()), node["dtype"]).reshape(node["shape"])

    return json.loads(text, object_hook=put_back)
