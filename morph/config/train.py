"""Settings of supervised training."""

import dataclasses
import functools
import typing
from collections.abc import Mapping
from typing import Any

from morph import methods, plugins
from morph.config.fields import About, MethodSettings, describe, flag_fields, setting
from morph.errors import UserError

_INPUTS = ("dev", "word_list", "derivations", "network_from")


def _non_network(default: Any, help: str, **about: Any) -> Any:
    """A setting that does not change what a network learns."""
    return setting(default, help, network=False, **about)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainConfig(MethodSettings):
    """A setting left at None takes the model's own default, and one that the model does not use is refused.

    With `model="module:name"`, that method's own settings are keywords and attributes too.
    """

    model: str = setting("tagger", f"{', '.join(methods.TRAINED)}, or your own as module:name.")
    seed: int = setting(0, "Seed of every random choice.", minimum=0, maximum=2**31 - 1)
    regime: str = setting(None, "Train on every token, or each type once.", choices=("tokens", "types"))
    ensemble: int = _non_network(None, "Networks in the ensemble.", minimum=1, maximum=64)
    folds: int = setting(None, "Folds of the tagger's cross-validation.", minimum=2, maximum=64)
    epochs: int = setting(None, "Passes over the training data.", minimum=1, grows=True)
    updates: int | None = setting(None, "In place of --epochs: as many as make this many updates.", minimum=1)
    batch: int = setting(None, "Words in a training batch.", minimum=1, maximum=65536)
    encoder: str = setting(None, "What reads the letters, in the tagger.", choices=("convolutions", "gru"))
    ngram_rows: int = setting(None, "Embeddings of hashed letter n-grams.", minimum=0, maximum=2**24)
    keep_words: bool = _non_network(None, "Keep the training words' analyses in the model.")
    embedding: int = setting(None, "Size of a letter's embedding.", minimum=1, maximum=4096)
    hidden: int = setting(None, "Units in each hidden layer.", minimum=1, maximum=4096)
    optimizer: str = setting(None, "The optimiser.", choices=("adadelta", "adamw", "muon"))
    learning_rate: float = setting(None, "The optimiser's step size.", minimum=0, maximum=100)
    init: str = setting(None, "How weights start.", choices=("identity", "glorot"))
    dropout: float = setting(None, "Share of units dropped in training.", minimum=0, maximum=0.9)
    shuffle: bool = setting(None, "Shuffle the training data between epochs.")
    early_stopping: bool = setting(None, "Keep each network's best epoch on held-out words, not its last.")
    averaging: bool = setting(None, "Use a running average of each network's weights.")
    lm_order: int = _non_network(
        None, "Order of the n-gram language model; 0 for none.", minimum=0, maximum=12
    )
    length_term: str = _non_network(None, "Where ced_lm scores length.", choices=("word", "morpheme", "none"))
    synchronise: bool = _non_network(None, "Fuse ced_lm's scores during the search, not after it.")
    scorer: tuple[str, ...] = _non_network((), "A feature of your own, as module:function.", repeated=True)
    beam: int = _non_network(None, "Hypotheses kept in the search.", minimum=1, maximum=256)

    def __new__(cls, **given: Any) -> "TrainConfig":
        variant = cls.variant(given)
        if issubclass(variant, cls) or cls.__name__ != variant.__name__:  # the second is a user's subclass
            return object.__new__(variant if issubclass(variant, cls) else cls)
        # `dataclasses.replace` is changing the model, and the last one's own settings stay behind.
        behind = describe(cls).keys() - describe(variant).keys()
        return variant(**{name: value for name, value in given.items() if name not in behind})

    def __reduce__(self) -> tuple[Any, ...]:
        """The class with a method's own settings has no name that pickle could import."""
        home = TrainConfig if type(self).__name__ == TrainConfig.__name__ else type(self)
        return functools.partial(home, **vars(self)), ()

    def _defaults(self) -> Mapping[str, Any]:
        return self.method.defaults

    @property
    def method(self) -> methods.Method:
        """The record of the method that `model` names."""
        return methods.find(self.model)

    @classmethod
    def variant(cls, given: Mapping[str, Any]) -> "type[TrainConfig]":
        """The class that also has the own settings of the `given` model."""
        return _with_own_settings(methods.find(given.get("model") or cls.model))

    @classmethod
    def unused(cls, given: Mapping[str, Any]) -> dict[str, str]:
        """The flags that the `given` model has no use for, each with its refusal."""
        method = methods.find(model := given.get("model") or cls.model)
        used = {"model", "seed", *method.defaults, *method.inputs}
        messages = {
            name: f"--model={model} has no use for --{name}; drop it, or choose another --model."
            for name in (
                *describe(TrainConfig),
                *_INPUTS,
                "dev_encoding",
                "word_list_encoding",
                "derivations_encoding",
            )
            if name.removesuffix("_encoding") not in used
        }
        if given.get("updates"):
            messages.setdefault("epochs", "--updates takes the place of --epochs; drop one of them.")
        return messages

    def sized(self, words: int, *earlier: Mapping[str, Any]) -> "TrainConfig":
        """A copy with values for the sizes that were not given, to suit so many distinct `words`.

        Where the settings of an `earlier` run have the value for few words, it stays: release 0.1.0 gave
        those to any corpus, and its runs must resume and lend their networks.
        """
        for_few, sizes = self.method.sizes(0), dict(self.method.sizes(words))
        for settings in earlier:
            sizes |= {name: value for name, value in for_few.items() if settings.get(name) == value}
        return dataclasses.replace(
            self, **{name: sizes[name] for name in sizes if getattr(self, name) is None}
        )

    def network_settings(self) -> dict[str, Any]:
        """Two runs on the same data that agree on these train the same networks, member for member."""
        names = [name for name, about in describe(self).items() if about.network]
        family = methods.network_family(self.model, plugins.module_of(self.model))
        return {name: getattr(self, name) for name in names} | {"model": family}


@functools.cache
def _with_own_settings(method: methods.Method) -> type[TrainConfig]:
    """TrainConfig, with the fields of `method.settings` that a flag can set."""
    shared = describe(TrainConfig)
    if unknown := [*(method.defaults.keys() - shared.keys()), *(set(method.inputs) - set(_INPUTS))]:
        raise UserError(f'"{unknown[0]}" is no setting or input of train; a method\'s own go in settings=.')
    if method.settings is None:
        return TrainConfig
    if not dataclasses.is_dataclass(method.settings):
        raise UserError(f"a method's settings must be a dataclass, which {method.settings!r} is not.")
    owner, hints, own = method.settings.__name__, typing.get_type_hints(method.settings), []
    kinds = dict(flag_fields(method.settings))
    for field in dataclasses.fields(method.settings):
        if field not in kinds:
            if method.encoder and "about" not in field.metadata:  # such as a module's activation function
                continue
            raise UserError(
                f"{owner}.{field.name} has a type that no flag can set; "
                "use bool, int, float, str, a Literal, or a tuple such as tuple[int, ...]."
            )
        if field.name in method.defaults:
            continue
        if hasattr(TrainConfig, field.name):
            raise UserError(f"{owner}.{field.name} has the name of one of morph's settings; rename it.")
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        if default is dataclasses.MISSING:
            raise UserError(f"{owner}.{field.name} has no default; give it one.")
        about = field.metadata.get("about", About(f"A setting of {owner}."))
        about = about._replace(choices=about.choices or kinds[field].choices)
        own.append((field.name, hints[field.name], setting(default, **about._asdict())))
    return dataclasses.make_dataclass("TrainConfig", own, bases=(TrainConfig,), frozen=True, kw_only=True)
