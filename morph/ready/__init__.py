"""The models that have a name. No JAX.

A ready model is NAME.safetensors in this folder, beside its card, NAME.toml. Any other language of wordfreq
names a model that is induced on first use, and kept in the user's cache.
"""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

import morph
from morph.errors import UserError

FOLDER = Path(__file__).parent
_NAME = re.compile(r"[\w-]+")


class Card(NamedTuple):
    """What a user should know of a ready model."""

    language: str
    data: Sequence[str]  # what it learned from
    credit: str
    licence: str
    accuracy: Mapping[str, float]  # by the measure's description; the first is the headline
    faults: Sequence[str]
    corrections: str = ""  # the origin of any analyses that overrule the data


class Location(NamedTuple):
    """Where a model is, or will be."""

    path: Path
    induced_from: str = ""  # the word list of a model that is made on first use


def names() -> list[str]:
    """The ready models."""
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def card(name: str) -> Card:
    """The card of the ready model `name`."""
    return Card(**tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8")))


def induced_names() -> list[str]:
    """The languages that have no ready model, but a word list to induce one from."""
    import wordfreq

    return sorted(wordfreq.available_languages().keys() - names())


def locate(source: str | os.PathLike[str]) -> Location:
    """Finds the model that `source` names. Only a bare string that is no file or folder is a name."""
    if isinstance(source, str) and _NAME.fullmatch(source) and not os.path.lexists(source):
        return named(source)
    return Location(Path(source))


def named(name: str) -> Location:
    """Finds the model called `name`, or refuses the name with a list of all that there are."""
    if name in names():
        return Location(FOLDER / f"{name}.safetensors")
    if name in induced_names():
        folder = platformdirs.user_cache_path("morph") / "models" / morph.__version__
        return Location(folder / f"{name}.safetensors", f"wordfreq:{name}")
    raise UserError(
        f'there is no model "{name}". Ready: {", ".join(names()) or "none"}. Induced on first use: '
        f'{", ".join(induced_names())}. Or give the path of one that "morph train" or "morph induce" made.'
    )
