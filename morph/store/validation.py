"""Checks stored values against the types of `schema.py`."""

import types
import typing
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from jaxtyping import Shaped, jaxtyped

_JSON_TYPES = {float: {float, int}}


class SchemaError(ValueError):
    """A stored value is not what the schema declares. The message names its field."""


def check(hint: Any, value: Any, place: str) -> None:
    """Raises a SchemaError unless `value` has the type `hint`. Messages call the value `place`."""
    _check_all(hint, [value], place)


def _check_all(hint: Any, values: Sequence[Any], place: str) -> None:
    """All the values of a field at once, so that no Python runs for each word of a long list."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if typing.is_typeddict(hint):
        _check_all(dict, values, place)
        for record in values:
            _check_record(hint, record, place)
    elif origin in (list, dict):
        _check_all(origin, values, place)
        containers: Iterable[Any] = values if origin is list else map(dict.values, values)
        _check_all(arguments[-1], list(chain.from_iterable(containers)), f"{place}[]")
    elif origin in (typing.Union, types.UnionType, typing.NotRequired):  # a union is always X | None
        _check_all(arguments[0], [value for value in values if value is not None], place)
    elif origin is typing.Literal:
        if not all(value in arguments for value in values):
            raise SchemaError(f"{place} is not one of {', '.join(arguments)}")
    elif hasattr(hint, "dim_str"):
        if not all(isinstance(value, hint) for value in values):
            raise SchemaError(f"{place} is not an array of {hint.dtype.__name__} shaped [{hint.dim_str}]")
    elif hint is not Any and not set(map(type, values)) <= _JSON_TYPES.get(hint, {hint}):
        raise SchemaError(f"{place} is not of type {hint.__name__}")


def _check_record(hint: Any, record: dict[str, Any], place: str) -> None:
    absent = hint.__optional_keys__ - record.keys()
    fields = {name: field for name, field in hint.__annotations__.items() if name not in absent}
    for name in sorted(fields.keys() ^ record.keys()):
        raise SchemaError(f"{place} {'lacks the' if name in fields else 'has the unknown'} field {name!r}")
    with jaxtyped("context"):  # within which a dimension keeps the size that it first had
        for name, field in fields.items():
            _check_all(field, [record[name]], f"{place}.{name}")
            if isinstance(record[name], list):
                _check_all(Shaped[np.ndarray, name], [np.empty(len(record[name]), bool)], f"{place}.{name}")
