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
    choices: Sequence[Any] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    network: bool = True  # whether it may change what a network learns; if not, runs can share theirs
    grows: bool = False  # a larger value extends a run
    repeated: bool = False  # a tuple given by repeating the flag, not by commas
    path: bool = False  # it may name a file, whose folder a saved model leaves out


class FlagType(NamedTuple):
    """What a flag makes of its text."""

    item: type  # bool, int, float or str
    is_tuple: bool = False
    choices: tuple[Any, ...] = ()  # of a Literal


def setting(default: Any, help: str, **about: Any) -> Any:
    """Declares a field of a dataclass or a Flax module as a setting, with a flag of the same name.

    Its type must be bool, int, float, str, a Literal, or a tuple such as `tuple[int, ...]`; perhaps `| None`.

    Args:
        default: Its value when the flag is not given.
        help: Its text under --help.
        **about: `choices`, `minimum` and `maximum` limit its values. With `network=False`, runs that
            differ in it can share networks. With `grows=True`, a larger value extends a run.

    Returns:
        The field, to be assigned in the body of the class.
    """
    return dataclasses.field(default=default, metadata={"about": About(help, **about)})


def describe(settings: Any) -> dict[str, About]:
    """Each field of a settings class or instance, by name."""
    return {field.name: field.metadata["about"] for field in dataclasses.fields(settings)}


def flag_fields(group: type) -> Iterator[tuple[dataclasses.Field[Any], FlagType]]:
    """Each field of the dataclass `group` that a flag can set, with its type."""
    hints = typing.get_type_hints(group)
    flax_own = ("parent", "name") if "parent" in hints else ()  # Flax adds these to every module
    for field in dataclasses.fields(group):
        if field.name not in flax_own and (kind := _flag_type(hints[field.name])):
            yield field, kind


def _flag_type(hint: Any) -> FlagType | None:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        first, *others = (each for each in arguments if each is not type(None))
        return None if others else _flag_type(first)
    if origin is typing.Literal:
        kinds = {type(each) for each in arguments if each is not None}
        kind = _flag_type(kinds.pop()) if len(kinds) == 1 else None
        return kind and kind._replace(choices=arguments)
    if origin is tuple and arguments[1:] == (...,):
        kind = _flag_type(arguments[0])
        return kind._replace(is_tuple=True) if kind and kind.item is not bool and not kind.is_tuple else None
    return FlagType(hint) if hint in (bool, int, float, str) else None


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
        defaults = {field.name: field.default for field in dataclasses.fields(cls)}
        return {
            f"{file}_encoding": f"--{file}_encoding does nothing without --{file}; drop it, or add that."
            for file in defaults
            if f"{file}_encoding" in defaults and not given.get(file, defaults[file])
        }

    @classmethod
    def refuse_unused(cls, given: Mapping[str, Any]) -> None:
        """Raises a UserError if one of the `given` flags would do nothing."""
        for name, message in cls.unused(given).items():
            if given.get(name) not in (None, "", (), []):
                raise UserError(message)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if isinstance(value, str) and isinstance(field.default, tuple):
                value = [value] if value else []
            if isinstance(value, list):  # as JSON, TOML and absl give it
                object.__setattr__(self, field.name, value := tuple(value))
            for item in value if isinstance(value, tuple) else (value,):
                _check(field.name, item, field.metadata["about"])
        self.refuse_unused(vars(self))


@dataclasses.dataclass(frozen=True, kw_only=True)
class MethodSettings(Settings):
    """Settings whose use and defaults depend on the others.

    A copy by `dataclasses.replace` drops those that it inherits and no longer has a use for.
    """

    # `dataclasses.replace` reads this from the original, and so hands its values to the copy.
    _original: dataclasses.InitVar[Any] = property(vars)  # noqa: RUF009

    def __post_init__(self, original: Any) -> None:  # type: ignore[override]
        defaults, unused = self._defaults(), self.unused(vars(self))
        for field in dataclasses.fields(self):
            name, value = field.name, getattr(self, field.name)
            if name not in unused and value is None:
                object.__setattr__(self, name, defaults.get(name))
            elif name in unused and isinstance(original, dict) and original.get(name) == value:
                object.__setattr__(self, name, field.default)
        super().__post_init__()

    def _defaults(self) -> Mapping[str, Any]:
        """The values of the settings that are used, and were left at None."""
        raise NotImplementedError


def _check(name: str, value: Any, about: About) -> None:
    if value is not None and about.choices and value not in about.choices:
        raise UserError(f"--{name}={value} is not known; choose from {', '.join(map(str, about.choices))}.")
    if isinstance(value, int | float) and not about.minimum <= value <= about.maximum:
        most = f" and at most {about.maximum}" if about.maximum < math.inf else ""
        raise UserError(f"--{name}={value} is out of range; it must be at least {about.minimum}{most}.")
