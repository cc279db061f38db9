from dataclasses import replace

import pytest

from morph import InduceConfig, TrainConfig, UserError


def test_a_copy_drops_the_settings_that_it_has_no_use_for():
    ced = replace(TrainConfig(hidden=7), model="ced")
    assert (ced.hidden, ced.folds, ced.lm_order, ced.epochs) == (7, None, None, 20)
    assert replace(TrainConfig(model="ced"), updates=10) == TrainConfig(model="ced", updates=10)
    assert replace(InduceConfig(setting="cascaded"), setting="standard") == InduceConfig(setting="standard")


def test_a_copy_refuses_a_new_value_that_it_has_no_use_for():
    with pytest.raises(UserError, match="no use for --folds"):
        replace(TrainConfig(), model="ced", folds=3)


def test_one_scorer_needs_no_list():
    assert TrainConfig(scorer="mine:short").scorer == ("mine:short",)


def test_an_encoding_needs_its_file():
    with pytest.raises(UserError, match="without --selector_table"):
        InduceConfig(grammar="auto", selector_table_encoding="cp1252")
