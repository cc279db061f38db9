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
        package = module.partition(".")[0]
        raise UserError(f"this needs the package {package}; run {install_command(extra)}.") from error
