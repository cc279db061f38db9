"""How a setting is declared and checked."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from morph.errors import UserError

REQUIRED: Any = dataclasses.MISSING


class About(NamedTuple):
    """What is known of a setting beside its type and default."""

    help: str
    choices: Sequence[str] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    stage: str = ""  # the stage of a supervised run that first depends on it: network, fusion or decoding
    grows: bool = False  # a larger value extends a run
    repeated: bool = False  # a tuple given by repeating the flag, not by commas


def setting(default: Any, help: str, **about: Any) -> Any:
    """A dataclass field of type bool, int, float, str or tuple[str, ...], perhaps `| None`."""
    return dataclasses.field(default=default, metadata={"about": About(help, **about)})


def describe(settings: Any) -> dict[str, About]:
    """Each field of a settings class or instance, by name."""
    return {field.name: field.metadata["about"] for field in dataclasses.fields(settings)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of every group of settings; subclasses are frozen, keyword-only dataclasses too."""

    def __post_init__(self) -> None:
        for name, about in describe(self).items():
            value = getattr(self, name)
            if isinstance(value, list):  # as JSON, TOML and absl give it
                object.__setattr__(self, name, value := tuple(value))
            for item in value if isinstance(value, tuple) else (value,):
                _check(name, item, about)


def _check(name: str, value: Any, about: About) -> None:
    if value is not None and about.choices and value not in about.choices:
        raise UserError(f"--{name}={value} is not known; choose from {', '.join(about.choices)}.")
    if isinstance(value, int | float) and not about.minimum <= value <= about.maximum:
        most = f" and at most {about.maximum}" if about.maximum < math.inf else ""
        raise UserError(f"--{name}={value} is out of range; it must be at least {about.minimum}{most}.")
