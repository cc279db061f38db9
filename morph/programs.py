"""Keeps traced programs between commands, under a key that takes no tracing to compute.

JAX's cache spares a command the compiling, but finds a program only once it is traced, which takes up to a
second. What is kept here is StableHLO. It goes through JAX's cache like any other, so that cache alone has to
tell devices and compiler flags apart.
"""

import contextlib
import dataclasses
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morph import plugins
from morph.atomic import whole_file

if TYPE_CHECKING:
    from jax.export import Exported

_PACKAGE = Path(__file__).parent
_LIBRARIES = ("jax", "jaxlib", "flax", "numpy")
_DIGEST_BYTES = 32

_source_at_start: str | None = None


def enable() -> None:
    """Turns keeping on. Call it before the models' modules are imported, where only morph's code runs.

    The key stands for morph's files, and cannot see what a script changes in memory.
    """
    global _source_at_start
    _source_at_start = _source()


def kept(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, for `jax.jit`, such that its trace is read from disk if an earlier command left it."""
    import jax

    @functools.wraps(function)
    def program(*arguments: Any) -> Any:
        leaves, tree = jax.tree.flatten(arguments)
        shapes = [jax.ShapeDtypeStruct(x.shape, x.dtype, weak_type=x.weak_type) for x in leaves]
        if path := _path(function, tree, shapes):
            with contextlib.suppress(Exception):  # a fault of the function's own comes again below
                if not (exported := _read(path)):
                    exported = _exported(lambda *flat: function(*jax.tree.unflatten(tree, flat)), shapes)
                    _write(path, exported)
                return exported.call(*leaves)
        return function(*arguments)

    return program


def _exported(function: Callable[..., Any], shapes: list[Any]) -> "Exported":
    import jax

    anywhere = [jax.export.DisabledSafetyCheck.platform()]  # the key has the platform
    exported = jax.export.export(jax.jit(function), disabled_checks=anywhere)(*shapes)
    # To call a program that names the CPU, JAX imports SciPy's LAPACK, which takes a quarter of a second.
    platforms = exported.platforms if b"lapack" in exported.mlir_module_serialized else ("any",)
    # `Exported.serialize` needs flatbuffers, and pickle cannot take the gradient's closure.
    return dataclasses.replace(exported, platforms=platforms, _get_vjp=None)


def _path(function: Callable[..., Any], tree: Any, shapes: list[Any]) -> Path | None:
    """Where the program belongs; None if something that a key cannot describe may have a say in it."""
    import jax

    settings = dict(jax.config.values)
    cache = settings.pop("jax_compilation_cache_dir")
    is_local = cache and "://" not in cache and settings["jax_enable_compilation_cache"]
    if not (_source_at_start and is_local and hasattr(os, "getuid")) or plugins.imported:
        return None
    try:
        call = _described(function), _described(tree), shapes
    except TypeError:
        return None
    versions = [getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES]
    flags = sorted(item for item in os.environ.items() if item[0].startswith("FLAX_"))
    key = (
        call,
        _source_at_start,
        sys.version,
        versions,
        sorted(settings.items()),
        flags,
        jax.default_backend(),
    )
    return Path(cache, f"traced-{os.getuid()}", hashlib.sha256(repr(key).encode()).hexdigest())


def _described(value: Any) -> Any:
    """`value` in terms whose `repr` leaves nothing out. Raises a TypeError if there are none."""
    import jax

    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) in (tuple, list):
        return type(value)(map(_described, value))
    if isinstance(value, jax.tree_util.PyTreeDef):
        return _described((value.node_data(), value.children()))
    if name := getattr(value, "__qualname__", None):  # a class or a function
        is_plain = "<" not in name and not hasattr(value, "__self__")  # no closure, and no bound method
        if is_plain and value.__module__.partition(".")[0] in ("morph", "builtins"):
            return value.__module__, name
    elif dataclasses.is_dataclass(value):
        return _described([type(value), *(getattr(value, field.name) for field in dataclasses.fields(value))])
    raise TypeError(f"{type(value)} cannot be part of a key")


def _source() -> str | None:
    """A hash of morph's code; None if it cannot be read."""
    with contextlib.suppress(OSError):
        files = sorted(_PACKAGE.rglob("*.py"))
        digests = [(str(f.relative_to(_PACKAGE)), hashlib.sha256(f.read_bytes()).digest()) for f in files]
        return hashlib.sha256(repr(digests).encode()).hexdigest() if files else None
    return None


def _read(path: Path) -> "Exported | None":
    """Unpickling runs code, so the folder must be this user's alone. A damaged file counts as none."""
    with contextlib.suppress(Exception), contextlib.ExitStack() as stack:
        stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
        if (status := os.fstat(folder)).st_uid != os.getuid() or status.st_mode & 0o077:
            return None
        with open(path.name, "rb", opener=functools.partial(os.open, dir_fd=folder)) as file:
            digest, content = file.read(_DIGEST_BYTES), file.read()
        if digest == _digest(path, content):
            return pickle.loads(content)
    return None


def _write(path: Path, exported: "Exported") -> None:
    """Failing to write costs only time. If morph was edited since the start, either version may have run."""
    with contextlib.suppress(Exception):
        if _source() == _source_at_start:
            content = pickle.dumps(exported)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with whole_file(path) as file:
                file.write(_digest(path, content) + content)


def _digest(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
