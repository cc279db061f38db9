"""From words and settings to a segmenter: which chains are run, and with what seeds."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from morph.adaptor.grammar.rule_files import load_grammar
from morph.adaptor.grammar.rules import AFFIXES, Grammar
from morph.adaptor.grammar.unfolding import word_edges
from morph.adaptor.inference import selector
from morph.adaptor.inference.learned import learn
from morph.adaptor.inference.segmenter import AdaptorSegmenter
from morph.adaptor.sampler.chains import Chain, Samples, sample
from morph.adaptor.sampler.gibbs import State
from morph.adaptor.sampler.loops import NOWHERE
from morph.adaptor.sampler.problem import CUT, FREE, Problem, WordList
from morph.adaptor.sampler.spans import Text
from morph.adaptor.tailoring import prior
from morph.adaptor.tailoring.describing import DescribedList, Sampled
from morph.adaptor.tailoring.tailor import Examples, tailor
from morph.checkpointer import Checkpointer
from morph.config.induce import AUTO, CONSENSUS, InduceConfig
from morph.data.analysis import Analysis
from morph.errors import UserError
from morph.model import Learned

POOLED = ("Head+Toll", "Head+SM+Toll", "Head+Co+Tail", "Head+Co+Tail+Toll")
_COPIES = 8  # of an annotated word, at most: alone, it is outweighed by the others

log = logging.getLogger(__name__)


class InductionData(NamedTuple):
    words: Sequence[str]  # distinct, and in plain form
    affixes: Sequence[tuple[str, str]] = ()  # known ones, each with "prefix" or "suffix"
    annotations: Mapping[str, Sequence[str]] = {}  # some of the words, and the morphs that they are held to
    # The last two serve the default alone, after sampling.
    examples: Mapping[str, Sequence[str]] = {}  # any words, with morphs that spell them
    counts: Mapping[str, int] = {}  # a word that is not here counts once


def induce(data: InductionData, config: InduceConfig, checkpointer: Checkpointer) -> Learned:
    """Samples the grammars that `config` asks for on `data`, keeping its place with `checkpointer`."""
    if config.grammar == CONSENSUS:
        sampled, scores = pooled(data, config, checkpointer)
        assert config.threshold
        segmenter, more = tailor(DescribedList(sampled), data.examples, prior.shipped(), config.threshold)
        return Learned(segmenter, scores | more)
    run = _Run(data.words, config, checkpointer, data.annotations)
    features: dict[str, float] = {}
    selected: dict[str, Any] = {}
    if config.grammar == AUTO:
        features, choice = _select(run)
        config, selected = config.with_choice(*choice), choice._asdict()
    assert config.sweeps and config.threshold
    grammars = _seeded_grammars(run, config, data.affixes)
    segmenter, scores = run.segmenter("sampling", grammars, config.sweeps, config.chains)
    return Learned(dataclasses.replace(segmenter, threshold=config.threshold), scores | features, selected)


def pooled(
    data: InductionData, config: InduceConfig, checkpointer: Checkpointer, stage: str = "sampling"
) -> tuple[Sampled, dict[str, float]]:
    """The words of `data` with the mean posterior of the grammars of `config`, and the run's scores.

    `checkpointer` keeps the samples as `stage`.
    """
    assert config.sweeps
    run = _Run(data.words, config, checkpointer, data.annotations)
    words, samples = run.sample(
        stage, _seeded_grammars(run, config, data.affixes), config.sweeps, config.chains
    )
    start, length = words.text.start[: len(data.words)], words.text.length[: len(data.words)]
    text = Text(words.text.letters[: length.sum()], start, length)  # without the copies of annotated words
    counts = np.array([data.counts.get(word, 1) for word in data.words], float)
    sampled = Sampled(data.words, counts, words.alphabet, text, samples.evidence[:, : length.sum()])
    return sampled, {"log_probability": samples.log_probability}


def _seeded_grammars(run: "_Run", config: InduceConfig, affixes: Sequence[tuple[str, str]]) -> list[Grammar]:
    grammars = _grammars(config, seeded=bool(affixes))
    if config.setting == "cascaded":
        affixes = _cascade(run)
    return [grammar.with_affixes(affixes) for grammar in grammars] if affixes else grammars


def inputs_of(config: InduceConfig, *, seeded: bool) -> list[Any]:
    """What a run of `config` depends on in the files that it names; `seeded` says if affixes are given.

    Raises whatever is wrong with those, so call it before any work.
    """
    if config.setting == "scholar" and not seeded:
        raise UserError("--setting=scholar needs known affixes; give them with --affixes=FILE.")
    if seeded and (config.setting in ("standard", "cascaded") or config.grammar == AUTO):
        other = "--grammar=auto" if config.grammar == AUTO else f"--setting={config.setting}"
        raise UserError(f"--affixes means --setting=scholar; drop it, or drop {other}.")
    if config.grammar != AUTO:
        return [(grammar.fingerprint, grammar.seeded) for grammar in _grammars(config, seeded=seeded)]
    table = selector.read_table(config.selector_table, config.selector_table_encoding)
    choices = dict.fromkeys(example.best for example in table)
    return [table, *(inputs_of(config.with_choice(*c), seeded=False) for c in choices)]


def _grammars(config: InduceConfig, *, seeded: bool) -> list[Grammar]:
    """Those that `config` samples last."""
    names = POOLED if config.grammar == CONSENSUS else (config.grammar,)
    grammars = [load_grammar(name, config.readout) for name in names]
    for grammar in grammars:
        word_edges(grammar.with_letters("\0"))
    if config.setting == "cascaded":
        _first_of_cascade(config)
    if seeded or config.setting == "cascaded":
        grammars = [grammar.with_affixes([]) for grammar in grammars]
    return grammars


@dataclasses.dataclass(frozen=True)
class _Run:
    words: Sequence[str]
    config: InduceConfig
    checkpointer: Checkpointer
    annotations: Examples

    def sample(
        self, stage: str, grammars: Sequence[Grammar], sweeps: int, chains: int = 1
    ) -> tuple[WordList, Samples]:
        copies = min(len(self.words) // max(len(self.annotations), 1) - 1, _COPIES)
        words = WordList([*self.words, *list(self.annotations) * (copies - 1)], grammars)
        problems = words.problems(grammars, self.config.block, self.annotations)
        named = [
            Chain(f"{grammar.fingerprint} {number}", problem)
            for number in range(chains)
            for grammar, problem in zip(grammars, problems, strict=True)
        ]
        samples = sample(named, sweeps, self.config.seed, self.checkpointer, stage)
        for grammar, state in zip(grammars, samples.states, strict=False):
            _report_unparsed(grammar, state, self.words)
        return words, samples._replace(evidence=_held(samples.evidence, problems[0]).astype(np.float16))

    def segmenter(
        self, stage: str, grammars: Sequence[Grammar], sweeps: int, chains: int = 1
    ) -> tuple[AdaptorSegmenter, dict[str, float]]:
        words, samples = self.sample(stage, grammars, sweeps, chains)
        learned = learn(words, list(grammars) * chains, samples.states)
        start = words.text.start[: len(self.words)] + 1
        segmenter = AdaptorSegmenter(self.words, start, samples.evidence, 0.5, words.alphabet, *learned)
        return segmenter, {"log_probability": samples.log_probability}

    def analyses(self, stage: str, grammar: Grammar, sweeps: int) -> list[Analysis]:
        segmenter, _ = self.segmenter(stage, [grammar], sweeps)
        return [best for [best] in segmenter.analyse(self.words, 1)]


def _held(evidence: np.ndarray, problem: Problem) -> np.ndarray:
    """An annotated word keeps its cuts even under a grammar that has no tree for them."""
    if problem.annotations is None:
        return evidence
    mark = np.asarray(problem.annotations.mark)[: evidence.shape[1]]
    return np.concatenate([[np.where(mark == FREE, evidence[0], mark == CUT)], evidence[1:]])


def _report_unparsed(grammar: Grammar, state: State, words: Sequence[str]) -> None:
    unparsed = np.flatnonzero(state.tables.first[: len(words)] == NOWHERE)
    if len(unparsed) == len(words):
        raise UserError(f'{grammar.name} can spell none of the words, such as "{words[0]}"; check its rules.')
    if len(unparsed):
        example = words[unparsed[0]]
        log.warning('%s has no tree for %d word(s), such as "%s".', grammar.name, len(unparsed), example)


def _first_of_cascade(config: InduceConfig) -> Grammar:
    """It is read out at single affixes, as seeds are, even if its own morphs are runs of them."""
    grammar = load_grammar(config.cascade_from)
    if len(set(grammar.seeded.values())) < len(AFFIXES):
        raise UserError(f"--cascade_from={grammar.name} tells no prefixes from suffixes; try PrStSu+SM.")
    roles = {symbol: role for symbol, role in grammar.roles.items() if role == "stem"}
    roles |= {symbol: side for side, symbol in grammar.seeded.items()}
    return dataclasses.replace(grammar, readout=tuple(roles), roles=roles)


def _cascade(run: _Run) -> list[tuple[str, str]]:
    analyses = run.analyses("cascade", _first_of_cascade(run.config), run.config.cascade_sweeps)
    affixes = _frequent_affixes(analyses, run.config.cascade_affixes)
    log.info(
        "Seeds: %s", " ".join(f"{affix}-" if side == "prefix" else f"-{affix}" for affix, side in affixes)
    )
    return affixes


def _frequent_affixes(analyses: Iterable[Analysis], count: int) -> list[tuple[str, str]]:
    pairs = (pair for analysis in analyses for pair in zip(analysis.morphs, analysis.roles, strict=False))
    return [pair for pair, _ in Counter(pair for pair in pairs if pair[1] in AFFIXES).most_common(count)]


def _select(run: _Run) -> tuple[dict[str, float], selector.Choice]:
    table = selector.read_table(run.config.selector_table, run.config.selector_table_encoding)
    words = selector.sample_of(run.words)
    probe = dataclasses.replace(run, words=words, annotations={})
    features = selector.features(probe.analyses("selection", load_grammar(selector.PROBE), selector.SWEEPS))
    choice = selector.select(table, features, run.config.classifier, len(words))
    log.info("Features: %s", ", ".join(f"{name} {round(value, 4)}" for name, value in features.items()))
    log.info("Selected --grammar=%s --setting=%s, from a table of %d languages.", *choice, len(table))
    return features, choice
