"""Table 2 of Ruzsics and Samardžić (2017): types against tokens. Tsez stands in for Chintang.

python -m experiments.paper2017_table2
python -m experiments.paper2017_table2 --data=texts.flextext --tier=canonical
python -m experiments.paper2017_table2 --data=my.train --dev=my.dev --gold=my.test --encoding=cp1251

Of a single corpus, the last tenth is the test set and the tenth before it the dev set.
"""

import argparse
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import morph
from experiments import paper2017
from morph import store
from morph.config.fields import describe
from morph.formats import json_lines
from morph.formats.config import ReadConfig
from morph.formats.reading import read_analysed

PARTS = {"data": "train", "dev": "dev", "gold": "test"}


def own_corpus(flags: argparse.Namespace) -> list[str]:
    """Copies of its three parts, which need no flags to be read."""
    layout = ReadConfig(**_given(flags, describe(ReadConfig)))
    parts = [list(read_analysed(source, layout)) for source in _given(flags, PARTS).values()]
    if len(parts) == 1:
        [tokens], tenth = parts, len(parts[0]) // 10
        if not tenth:
            raise morph.UserError(f"{flags.data} has under ten analysed words, too few to divide.")
        parts = [tokens[: -2 * tenth], tokens[-2 * tenth : -tenth], tokens[-tenth:]]
    return [_copy(flags.workdir, part) for part in parts]


def _given(flags: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(flags, name))}


def _copy(workdir: Path, tokens: Sequence[morph.Analysis]) -> str:
    text = "".join(f"{json_lines.written(token)}\n" for token in tokens)
    path = Path(f"{workdir.resolve()}.data") / f"{store.fingerprint(text)[:10]}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return str(path)


def main(argv: Sequence[str] | None = None) -> None:
    parser, paper = paper2017.parser(__doc__, "system"), morph.TrainConfig(model="ced")
    for name, part in PARTS.items():
        parser.add_argument(f"--{name}", help=f"the {part} part of a glossed corpus; default: Tsez")
    parser.add_argument("--epochs", type=int, default=paper.epochs, help="default: %(default)s")
    for name, about in describe(ReadConfig).items():
        parser.add_argument(f"--{name}", help=about.help)
    flags, others = parser.parse_known_args(argv)
    corpus = _given(flags, [*PARTS, *describe(ReadConfig)])
    if corpus and (not flags.data or bool(flags.dev) != bool(flags.gold)):
        parser.error("for a corpus of your own, give --data alone, or with both --dev and --gold.")
    if any(flag.startswith(("--set=epochs", "--set=batch")) for flag in others):
        parser.error("the comparative setting follows --epochs, at the paper's batch; use that, not --set.")
    try:
        tsez = [f"glossing2023:ddo-{part}-track2-uncovered" for part in PARTS.values()]
        sources = dict(zip(PARTS, own_corpus(flags) if flags.data else tsez, strict=True))
        updates = flags.epochs * math.ceil(len(morph.read(sources["data"])) / paper.batch)
    except (morph.UserError, OSError) as error:
        parser.error(str(error))
    settings = sources | {"passes": flags.epochs, "token_updates": updates}
    fixed = [f"--set={name}={value}" for name, value in settings.items()]
    protocol = (corpus or sources) | {"epochs": flags.epochs, "token_updates": updates}
    paper2017.run("table2", paper2017.HERE / "paper2017_table2.toml", flags, others, fixed, protocol)


if __name__ == "__main__":
    main()
