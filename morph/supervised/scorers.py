"""Users' own features: functions `(word, morphs) -> float`, named as module:function."""

import importlib
import inspect
import sys
from collections.abc import Callable, Sequence

import numpy as np

from morph.errors import UserError
from morph.supervised.candidates import Candidates
from morph.supervised.training_data import Morphs


def find(name: str, *, here: bool = False) -> Callable[[str, Morphs], float]:
    """A saved model holds these names, and may be a stranger's. So only a function that was written to be a
    scorer is called, and the current folder is searched only if the user has just typed the name (`here`).
    """
    module, _, function = name.partition(":")
    if not all(part.isidentifier() and not part.startswith("__") for part in (*module.split("."), function)):
        raise UserError(f"--scorer={name} is not of the form module:function.")
    searched = sys.path
    try:
        sys.path = [*searched, ""] if here else searched
        found = getattr(importlib.import_module(module), function)
    except (ImportError, AttributeError) as error:
        raise UserError(
            f"--scorer={name}: {error}; if you trust it, put its folder on PYTHONPATH."
        ) from error
    finally:
        sys.path = searched
    if not inspect.isfunction(found) or list(inspect.signature(found).parameters) != ["word", "morphs"]:
        raise UserError(f"--scorer={name} must be defined as: def {function}(word, morphs).")
    return found


def added(names: Sequence[str], candidates: Candidates) -> Candidates:
    """`candidates` with one more component for each scorer."""
    words = [candidates.words[owner] for owner in candidates.owners.tolist()] if names else []
    columns = [np.array(list(map(find(name), words, candidates.morphs)), float) for name in names]
    for name, column in zip(names, columns, strict=True):
        if not np.isfinite(column).all():
            raise UserError(
                f'--scorer={name} gave no finite number for "{words[np.isfinite(column).argmin()]}".'
            )
    return candidates._replace(components=np.column_stack([candidates.components, *columns]))
