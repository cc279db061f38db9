"""Splits words into morphemes. Names load on first use, because importing JAX takes a second."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from morph.api import load, nbest, save, segment
    from morph.config.induce import InduceConfig
    from morph.config.train import TrainConfig
    from morph.data.analysis import Analysis, Corpus
    from morph.data.document import Document
    from morph.errors import UserError
    from morph.formats.config import ReadConfig
    from morph.formats.reading import read, read_document
    from morph.inducing import induce
    from morph.metrics import evaluate
    from morph.model import Model
    from morph.tokenizing import tokenizer
    from morph.training import train

_HOMES = {
    "Analysis": "data.analysis",
    "Corpus": "data.analysis",
    "Document": "data.document",
    "InduceConfig": "config.induce",
    "Model": "model",
    "ReadConfig": "formats.config",
    "TrainConfig": "config.train",
    "UserError": "errors",
    "evaluate": "metrics",
    "induce": "inducing",
    "load": "api",
    "nbest": "api",
    "read": "formats.reading",
    "read_document": "formats.reading",
    "save": "api",
    "segment": "api",
    "tokenizer": "tokenizing",
    "train": "training",
}
__all__ = [
    "Analysis",
    "Corpus",
    "Document",
    "InduceConfig",
    "Model",
    "ReadConfig",
    "TrainConfig",
    "UserError",
    "evaluate",
    "induce",
    "load",
    "nbest",
    "read",
    "read_document",
    "save",
    "segment",
    "tokenizer",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'morph' has no attribute {name!r}")
    return getattr(importlib.import_module(f"morph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
