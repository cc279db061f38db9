import os
import subprocess
import sys


def test_a_damaged_or_unwritable_compilation_cache_changes_nothing(tiny, tmp_path):
    def segment(cache):
        command = [
            sys.executable,
            "-m",
            "morph",
            "segment",
            f"--workdir={tiny.workdir('smt')}",
            "--confidence",
        ]
        environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(cache)}
        done = subprocess.run(command, input="walked\n", capture_output=True, text=True, env=environment)
        return done.returncode, done.stdout, done.stderr

    expected = segment(tmp_path)
    entries = list(tmp_path.iterdir())
    assert expected[0] == 0
    assert entries
    for entry in entries:
        entry.write_bytes(b"stale")
    assert segment(tmp_path) == expected
    assert segment(entries[0] / "under a file") == expected
