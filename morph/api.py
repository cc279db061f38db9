"""Using, saving and loading a model."""

import dataclasses
import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from morph import store
from morph.checkpointer import Checkpointer, Tree
from morph.config.induce import InduceConfig
from morph.config.train import TrainConfig
from morph.data.alphabet import MAX_LETTERS, fits
from morph.data.analysis import Analysis, Corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model, Morpheme, Segmenter

log = logging.getLogger(__name__)


def segment(model: Model, words: Iterable[str] | Corpus, *, beam: int | None = None) -> list[Analysis]:
    """The best analysis of each word, in order."""
    return [analyses[0] for analyses in nbest(model, words, 1, beam=beam)]


def nbest(
    model: Model, words: Iterable[str] | Corpus, k: int, *, beam: int | None = None
) -> list[list[Analysis]]:
    """Up to `k` analyses of each word, best first. Each distinct word is analysed once."""
    if isinstance(words, str):
        raise TypeError(f"expected a list of words, not the string {words!r}.")
    if k < 1 or (beam is not None and beam < 1):
        raise UserError("the number of analyses and the beam must be at least 1.")
    typed = [*(a.word for a in words), *words.unanalysed] if isinstance(words, Corpus) else list(words)
    plain = {word: model.orthography.plain(word) for word in dict.fromkeys(typed)}
    distinct = dict.fromkeys(" ".join(plain.values()).split())
    usable = list(filter(fits, distinct))
    if too_long := len(distinct) - len(usable):
        log.warning("%d word(s) of over %d letters passed through whole.", too_long, MAX_LETTERS)
    found = dict(zip(usable, model.segmenter.analyse(usable, k, beam) if usable else [], strict=True))

    def analyses(word: str, form: str) -> list[Analysis]:
        if form not in found:
            return [_whole(word) if form in distinct else _by_parts(model, word, found)]
        return found[form] if word == form else [model.orthography.as_typed(word, a) for a in found[form]]

    lists = {word: analyses(word, form) for word, form in plain.items()}
    return [lists[word] for word in typed]


def _whole(word: str) -> Analysis:
    return Analysis(word, (word,), 0.0)


def _by_parts(model: Model, phrase: str, found: dict[str, list[Analysis]]) -> Analysis:
    """A space is always a boundary."""
    morphs: list[str] = []
    roles: list[str] = []
    confidence = 1.0
    for word in phrase.split():
        plain = model.orthography.plain(word)
        best = model.orthography.as_typed(word, found[plain][0]) if plain in found else _whole(word)
        morphs += best.morphs
        roles += best.roles
        confidence *= best.confidence or 0.0
    return Analysis(phrase, tuple(morphs), confidence, tuple(roles) if len(roles) == len(morphs) else ())


def fit(
    config: TrainConfig | InduceConfig,
    data_hash: str,
    workdir: str | Path | None,
    learn: Callable[[Checkpointer], Model],
) -> Model:
    """Runs `learn`, in a workdir if one is given: it resumes there, and its model is saved there."""
    if workdir is None:
        return learn(Checkpointer())
    with store.open_workdir(Path(workdir), config, data_hash) as checkpointer:
        state = checkpointer.finished_model()
        if state and _config(state) == config:
            log.info("%s: this run is already finished.", workdir)
            return _from_state(state)
        model = learn(checkpointer)
        checkpointer.save_model(_to_state(model))
        return model


def save(model: Model, workdir: str | Path) -> None:
    """Writes `model` to a new or empty folder. A folder that holds anything else is refused."""
    with store.open_workdir(Path(workdir), model.config, model.data_hash) as checkpointer:
        if store.is_finished(Path(workdir)) and isinstance(checkpointer, store.Workdir):
            raise UserError(f"{workdir} already holds a model; choose a new or empty folder.")
        checkpointer.save_model(_to_state(model))


def load(workdir: str | Path) -> Model:
    return _from_state(store.read_model(Path(workdir)))


def _to_state(model: Model) -> Tree:
    return {
        "supervised": isinstance(model.config, TrainConfig),
        "config": dataclasses.asdict(model.config),
        "data_hash": model.data_hash,
        "orthography": dataclasses.asdict(model.orthography),
        "segmenter": model.segmenter.state(),
        "morphemes": model.morphemes,
        "scores": dict(model.scores),
        "selected": dict(model.selected),
    }


def _config(state: Tree) -> TrainConfig | InduceConfig:
    return TrainConfig(**state["config"]) if state["supervised"] else InduceConfig(**state["config"])


def _from_state(state: Tree) -> Model:
    config = _config(state)
    segmenter: Segmenter
    if isinstance(config, TrainConfig):
        from morph import supervised

        segmenter = supervised.restore(state["segmenter"], config)
    else:
        from morph import adaptor

        segmenter = adaptor.restore(state["segmenter"])
    morphemes = [Morpheme(*row) for row in state["morphemes"]]
    orthography = Orthography.from_json(state["orthography"])
    scores, selected = state["scores"], state.get("selected", {})
    return Model(config, state["data_hash"], orthography, segmenter, morphemes, scores, selected)
