"""Keeps compiled programs between commands. The cache saves time, and no fault in it changes a result."""

import contextlib
import warnings
from pathlib import Path

import jax
import platformdirs
from jax._src import compilation_cache, lru_cache

MAX_BYTES = 2**30


class _Repairing(lru_cache.LRUCache):
    """JAX stores a program only after failing to load it, so an entry that is in the way is damaged.

    JAX's own class keeps that entry, and compiles its program again in every later process.
    """

    def put(self, key: str, value: bytes) -> None:
        (self.path / f"{key}-cache").unlink(missing_ok=True)
        super().put(key, value)


def enable() -> None:
    """Turns the cache on. Only morph's own folder is trimmed: one that the user named is theirs."""
    if not jax.config.jax_compilation_cache_dir:  # type: ignore[attr-defined]
        folder = platformdirs.user_cache_path("morph") / "jax"
        jax.config.update("jax_compilation_cache_dir", str(folder))
        with contextlib.suppress(OSError):  # it is read-only, or another process is trimming it
            _trim(folder, MAX_BYTES)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)
    compilation_cache.LRUCache = _Repairing  # type: ignore[misc]
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")


def _trim(folder: Path, max_bytes: int) -> None:
    """Deletes the files that were used longest ago, until the rest fit in `max_bytes`.

    JAX's own bound takes a lock for every read, which all the jobs of a cluster would queue for.
    """
    files = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    size = sum(stat.st_size for stat in files.values())
    for path in sorted(files, key=lambda path: max(files[path].st_atime, files[path].st_mtime)):
        if size <= max_bytes:
            return
        path.unlink()
        size -= files[path].st_size
