"""Scores predicted analyses against gold ones.

    morph evaluate --gold=test.tsv --predictions=predicted.tsv --train=train.tsv

The flags from --format on describe --gold and --train; --encoding is the same as --gold_encoding.
"""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any

from morph.config.fields import REQUIRED, Settings, setting
from morph.data.analysis import Corpus
from morph.errors import UserError
from morph.formats.config import ReadConfig
from morph.formats.entries import Need
from morph.formats.reading import read
from morph.metrics import ALL_METRICS, METRICS, evaluate


@dataclasses.dataclass(frozen=True, kw_only=True)
class EvaluateFlags(Settings):
    gold: str = setting(REQUIRED, "The right analyses: a file or a named data set.")
    predictions: str = setting(REQUIRED, 'The analyses to score, as "morph segment" writes; - for a pipe.')
    train: str | None = setting(None, "The training data, to give accuracy on seen and new words apart.")
    metrics: tuple[str, ...] = setting(METRICS, "The metrics, divided by commas.", choices=ALL_METRICS)
    json: bool = setting(False, "Print one JSON object.")
    gold_encoding: str | None = setting(None, "The encoding of --gold, if it is not Unicode.")
    predictions_encoding: str | None = setting(None, "The encoding of --predictions.")
    train_encoding: str | None = setting(None, "The encoding of --train.")


FLAGS = (EvaluateFlags, ReadConfig)


def run(flags: EvaluateFlags, reading: ReadConfig) -> None:
    gold = _analyses("gold", flags.gold, reading, flags.gold_encoding or reading.encoding)
    predictions = _analyses("predictions", flags.predictions, ReadConfig(), flags.predictions_encoding)
    train = _analyses("train", flags.train, reading, flags.train_encoding) if flags.train else None
    scores = evaluate(gold, predictions, train, flags.metrics)
    print(json.dumps(scores) if flags.json else "\n".join(_lines(scores)))


def _analyses(flag: str, source: str, layout: ReadConfig, encoding: str | None) -> Corpus:
    need: Need = "predictions" if flag == "predictions" else "anything"
    corpus = read(source, layout, flag=f"{flag}_encoding", need=need, encoding=encoding)
    if not corpus:
        fault = "has no analyses" if corpus.unanalysed else "is empty"
        raise UserError(f"{corpus.source} {fault}; --{flag} takes lines of word<TAB>morphemes.")
    return corpus


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    for name, score in scores.items():
        if name == "subsets":
            yield from _lines({subset.replace("_", " "): figures for subset, figures in score.items()})
        elif isinstance(score, dict):
            yield f"{name:<18}" + "  ".join(f"{k} {v:.4f}" for k, v in score.items() if v is not None)
        else:
            yield f"{name:<18}{score:.4f}"
