"""What the size of the sampler's block does to the posterior and to boundary F, on Georgian.

python -m experiments.unsupervised.blocks
"""

from pathlib import Path
from statistics import fmean, stdev

import morph
from experiments import figures
from experiments.unsupervised.languages import language

SWEEPS = 50


def measure(words: list[str], gold: list[morph.Analysis], block: int, seeds: int) -> figures.Row:
    configs = (
        morph.InduceConfig(grammar="PrStSu+SM", sweeps=SWEEPS, block=block, seed=seed)
        for seed in range(seeds)
    )
    f, morphs, log_probability = [], [], []
    for model in (morph.induce(words, config) for config in configs):
        found = morph.segment(model, [analysis.word for analysis in gold])
        f.append(morph.evaluate(gold, found, metrics="boundary")["boundary"]["f"])
        morphs.append(fmean(1 + sum(analysis.boundaries) for analysis in found))
        log_probability.append(model.scores["log_probability"] / len(words))
    return {"words": len(words), "block": block, "sweeps": SWEEPS, "seeds": seeds} | {
        "boundary_f": fmean(f),
        "boundary_f_sd": stdev(f) if seeds > 1 else None,
        "expected_morphs": fmean(morphs),
        "log_probability_per_word": fmean(log_probability),
    }


def main(results: Path) -> None:
    georgian = language("georgian")
    few = georgian.surface[::2]
    rows = [measure([analysis.word for analysis in few], few, block, 3) for block in (1, 8, 512)]
    rows += [measure(georgian.words, georgian.surface, block, 1) for block in (128, 512, 4096)]
    figures.write_csv(results / "unsupervised_blocks.csv", rows)


if __name__ == "__main__":
    main(figures.parser(__doc__).parse_args().results)
