"""Users' own features: functions `(word, morphs) -> float`, named as module:function."""

import inspect
from collections.abc import Callable, Sequence

import numpy as np

from morph import plugins
from morph.errors import UserError
from morph.supervised.candidates import Candidates
from morph.supervised.training_data import Morphs


def find(name: str) -> Callable[[str, Morphs], float]:
    """Imports the scorer `name`.

    A model file could name any function of a trusted module, so the parameters must show it to be a scorer.
    """
    found, function = plugins.find(name, "scorer"), name.partition(":")[2]
    if not inspect.isfunction(found) or list(inspect.signature(found).parameters) != ["word", "morphs"]:
        raise UserError(f"--scorer={name} must be defined as: def {function}(word, morphs).")
    return found


def added(names: Sequence[str], candidates: Candidates) -> Candidates:
    """`candidates` with one more component for each scorer in `names`."""
    words = [candidates.words[owner] for owner in candidates.owners.tolist()] if names else []
    columns = [np.array(list(map(find(name), words, candidates.morphs)), float) for name in names]
    for name, column in zip(names, columns, strict=True):
        if not np.isfinite(column).all():
            raise UserError(
                f'--scorer={name} gave no finite number for "{words[np.isfinite(column).argmin()]}".'
            )
    return candidates._replace(components=np.column_stack([candidates.components, *columns]))
