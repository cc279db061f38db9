"""Trains cSMT: aligns letters, tabulates phrases and a language model, and weighs them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.data.alignment import BOUNDARY, align
from morph.model import Learned
from morph.ngram import kneser_ney, lookup, trie
from morph.ngram.kneser_ney import UNSEEN
from morph.ngram.trie import MISSING
from morph.supervised import training_data, tuning
from morph.supervised.script import Script
from morph.supervised.smt import decoder, phrases
from morph.supervised.smt.phrases import Link, Phrase
from morph.supervised.smt.proposer import ANY, Translator
from morph.supervised.training_data import Morphs, TrainingData

_START = np.array([1, 2, 0.4, 0.4, 0.4, 0.4, 0.4])  # Moses's, over its LM weight
_OPTIONS = 15  # links tried for a letter, the commonest
_LONGEST_WRITTEN = 6  # by a link


def learn(data: TrainingData, config: TrainConfig, checkpointer: Checkpointer) -> Learned:
    """Trains cSMT on `data` as `config` says, and reports its progress to `checkpointer`."""
    split = training_data.with_dev(data, config.seed)
    counts = Counter(training_data.pairs(split.train, config.regime))
    script = Script.of(counts)
    aligned = {_links(script, *pair): count for pair, count in counts.items()}
    targets = [
        [letter for _, written in links for letter in written] for links in Counter(aligned).elements()
    ]
    lm, start = kneser_ney.estimate(targets, max(config.lm_order, 1)), _START
    if not config.lm_order:  # and the reward for length has no cost of the LM's to make up for
        lm, start = lm._replace(log_prob=np.zeros_like(lm.log_prob)), np.array([0, 0, *_START[2:]])
    learned = translator(script, aligned, lm)
    tuned = tuning.by_mert(checkpointer, learned, config, split, start, np.full(len(_START), -np.inf))
    return tuning.finish(tuned, data, config)


def _links(script: Script, word: str, morphs: Morphs) -> Phrase:
    """BOUNDARY stands for the place before the first letter."""
    letters = script.letters(word)
    entries = align(letters, [script.letters(morph) for morph in morphs])
    return tuple(zip([BOUNDARY, *letters], map(tuple, entries), strict=True))


def translator(script: Script, aligned: Mapping[Phrase, int], lm: kneser_ney.NgramModel) -> Translator:
    """Tabulates the phrases of the `aligned` words, which map to their counts, for `script` and `lm`."""
    seen = Counter(link for links in aligned for link in links if len(link[1]) <= _LONGEST_WRITTEN)
    by_letter: dict[str, list[Link]] = defaultdict(list)
    for link, _ in seen.most_common():
        by_letter[link[0]].append(link)
    copy = (ANY, (ANY,))
    offers = [by_letter[letter][:_OPTIONS] or [copy] for letter in (ANY, *script.symbols)]
    ids = {
        link: index for index, link in enumerate(dict.fromkeys(link for links in offers for link in links))
    }
    table = phrases.phrase_table(aligned) | {(copy,): (0.0,) * len(phrases.SCORES)}
    usable = [phrase for phrase in table if all(link in ids for link in phrase)]
    phrase_trie, nodes = trie.from_sequences([ids[link] for link in phrase] for phrase in usable)
    scores = np.zeros((len(phrase_trie.edges) + 1, len(phrases.SCORES) + 1), np.float32)
    scores[nodes] = [(*table[phrase], 1) for phrase in usable]
    token_ids = lm.token_ids()
    options = _table([[MISSING, *(ids[link] for link in links)] for links in offers])
    tokens = _table([*([token_ids.get(letter, UNSEEN) for letter in written] for _, written in ids), []])
    written = [["", *("".join(link[1]) for link in links)] for links in offers]
    return Translator(
        script, written, decoder.TranslationModel(options, tokens, phrase_trie, scores, lookup.tables(lm))
    )


def _table(rows: Sequence[Sequence[int]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([[*row, *[MISSING] * (width - len(row))] for row in rows], np.int32)
