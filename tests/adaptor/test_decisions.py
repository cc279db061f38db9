import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.adaptor.inference.decisions import decide


def evidence(cuts, roles=None):
    rows = np.zeros((4, len(cuts) + 1), np.float32)
    rows[0] = [1, *cuts]
    for place, role in enumerate(roles or ()):
        rows["?pms".index(role), place] = 1
    return rows


@given(st.lists(st.floats(0.01, 0.99), max_size=5))
def test_the_nbest_list_is_every_analysis_in_order_of_probability(chances):
    word, expected = "abcdef"[: len(chances) + 1], {}
    for cuts in itertools.product([False, True], repeat=len(chances)):
        morphs = word[0] + "".join(" " * cut + letter for cut, letter in zip(cuts, word[1:], strict=True))
        expected[tuple(morphs.split())] = math.prod(
            p if cut else 1 - p for cut, p in zip(cuts, chances, strict=True)
        )
    [ranked] = decide([word], evidence(chances), 0.5, 100)
    assert {each.morphs: each.confidence for each in ranked} == pytest.approx(expected, rel=1e-4)
    assert [each.confidence for each in ranked] == pytest.approx(sorted(expected.values())[::-1], rel=1e-4)


def test_a_lower_threshold_cuts_more():
    found = [decide(["abcd"], evidence([0.2, 0.4, 0.6]), threshold, 1)[0][0] for threshold in (0.5, 0.3)]
    assert [each.morphs for each in found] == [("abc", "d"), ("ab", "c", "d")]
    assert found[1].boundaries == pytest.approx([0.2, 0.4, 0.6])


def test_a_word_with_roles_has_a_stem():
    votes = evidence([1, 1], "pss")
    votes[2, 1] = 0.4
    assert decide(["abc"], votes, 0.5, 1)[0][0].roles == ("prefix", "stem", "suffix")
    assert decide(["abc"], evidence([1, 1]), 0.5, 1)[0][0].roles == ()
