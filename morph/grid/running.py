"""One cell's commands, and their record. A grid's folder holds:

cells/NAME/flags.txt              the flag file
           run/                   the verb's workdir
           log.txt, code.txt      what the commands said; the versions of the code that worked here
           predictions-KEY.tsv    for each way of evaluating it
           result-KEY.json        likewise; an Outcome
networks/KEY.json                 which cell trained a network
"""

import dataclasses
import json
import os
import shlex
import signal
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

from morph import locks, store
from morph.atomic import whole_text_file
from morph.grid.cells import Cell
from morph.grid.identity import code_version
from morph.grid.spec import text

Call = Callable[[list[str], IO[bytes], IO[bytes]], int]  # command, stdout, stderr -> exit status


class Outcome(NamedTuple):
    """How a cell stands."""

    status: str  # done, failed, running, queued or pending
    error: str = ""
    scores: dict[str, Any] | None = None
    seconds: float | None = None
    code: str = ""

    @property
    def other_code(self) -> bool:
        """Whether another version of morph did some of a finished cell's work."""
        return self.status == "done" and self.code != code_version()


class _CommandError(Exception):
    pass


def environment() -> dict[str, str]:
    """The environment variables of a cell's commands."""
    return os.environ | {"PYTHONUTF8": "1"}  # absl reads a flag file in the locale's encoding


def outcome(cell: Cell) -> Outcome:
    """What the folder of `cell` says of it: its record, or else that it is running or pending."""
    if recorded := _read_json(cell.result):
        return Outcome(**recorded)
    return Outcome("running" if locks.is_held(cell.folder / "lock") else "pending")


def discard(cell: Cell, *, model: bool) -> None:
    """Deletes the scores and predictions of `cell`; with `model`, all that was ever run in its folder."""
    if not model:
        cell.result.unlink(missing_ok=True)
        cell.predictions.unlink(missing_ok=True)
        return
    # Moved away first, so that an interruption leaves no half of a run to resume.
    with tempfile.TemporaryDirectory(prefix=".discarded-", dir=cell.folder.parents[1]) as discarded:
        for pattern in ("result.json", "result-*.json", "run", "predictions-*.tsv", "code.txt", "log.txt"):
            for path in list(cell.folder.glob(pattern)):
                path.rename(Path(discarded, path.name))


def prepare(cell: Cell) -> None:
    """Gives the unfinished `cell` its flag file, and forgets an earlier failure."""
    cell.folder.mkdir(parents=True, exist_ok=True)
    cell.result.unlink(missing_ok=True)
    (cell.folder / "job.txt").unlink(missing_ok=True)
    _write_flags(cell, None)


def run_cell(cell: Cell, call: Call) -> Outcome:
    """Runs or resumes `cell`, and records and returns how it went.

    `call` runs each of its commands. If that raises, the cell is left unfinished.
    """
    with locks.acquire(cell.folder / "lock", wait=True):
        if recorded := _read_json(cell.result):  # before a requeue
            return Outcome(**recorded)
        start = time.monotonic()
        try:
            _learn(cell, call)
            result = Outcome("done", scores=_score(cell, call))
        except _CommandError as error:
            result = Outcome("failed", str(error))
        result = result._replace(
            seconds=round(time.monotonic() - start, 1), code=" ".join(_versions(cell.folder))
        )
        _write(cell.result, json.dumps(result._asdict(), indent=2))
        return result


def _learn(cell: Cell, call: Call) -> None:
    lender = _lender(cell)
    versions = {code_version(), *_versions(cell.folder), *(_versions(lender) if lender else ())}
    if not store.is_finished(cell.folder / "run"):  # or it is only being evaluated anew
        _write(cell.folder / "code.txt", "\n".join(sorted(versions)))
    _write_flags(cell, lender)
    _command(cell, call, [cell.verb, f"--flagfile={cell.folder / 'flags.txt'}"])
    if cell.network and not lender and store.can_lend(cell.folder / "run"):
        _write(_network_file(cell), json.dumps({"cell": cell.folder.name, "members": cell.network.members}))


def _score(cell: Cell, call: Call) -> dict[str, Any] | None:
    if not cell.evaluation:
        return None
    layout = [
        f"--{k}={text(v)}" for k, v in dataclasses.asdict(cell.evaluation.layout).items() if v is not None
    ]
    hardware = [flag for flag in cell.arguments if flag.startswith(("--device=", "--deterministic="))]
    files = [
        f"--workdir={cell.folder / 'run'}",
        f"--input={cell.evaluation.gold}",
        f"--output={cell.predictions}",
    ]
    trust = [f"--trust={module}" for module in cell.trusted]
    predict = ["gloss", *cell.evaluation.glossing] if cell.evaluation.glossing else ["segment"]
    _command(cell, call, [*predict, *files, *layout, *hardware, *trust])
    evaluate = ["evaluate", *cell.evaluation.arguments, f"--predictions={cell.predictions}", "--json"]
    return json.loads(_command(cell, call, evaluate))


def _command(cell: Cell, call: Call, arguments: list[str]) -> bytes:
    """Runs a verb with its messages in the cell's log, and gives its standard output."""
    with (cell.folder / "log.txt").open("a+b", buffering=0) as log, tempfile.TemporaryFile() as output:
        log.write(f"$ {shlex.join(['morph', *arguments])}\n".encode())
        start = log.tell()
        status = call([*cell.program, *arguments], output, log)
        if status < 0:
            raise _CommandError(
                f"{arguments[0]} was stopped by signal {-status} ({signal.strsignal(-status)})."
            )
        if status:
            log.seek(start)
            *_, last = f"exit status {status}.\n{log.read().decode(errors='replace')}".strip().splitlines()
            raise _CommandError(last.removeprefix("morph: "))
        output.seek(0)
        return output.read()


def _lender(cell: Cell) -> Path | None:
    """The folder of another cell, perhaps of an earlier grid, that has trained enough of this network."""
    if not cell.network or not (trained := _read_json(_network_file(cell))):
        return None
    folder = cell.folder.with_name(trained["cell"])
    usable = trained["members"] >= cell.network.members and store.can_lend(folder / "run")
    return folder if usable and folder != cell.folder else None


def _network_file(cell: Cell) -> Path:
    assert cell.network
    return cell.folder.parents[1] / "networks" / f"{cell.network.key}.json"


def _versions(folder: Path) -> list[str]:
    """A start that left nothing behind does not count."""
    kept = (folder / "code.txt").exists() and (folder / "run").exists()
    return (folder / "code.txt").read_text("utf-8").split() if kept else []


def _write_flags(cell: Cell, lender: Path | None) -> None:
    reuse = [f"--network_from={lender / 'run'}"] if lender else []
    _write(
        cell.folder / "flags.txt", "\n".join([*cell.arguments, *reuse, f"--workdir={cell.folder / 'run'}"])
    )


def _write(path: Path, content: str) -> None:
    path.parent.mkdir(exist_ok=True)
    with whole_text_file(path) as file:
        file.write(content + "\n")


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):  # a damaged record is made again
        return None
