"""The table of methods. Flags, grids and refusals follow from it, and no other file tests a method's name.

A method's code is imported on its first call, so that --help needs no JAX and segmenting no optimiser.
"""

import contextlib
import dataclasses
import functools
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, Literal, cast

from morph import plugins
from morph.checkpointer import Checkpointer, Tree
from morph.errors import UserError

FEW_WORDS = 5000  # distinct ones; with more, the tagger takes its quicker sizes and fits a margin


def _no_sizes(words: int) -> dict[str, Any]:
    return {}


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Method:
    """A way of learning to segment.

    Attributes:
        learn: Takes the training data, the config and a checkpointer, and returns a `model.Learned`.
        restore: Takes what a segmenter's `state()` gave, and the config, and returns that segmenter.
        settings: A dataclass whose fields are the method's own flags.
        defaults: The settings of `TrainConfig` that it uses, apart from the seed, each with its default.
        sizes: Takes the number of distinct training words, and gives values for settings that are still None.
        inputs: Which it can use of "dev", "word_list", "derivations" and "network_from".
        network_family: Methods of one module that agree on this can lend each other networks.
        encoder: A Flax module, built from the settings, that takes the place of the tagger's own.
        verb: The command that runs it. A user's own is always run by "train".
    """

    learn: Callable[[Any, Any, Checkpointer], Any]
    restore: Callable[[Tree, Any], Any]
    settings: type | None = None
    defaults: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    sizes: Callable[[int], Mapping[str, Any]] = _no_sizes
    inputs: tuple[str, ...] = ()
    network_family: str = ""
    encoder: type | None = None
    verb: Literal["train", "induce"] = "train"


def _lazy(name: str) -> Callable[..., Any]:
    return lambda *arguments: pkgutil.resolve_name(f"morph.{name}")(*arguments)


def _tagger_sizes(words: int) -> dict[str, Any]:
    """Many words teach the reranker enough to make up for fewer and smaller networks."""
    if words > FEW_WORDS:
        return {"ensemble": 2, "hidden": 64, "dropout": 0.2}
    return {"ensemble": 4, "hidden": 96, "dropout": 0.25}


_TAGGER = Method(
    learn=_lazy("supervised.tagger.learning:learn"),
    restore=_lazy("supervised.tagger.proposer:restore"),
    defaults={
        "regime": "types",
        "ensemble": None,
        "folds": 4,
        "epochs": None,  # follows the size of the corpus
        "updates": None,
        "batch": 32,
        "encoder": "gru",
        "embedding": 48,
        "hidden": None,
        "optimizer": "adamw",
        "learning_rate": 0.004,
        "init": "glorot",
        "dropout": None,
        "shuffle": True,
        "early_stopping": False,
        "averaging": True,
        "lm_order": 3,
        "scorer": (),
        "beam": 8,
    },
    sizes=_tagger_sizes,
    inputs=("dev", "word_list", "derivations", "network_from"),
)
_COMPACT = Method(
    learn=_lazy("supervised.tagger.holding_out:learn_compact"),
    restore=_lazy("supervised.tagger.compact:restore"),
    defaults={
        "regime": "types",
        "ensemble": 1,
        "epochs": None,  # follows the size of the corpus
        "updates": None,
        "batch": 128,
        "ngram_rows": 65536,
        "keep_words": True,
        "embedding": 48,
        "hidden": 96,
        "optimizer": "muon",
        "learning_rate": 0.01,
        "init": "glorot",
        "dropout": 0.1,
        "shuffle": True,
        "averaging": True,
        "beam": 4,
    },
    inputs=("dev", "derivations"),
)
_CED = Method(
    learn=_lazy("supervised.ced.learning:learn"),
    restore=_lazy("supervised.ced.proposer:restore"),
    defaults={  # the 2017 paper's
        "regime": "tokens",
        "ensemble": 5,
        "epochs": 20,
        "updates": None,
        "batch": 20,
        "embedding": 300,
        "hidden": 100,
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "init": "identity",
        "dropout": 0.0,
        "shuffle": True,
        "early_stopping": True,
        "averaging": False,
        "scorer": (),
        "beam": 12,
    },
    inputs=("dev", "network_from"),
    network_family="ced",
)
METHODS = {
    "tagger": _TAGGER,
    "compact": _COMPACT,
    "ced_lm": dataclasses.replace(
        _CED, defaults={**_CED.defaults, "lm_order": 3, "length_term": "morpheme", "synchronise": True}
    ),
    "ced": _CED,
    "smt": Method(
        learn=_lazy("supervised.smt.learning:learn"),
        restore=_lazy("supervised.smt.proposer:restore"),
        defaults={"regime": "tokens", "lm_order": 7, "scorer": (), "beam": 12},
        inputs=("dev",),
    ),
    "adaptor": Method(
        learn=_lazy("adaptor.induction:induce"),
        restore=_lazy("adaptor.inference.segmenter:restore"),
        verb="induce",
    ),
}
TRAINED = {name: method for name, method in METHODS.items() if method.verb == "train"}


def find(name: str) -> Method:
    """The method that `train --model=name` means. For module:name, this imports the module."""
    if name in TRAINED:
        return TRAINED[name]
    if not plugins.module_of(name):
        raise UserError(f"--model={name} is not known; choose from {', '.join(TRAINED)}, or module:name.")
    found = plugins.find(name, "model")
    if isinstance(found, Method):
        if found.verb != "train":
            raise UserError(f'--model={name} has verb="{found.verb}", and only train runs it; drop the verb.')
        return found
    import flax.linen as nn

    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise UserError(f"--model={name} must be a morph.Method, or a subclass of flax.linen.Module.")
    return _tagger_with(cast(type, found))


def network_family(name: str, trusted: str) -> str:
    """What runs of the method `name` have in common with others that can share their networks.

    `name` may come from someone else's files, so no module is imported but the `trusted` one.
    """
    if (module := plugins.module_of(name)) in ("", trusted):
        with contextlib.suppress(UserError):  # the method may be gone since
            if family := find(name).network_family:
                return f"{module} {family}".strip()
    return name


@functools.cache
def _tagger_with(encoder: type) -> Method:
    """A field that is named like one of the tagger's settings takes its flag, and may change its default."""
    shared = {
        field.name: field.default
        for field in dataclasses.fields(encoder)
        if field.name in _TAGGER.defaults and field.default is not dataclasses.MISSING
    }
    defaults = {**_TAGGER.defaults, **_TAGGER.sizes(0), **shared}
    del defaults["encoder"]
    return dataclasses.replace(_TAGGER, settings=encoder, encoder=encoder, defaults=defaults, sizes=_no_sizes)
