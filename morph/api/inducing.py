"""Learns to segment from a bare word list."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from morph import store
from morph.adaptor.grammar.rules import AFFIXES
from morph.adaptor.induction import InductionData, inputs_of
from morph.adaptor.inference.segmenter import AdaptorSegmenter
from morph.api.saving import fit
from morph.checkpointer import Checkpointer
from morph.config.induce import CONSENSUS, MAX_WORDS, InduceConfig
from morph.data.alphabet import MAX_LETTERS, fits, letters
from morph.data.analysis import Corpus, Words, as_corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model, inventory
from morph.supervised.training_data import AHEAD_OF_INDUCTION, LEAST_LISTED

_ENOUGH_TO_TRAIN = 1000  # analysed words, however short the list

log = logging.getLogger(__name__)


def induce(
    words: Words,
    config: InduceConfig | None = None,
    *,
    affixes: Iterable[tuple[str, str]] = (),
    annotations: Words = (),
    workdir: str | Path | None = None,
) -> Model:
    """Learns to segment from bare words.

    Args:
        words: A corpus, words, or words with counts. The default model takes counts as evidence.
        config: The grammar and its settings; by default, several grammars are pooled.
        affixes: Known (affix, "prefix" or "suffix") pairs, as `morph.adaptor.read_affixes` gives.
        annotations: Analysed words, which come back as given. The default model learns from them how to cut
            the others; a named grammar is sampled with them.
        workdir: A folder for checkpoints and the model. The same call resumes there; with other
            annotations, it refits the default model without sampling again.

    Returns:
        The finished model.
    """
    config, corpus, analysed = config or InduceConfig(), as_corpus(words), as_corpus(annotations)
    counts = corpus.words
    orthography = Orthography.of(counts.keys() | analysed.words.keys(), casefolded=corpus.casefolded)
    seeds = _plain_affixes(affixes, orthography)
    inputs = inputs_of(config, seeded=bool(seeds))
    held = _surface_analyses(analysed, orthography)
    listed = _types(counts, corpus.source, orthography, config)
    data = InductionData(list(dict.fromkeys([*listed, *held])), seeds, held)
    data_hash, tailored_to = store.fingerprint(data.words, seeds, held, inputs), ""
    if config.grammar == CONSENSUS:
        if not (held and _is_run_on(workdir, data_hash)):  # release 0.1.0 sampled with the examples
            data, data_hash = (
                InductionData(list(listed), seeds),
                store.fingerprint(list(listed), seeds, {}, inputs),
            )
        data = data._replace(examples=held, counts=listed)
        tailored_to = store.fingerprint(held, [float(count) for count in listed.values()])

    def learn(checkpointer: Checkpointer) -> Model:
        log.info("Learning from %d distinct words.", len(data.words))
        learned = config.method.learn(data, config, checkpointer)
        assert isinstance(learned.segmenter, AdaptorSegmenter)
        segmenter = dataclasses.replace(learned.segmenter, tailored_to=tailored_to)
        morphemes = inventory(best for [best] in segmenter.analyse(segmenter.words, 1))
        return Model(config, data_hash, orthography, segmenter, morphemes, learned.scores, learned.selected)

    model = fit(config, data_hash, workdir, learn, needs_refit=partial(_needs_refit, data, tailored_to))
    _report(model.scores, len(listed.keys() - held.keys()))
    return model


def _is_run_on(workdir: str | Path | None, data_hash: str) -> bool:
    if workdir is None or not Path(workdir, "run.json").is_file():
        return False
    return store.read_run(Path(workdir))["data_hash"] == data_hash


def _needs_refit(data: InductionData, tailored_to: str, model: Model) -> bool:
    """A model of release 0.1.0 has no such hash, and stays as it is until it is given other examples."""
    old = model.segmenter
    assert isinstance(old, AdaptorSegmenter)
    is_current = old.tailored_to == tailored_to if old.tailored_to else data.examples == data.annotations
    if is_current or not tailored_to:
        return False
    log.info("The examples or the counts have changed; refitting to them.")
    if dropped := sum(word not in data.examples for word in old.words[: old.examples]):
        log.warning("%d earlier example(s) are dropped; to keep them, give them in --annotations.", dropped)
    return True


def _report(scores: Mapping[str, float], unanalysed: int) -> None:
    if examples := scores.get("examples"):
        log.info(
            "From %d example(s), expect a boundary F of about %.2f.", examples, scores["expected_boundary_f"]
        )
        if examples >= (AHEAD_OF_INDUCTION if unanalysed >= LEAST_LISTED else _ENOUGH_TO_TRAIN):
            log.info('With so many, "morph train --word_list" is likely to do better.')


def _types(
    counts: Mapping[str, int], source: str, orthography: Orthography, config: InduceConfig
) -> dict[str, int]:
    """The distinct words in plain form with their counts, most frequent first."""
    plain: Counter[str] = Counter()
    for phrase, count in counts.items():
        for word in orthography.plain(phrase).split():
            plain[word] += count
    frequent = [word for word, count in plain.most_common() if count >= config.min_count]
    types = [word for word in frequent if fits(word)]
    if len(types) < len(frequent):
        log.warning("%d word(s) of over %d letters are left out.", len(frequent) - len(types), MAX_LETTERS)
    types = types[: config.max_words]
    if not types:
        remedy = "lower --min_count" if plain and not frequent else "give it a word list or a text"
        raise UserError(f"{source} leaves no words to learn from; {remedy}.")
    if len(types) > MAX_WORDS:
        raise UserError(f"{source} has over {MAX_WORDS} distinct words; keep the commonest with --max_words.")
    return {word: plain[word] for word in types}


def _plain_affixes(affixes: Iterable[tuple[str, str]], orthography: Orthography) -> list[tuple[str, str]]:
    pairs = list(affixes)
    if isinstance(affixes, str) or not all(
        len(pair) == 2 and pair[0] and pair[1] in AFFIXES for pair in pairs
    ):
        raise TypeError(
            'expected affixes such as [("un", "prefix")]; morph.adaptor.read_affixes reads a file.'
        )
    return [(orthography.plain(affix), side) for affix, side in pairs]


def _surface_analyses(analysed: Corpus, orthography: Orthography) -> dict[str, list[str]]:
    """Of each word, the most frequent analysis that spells it."""
    found: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for analysis in analysed:
        word = orthography.plain(analysis.word)
        for typed in (analysis.morphs, *analysis.alternatives):
            morphs = tuple(orthography.plain(morph) for morph in typed if morph)
            spelt = [letter for morph in morphs for letter in letters(morph)]
            if word.split() == [word] and fits(word) and spelt == letters(word):
                found[word, morphs] += 1
    held: dict[str, list[str]] = {}
    for (word, morphs), _ in found.most_common():
        held.setdefault(word, list(morphs))
    if not held and (analysed.analyses or analysed.unanalysed):
        raise UserError(
            f'{analysed.source}: no analysis spells its word; for such analyses, use "morph train".'
        )
    if unused := len({orthography.plain(analysis.word) for analysis in analysed} - held.keys()):
        log.warning(
            "%s: %d word(s) are left out, as their morphs do not spell them.", analysed.source, unused
        )
    return held
