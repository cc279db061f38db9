"""Learns to segment from analysed words."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

from morph import api, store, supervised
from morph.checkpointer import Checkpoint, Checkpointer, Tree
from morph.config.train import TrainConfig
from morph.data.analysis import Analysis, Corpus, Words, as_corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model, inventory
from morph.supervised import scorers, training_data

log = logging.getLogger(__name__)


def train(
    data: Words,
    config: TrainConfig | None = None,
    *,
    dev: Words = (),
    word_list: Words = (),
    workdir: str | Path | None = None,
    network_from: str | Path | None = None,
) -> Model:
    """Learns from `data`: a corpus, analyses, or (word, morphs) pairs. A run in a `workdir` resumes there.

    The tagger takes `word_list`, with the unanalysed words of `data`, as evidence of what is a word.
    `network_from` is the workdir of a run on the same data, whose networks are used without training.
    """
    config, corpus, held, listed = (
        config or TrainConfig(),
        as_corpus(data),
        as_corpus(dev),
        as_corpus(word_list),
    )
    counts = listed.words  # a property that copies the whole list
    if counts and config.model != "tagger":
        raise UserError(f"--model={config.model} has no use for --word_list; drop it, or use --model=tagger.")
    for name in config.scorer:
        scorers.find(name, here=True)  # a mistake should not wait for the end of training
    orthography = Orthography.of(corpus.words.keys(), corpus)
    known = training_data.word_list(counts, corpus.words if corpus.unanalysed else (), orthography)
    plain = training_data.TrainingData(_plain(corpus, orthography), _plain(held, orthography), known)
    _check(plain, corpus, held)
    examples = store.fingerprint(*([a[:2] for a in part] for part in (plain.train, plain.dev)))
    data_hash = f"{examples}-{store.fingerprint(plain)}"

    lender = None if network_from is None else _lender(Path(network_from), config, examples)

    def learn(checkpointer: Checkpointer) -> Model:
        segmenter, scores = supervised.learn(
            plain, config, _Borrowing(checkpointer, lender) if lender else checkpointer
        )
        return Model(config, data_hash, orthography, segmenter, inventory(plain.train), scores)

    return api.fit(config, data_hash, workdir, learn)


def _plain(corpus: Corpus, orthography: Orthography) -> Sequence[Analysis]:
    typed, folding = corpus.words, dataclasses.replace(orthography, keeps_capitals=True)

    def plain(given: Analysis) -> Analysis:
        bare = Analysis(given.word, given.morphs, roles=given.roles, alternatives=given.alternatives)
        # Only a name, which is never typed in lower case, may keep a capital that analyses tend to drop.
        rules = folding if orthography.plain(bare.word) in typed else orthography
        return rules.plain_analysis(bare) if bare.morphs else bare

    return training_data.usable(map(plain, corpus), corpus.source)


def _check(plain: training_data.TrainingData, corpus: Corpus, held: Corpus) -> None:
    if not corpus:
        raise UserError(f'{corpus.source} has no analyses. For a plain word list, use "morph induce".')
    if len({analysis.word for analysis in plain.train}) < 2:
        raise UserError(f"{corpus.source} has fewer than two distinct words to learn from; add more.")
    if held.words and not plain.dev:
        raise UserError(f"{held.source} has no analyses to check against; drop --dev, or give another.")


def _lender(path: Path, config: TrainConfig, examples: str) -> Checkpointer:
    run = store.read_run(path)
    if run["kind"] != TrainConfig.__name__ or config.model == "smt":
        raise UserError(f"{path} has no networks for --model={config.model}; drop --network_from.")
    theirs = TrainConfig(**run["settings"])
    for name, value in theirs.network_settings().items():
        if value != (ours := config.network_settings()[name]):
            raise UserError(f"{path} has networks with --{name}={value}, not {ours}; give the same value.")
    if theirs.ensemble < config.ensemble:
        raise UserError(
            f"{path} has only {theirs.ensemble} network(s); give --ensemble={theirs.ensemble} or fewer."
        )
    if not run["data_hash"].startswith(examples):
        raise UserError(f"{path} was trained on other data; give the same --data and --dev.")
    if not store.can_lend(path):
        raise UserError(f"{path} has no finished networks; name the run that trained them.")
    return store.ReadOnlyCheckpointer(path)


class _Borrowing(Checkpointer):
    """Finds each stage already done, in another run's checkpoints."""

    def __init__(self, own: Checkpointer, lender: Checkpointer) -> None:
        self.own, self.lender = own, lender

    def restore(self, stage: str) -> Checkpoint | None:
        log.info("Taking the networks from another run.")
        return self.lender.restore(stage)

    def save(self, stage: str, step: int, tree: Tree, *, last: bool = False) -> None:
        self.own.save(stage, step, tree, last=last)

    def report(self, stage: str, step: int, total: int, **metrics: float) -> None:
        self.own.report(stage, step, total, **metrics)
