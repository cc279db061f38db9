import os
import socket
import subprocess
import sys

import jax
import numpy as np
import pytest

import morph
from morph.data.batches import padded
from morph.supervised import epoch, loop
from morph.supervised.ced import fusion
from morph.supervised.layers import Extent
from morph.supervised.smt import decoder
from morph.supervised.tagger import network, packed

TOLERANCE = 1e-3  # in a confidence


def assert_like_one_device(workdir, tiny):
    found, expected = (
        morph.segment(model, tiny.words) for model in (morph.load(workdir), tiny.model("tagger"))
    )
    assert [a.morphs for a in found] == [a.morphs for a in expected]
    assert [a.confidence for a in found] == pytest.approx([a.confidence for a in expected], abs=TOLERANCE)


def test_two_hosts_of_two_devices_train_the_model_that_one_device_does(tiny, tmp_path, start_morph):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    flags = tiny.flags(workdir=tmp_path, coordinator=address, hosts=2)
    hosts = [start_morph("train", *flags, f"--host_index={i}", JAX_NUM_CPU_DEVICES="2") for i in (0, 1)]
    try:
        logs = [host.communicate(timeout=300)[1] for host in hosts]
    finally:
        for host in hosts:
            host.kill()
    assert [host.returncode for host in hosts] == [0, 0], logs
    assert "4 x cpu on 2 host(s)" in logs[0]
    assert_like_one_device(tmp_path, tiny)


def test_resident_results_feed_the_next_step_without_the_host():
    program = """
import jax, numpy as np
from morph import devices
def scaled(item, factor): return item * factor
items, factor = devices.resident(([np.arange(n) for n in (2, 3, 2, 2)], np.int32(2)))
with jax.transfer_guard("disallow_explicit"):
    for _ in range(3):
        items = devices.spread_resident(scaled, items, factor)
print([item.tolist() for item in items], {len(item.devices()) for item in items})
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"JAX_NUM_CPU_DEVICES": "2"}
    )
    assert printed.strip() == b"[[0, 8], [0, 8, 16], [0, 8], [0, 8]] {2}"


def entry_points(tiny, kind):
    """Each jitted function of a model, with arguments."""
    model, words = tiny.model(kind), padded([[1, 2, 3]], (4, 16))
    proposer, weights = model.segmenter.proposer, model.segmenter.weights.astype(np.float32)
    if kind == "smt":
        return [(decoder.decode, words, proposer.tables, weights, decoder.PhraseSearch(4))]
    if kind == "tagger":
        proposer = proposer.networks
        rows = packed.Rows(words[0], Extent(words[0], words[0]))
        shared = proposer.members, proposer.edits.keeps, network.Search(proposer.network)
        decoding = packed.decode, rows, *shared
    else:
        decoding = (
            fusion.decode,
            words,
            proposer.members,
            proposer.lm,
            weights[1:],
            fusion.FusionSearch(proposer.network),
        )
    plan = loop.prepare(proposer.network, proposer.examples([a[:2] for a in tiny.train]), model.config)
    key, rows, shared = np.zeros(2, np.uint32), np.zeros((3, 8), np.int32), (plan.examples, plan.recipe)
    member = jax.eval_shape(epoch.init, key, plan.recipe)
    return [
        decoding,
        (epoch.init, key, plan.recipe),
        (epoch.train_epoch, (key, member, rows), epoch.Schedule(rows[:, 0], np.int32(3)), *shared),
        (epoch.assess, (member.params, rows), *shared),
    ]


@pytest.mark.parametrize("kind", ["tagger", "ced_lm", "smt"])
def test_every_entry_point_lowers_for_cuda_and_tpu_with_no_callback(tiny, kind):
    for function, *arguments in entry_points(tiny, kind):
        exported = jax.export.export(jax.jit(function), platforms=("cuda", "tpu"))(*arguments)
        assert exported.platforms == ("cuda", "tpu")
        assert "callback" not in str(jax.make_jaxpr(function)(*arguments))


@pytest.mark.parametrize("kind", ["tagger", "ced_lm", "smt"])
def test_new_words_of_like_size_are_not_traced_again(tiny, kind):
    morph.segment(tiny.model(kind), ["walked"])
    with jax.no_tracing():
        assert len(morph.segment(tiny.model(kind), tiny.words)) == len(tiny.words)
