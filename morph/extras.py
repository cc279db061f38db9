"""Optional dependencies."""

import importlib
from types import ModuleType

from morph.errors import UserError


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]" in a clone of morph'


def require(module: str, extra: str) -> ModuleType:
    """Imports `module`, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(f"this needs the package {module}; run {install_command(extra)}.") from error
