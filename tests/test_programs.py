import os

import jax
import numpy as np
import pytest

from morph import plugins, programs
from morph.supervised.tagger.network import EditTagger, Search

pytestmark = pytest.mark.skipif(not hasattr(os, "getuid"), reason="programs are kept only on Unix")

USUAL = Search(EditTagger(3, 3), 2)


@pytest.fixture
def traces(tmp_path, monkeypatch):
    """Calls a function as a new command would, checks the result, and tells whether it was traced."""
    (source := tmp_path / "source").mkdir()
    (source / "edited.py").write_text("")
    monkeypatch.setattr(programs, "_PACKAGE", source)
    monkeypatch.setattr(programs, "_source_at_start", None)
    monkeypatch.setattr(plugins, "imported", set())
    jax.jit(lambda: 0)()  # so that JAX's own cache has opened in its usual folder
    usual = jax.config.jax_compilation_cache_dir
    jax.config.update("jax_compilation_cache_dir", str(tmp_path))

    def call(search=USUAL, size=3, module="morph.stand_in", meanwhile=lambda: None):
        traced = []

        def scaled(numbers, search):
            traced.append(meanwhile())
            return {"scaled": numbers * search.width}

        scaled.__module__, scaled.__qualname__ = module, "scaled"
        programs.enable()
        found = jax.jit(programs.kept(scaled))(np.arange(size), search)
        assert found["scaled"].tolist() == list(range(0, size * search.width, search.width))
        return bool(traced)

    yield call
    jax.config.update("jax_compilation_cache_dir", usual)


def test_a_program_is_traced_again_only_if_something_that_shapes_it_differs(traces, tmp_path, monkeypatch):
    assert [traces(), traces()] == [True, False]
    assert traces(size=4)
    assert traces(Search(EditTagger(3, 3), 5))
    assert traces(Search(EditTagger(3, 3, hidden=5), 2))
    with jax.default_matmul_precision("highest"):
        assert traces()
    assert not traces()
    (tmp_path / "source/edited.py").write_text("margin = 1")
    assert traces()
    monkeypatch.setattr(jax, "__version__", "0.0")
    assert traces()


def test_nothing_is_kept_of_code_that_the_key_does_not_cover(traces, tmp_path):
    class Mine(EditTagger):
        pass

    traces(module="mine")
    traces(Search(Mine(3, 3), 2))
    traces(meanwhile=lambda: (tmp_path / "source/edited.py").write_text("margin = 1"))
    assert not list(tmp_path.glob("traced-*/*"))
    traces()
    plugins.find("math:sqrt", "scorer")
    assert traces()


def test_a_failure_to_export_costs_only_time(traces, monkeypatch):
    monkeypatch.delattr(jax.export, "export")
    assert [traces(), traces()] == [True, True]


def test_a_damaged_program_is_replaced_and_a_folder_open_to_others_is_not_read(traces, tmp_path):
    traces()
    [file] = tmp_path.glob("traced-*/*")
    file.write_bytes(file.read_bytes().replace(b"scaled", b"sealed"))
    assert [traces(), traces()] == [True, False]
    file.parent.chmod(0o770)
    assert traces()
