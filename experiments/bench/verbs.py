"""The verbs that run other verbs."""

from collections.abc import Iterator

from experiments.bench.inputs import Bench
from experiments.bench.measuring import COMMAND_COLD, COMMAND_WARM, MORPH, Timing, command

_DEMO = 20_000  # words, as in the demo's own list


def demo(bench: Bench) -> Iterator[Timing]:
    words = bench.bare.words[: bench.usual(_DEMO)]
    flags = [f"--words={bench.file(words)}", *["--analysed=10"] * bench.quick]
    yield command("demo", COMMAND_COLD, len(words), [*MORPH, "demo", *flags], cache=bench.new_folder())


def grid(bench: Bench) -> Iterator[Timing]:
    """Two cells of the cheapest model, on ten words."""
    words, cache = bench.table(bench.analysed("train")[:10]), bench.new_folder()
    fixed = ['verb = "train"', "[flags]", f"data = '{words}'", 'model = "smt"']
    spec = bench.file([*fixed, "[grid]", "seed = [0, 1]", "[evaluate]", f"gold = '{words}'"])
    for how in (COMMAND_COLD, COMMAND_WARM):
        flags = [f"--grid={spec}", f"--workdir={bench.new_folder()}"]
        yield command("grid", how, 10, [*MORPH, "grid", *flags], cache=cache)
