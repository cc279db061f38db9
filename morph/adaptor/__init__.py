"""Unsupervised segmentation with Pitman-Yor adaptor grammars.

On the host, a rule file (`rule_files`, `grammar`) is unfolded into a finite automaton (`unfolding`,
`automaton`) and a word list is indexed (`spans`); together they are a `problem`. On the device, the `sampler`
unseats a block (`seating`, `urns`), fills its `chart`, draws its `trees` and seats them, and at the end of a
sweep draws the `parameters`. `chains` averages the `readout` of the sweeps, and `induction` decides which
chains to run. The `segmenter` keeps that average, and the `learned` grammars for `parsing` new words.
"""

from morph.adaptor.grammar.rule_files import load_grammar, parse_grammar
from morph.adaptor.induction import induce
from morph.adaptor.inference.segmenter import restore
from morph.adaptor.sampler.gibbs import Info, State, grow, init, sweep
from morph.adaptor.sampler.problem import Problem, prepare
from morph.adaptor.sampler.readout import segmentations
from morph.formats.affixes import read_affixes

__all__ = [
    "Info",
    "Problem",
    "State",
    "grow",
    "induce",
    "init",
    "load_grammar",
    "parse_grammar",
    "prepare",
    "read_affixes",
    "restore",
    "segmentations",
    "sweep",
]
