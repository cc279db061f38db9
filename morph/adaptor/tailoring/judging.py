"""What the default model says of new words. It looks their parts up, and parses nothing."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from morph.adaptor.sampler.spans import Text
from morph.adaptor.tailoring.contexts import Table
from morph.adaptor.tailoring.describing import Described, Describer
from morph.adaptor.tailoring.examples import Judge
from morph.adaptor.tailoring.prior import Network
from morph.adaptor.tailoring.regression import sigmoid
from morph.adaptor.tailoring.statistics import Statistics
from morph.checkpointer import Tree

_TABLES = ("windows", "sides", "partners")


class Tailored(NamedTuple):
    describer: Describer
    judge: Judge

    def evidence(self, text: Text) -> Float[np.ndarray, "evidence positions"]:
        """The chance of a cut and of each role at every position of `text`."""
        return judged(self.judge, self.describer.new(text))

    def state(self) -> Tree:
        """As a `schema.Tailored`."""
        statistics = self.describer.statistics._asdict()
        return self.describer._asdict() | {
            "statistics": statistics | {name: _stored(statistics[name]) for name in _TABLES},
            "network": self.judge.network._asdict(),
            "strings": _stored(self.judge.strings),
        }

    @classmethod
    def from_state(cls, state: Tree) -> "Tailored":
        """The inverse of `state`."""
        tables = {name: _tables(state["statistics"][name]) for name in _TABLES}
        statistics = Statistics(**state["statistics"] | tables)
        describer = Describer(statistics, state["stand_in"], state["stand_in_bias"])
        return cls(describer, Judge(Network(**state["network"]), _tables(state["strings"])))


def judged(judge: Judge, described: Described) -> Float[np.ndarray, "evidence positions"]:
    """The evidence of the `described` words, with the chance of each cut as `judge` has it."""
    evidence = described.evidence.copy()
    evidence[0, described.places.position] = sigmoid(judge.log_odds(described))
    return evidence


def _stored(tables: list[Table]) -> Tree:
    return [{"keys": table.keys, "values": table.values} for table in tables]


def _tables(stored: Tree) -> list[Table]:
    return [Table(**each) for each in stored]
