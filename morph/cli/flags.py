"""Flags, made from the fields of settings classes."""

import dataclasses
import difflib
import textwrap
import types
import typing
from collections.abc import Iterator, Sequence
from typing import Any

from absl import flags

from morph.config.fields import REQUIRED, Settings
from morph.errors import UserError

Groups = Sequence[type[Settings]]

_DEFINE: dict[type, Any] = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
    tuple: flags.DEFINE_list,
}


def parse(groups: Groups, arguments: Sequence[str]) -> list[Any]:
    """An instance of each of `groups`, from the command line's `arguments`."""
    values = flags.FlagValues()
    for field, kind in _fields(groups):
        define = flags.DEFINE_multi_string if field.metadata["about"].repeated else _DEFINE[kind]
        define(field.name, None, "", flag_values=values)
    try:
        _, *stray = values(["morph", *arguments])
    except flags.UnrecognizedFlagError as error:
        near = difflib.get_close_matches(error.flagname, list(values), 1)
        hint = f"did you mean --{near[0]}?" if near else "--help lists them."
        raise UserError(f"--{error.flagname} is not a flag of this verb; {hint}") from error
    except flags.Error as error:
        raise UserError(str(error)) from error
    if stray:
        raise UserError(f'"{stray[0]}" is not a flag; write --name=value, as --help shows.')
    return [_instance(group, values) for group in groups]


def _instance(group: type[Settings], values: flags.FlagValues) -> Settings:
    given = {}
    for field in dataclasses.fields(group):
        if values[field.name].present:
            given[field.name] = values[field.name].value
        if field.default is REQUIRED and given.get(field.name, "") == "":
            raise UserError(f"--{field.name} is needed. {field.metadata['about'].help}")
    return group(**given)


def help_text(groups: Groups) -> str:
    lines = []
    for field, kind in _fields(groups):
        about = field.metadata["about"]
        value = "|".join(about.choices) or {int: "N", float: "X", tuple: "A,B"}.get(kind, "TEXT")
        form = (
            f"--[no]{field.name}" if kind is bool else f"--{field.name}={'TEXT' if about.repeated else value}"
        )
        text = about.help + " May be repeated." * about.repeated + _default_text(field.default)
        lines += [f"  {form}", textwrap.fill(text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)]
    return "\n".join(lines)


def _default_text(default: Any) -> str:
    if default is REQUIRED:
        return " Required."
    if default is None or default is False or default in ("", ()):
        return ""
    return f" Default: {','.join(default) if isinstance(default, tuple) else default}."


def _fields(groups: Groups) -> Iterator[tuple[dataclasses.Field[Any], type]]:
    """Each field with its bare type: `int | None` gives int, and `tuple[str, ...]` gives tuple."""
    for group in groups:
        hints = typing.get_type_hints(group)
        for field in dataclasses.fields(group):
            hint = hints[field.name]
            hint = typing.get_args(hint)[0] if isinstance(hint, types.UnionType) else hint
            yield field, typing.get_origin(hint) or hint
