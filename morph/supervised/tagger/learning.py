"""Trains the tagger by cross-validation, so that every word teaches both the networks and the reranker.

For each fold, one network first leaves it out, and proposes analyses for it. The reranker learns from those,
judging each word by a lexicon that lacks it. Then the ensemble's members go on to learn from all the words.
The first networks serve for both, so the larger of --folds and --ensemble are trained.
Where it pays, the reranker also learns from an induced model of the word list, likewise cross-validated.
"""

import dataclasses
import logging
import math
from collections.abc import Mapping, Sequence

import numpy as np

from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.methods import FEW_WORDS
from morph.model import Learned
from morph.search import loglinear
from morph.supervised import confidence, loop, scorers, training_data, tuning
from morph.supervised.candidates import Candidates, Weights
from morph.supervised.seen import SeenAnalyses
from morph.supervised.segmenter import propose
from morph.supervised.tagger import features, induced, inducing, reranker
from morph.supervised.tagger.lexicon import Lexicon, RankedWords
from morph.supervised.tagger.networks import Networks, Proposals
from morph.supervised.tagger.proposer import Tagger, candidates_of, reranked
from morph.supervised.training_data import Gold, Morphs, TrainingData

_SUBFOLDS = 12  # at least. Each is scored by a lexicon of the others, and a fold is made of whole ones.
_MOST_HELD_OUT = 24_000  # words; more would cost memory and teach the reranker little
_GIVEN_UP = 0.0005  # the share of words whose right analysis may lie beyond the margin
_LEAST_MARGIN = 5.0  # nats; with less, confidences suffer and n-best lists are short
_WATCHED = 200  # of a fold's words, for the learning curve

log = logging.getLogger(__name__)


def learn(data: TrainingData, config: TrainConfig, checkpointer: Checkpointer) -> Learned:
    """Trains a tagger on `data` as `config` says, keeping its place with `checkpointer`."""
    analyses = training_data.commonest(data.train)
    subfolds = math.ceil(_SUBFOLDS / config.folds) * config.folds
    subfold_of = training_data.folds(analyses, subfolds, config.seed)
    networks, proposed = _train_networks(data, subfold_of, config, checkpointer)
    word_list = RankedWords(list(data.word_list), np.array(list(data.word_list.values()), np.int8), analyses)
    gold, dev = (
        training_data.gold(data.train),
        training_data.gold(a for a in data.dev if a.word not in analyses),
    )
    model, odds, groups = None, None, features.GROUPS
    if training_data.gains_by_induction(data):
        (model, odds), groups = inducing.learn(data, config.seed, checkpointer), features.WITH_INDUCTION
    log.info("Fitting the reranker on %d words.", len(proposed))
    parts = [
        _held_out_candidates(networks, proposed, analyses, subfold_of, number, word_list, groups, odds)
        for number in range(min(subfolds, len(subfold_of)))
    ]
    weights, crossed = _fit_reranker(
        groups, parts, gold, subfold_of, cross_validate=len(dev) < confidence.ENOUGH
    )
    scored = Candidates.joined([reranked(found, own.score(weights)) for found, own in parts])
    margin = math.inf if config.scorer or model else _margin(scored, gold)
    lexicon, fitted = Lexicon(analyses, config.lm_order), reranker.Reranker(groups, weights)
    tagger = Tagger(networks, lexicon, word_list, fitted, model, margin)
    held_out = [scorers.added(config.scorer, part) for part in crossed]
    held_out += [propose(tagger, config, list(dev), np.zeros(0), config.beam)] if dev else []
    joined, gold = Candidates.joined(held_out), {**gold, **dev}
    tuned = tuning.Tuned(tagger, _blend(joined, gold), joined, gold)
    return tuning.finish(tuned, data, config, SeenAnalyses.of(data.train))


def _train_networks(
    data: TrainingData,
    subfold_of: Mapping[str, int],
    config: TrainConfig,
    checkpointer: Checkpointer,
) -> tuple[Networks, Proposals]:
    """The networks, and what they proposed for each word that some of them had not yet seen."""
    pairs, derived = (training_data.pairs(part, config.regime) for part in (data.train, data.derived))
    blank, examples = Networks.blank(config, pairs + derived)
    plan = loop.prepare(blank.network, examples, config)
    fold, folds = (
        np.array([subfold_of[word] % config.folds for word, _ in pairs]),
        range(min(config.folds, len(subfold_of))),
    )
    pools = [np.flatnonzero(fold != number) for number in folds]
    watched = [
        np.flatnonzero(fold == number)[: None if config.early_stopping else _WATCHED] for number in folds
    ]
    epochs = loop.epochs_for(config, len(pairs), round(np.clip(14 * (8000 / len(pairs)) ** 0.4, 5, 120)))
    untrained = loop.start(plan, max(config.ensemble, len(folds)))
    untrained = loop.pretrain(checkpointer, plan, untrained, pools, len(pairs))
    crossed = loop.train(checkpointer, "network", plan, untrained, epochs, pools, watched)
    proposed: Proposals = {}
    for number in folds:
        words = [word for word in subfold_of if subfold_of[word] % config.folds == number]
        fold_network = dataclasses.replace(blank, members=loop.stacked([crossed.kept[number]]))
        for some in fold_network.proposals(words[: _MOST_HELD_OUT // config.folds], config.beam):
            proposed |= some
    refitted = loop.refit(checkpointer, plan, crossed.part(slice(config.ensemble)), epochs, len(pairs))
    return dataclasses.replace(blank, members=loop.stacked(refitted.kept)), proposed


def _held_out_candidates(
    networks: Networks,
    proposed: Proposals,
    analyses: Mapping[str, Morphs],
    subfold_of: Mapping[str, int],
    number: int,
    word_list: RankedWords,
    groups: features.Groups,
    odds: Mapping[str, induced.CutOdds] | None,
) -> tuple[Candidates, features.CandidateFeatures]:
    """The candidates of one subfold's words, as they would be if those words were new."""
    own = {word: found for word, found in proposed.items() if subfold_of[word] == number}
    lexicon = Lexicon(
        {word: analyses[word] for word in analyses if subfold_of[word] != number}, networks.config.lm_order
    )
    candidates = candidates_of(networks, own, lexicon, odds, groups)
    return candidates, features.gather(groups, candidates, lexicon, word_list)


def _fit_reranker(
    groups: features.Groups,
    parts: Sequence[tuple[Candidates, features.CandidateFeatures]],
    gold: Gold,
    subfold_of: Mapping[str, int],
    *,
    cross_validate: bool,
) -> tuple[np.ndarray, list[Candidates]]:
    """Its weights; and, if asked, each subfold as scored by a reranker that has not seen it."""
    joined = Candidates.joined([candidates for candidates, _ in parts])
    third = np.array([subfold_of[word] % 3 for word in joined.words])[joined.owners]
    taught = [third != left_out for left_out in ([-1, 0, 1, 2] if cross_validate else [-1])]
    weights, *without = reranker.fit(
        groups, [own for _, own in parts], joined.owners, joined.right(gold), taught
    )
    return weights, [
        reranked(found, own.score(without[n % 3])) for n, (found, own) in enumerate(parts) if without
    ]


def _margin(held_out: Candidates, gold: Gold) -> float:
    """The nats behind the networks' best within which the reranker makes nearly all its right choices."""
    if len(held_out.words) <= FEW_WORDS:
        return math.inf
    log_probs, scores = held_out.components.T
    chosen, likeliest = (confidence.best(held_out, each) for each in (scores, log_probs))
    behind = (log_probs[likeliest] - log_probs[chosen]) * held_out.right(gold)[chosen]
    return max(float(np.quantile(behind, 1 - _GIVEN_UP)), _LEAST_MARGIN)


def _blend(held_out: Candidates, gold: Gold) -> Weights:
    """An ensemble deserves more trust than the single networks that the reranker learned to correct."""
    prior = np.eye(1, held_out.components.shape[1], 1)[0]
    precision = np.where(np.arange(len(prior)) < len(Tagger.components), 50.0, 0.1)
    return loglinear.fit(held_out.components, held_out.owners, held_out.right(gold), prior, precision)
