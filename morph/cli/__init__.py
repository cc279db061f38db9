"""The `morph` command: the only place that knows flags, printing and exit codes.

A verb is a module with `FLAGS`, a tuple of settings classes; `run`, which takes an instance of each and may
return an exit status; and a docstring that is its help. It imports JAX inside `run`, if at all.
"""

import importlib
import logging
import sys
from collections.abc import Sequence

import morph
from morph import programs
from morph.cli import console, flags
from morph.cli.streams import standard_streams
from morph.errors import UserError

VERBS = {
    "train": "learn to segment from analysed words",
    "induce": "learn to segment from a bare word list or text",
    "segment": "split words or running text with a model",
    "gloss": "fill in the morphs and glosses that a document lacks",
    "evaluate": "score predictions against gold analyses",
    "inspect": "show what a model has learned",
    "tokenizer": "make a Hugging Face tokenizer whose pieces are morphs",
    "models": "list the ready models",
    "grid": "run a grid of experiments, locally or on Slurm",
    "demo": "see a ready model and both kinds of learning, with no data of your own",
}

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command with the arguments `argv`, by default the process's, and returns its exit status."""
    status = 0
    with standard_streams(), console.logging_to_stderr():
        try:
            status = _dispatch(sys.argv[1:] if argv is None else argv, owns_process=argv is None)
            sys.stdout.flush()
        except BrokenPipeError:
            pass  # the reader of the results has all it wants, as in `| head`; verbs write their files first
        except UserError as error:
            log.error("morph: %s", error)
            return 2
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            log.error("morph: %s%s.", place, error.strerror or error)
            return 2
        except KeyboardInterrupt:
            return 130
    return status


def _dispatch(argv: Sequence[str], *, owns_process: bool) -> int:
    name, *arguments = argv or ["--help"]
    if name in ("--help", "-h", "help"):
        verbs = "".join(f"  {verb:<11}{summary}\n" for verb, summary in VERBS.items())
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
    settings = flags.parse(verb.FLAGS, arguments)
    if owns_process:
        programs.enable()
    return verb.run(*settings) or 0
