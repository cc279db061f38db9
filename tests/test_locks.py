import errno
import os
import shutil
import socket

import filelock
import pytest

from morph import locks

fcntl = pytest.importorskip("fcntl")


@pytest.fixture
def no_flock(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)


def test_without_flock_a_lock_left_on_another_node_lapses(tmp_path, no_flock, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.5)
    (live := tmp_path / "live").mkdir()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(socket, "gethostname", lambda: "another-node")
        with locks.acquire(live / "lock", wait=False):
            killed = shutil.copytree(live, tmp_path / "killed")
    (lease,) = killed.glob("*.lease")
    assert "another-node" in lease.read_text()
    os.utime(lease, (0, 0))
    assert not locks.is_held(killed / "lock")
    with locks.acquire(killed / "lock", wait=True):
        assert "another-node" not in lease.read_text()


def test_without_flock_a_live_holder_is_seen(tmp_path, no_flock):
    with locks.acquire(tmp_path / "lock", wait=False):
        assert locks.is_held(tmp_path / "lock")
    assert not locks.is_held(tmp_path / "lock")


def test_a_second_holder_is_refused(tmp_path):
    with locks.acquire(tmp_path / "lock", wait=False), pytest.raises(filelock.Timeout):
        locks.acquire(tmp_path / "lock", wait=False)
    assert not locks.is_held(tmp_path / "lock")
