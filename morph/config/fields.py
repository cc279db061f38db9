"""How a setting is declared and checked."""

import dataclasses
import math
import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from morph.errors import UserError

REQUIRED: Any = dataclasses.MISSING


class About(NamedTuple):
    """What is known of a setting beside its type and default."""

    help: str
    choices: Sequence[str] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    network: bool = True  # whether it may change what a network learns; if not, runs can share theirs
    grows: bool = False  # a larger value extends a run
    repeated: bool = False  # a tuple given by repeating the flag, not by commas
    path: bool = False  # it may name a file, whose folder a saved model leaves out


def setting(default: Any, help: str, **about: Any) -> Any:
    """A dataclass field of type bool, int, float, str or tuple[str, ...], perhaps `| None`.

    `help` is its text under --help, and `about` gives other fields of `About`, such as `minimum`.
    """
    return dataclasses.field(default=default, metadata={"about": About(help, **about)})


def describe(settings: Any) -> dict[str, About]:
    """Each field of a settings class or instance, by name."""
    return {field.name: field.metadata["about"] for field in dataclasses.fields(settings)}


def flag_fields(group: type) -> Iterator[tuple[dataclasses.Field[Any], type]]:
    """Each field of the dataclass `group` that a flag can set, with its type: int for `int | None`."""
    hints = typing.get_type_hints(group)
    for field in dataclasses.fields(group):
        hint = hints[field.name]
        hint = typing.get_args(hint)[0] if isinstance(hint, types.UnionType) else hint
        if hint in (bool, int, float, str, tuple[str, ...]):
            yield field, typing.get_origin(hint) or hint


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of every group of settings; subclasses are frozen, keyword-only dataclasses too."""

    @classmethod
    def variant(cls, given: Mapping[str, Any]) -> "type[Settings]":
        """This class, or a subclass with the further settings that the `given` flags bring with them."""
        return cls

    @classmethod
    def unused(cls, given: Mapping[str, Any]) -> dict[str, str]:
        """The flags that would do nothing beside the `given` ones, each with the message that refuses it."""
        return {}

    @classmethod
    def refuse_unused(cls, given: Mapping[str, Any]) -> None:
        """Raises a UserError if one of the `given` flags would do nothing."""
        for name, message in cls.unused(given).items():
            if given.get(name) not in (None, "", (), []):
                raise UserError(message)

    def __post_init__(self) -> None:
        for name, about in describe(self).items():
            value = getattr(self, name)
            if isinstance(value, list):  # as JSON, TOML and absl give it
                object.__setattr__(self, name, value := tuple(value))
            for item in value if isinstance(value, tuple) else (value,):
                _check(name, item, about)
        self.refuse_unused(vars(self))

    def _fill(self, defaults: Mapping[str, Any]) -> None:
        """Gives their `defaults` to the settings that were left at None, and are used."""
        unused = self.unused(vars(self))
        for name, default in defaults.items():
            if getattr(self, name) is None and name not in unused:
                object.__setattr__(self, name, default)


def _check(name: str, value: Any, about: About) -> None:
    if value is not None and about.choices and value not in about.choices:
        raise UserError(f"--{name}={value} is not known; choose from {', '.join(about.choices)}.")
    if isinstance(value, int | float) and not about.minimum <= value <= about.maximum:
        most = f" and at most {about.maximum}" if about.maximum < math.inf else ""
        raise UserError(f"--{name}={value} is out of range; it must be at least {about.minimum}{most}.")
