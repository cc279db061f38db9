"""Runs Morfessor 2.0's command, which lives in an environment of its own."""

import argparse
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from morph import Analysis, store


def add_flag(parser: argparse.ArgumentParser) -> None:
    def program(path: str) -> str:
        if not shutil.which(path):
            raise argparse.ArgumentTypeError(f'{path} is no program; "pip install morfessor" gives one')
        return path

    parser.add_argument("--morfessor", type=program, required=True, metavar="PATH", help="its command")


class Morfessor(NamedTuple):
    program: str
    folder: Path
    inputs: Sequence[str] = ()  # flags, each with its file

    @classmethod
    def on(
        cls,
        program: str,
        parent: Path,
        words: Sequence[str],
        annotations: Sequence[Analysis] = (),
        development: Sequence[Analysis] = (),
    ) -> "Morfessor":
        """Writes the training files, in a folder that is named for what they hold."""
        files = {"-t": words, "-A": _lines(annotations), "-D": _lines(development)}
        peer = cls(program, parent / "morfessor" / store.fingerprint(files)[:10])
        peer.folder.mkdir(parents=True, exist_ok=True)
        return peer._replace(
            inputs=[
                part for flag, lines in files.items() if lines for part in (flag, peer._write(flag[1], lines))
            ]
        )

    def training(self) -> list[str]:
        """With its defaults, on types. It weighs the annotations, and tunes itself on the development set."""
        return self._command(*self.inputs, "-r", "1", "-s")

    def segmenting(self, words: Sequence[str]) -> list[str]:
        return self._command("-T", self._write("new", words), "-o", str(self.folder / "out.txt"), "-l")

    def segment(self, words: Sequence[str]) -> list[Analysis]:
        """Trains first, unless that has been done."""
        if not (self.folder / "model.bin").exists():
            subprocess.run(self.training(), check=True)
        subprocess.run(self.segmenting(words), check=True, capture_output=True)
        lines = (self.folder / "out.txt").read_text("utf-8").splitlines()
        return [Analysis(word, tuple(line.split())) for word, line in zip(words, lines, strict=True)]

    def _command(self, *flags: str) -> list[str]:
        return [self.program, "-e", "utf-8", "-v", "0", *flags, str(self.folder / "model.bin")]

    def _write(self, name: str, lines: Iterable[str]) -> str:
        (self.folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return str(self.folder / f"{name}.txt")


def _lines(analyses: Sequence[Analysis]) -> list[str]:
    return [f"{a.word} {', '.join(map(' '.join, (a.morphs, *a.alternatives)))}" for a in analyses]
