"""The `morph` command: the only place that knows flags, printing and exit codes.

A verb is a module with `FLAGS`, a tuple of settings classes; `run`, which takes an instance of each and may
return an exit status; and a docstring that is its help. It imports JAX inside `run`, if at all.
"""

import importlib
import io
import os
import sys
from collections.abc import Sequence

import morph
from morph.cli import console, flags
from morph.errors import UserError

VERBS = {
    "train": "learn to segment from analysed words",
    "induce": "learn to segment from a bare word list or text",
    "segment": "split words or running text with a model",
    "evaluate": "score predictions against gold analyses",
    "inspect": "show what a model has learned",
    "grid": "run a grid of experiments, locally or on Slurm",
    "demo": "see both kinds of learning, with no data of your own",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        with console.logging_to_stderr():
            status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader has all it wants, as in `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except UserError as error:
        print(f"morph: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"morph: {place}{error.strerror or error}.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2


def _dispatch(argv: Sequence[str]) -> int:
    name, *arguments = argv or ["--help"]
    if name in ("--help", "-h", "help"):
        verbs = "".join(f"  {verb:<10}{summary}\n" for verb, summary in VERBS.items())
        print(f'Split words into morphemes.\n\nmorph VERB --flag=value\n\n{verbs}\nSee "morph VERB --help".')
        return 0
    if name == "--version":
        print(f"morph {morph.__version__}")
        return 0
    if name not in VERBS:
        raise UserError(f'"{name}" is not a verb; choose from {", ".join(VERBS)}.')
    verb = importlib.import_module(f"morph.cli.{name}")
    if "--help" in arguments or "-h" in arguments:
        print(f"{verb.__doc__}\n{flags.help_text(verb.FLAGS, arguments)}")
        return 0
    return verb.run(*flags.parse(verb.FLAGS, arguments)) or 0
