"""Learns the prior of the default induction from every set's gold, and writes its weights into the package.

python -m experiments.unsupervised.prior

Gold standards disagree on how finely to cut, and a network that follows them alone does worse than the
grammars on some languages that it has not seen. So each target is partly the grammars' own opinion.
Most of the languages have few prefixes, so each set is also learned from as if it were spelled backwards.
"""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from experiments.unsupervised import samples, sets
from morph.adaptor.tailoring.describing import DescribedList
from morph.adaptor.tailoring.features import stacked
from morph.adaptor.tailoring.prior import SHIPPED, Network, Prior
from morph.adaptor.tailoring.regression import most_probable
from morph.adaptor.tailoring.tailor import cuts_of

UNITS, STEPS, BATCH, RATE, DECAY = 24, 2000, 256, 0.01, 1e-3
GRAMMARS_SHARE, WITH_COUNTS, ON_SHORT_LISTS = 0.4, 0.3, 0.8  # of a target; the grammars know no counts
SET_WEIGHTS = (
    dict.fromkeys(sets.RANDOM + sets.COMMON, 1.0)
    | dict.fromkeys(sets.SHORT, 0.2)
    | dict.fromkeys(sets.TOP, 1.5)
)
MIRRORED = 0.3  # the weight of each set's mirror image
DEPARTURE = 0.18  # the deviation of the normal prior on each weight of a set's own fit
_WORDS, _FITTED_PLACES = 3000, 5000  # of a set, at most
_PAIRS = {"beginning": "ending", "previous": "next", "before": "after", "prefixes": "suffixes"}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}


class Labelled(NamedTuple):
    language: str
    names: list[str]
    features: Float[np.ndarray, "names places"]
    gold: Float[np.ndarray, "places"]  # the share of the word's analyses that cut there
    target: Float[np.ndarray, "places"]
    weight: Float[np.ndarray, "places"]


def labelled(name: str, workdir: Path) -> Labelled:
    """The places of the gold words of the set `name`: all its commonest, and then some of the others."""
    own, described = samples.plain(name), DescribedList(samples.sampled(name, workdir))
    gold = [a for a in own.gold if a.word in described.index]
    is_common = {a.word: own.tokens[a.word] > 1 and described.index[a.word] < sets.COMMONEST for a in gold}
    np.random.default_rng(0).shuffle(gold)  # type: ignore[arg-type]
    gold = sorted(gold, key=lambda a: not is_common[a.word])[:_WORDS]
    indices = np.array([described.index[a.word] for a in gold])
    places, features, _ = described.listed(indices)
    cuts = [np.mean([cuts_of([each]) for each in (a.morphs, *a.alternatives)], 0) for a in gold]
    positions = places.position - places.start + described.sampled.text.start[indices][places.word]
    grammars, truth = samples.discounted(described)[positions], np.concatenate(cuts).astype(np.float32)
    share = WITH_COUNTS if features["list has_counts"] else GRAMMARS_SHARE
    share = ON_SHORT_LISTS if name in sets.SHORT + sets.TOP else share
    # Boundary F is a mean over words, so a cut counts less in a word that has many.
    tokens = np.array([own.tokens[a.word] if is_common[a.word] else 1 for a in gold])
    weight = np.sqrt(tokens / np.maximum([each.sum() for each in cuts], 1))[places.word]
    weight *= SET_WEIGHTS.get(name, 0.5) / weight.sum()
    rows = stacked(features, list(features), len(truth))
    return Labelled(name.split()[0], list(features), rows, truth, truth + share * (grammars - truth), weight)


def learn(data: Sequence[Labelled]) -> Prior:
    """The prior that the sets in `data` give."""
    features, target, weight = (
        np.concatenate([getattr(each, field) for each in (*data, *map(_mirrored, data))], -1)
        for field in ("features", "target", "weight")
    )
    drawn = np.random.default_rng(0).choice(len(target), STEPS * BATCH, p=weight / weight.sum())
    centre, scale = features[:, drawn[::8]].mean(1), features[:, drawn[::8]].std(1) + 1e-3
    bare = Network(
        data[0].names, centre, scale, np.zeros((0, len(centre) + 1), np.float32), np.zeros(len(centre) + 1)
    )
    inputs = bare.terms(features).T[drawn]
    hidden, output = _trained(inputs.reshape(STEPS, BATCH, -1), target[drawn].reshape(STEPS, BATCH))
    network = bare._replace(hidden=np.asarray(hidden), output=np.asarray(output))
    return Prior(network, np.stack([_departure(network, each) for each in data]))


def _mirrored(data: Labelled) -> Labelled:
    def opposite(name: str) -> str:
        words = [_OPPOSITES.get(word, word) for word in name.split()]
        return " ".join([words[0], words[2], words[1], words[3]] if words[0] == "window" else words)

    rows = [data.names.index(opposite(name)) for name in data.names]
    return data._replace(features=data.features[rows], weight=MIRRORED * data.weight)


@jax.jit
def _trained(inputs: Float[Array, "steps batch inputs"], targets: Float[Array, "steps batch"]) -> list[Array]:
    optimizer, width = optax.adam(optax.linear_schedule(RATE, 0, STEPS), b2=0.99), inputs.shape[-1]

    def loss(weights: list[Array], batch: Array, target: Array) -> Array:
        hidden, output = weights
        log_odds = jnp.hstack([batch, jax.nn.relu(batch @ hidden.T)]) @ output
        size = jnp.sum(hidden[:, 1:] ** 2) + jnp.sum(output[1:] ** 2)
        return optax.sigmoid_binary_cross_entropy(log_odds, target).mean() + DECAY / 2 * size

    def step(state: tuple, batch: tuple[Array, Array]) -> tuple[tuple, None]:
        weights, moments = state
        updates, moments = optimizer.update(jax.grad(loss)(weights, *batch), moments)
        return (optax.apply_updates(weights, updates), moments), None

    first, second = jax.random.split(jax.random.key(0))
    output = jnp.append(jnp.zeros(width), 0.1 * jax.random.normal(second, (UNITS,)))
    weights = [jax.random.normal(first, (UNITS, width)) / 2 / width**0.5, output]
    return jax.lax.scan(step, (weights, optimizer.init(weights)), (inputs, targets))[0][0]


def _departure(network: Network, data: Labelled) -> Float[np.ndarray, "terms"]:
    some = slice(None, None, -(-len(data.gold) // _FITTED_PLACES))
    terms = network.terms(data.features[:, some]).T
    log_odds = terms @ network.output
    # What is constant in a set, such as the size of its list, is left to the bias.
    spread = np.append(1, DEPARTURE * (terms[:, 1:].std(0) > 1e-3)).astype(np.float32)
    weights, [slope] = most_probable([terms * spread, log_odds[:, None]], log_odds, data.gold[some])
    return spread * weights + slope * network.output


@functools.cache
def _all_labelled(workdir: Path) -> list[Labelled]:
    return [labelled(name, workdir) for name in sets.FITTED]


@functools.cache
def without(language: str, workdir: Path) -> Prior:
    """The prior that has seen no set of `language`."""
    return learn([each for each in _all_labelled(workdir) if each.language != language])


def as_toml(prior: Prior) -> str:
    """As `prior.shipped` reads it."""
    lines = ["# Written by python -m experiments.unsupervised.prior; tailoring/prior.py says what it holds."]
    for name, value in (prior.network._asdict() | {"departures": prior.departures}).items():
        rows = value if name == "features" else np.round(value.astype(float), 4).tolist()
        lines += (
            [f"{name} = [", *(f"  {json.dumps(row)}," for row in rows), "]"]
            if np.ndim(rows) > 1
            else [f"{name} = {json.dumps(rows)}"]
        )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    SHIPPED.write_text(as_toml(without("", samples.parser(__doc__).parse_args().workdir)), "utf-8")
