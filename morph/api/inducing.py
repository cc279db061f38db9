"""Learns to segment from a bare word list."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from morph import store
from morph.adaptor.grammar.rules import AFFIXES
from morph.adaptor.induction import InductionData, inputs_of
from morph.api.saving import fit
from morph.checkpointer import Checkpointer
from morph.config.induce import MAX_WORDS, InduceConfig
from morph.data.alphabet import MAX_LETTERS, fits, letters
from morph.data.analysis import Corpus, Words, as_corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model, inventory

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
        words: A corpus, words, or words with counts. How often a word occurs does not weigh on the sampler.
        config: The grammar and its settings; by default, several grammars are pooled.
        affixes: Known (affix, "prefix" or "suffix") pairs, as `morph.adaptor.read_affixes` gives.
        annotations: Analysed words, which join the others and are held to their analyses.
        workdir: A folder for checkpoints and the model. The same call resumes there.

    Returns:
        The finished model.
    """
    config, corpus, analysed = config or InduceConfig(), as_corpus(words), as_corpus(annotations)
    counts = corpus.words
    orthography = Orthography.of(counts.keys() | analysed.words.keys(), casefolded=corpus.casefolded)
    seeds = _plain_affixes(affixes, orthography)
    inputs = inputs_of(config, seeded=bool(seeds))
    held = _surface_analyses(analysed, orthography)
    types = list(dict.fromkeys([*_types(counts, corpus.source, orthography, config), *held]))
    data_hash = store.fingerprint(types, seeds, held, inputs)

    def learn(checkpointer: Checkpointer) -> Model:
        log.info("Sampling %d distinct words.", len(types))
        learned = config.method.learn(InductionData(types, seeds, held), config, checkpointer)
        morphemes = inventory(best for [best] in learned.segmenter.analyse(types, 1, None))
        return Model(
            config, data_hash, orthography, learned.segmenter, morphemes, learned.scores, learned.selected
        )

    return fit(config, data_hash, workdir, learn)


def _types(
    counts: Mapping[str, int], source: str, orthography: Orthography, config: InduceConfig
) -> list[str]:
    """The distinct words in plain form, most frequent first."""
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
    return types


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
