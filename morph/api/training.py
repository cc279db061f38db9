"""Learns to segment from analysed words."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from morph import methods, plugins, store
from morph.api import continuing, contract, probes
from morph.api.saving import fit, load
from morph.api.texts import Texts
from morph.checkpointer import WORD_LIST_STAGE, Checkpoint, Checkpointer, Tree
from morph.config.train import TrainConfig
from morph.data.analysis import Analysis, Corpus, Words, as_corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model, inventory
from morph.store import runs
from morph.supervised import scorers, training_data
from morph.supervised.derivations import further_analyses

_FEW = 200  # analysed words; up to here, induction with them beats a tagger that lacks it

log = logging.getLogger(__name__)


def train(
    data: Words,
    config: TrainConfig | None = None,
    *,
    dev: Words = (),
    word_list: Words = (),
    derivations: Words = (),
    workdir: str | Path | None = None,
    network_from: str | Path | None = None,
    start_from: Model | str | Path | None = None,
) -> Model:
    """Learns to segment from analysed words.

    Args:
        data: A corpus, analyses, or (word, morphs) pairs.
        config: The method and its settings; by default, the tagger's.
        dev: Analysed words to tune on. Without them, some of `data` are held out.
        word_list: Words of the language, which the tagger adds to the unanalysed words of `data`. If
            the analyses are few and spell their words, it also induces the cuts of that list.
        derivations: Shallow analyses from a dictionary, such as `un- happy -ness`. A tagger analyses them
            further, in the conventions of `data`, and first learns from those that `data` bears out.
        workdir: A folder for checkpoints and the model. The same call resumes there.
        network_from: The workdir of a run on the same data, whose networks are used without training.
        start_from: A tagger, or its name, file or workdir, which goes on to learn `data`. Its sizes stay.

    Returns:
        The finished model.
    """
    config, start = config or TrainConfig(), None if start_from is None else continuing.opened(start_from)
    corpus, held, listed, shallow = map(as_corpus, (data, dev, word_list, derivations))
    counts = listed.words
    inputs = {
        "dev": held.words,
        "word_list": counts,
        "derivations": shallow.words,
        "network_from": network_from,
    }
    given = {name: True for name in inputs if inputs[name]}
    if start:
        config = continuing.settings(start, config)
        for name in given.keys() & {"word_list", "network_from"}:
            raise UserError(f"--start_from has no use for --{name}; drop one of them.")
    config.refuse_unused({"model": config.model} | given)
    for name in config.scorer:
        scorers.find(name)  # a mistake should not wait for the end of training
    orthography = start.orthography if start else Orthography.of(corpus.words.keys(), corpus)
    known = training_data.word_list(counts, corpus.words if corpus.unanalysed else (), orthography)
    plain = training_data.TrainingData(_plain(corpus, orthography), _plain(held, orthography), known)
    _check(plain, corpus, held)
    if shallow.words:
        plain = plain._replace(derived=_derived(plain, _plain(shallow, orthography), shallow.source))
    parts = [plain.train, plain.dev, *filter(None, [plain.derived])]
    examples = store.fingerprint(*([a[:2] for a in part] for part in parts))
    data_hash = f"{examples}-{store.fingerprint([_rows(plain.train), _rows(plain.dev), plain.word_list])}"
    if start:  # its networks are no others' to borrow
        data_hash = f"{continuing.fingerprint(start)}-{data_hash}"
    if listed.casefolded:
        letters = set("".join(analysis.word for analysis in plain.train))
        plain = plain._replace(word_list=training_data.unfolded(known, letters))

    earlier = [Path(path) for path in (workdir, network_from) if path and Path(path, "run.json").is_file()]
    words = len({analysis.word for analysis in plain.train})
    config = config.sized(words, *(store.read_run(path)["settings"] for path in earlier))
    lender = None if network_from is None else _lender(Path(network_from), config, examples)

    def learn(checkpointer: Checkpointer) -> Model:
        morphemes = inventory(plain.train)[: training_data.COMMONEST if config.keep_words is False else None]
        if start:
            from morph.supervised.tagger.holding_out import go_on

            learned = go_on(cast(Any, start.segmenter), plain, config, checkpointer)
            morphemes = continuing.joined(start.morphemes, morphemes)
        else:
            learned = config.method.learn(
                plain, config, _Borrowing(checkpointer, lender) if lender else checkpointer
            )
        contract.check_learned(learned, config.model)
        context, expected = texts.learn(learned.held_out, config.seed) if texts else (inherited, {})
        scores = {**learned.scores, **expected}
        _report(scores)
        if not start:
            _advise(plain, config)
        elif getattr(cast(Any, start.segmenter).proposer, "induced", None):
            log.info("The induced model stays as it was; training afresh with --word_list would refit it.")
        return Model(
            config,
            data_hash,
            orthography,
            learned.segmenter,
            morphemes,
            scores,
            learned.selected,
            context,
        )

    texts = Texts.of(corpus, orthography)
    inherited = continuing.context(start, plain.train) if start else None
    if texts and inherited:
        texts = texts._replace(others=[*texts.others, *Counter(inherited.lexicon.analyses).elements()])
    texts_hash = newest.data_hash if (newest := texts or inherited) else ""
    return fit(config, data_hash, workdir, learn, texts_hash, borrows=bool(lender))


def _derived(
    plain: training_data.TrainingData, derivations: Sequence[Analysis], source: str
) -> list[Analysis]:
    """The words that `derivations`, from `source`, add."""
    if not derivations:
        raise UserError(f"{source} has no analyses; a list of bare words goes in --word_list.")
    found = further_analyses(plain.train, derivations, excluded=[each.word for each in plain.dev])
    further = [*found["derived"], *found["base"]]
    log.info("%s adds %d word(s) in the conventions of the analysed ones.", source, len(further))
    return further


def _advise(plain: training_data.TrainingData, config: TrainConfig) -> None:
    """Says so if few surface analyses would be better used another way."""
    examples = len({analysis.word for analysis in plain.train})
    if examples > _FEW or not training_data.is_surface(plain.train):
        return
    if "word_list" not in config.method.inputs or not training_data.gains_by_induction(plain):
        log.info("With so few, the tagger is likely to do better given a --word_list of thousands of words.")
    elif examples < training_data.AHEAD_OF_INDUCTION:
        log.info('With so few, "morph induce --data=WORD_LIST --annotations=FILE" does about as well.')


def _report(scores: Mapping[str, float]) -> None:
    """Accuracy on a list's held-out words would flatter a text's new ones, which are rarer."""
    shown = {name.removeprefix("expected_"): f"{value:.1%}" for name, value in scores.items()}
    if "token_accuracy" in shown:
        text = "Of the next text, expect {token_accuracy} of the tokens to be segmented right"
        text += ", and {new_word_accuracy} of its new words" * ("new_word_accuracy" in shown)
        text += "; looking words up gets {look_up_accuracy} of the tokens."
        log.info("%s", text.format_map(shown))
    elif "held_out_accuracy" in shown:
        log.info(
            "Accuracy on %d held-out word(s): %s.",
            scores.get("held_out_words", 0),
            shown["held_out_accuracy"],
        )
    if "gloss_accuracy" in shown:
        text = "Expect {gloss_accuracy} to be segmented and glossed right, and "
        text += "{gloss_accuracy_given_morphs} to be glossed right if their morphs are given."
        log.info("%s", text.format_map(shown))


def _rows(analyses: Sequence[Analysis]) -> list[tuple]:
    """What the data hash sees. The blanks are part of every stored run's hash, and so must stay."""
    return [(a.word, a.morphs, None, a.roles, a.alternatives, None, ()) for a in analyses]


def _plain(corpus: Corpus, orthography: Orthography) -> Sequence[Analysis]:
    typed, folding = corpus.words, dataclasses.replace(orthography, keeps_capitals=True)

    def plain(given: Analysis) -> Analysis:
        bare = Analysis(
            given.word, given.morphs, roles=given.roles, marks=given.marks, alternatives=given.alternatives
        )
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
    if path.is_file():
        raise UserError(f"{path} is a file, and --network_from needs checkpoints; give its run's folder.")
    run, module = store.read_run(path), plugins.module_of(config.model)
    theirs = run["settings"] | {"model": methods.network_family(str(run["settings"].get("model")), module)}
    different, members = runs.differences(theirs, config.network_settings(), config), theirs.get("ensemble")
    if "model" in different:
        raise UserError(f"{path} has no networks for --model={config.model}; drop --network_from.")
    for name, (old, new) in different.items():
        raise UserError(
            f"{path} has networks with --{name}={runs.as_flag(old)}, not {new}; give the same value."
        )
    if config.ensemble and not (isinstance(members, int) and members >= config.ensemble):
        raise UserError(f"{path} has only {runs.as_flag(members)} network(s); give a smaller --ensemble.")
    if not run["data_hash"].startswith(examples):
        raise UserError(f"{path} was trained on other data; give the same --data and --dev.")
    if not store.can_lend(path):
        raise UserError(f"{path} has no finished networks; name the run that trained them.")
    if module and not theirs.get("scorer"):  # a scorer may be untrusted, or edited with no harm to networks
        probes.check(load(path, trust=[module]))
    return store.ReadOnlyCheckpointer(path)


class _Borrowing(Checkpointer):
    """Finds each stage already done, in another run's checkpoints; but its word list may differ."""

    def __init__(self, own: Checkpointer, lender: Checkpointer) -> None:
        self.own, self.lender = own, lender

    def restore(self, stage: str) -> Checkpoint | None:
        if stage.startswith(WORD_LIST_STAGE):
            return self.lender.restore(stage) or self.own.restore(stage)
        log.info("Taking the networks from another run.")
        return self.lender.restore(stage)

    def save(self, stage: str, step: int, tree: Tree, *, last: bool = False) -> None:
        self.own.save(stage, step, tree, last=last)

    def report(self, stage: str, step: int, total: int, **metrics: float) -> None:
        self.own.report(stage, step, total, **metrics)
