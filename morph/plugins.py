"""Users' own code, named as module:name. Nothing else imports a module by a name that came from outside."""

import importlib
import sys
from collections.abc import Mapping
from typing import Any

from morph.errors import UserError


def module_of(name: str) -> str:
    """The module of "module:name"; empty for a name that is morph's own, and so has no colon."""
    module, colon, _ = name.partition(":")
    return module if colon else ""


def modules_named(settings: Mapping[str, Any]) -> list[str]:
    """The modules that a run with `settings` imports: its method's and its scorers'."""
    names = [settings.get("model") or "", *(settings.get("scorer") or ())]
    return list(dict.fromkeys(filter(None, map(module_of, names))))


def find(name: str, flag: str) -> Any:
    """Imports what `name` stands for, from the current folder if it is not installed.

    Importing runs code, so the user must have typed or trusted the module. Errors speak of `--flag`.
    """
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() and not part.startswith("__") for part in (*module.split("."), attribute)):
        raise UserError(f"--{flag}={name} is not of the form module:name.")
    searched = sys.path
    try:
        sys.path = [*searched, ""]
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        remedy = f"; put {module}.py in this folder or on PYTHONPATH"
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == module
        raise UserError(f"--{flag}={name}: {error}{remedy * is_absent}.") from error
    finally:
        sys.path = searched
