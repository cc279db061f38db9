"""Scores predicted analyses against gold ones.

    morph evaluate --gold=test.tsv --predictions=predicted.tsv --train=train.tsv

The flags from --format on describe the gold file; --encoding is the same as --gold_encoding.
"""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any

from morph.config.fields import REQUIRED, Settings, setting
from morph.config.read import ReadConfig
from morph.data import read_analysed
from morph.metrics import METRICS, evaluate


@dataclasses.dataclass(frozen=True, kw_only=True)
class EvaluateFlags(Settings):
    gold: str = setting(REQUIRED, "The right analyses: a file or a named data set.")
    predictions: str = setting(REQUIRED, 'The analyses to score, as "morph segment" writes; - for a pipe.')
    train: str | None = setting(None, "The training data, to give accuracy on seen and new words apart.")
    metrics: tuple[str, ...] = setting(METRICS, "The metrics, divided by commas.", choices=METRICS)
    json: bool = setting(False, "Print one JSON object.")
    gold_encoding: str | None = setting(None, "The encoding of --gold, if it is not Unicode.")
    predictions_encoding: str | None = setting(None, "The encoding of --predictions.")
    train_encoding: str | None = setting(None, "The encoding of --train.")


FLAGS = (EvaluateFlags, ReadConfig)


def run(flags: EvaluateFlags, reading: ReadConfig) -> None:
    layout = dataclasses.replace(reading, encoding=flags.gold_encoding or reading.encoding)
    gold = read_analysed(flags.gold, layout, flag="gold_encoding")
    plain = ReadConfig(encoding=flags.predictions_encoding)
    predictions = read_analysed(flags.predictions, plain, flag="predictions_encoding")
    layout = dataclasses.replace(reading, encoding=flags.train_encoding)
    train = read_analysed(flags.train, layout, flag="train_encoding") if flags.train else None
    scores = evaluate(gold, predictions, train, flags.metrics)
    print(json.dumps(scores) if flags.json else "\n".join(_lines(scores)))


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    for name, score in scores.items():
        if name == "subsets":
            yield from _lines({subset.replace("_", " "): figures for subset, figures in score.items()})
        elif isinstance(score, dict):
            yield f"{name:<18}" + "  ".join(f"{k} {v:.4f}" for k, v in score.items() if v is not None)
        else:
            yield f"{name:<18}{score:.4f}"
