"""Users' own code, named as module:name. Nothing else imports a module by a name that came from outside."""

import importlib
import sys
from collections.abc import Mapping
from typing import Any

from morph.errors import UserError

imported: set[str] = set()  # the modules that `find` has been asked for


def module_of(name: str) -> str:
    """The module of "module:name"; empty for a name that is morph's own, and so has no colon."""
    module, colon, _ = name.partition(":")
    return module if colon else ""


def modules_named(settings: Mapping[str, Any]) -> list[str]:
    """The modules that a run with `settings` imports: its method's and its scorers'."""
    names = [settings.get("model") or "", *(settings.get("scorer") or ())]
    return list(dict.fromkeys(filter(None, map(module_of, names))))


def folders() -> list[str]:
    """Where a user's module is looked for, in order: among those that are installed, then in this folder."""
    return [*sys.path, ""]


def changed(what: str, config: object, error: Exception) -> UserError:
    """The refusal of `what`, saved by a run of `config`, since `error` shows that the code has changed."""
    code = " or ".join(["morph", *modules_named(vars(config))])
    return UserError(
        f"{what} no longer computes as it did when it was saved ({cause(error)}). {code} has changed since; "
        "go back to the code that made it, or train it again in a new workdir."
    )


def cause(error: BaseException) -> str:
    """An `error` of a user's code, cut down to fit inside a message."""
    text = str(error).partition("\n")[0].partition(" (http")[0].rstrip(".")
    return f"no {text}" if isinstance(error, KeyError) else text


def find(name: str, flag: str) -> Any:
    """Imports what `name` stands for, from the current folder if it is not installed.

    Importing runs code, so the user must have typed or trusted the module. Errors speak of `--flag`.
    """
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() and not part.startswith("__") for part in (*module.split("."), attribute)):
        raise UserError(f"--{flag}={name} is not of the form module:name.")
    imported.add(module)
    searched = sys.path
    try:
        sys.path = folders()
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        remedy = f"; put {module}.py in this folder or on PYTHONPATH"
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == module
        raise UserError(f"--{flag}={name}: {error}{remedy * is_absent}.") from error
    finally:
        sys.path = searched
