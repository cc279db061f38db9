"""What `train` does with a finished model that it is to go on from."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morph import store
from morph.api import probes
from morph.api.saving import load
from morph.config.train import TrainConfig
from morph.data.analysis import Analysis
from morph.errors import UserError
from morph.model import Model, Morpheme

if TYPE_CHECKING:
    from morph.context.choosing import Context

# Small batches and steps, since the examples are few and most of what the networks know should stay.
_GENTLE: dict[str, Any] = {
    "regime": "types",
    "epochs": None,
    "updates": None,
    "batch": 16,
    "optimizer": "adamw",
    "learning_rate": 0.001,
}
_FREE = (*_GENTLE, "seed", "dropout", "shuffle", "averaging", "beam")  # the others are the model's own


def opened(start: Model | str | Path) -> Model:
    """The model `start`, or the one that it names. Only a tagger can go on learning."""
    model = start if isinstance(start, Model) else load(start)
    if not hasattr(getattr(model.segmenter, "proposer", None), "taught"):
        raise UserError('--start_from needs a tagger, such as those of "morph models"; this is another kind.')
    probes.check(model)
    return model


def settings(start: Model, asked: TrainConfig) -> TrainConfig:
    """Those of `start`, made gentle, with whatever `asked` has that is not a default."""
    assert isinstance(start.config, TrainConfig)
    usual = vars(TrainConfig(model=asked.model).sized(0)) | {"model": TrainConfig.model}
    given = {name: value for name, value in vars(asked.sized(0)).items() if value != usual[name]}
    if given.get("keep_words") is False:
        raise UserError("--start_from keeps the new words in the model; drop --nokeep_words.")
    for name, value in given.items():
        if name not in _FREE and value != getattr(start.config, name, None):
            raise UserError(f"--start_from keeps its model's own --{name}; drop --{name}.")
    kept = {} if start.config.keep_words is None else {"keep_words": True}
    changes: dict[str, Any] = _GENTLE | {"seed": asked.seed} | kept | given
    return dataclasses.replace(start.config, **changes)


def fingerprint(start: Model) -> str:
    """Tells `start` from other models, in the data hash of a run that goes on from it."""
    return store.fingerprint(start.data_hash, dataclasses.asdict(start.config), dict(start.scores))


def context(start: Model, analyses: Sequence[Analysis]) -> "Context | None":
    """What `start` learned from texts, less the divisions of words that the new `analyses` overrule."""
    if not start.context:
        return None
    from morph.context.lexicon import Lexicon

    words, given, old = {a.word for a in analyses}, {a[:2] for a in analyses}, start.context.lexicon
    kept = {a: tokens for a, tokens in old.analyses.items() if a.word not in words or a[:2] in given}
    return dataclasses.replace(start.context, lexicon=Lexicon(kept, old.translated))


def joined(old: Sequence[Morpheme], new: Sequence[Morpheme]) -> list[Morpheme]:
    """The morphemes of both, most frequent first."""
    types: Counter[tuple[str, str]] = Counter()
    for each in (*old, *new):
        types[each.morph, each.role] += each.types
    examples = {(each.morph, each.role): each.examples for each in (*old, *new)}
    return [Morpheme(*key, count, examples[key]) for key, count in types.most_common()]
