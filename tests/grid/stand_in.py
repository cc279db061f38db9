"""Stands in for the verbs that compile. Its "model" is right on the first `beam + seed` gold words.

The first line of its data may tell it to misbehave.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path


def learn(flagfile):
    flags = dict(line[2:].split("=", 1) for line in Path(flagfile).read_text("utf-8").splitlines())
    run, start = Path(flags["workdir"]), time.time()
    if not Path(flags["data"]).exists():
        sys.exit(f"morph: {flags['data']}: No such file or directory.")
    order = Path(flags["data"]).read_text("utf-8").split()[0]
    resumed = run.exists()
    run.mkdir(exist_ok=True)
    (run / "pid").write_text(str(os.getpid()))
    if order == "hang" and not resumed:
        time.sleep(60)
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "dawdle":
        time.sleep(0.3)
    if flags.get("scorer") == "no:such":
        sys.exit("morph: no such scorer.")
    if "network_from" in flags and not Path(flags["network_from"], "checkpoints").exists():
        sys.exit("morph: no finished networks.")
    if "network_from" not in flags and not (run / "model").exists():
        (run / "checkpoints").mkdir()
    (run / "model" / "1").mkdir(parents=True, exist_ok=True)
    (run / "run.json").write_text(json.dumps({"format": 1, "settings": {}}))
    steps = range(1, int(flags.get("epochs", 0)) + 1)
    records = [{"stage": "network", "step": n, "loss": 6 / n + int(flags.get("seed", 0))} for n in steps]
    (run / "metrics.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    (run / "flags.json").write_text(json.dumps(flags))
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    seen = {"cores": cores, "gpus": os.environ.get("CUDA_VISIBLE_DEVICES"), "resumed": resumed}
    with Path("calls.jsonl").open("a") as calls:
        calls.write(json.dumps(flags | seen | {"start": start, "end": time.time()}) + "\n")


def segment(workdir, input, output, **_):
    flags = json.loads(Path(workdir, "flags.json").read_text())
    right = int(flags.get("beam", 12)) + int(flags.get("seed", 0))
    lines = Path(input).read_text("utf-8").splitlines()
    whole = [f"{word}\t{word}" for word, _ in (line.split("\t") for line in lines[right:])]
    Path(output).write_text("\n".join(lines[:right] + whole) + "\n", "utf-8")


def gloss(input, output, context, redo, **_):
    """Right on every word only if it has the context and the morphs."""
    header, *lines = Path(input).read_text("utf-8").splitlines()
    wrong = (context != "true") + 2 * (redo == "all")
    rows = [header, *(f"{line}X" for line in lines[:wrong]), *lines[wrong:]]
    Path(output).write_text("\n".join(rows) + "\n", "utf-8")


verb, *arguments = sys.argv[1:]
if verb == "evaluate":
    from morph.cli import main

    sys.exit(main(sys.argv[1:]))
{"segment": segment, "gloss": gloss}.get(verb, learn)(
    **dict(argument[2:].split("=", 1) for argument in arguments)
)
