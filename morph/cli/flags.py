"""Flags, made from the fields of settings classes."""

import dataclasses
import difflib
import textwrap
from collections.abc import Sequence
from typing import Any

from absl import flags

from morph.config.fields import REQUIRED, Settings, flag_fields
from morph.errors import UserError

Groups = Sequence[type[Settings]]

_PARSERS: dict[type, Any] = {
    int: flags.IntegerParser(),
    float: flags.FloatParser(),
    str: flags.ArgumentParser(),
}


class _ListParser(flags.ListParser):
    """Reads items of one type, with commas between them."""

    def __init__(self, item: type) -> None:
        super().__init__()
        self.item = item

    def parse(self, argument: Any) -> list[Any]:
        return list(map(self.item, super().parse(argument)))


def parse(groups: Groups, arguments: Sequence[str]) -> list[Any]:
    """An instance of each of `groups`, from the command line's `arguments`."""
    values, groups, rest = _variants(groups, arguments)
    if stray := _read(values, rest, known_only=False):
        raise UserError(f'"{stray[0]}" is not a flag; write --name=value, as --help shows.')
    given = _given(values)
    for group in groups:
        group.refuse_unused(given)
    return [_instance(group, given) for group in groups]


def _variants(groups: Groups, arguments: Sequence[str]) -> tuple[flags.FlagValues, Groups, list[str]]:
    """Reads the flags of `groups`. Any further flags that those bring are defined, and left to read."""
    values = flags.FlagValues()
    for group in groups:
        _define(values, group)
    rest = _read(values, arguments, known_only=True)
    variants = [group.variant(_given(values)) for group in groups]
    for group, variant in zip(groups, variants, strict=True):
        if variant is not group:
            _define(values, variant, skipped=len(dataclasses.fields(group)))
    return values, variants, rest


def _define(values: flags.FlagValues, group: type[Settings], skipped: int = 0) -> None:
    for field, kind in list(flag_fields(group))[skipped:]:
        if field.name in values:
            raise UserError(f"--{field.name} is already a flag of this verb; rename the method's setting.")
        if kind.item is bool:
            flags.DEFINE_bool(field.name, None, "", values)
        elif field.metadata["about"].repeated:
            flags.DEFINE_multi(_PARSERS[kind.item], flags.ArgumentSerializer(), field.name, None, "", values)
        else:
            parser = _ListParser(kind.item) if kind.is_tuple else _PARSERS[kind.item]
            flags.DEFINE(parser, field.name, None, "", values)


def _read(values: flags.FlagValues, arguments: Sequence[str], *, known_only: bool) -> list[str]:
    """Gives the arguments that are left."""
    try:
        return values(["morph", *arguments], known_only=known_only)[1:]
    except flags.UnrecognizedFlagError as error:
        near = difflib.get_close_matches(error.flagname, list(values), 1)
        hint = f"did you mean --{near[0]}?" if near else "--help lists them."
        raise UserError(f"--{error.flagname} is not a flag of this verb; {hint}") from error
    except flags.Error as error:
        raise UserError(str(error)) from error


def _given(values: flags.FlagValues) -> dict[str, Any]:
    return {name: values[name].value for name in values if values[name].present}


def _instance(group: type[Settings], given: dict[str, Any]) -> Settings:
    fields = dataclasses.fields(group)
    for field in fields:
        if field.default is REQUIRED and given.get(field.name, "") == "":
            raise UserError(f"--{field.name} is needed. {field.metadata['about'].help}")
    return group(**{field.name: given[field.name] for field in fields if field.name in given})


def help_text(groups: Groups, arguments: Sequence[str] = ()) -> str:
    """A paragraph for each flag of `groups`, and for any that the `arguments` bring with them."""
    lines = []
    for field, kind in (pair for group in _variants(groups, arguments)[1] for pair in flag_fields(group)):
        about = field.metadata["about"]
        value = "|".join(map(str, about.choices)) or {int: "N", float: "X"}.get(kind.item, "TEXT")
        if kind.is_tuple and not about.repeated and not about.choices:
            value = "A,B" if kind.item is str else f"{value},{value}"
        form = f"--[no]{field.name}" if kind.item is bool else f"--{field.name}={value}"
        text = about.help + " May be repeated." * about.repeated + _default_text(field.default)
        lines += [f"  {form}", textwrap.fill(text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)]
    return "\n".join(lines)


def _default_text(default: Any) -> str:
    if default is REQUIRED:
        return " Required."
    if default is None or default is False or default in ("", ()):
        return ""
    return f" Default: {','.join(map(str, default)) if isinstance(default, tuple) else default}."
