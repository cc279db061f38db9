import functools
import itertools
import math
from collections import Counter

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.unsupervised.oracle import Oracle, total_variation
from morph import adaptor
from morph.adaptor.grammar.rule_files import SHIPPED
from morph.adaptor.sampler import chains, readout, seating
from morph.adaptor.sampler.chart import GRAIN
from morph.adaptor.sampler.loops import NOWHERE
from morph.adaptor.sampler.problem import WordList

CHARS = ["1 1 Chars --> Char", "1 1 Chars --> Char Chars"]
FLAT = [
    "# readout: Stem Suffix",
    "1 1 Word --> ^^^ Stem $$$",
    "1 1 Word --> ^^^ Stem Suffix $$$",
    "1 0.5 1 Stem --> Chars",
    "1 0.25 0.5 Suffix --> Chars",
    *CHARS,
]
NESTED = [
    "# readout: Prefix Stem Suffix",
    "1 1 Word --> ^^^ Base $$$",
    "1 1 Word --> ^^^ Base Suffix $$$",
    "1 0.5 0.5 Base --> Stem",
    "1 0.5 0.5 Base --> Prefix Stem",
    "1 0.25 1 Prefix --> Chars",
    "1 0.75 0.25 Stem --> Chars",
    "1 0 1 Suffix --> Chars",
    *CHARS,
]


def with_slots(state, tables, children):
    return state._replace(
        tables=jax.tree.map(lambda field: field[:tables], state.tables),
        children=jax.tree.map(lambda field: field[:children], state.children),
    )


@functools.partial(jax.jit, compiler_options={"xla_backend_optimization_level": 1})  # this one runs long
def chain(state, problem):
    def step(state, key):
        state, _ = adaptor.sweep(key, state, problem, learn=False)
        return state, state

    return jax.lax.scan(step, state, jax.random.split(jax.random.key(0), 20_000))[1]


@pytest.mark.parametrize(
    ("rules", "corpus", "noise"),
    [(FLAT, ["ab", "aab", "abb", "bab"], 0.026), (NESTED, ["ab", "aab", "abb"], 0.02)],
)
def test_one_word_at_a_time_the_chain_is_exact(rules, corpus, noise):
    """By chance alone, the distance is about .02 over the first's 54 outcomes, and .012 over the 32."""
    grammar = adaptor.parse_grammar(rules)
    words = WordList(corpus, [grammar])
    [problem] = words.problems([grammar], block=1)
    start = with_slots(adaptor.init(problem), 64, 128)
    states, seen = jax.device_get(chain(start, problem)), Counter()
    for tables, children in zip(
        zip(*states.tables, strict=True), zip(*states.children, strict=True), strict=True
    ):
        state = start._replace(tables=type(start.tables)(*tables), children=type(start.children)(*children))
        seen[tuple(adaptor.segmentations(state, corpus))] += 1
    drawn = {
        tuple(
            frozenset(np.cumsum([len(morph) for morph in morphs[:-1]], dtype=int).tolist()) for morphs in key
        ): count
        for key, count in seen.items()
    }
    assert total_variation(drawn, Oracle.of(grammar, words, start).joint(corpus)) < noise


def unseated(corpus, name):
    grammar = adaptor.load_grammar(name)
    words = WordList(corpus, [grammar])
    [problem] = words.problems([grammar], block=8)
    return words, problem, adaptor.init(problem)


def assert_consistent(state, info, words):
    """Each label spells its table's yield, and a table's size is the number of children that sit at it."""
    tables, children, _ = jax.device_get(state)
    customers, linked = Counter(range(len(words.words))), 0

    def spelling(start, length):
        return words.text.letters[start : start + length].tolist()

    for slot in np.flatnonzero(tables.size):
        child, position = tables.first[slot], tables.start[slot]
        while child != NOWHERE:
            if (table := children.table[child]) != NOWHERE:
                assert tables.kind[table] > tables.kind[slot]
                assert spelling(tables.start[table], tables.length[table]) == spelling(
                    position, children.length[child]
                )
                customers[table] += 1
            child, position, linked = children.sibling[child], position + children.length[child], linked + 1
        assert position == tables.start[slot] + tables.length[slot]
    assert customers == {slot: tables.size[slot] for slot in np.flatnonzero(tables.size)}
    assert linked == np.count_nonzero(children.length)
    assert info.tables[1:].tolist() == np.bincount(tables.kind[tables.size > 0], minlength=8)[1:].tolist()
    assert math.isfinite(info.log_probability)


@settings(max_examples=20)
@given(
    st.sampled_from(list(SHIPPED)), st.sets(st.text("abc", min_size=1, max_size=12), min_size=1, max_size=60)
)
def test_the_seating_stays_consistent(sweep, name, corpus):
    words, problem, state = unseated(sorted(corpus), name)
    for number in range(4):
        state, info = sweep(jax.random.key(number), state, problem)
        assert_consistent(state, info, words)


def test_a_full_state_says_so_and_can_grow(language):
    sweep = jax.jit(adaptor.sweep)
    words, problem, state = unseated(list(language)[:20], "PrStSu+SM")
    state = with_slots(state, 32, 32)
    assert sweep(jax.random.key(0), state, problem)[1].full
    for _ in range(5):
        state = adaptor.grow(state)
    state, info = sweep(jax.random.key(0), state, problem)
    assert not info.full
    assert_consistent(state, info, words)


def test_long_words_in_a_large_alphabet_are_sampled():
    sweep = jax.jit(adaptor.sweep)
    alphabet = [chr(0x4E00 + index) for index in range(5000)]
    stems = ["".join(alphabet[i : i + 100]) for i in range(0, 5000, 100)]
    words, problem, state = unseated([*stems, *(stem + "s" for stem in stems[:5])], "PrStSu+SM")
    for number in range(3):
        state, info = sweep(jax.random.key(number), state, problem)
    assert_consistent(state, info, words)


def test_the_log_probability_is_that_of_the_seating(sweep):
    grammar = adaptor.parse_grammar(["1 0.5 2 Word --> Chars", *CHARS], readout=["Word"])
    problem = adaptor.prepare(["ab", "b"], grammar, block=8)
    _, info = sweep(jax.random.key(0), adaptor.init(problem), problem)
    assert info.log_probability == pytest.approx(math.log(2 / 2 * 2.5 / 3 * 4**-3), abs=1e-3)


def test_chains_map_over_seeds_and_hyperparameters_under_scan(sweep, language):
    problem = adaptor.prepare(list(language), adaptor.load_grammar("PrStSu+SM"), block=8)

    def run(step, seed, concentration):
        state = adaptor.init(problem)
        state = state._replace(parameters=state.parameters._replace(concentration=jnp.full(8, concentration)))
        return step(state, jax.random.split(jax.random.key(seed), 2))

    def scanned(state, keys):
        return jax.lax.scan(lambda state, key: adaptor.sweep(key, state, problem), state, keys)[0]

    def looped(state, keys):
        return functools.reduce(lambda state, key: sweep(key, state, problem)[0], keys, state)

    seeds, concentrations = jnp.array([1, 2]), jnp.array([1.0, 300.0])
    together = jax.jit(jax.vmap(functools.partial(run, scanned)))(seeds, concentrations)
    for index in range(2):
        alone = run(looped, seeds[index], concentrations[index])
        assert adaptor.segmentations(
            jax.tree.map(lambda leaf, i=index: leaf[i], together), list(language)
        ) == (adaptor.segmentations(alone, list(language)))


def test_the_tile_changes_no_draw(language):
    """A tile of 0 takes an accelerator's large steps in every loop."""
    words, grammar = [*list(language)[::4], "unzi" * 7], adaptor.load_grammar("PrStSu+SM")
    step, found = jax.jit(adaptor.sweep), []
    for tile in (3, 0):
        problem = adaptor.prepare(words, grammar, block=8, tile=tile)
        state = adaptor.init(problem)
        for number in range(2):
            state, _ = step(jax.random.key(number), state, problem)
        tags = jax.jit(readout.text_tags)(state, problem)[: problem.length.sum()]
        assert np.array_equal(tags, readout.letter_tags(state, np.arange(len(words))))
        found.append((state.tables, state.children))
    chex.assert_trees_all_equal(*found)


def test_weights_stay_exact_with_millions_of_customers():
    """Two tables serve one dish. In float32, the grains of their discounts would be rounded away."""
    _, problem, state = unseated(["ab", "abc"], "PrStSu+SM")
    slots, sizes = np.array([2000, 2001]), np.array([3_000_001, 2_000_002])
    fields = {"size": sizes, "kind": 1, "substring": 1}
    tables = state.tables._replace(
        **{name: getattr(state.tables, name).at[slots].set(value) for name, value in fields.items()}
    )
    discount = jnp.full(8, 3 / GRAIN)
    found = jax.jit(seating.index_seating)(
        problem, tables, state.children, discount, state.parameters.log_rule
    )
    [node] = np.flatnonzero(problem.automaton.joins == 1)
    assert found.emission[1, node].item() == sizes.sum() * GRAIN - 2 * 3
    assert found.urns.below.sum().item() == sizes[1] * GRAIN - 3


def test_between_sweeps_only_their_info_comes_to_the_host(language, monkeypatch):
    problem = adaptor.prepare(list(language), adaptor.load_grammar("PrStSu+SM"))
    both, fetched, fetch = [chains.Chain(name, problem) for name in "ab"], [], jax.device_get
    monkeypatch.setattr(jax, "device_get", lambda tree: fetched.extend(jax.tree.leaves(tree)) or fetch(tree))
    _, samples = itertools.islice(chains.advance(both, chains.start(both), seed=0), 2)
    assert 0 < sum(leaf.size for leaf in fetched) < 100
    assert all(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves((samples.states, samples.evidence)))


def test_it_lowers_for_accelerators_and_stays_on_them():
    problem = adaptor.prepare(["ab", "abc"], adaptor.load_grammar("PrStSu+SM"), tile=0)
    step = jax.jit(lambda key, problem: adaptor.sweep(key, adaptor.init(problem), problem))
    module = jax.export.export(step, platforms=["cuda", "tpu"])(jax.random.key(0), problem).mlir_module()
    assert "callback" not in module
    products = [line for line in module.splitlines() if "stablehlo.dot_general" in line]
    assert all("HIGHEST" in line for line in products)  # or they would round


def test_other_words_and_grammars_of_like_size_are_not_traced_again(language):
    traced = []

    @jax.jit
    def step(problem):
        traced.append(jax.eval_shape(adaptor.sweep, jax.random.key(0), adaptor.init(problem), problem))
        return adaptor.init(problem).tables.size.sum()

    for count, name in enumerate(SHIPPED, 300):
        assert step(adaptor.prepare(list(language)[:count], adaptor.load_grammar(name))) == count
    assert len(traced) == 1


def test_roles_follow_the_morphs(sweep, language):
    words = list(language)
    problem = adaptor.prepare(words, adaptor.load_grammar("PrStSu2a+SM"), block=8)
    state, _ = sweep(jax.random.key(0), adaptor.init(problem), problem)
    for slot in range(len(words)):
        roles = (readout.letter_tags(state, np.array([slot])) >> 1)[1:-1].tolist()
        assert roles == sorted(roles)
        assert 2 in roles
