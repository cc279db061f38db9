"""Locks that a killed process does not leave behind.

The system ends a `flock` with its process. Some cluster file systems have no `flock`, and there filelock
would turn to a marker file, which no other node can tell from a live one. A lease lapses instead.
"""

import errno
import time
from pathlib import Path

import filelock

from morph.errors import UserError

LEASE_SECONDS = 60.0


def acquire(path: Path, *, wait: bool) -> filelock.AcquireReturnProxy:
    """Takes the lock at `path`, and returns a context manager that releases it.

    If a live process holds it, this waits if `wait`, and otherwise raises `filelock.Timeout`.
    """
    if held := _flock(path, wait=wait):
        return held
    lease = filelock.SoftFileLease(_lease_file(path), lease_duration=LEASE_SECONDS)
    return lease.acquire(timeout=-1 if wait else 1.5 * LEASE_SECONDS)  # only time shows that one has lapsed


def claim(folder: Path, advice: str) -> filelock.AcquireReturnProxy:
    """Locks `folder`, or refuses it at once, with `advice` on who holds it and what to do."""
    try:
        return acquire(folder / "lock", wait=False)
    except filelock.Timeout as error:
        raise UserError(f"{folder} is in use by {advice}.") from error


def is_held(path: Path) -> bool:
    """Whether a live process holds the lock at `path`. Never waits."""
    try:
        if path.exists() and (held := _flock(path, wait=False)):
            with held:
                return False
        return time.time() - _lease_file(path).stat().st_mtime < LEASE_SECONDS
    except filelock.Timeout:
        return True
    except FileNotFoundError:
        return False


def _flock(path: Path, *, wait: bool) -> filelock.AcquireReturnProxy | None:
    """None on a file system that has no such locks."""
    try:
        return filelock.FileLock(path, fallback_to_soft=False).acquire(blocking=wait)
    except OSError as error:
        if error.errno != errno.ENOSYS:
            raise
        return None


def _lease_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.lease")
