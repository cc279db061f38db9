"""Logs and progress on standard error."""

import contextlib
import logging
import sys
import time
from collections.abc import Iterator
from typing import Any

from morph.checkpointer import Progress

_SECONDS_BETWEEN_LINES = 10


class _Console(logging.Handler):
    """Shows progress as a bar on a terminal, and elsewhere as a line now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None
        self._next_line = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # a run outlives the reader of its log
            self._show(record)

    def _show(self, record: logging.LogRecord) -> None:
        if progress := getattr(record, "progress", None):
            figures = ", ".join(f"{name} {value:.6g}" for name, value in progress.metrics.items())
            (self._draw if sys.stderr.isatty() else self._print)(progress, figures)
        elif record.levelno >= logging.INFO:
            (self._bar.write if self._bar is not None else print)(record.getMessage(), file=sys.stderr)

    def _print(self, progress: Progress, figures: str) -> None:
        if progress.step == progress.total or time.monotonic() >= self._next_line:
            print(f"{progress.stage} {progress.step}/{progress.total}: {figures}", file=sys.stderr)
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    def _draw(self, progress: Progress, figures: str) -> None:
        from tqdm import tqdm

        if self._bar is None or self._bar.desc != progress.stage:
            self.close_bar()
            self._bar = tqdm(desc=progress.stage, total=progress.total, initial=progress.step, unit="step")
        self._bar.update(progress.step - self._bar.n)
        self._bar.set_postfix_str(figures)
        if progress.step == progress.total:
            self.close_bar()

    def close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


@contextlib.contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Within the block, morph's messages and progress go to standard error, if it can be written."""
    logger, console = logging.getLogger("morph"), _Console()
    level = logger.level
    logger.addHandler(console)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    try:
        yield
    finally:
        console.close_bar()
        logger.removeHandler(console)
        logger.setLevel(level)
        logger.propagate = True
