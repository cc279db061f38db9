"""Splits words into morphemes. Names load on first use, because importing JAX takes a second."""

import importlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from morph.api.flax_networks import codec as codec
    from morph.api.flax_networks import networks as networks
    from morph.api.flax_networks import with_params as with_params
    from morph.api.glossing import gloss as gloss
    from morph.api.inducing import induce as induce
    from morph.api.saving import load as load
    from morph.api.saving import save as save
    from morph.api.segmenting import nbest as nbest
    from morph.api.segmenting import segment as segment
    from morph.api.training import train as train
    from morph.config.fields import setting as setting
    from morph.config.induce import InduceConfig as InduceConfig
    from morph.config.train import TrainConfig as TrainConfig
    from morph.data.analysis import Analysis as Analysis
    from morph.data.analysis import Corpus as Corpus
    from morph.data.document import Document as Document
    from morph.errors import UserError as UserError
    from morph.formats.config import ReadConfig as ReadConfig
    from morph.formats.reading import read as read
    from morph.formats.reading import read_document as read_document
    from morph.formats.writing import write_document as write_document
    from morph.methods import Method as Method
    from morph.metrics import evaluate as evaluate
    from morph.model import Learned as Learned
    from morph.model import Model as Model
    from morph.tokenizing import tokenizer as tokenizer
    from morph.tokenizing.export import export_tokenizer as export_tokenizer

# The imports above are the one list of public names: type checkers read them there, and so does this.
_SOURCE = Path(__file__).read_text("utf-8")
_HOMES = {name: home for home, name in re.findall(r"^    from (\S+) import (\w+)", _SOURCE, re.MULTILINE)}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'morph' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
