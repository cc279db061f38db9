import itertools
import random

import jax
import pytest

from morph import adaptor


@pytest.fixture(scope="session", autouse=True)
def shared_compilations(tmp_path_factory):
    """The sampler takes seconds to compile, and the tests reach it by several ways."""
    if not jax.config.jax_compilation_cache_dir:
        jax.config.update("jax_compilation_cache_dir", str(tmp_path_factory.mktemp("compiled")))


@pytest.fixture(scope="session")
def sweep():
    return jax.jit(adaptor.sweep, static_argnames="learn")


@pytest.fixture(scope="session")
def language():
    """The morphs of each word of a small, regular language."""
    rng = random.Random(0)
    stems = ["bamp", *("".join(rng.sample("abcdegjklmopqrtvw", 4)) for _ in range(29))]
    forms = itertools.product(["", "un", "zi"], stems, ["", "ish", "yx", "uf"])
    return {"".join(form): tuple(filter(None, form)) for form in forms}
