"""Unsupervised segmentation with Pitman-Yor adaptor grammars.

`grammar/` unfolds a rule file into a finite automaton, on the host. `sampler/` resamples the trees of a word
list under it, on the device. `induction` decides which chains to run. `inference/` keeps the mean of their
sweeps, and their last grammars for parsing new words. `tailoring/` makes the default model of that mean,
the word list and any analysed words.
"""

from morph.adaptor.grammar.rule_files import load_grammar, parse_grammar
from morph.adaptor.sampler.gibbs import Info, State, grow, init, sweep
from morph.adaptor.sampler.problem import Problem, prepare
from morph.adaptor.sampler.readout import segmentations
from morph.formats.affixes import read_affixes

__all__ = [
    "Info",
    "Problem",
    "State",
    "grow",
    "init",
    "load_grammar",
    "parse_grammar",
    "prepare",
    "read_affixes",
    "segmentations",
    "sweep",
]
