"""Settings of supervised training."""

from dataclasses import dataclass
from typing import Any

from morph.config.fields import Settings, describe, setting

# What a setting left at None means for each model. The encoder-decoder's are the 2017 paper's.
_PAPER = {
    "regime": "tokens",
    "ensemble": 5,
    "epochs": 20,
    "batch": 20,
    "embedding": 300,
    "hidden": 100,
    "optimizer": "adadelta",
    "learning_rate": 1.0,
    "init": "identity",
    "dropout": 0.0,
    "early_stopping": True,
    "averaging": False,
    "lm_order": 3,
    "beam": 12,
}
_TAGGER = _PAPER | {
    "regime": "types",
    "ensemble": 4,
    "epochs": None,  # follows the size of the corpus
    "batch": 32,
    "embedding": 48,
    "hidden": 96,
    "optimizer": "adamw",
    "learning_rate": 0.004,
    "init": "glorot",
    "dropout": 0.25,
    "early_stopping": False,
    "averaging": True,
    "beam": 8,
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "tagger": _TAGGER,
    "ced_lm": _PAPER,
    "ced": _PAPER,
    "smt": _PAPER | {"lm_order": 7},
}


def _network(default: Any, help: str, **about: Any) -> Any:
    return setting(default, help, stage="network", **about)


def _fusion(default: Any, help: str, **about: Any) -> Any:
    return setting(default, help, stage="fusion", **about)


@dataclass(frozen=True, kw_only=True)
class TrainConfig(Settings):
    """A setting left at None takes the model's own default."""

    model: str = setting("tagger", "The kind of model.", choices=tuple(_DEFAULTS))
    seed: int = _network(0, "Seed of every random choice.", minimum=0, maximum=2**31 - 1)
    regime: str = _network(None, "Train on every token, or each type once.", choices=("tokens", "types"))
    ensemble: int = _fusion(None, "Networks in the ensemble.", minimum=1, maximum=64)
    epochs: int = _network(None, "Passes over the training data.", minimum=1, grows=True)
    updates: int | None = _network(
        None, "In place of --epochs: as many as make this many updates.", minimum=1
    )
    batch: int = _network(None, "Words in a training batch.", minimum=1, maximum=65536)
    embedding: int = _network(None, "Size of a letter's embedding.", minimum=1, maximum=4096)
    hidden: int = _network(None, "Units in each GRU.", minimum=1, maximum=4096)
    optimizer: str = _network(None, "The optimiser.", choices=("adadelta", "adamw"))
    learning_rate: float = _network(None, "The optimiser's step size.", minimum=0, maximum=100)
    init: str = _network(None, "How weights start.", choices=("identity", "glorot"))
    dropout: float = _network(None, "Share of units dropped in training.", minimum=0, maximum=0.9)
    shuffle: bool = _network(True, "Shuffle the training data between epochs.")
    early_stopping: bool = _network(None, "Keep each network's best epoch on held-out words, not its last.")
    averaging: bool = _network(None, "Use a running average of each network's weights.")
    lm_order: int = _fusion(None, "Order of the n-gram language model; 0 for none.", minimum=0, maximum=12)
    length_term: str = _fusion(
        "morpheme", "Where ced_lm scores length.", choices=("word", "morpheme", "none")
    )
    synchronise: bool = _fusion(True, "Fuse ced_lm's scores during the search, not after it.")
    scorer: tuple[str, ...] = _fusion((), "A feature of your own, as module:function.", repeated=True)
    beam: int = setting(None, "Hypotheses kept in the search.", stage="decoding", minimum=1, maximum=256)

    def __post_init__(self) -> None:
        for name, default in _DEFAULTS.get(self.model, {}).items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, default)
        super().__post_init__()

    def network_settings(self) -> dict[str, Any]:
        """Two runs on the same data that agree on these train the same networks, member for member."""
        names = [name for name, about in describe(self).items() if about.stage == "network"]
        return {"model": self.model.removesuffix("_lm")} | {name: getattr(self, name) for name in names}
