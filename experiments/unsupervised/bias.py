"""What it costs to freeze the counts within a word, as the corpus grows.

python -m experiments.unsupervised.bias

A sampler is run on a random part of the English list. Then the cuts of other words are enumerated twice:
as the model defines them, and with no customer seeing the earlier ones of its own word, as in the sampler.
"""

import random
from pathlib import Path
from statistics import fmean

import jax

from experiments import figures
from experiments.unsupervised.languages import language
from experiments.unsupervised.oracle import Oracle, total_variation
from morph import adaptor
from morph.adaptor.sampler.problem import WordList

BLOCKS = {10: 8, 100: 8, 1000: 8, 50_000: 512}  # by the number of words
LETTERS, PROBES, SWEEPS = 4, 10, 20  # longer words have too many derivations to list


def main(results: Path) -> None:
    grammar, words, rows = adaptor.load_grammar("PrStSu+SM"), list(language("english").words), []
    random.Random(0).shuffle(words)
    sweep = jax.jit(adaptor.sweep)
    spellable = set("".join(words[: min(BLOCKS)]))
    probes = [word for word in words[min(BLOCKS) :] if len(word) == LETTERS and spellable >= set(word)][
        :PROBES
    ]
    for size, block in BLOCKS.items():
        corpus = WordList([word for word in words if word not in probes][:size], [grammar])
        [problem] = corpus.problems([grammar], block)
        state = adaptor.init(problem)
        for key in jax.random.split(jax.random.key(0), SWEEPS):
            state, _ = sweep(key, state, problem)
        exact = Oracle.of(grammar, corpus, state)
        frozen = exact._replace(frozen=True)
        found = [total_variation(exact.joint([word]), frozen.joint([word])) for word in probes]
        rows.append(
            {"words": size, "probes": len(probes)}
            | {"mean_total_variation": f"{fmean(found):.2g}", "worst_total_variation": f"{max(found):.2g}"}
        )
    figures.write_csv(results / "unsupervised_bias.csv", rows)


if __name__ == "__main__":
    main(figures.parser(__doc__).parse_args().results)
