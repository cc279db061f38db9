"""What glosses and context cost, through the command.

python -m experiments.bench.glossing --train=ddo-train-track2-uncovered --test=ddo-test-track2-uncovered

The texts are trained on as they are, and as a table of their words and morphs.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import morph
from experiments import figures
from experiments.bench.measuring import COMMAND_COLD, COMMAND_WARM, MORPH, Timing, command
from morph.formats import json_lines


def pairs(train: Path, test: Path, folder: Path) -> Iterator[tuple[Timing, Timing]]:
    """Without glosses and context, and with them."""
    corpus, sentences = morph.read(train), morph.read_document(test).sentences
    bare = (json_lines.written(analysis._replace(glosses=(), tags=())) for analysis in corpus)
    words = [token.word for sentence in sentences for token in sentence.tokens]
    files = {
        "table.jsonl": "\n".join(bare),
        "words.txt": "\n".join(words),
        "text.txt": "\n".join(sentence.text for sentence in sentences),
        "bare.txt": "".join(f"\\t {s.text}\n\\g\n\\l {s.translation}\n\n" for s in sentences),
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")

    def trained(data: Path, name: str) -> Timing:
        arguments = [*MORPH, "train", f"--data={data}", f"--workdir={folder / name}"]
        return command("train", COMMAND_COLD, len(corpus), arguments, cache=folder / f"{name}.cache")

    def used(verb: str, name: str, source: str, *flags: str) -> Timing:
        arguments = [*MORPH, verb, f"--workdir={folder / name}", f"--input={folder / source}", *flags]
        return command(
            " ".join([verb, *flags]), COMMAND_WARM, len(words), arguments, cache=folder / "cache", repeats=5
        )

    yield trained(folder / "table.jsonl", "plain"), trained(train, "glossing")
    yield used("segment", "plain", "words.txt"), used("gloss", "glossing", "bare.txt")
    yield used("segment", "plain", "text.txt", "--text"), used("segment", "glossing", "text.txt", "--text")


def main() -> None:
    parser = figures.parser(__doc__)
    parser.add_argument("--train", type=Path, required=True)
    parser.add_argument("--test", type=Path, required=True)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows: list[figures.Row] = [
            {"what": ours.what, "tokens": ours.size, "seconds": ours.seconds, "peak_mib": ours.peak_mib}
            | {
                "times_the_time": ours.seconds / plain.seconds,
                "times_the_memory": ours.peak_mib / plain.peak_mib,
            }
            for plain, ours in pairs(flags.train, flags.test, Path(folder))
        ]
    figures.write_csv(flags.results / "glossing_speed.csv", rows)


if __name__ == "__main__":
    main()
