"""Runs the default induction on the tagger's word list, and tailors it to the training words."""

import itertools
import logging
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from morph import store
from morph.adaptor import induction
from morph.adaptor.inference.segmenter import AdaptorSegmenter
from morph.adaptor.tailoring import prior, tailor
from morph.adaptor.tailoring.describing import DescribedList, Sampled
from morph.checkpointer import WORD_LIST_STAGE, Checkpointer
from morph.config.induce import InduceConfig
from morph.data.alphabet import fits, letters
from morph.supervised.tagger import induced
from morph.supervised.training_data import IN_DATA, Morphs, TrainingData, commonest

MOST_SAMPLED = 20_000  # words; it bounds the time, and the size of the model file
_UNCOUNTED = 2  # the rank of the rarest words, and here of those whose rank is no frequency

log = logging.getLogger(__name__)


class Induced(NamedTuple):
    model: AdaptorSegmenter
    held_out: Mapping[str, induced.CutOdds]  # of each training word, by a model that was not given it


def learn(data: TrainingData, seed: int, checkpointer: Checkpointer) -> Induced:
    """The induced model of `data`. Its draws follow `seed`, and it keeps its place with `checkpointer`."""
    config = InduceConfig(seed=seed)
    assert config.threshold
    described = DescribedList(sample(data.word_list, config, checkpointer))
    analyses = commonest(data.train)
    examples = {word: _by_letters(word, own) for word, own in analyses.items() if "".join(own) == word}
    model, _ = tailor.tailor(described, examples, prior.shipped(), config.threshold)
    chances = tailor.held_out_chances(described, examples, prior.shipped())
    held_out = {word: induced.cut_odds(word, own.tolist(), config.threshold) for word, own in chances.items()}
    odds = induced.odds_of(model, list(analyses))
    return Induced(model, {word: held_out.get(word, own) for word, own in odds.items()})


def sample(word_list: Mapping[str, int], config: InduceConfig, checkpointer: Checkpointer) -> Sampled:
    """The commonest words of `word_list`, as the grammars of `config` cut them. Ties fall as if by chance.

    Ranks stand for counts, since a run's data hash sees nothing finer. The stage's name in `checkpointer`
    holds the words, so that a run takes another's samples only if they are of the same.
    """
    ranks = {
        word: _UNCOUNTED if rank == IN_DATA else max(rank, _UNCOUNTED)
        for word, rank in word_list.items()
        if word.split() == [word] and fits(word)
    }
    words = sorted(ranks, key=lambda word: (-ranks[word], zlib.crc32(repr(word).encode())))[:MOST_SAMPLED]
    log.info("Inducing the cuts of %d of the list's words.", len(words))
    stage = f"{WORD_LIST_STAGE}_{store.fingerprint(words, config.seed)[:8]}"
    return induction.pooled(induction.InductionData(words, counts=ranks), config, checkpointer, stage)[0]


def _by_letters(word: str, morphs: Morphs) -> Morphs:
    """Without any cut before a combining mark, which induction cannot make."""
    between = itertools.accumulate(map(len, letters(word)))
    return induced.cut_at(word, sorted(set(induced.cuts_in(morphs)).intersection(between)))
