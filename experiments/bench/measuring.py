"""The time and peak memory of a whole command. Unix only."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    peak_mib: int


def cost(command: Sequence[object], stdin: Path | str = os.devnull, **environment: str) -> Cost:
    """Measured by a small parent, since a child's peak memory starts from its parent's."""
    parent = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    with Path(stdin).open("rb") as file:
        arguments = [sys.executable, "-c", parent, *map(str, command)]
        seconds, peak = subprocess.check_output(arguments, stdin=file, env=os.environ | environment).split()
    return Cost(float(seconds), int(peak) // (2**20 if sys.platform == "darwin" else 2**10))


def written(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path
