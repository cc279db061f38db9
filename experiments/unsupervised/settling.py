"""Whether the scores have settled after 100 sweeps: one run of PrStSu+SM, extended step by step.

python -m experiments.unsupervised.settling
"""

import tempfile
from pathlib import Path

import morph
from experiments import figures
from experiments.unsupervised import runs
from experiments.unsupervised.languages import language

SWEEPS = (10, 25, 50, 100, 200, 300)


def main(results: Path) -> None:
    georgian, rows = language("georgian"), []
    with tempfile.TemporaryDirectory() as workdir:
        for sweeps in SWEEPS:
            config = morph.InduceConfig(grammar="PrStSu+SM", sweeps=sweeps)
            model = morph.induce(georgian.words, config, workdir=workdir)
            row: figures.Row = {"sweeps": sweeps, "log_probability": round(model.scores["log_probability"])}
            rows.append(row | runs.scores(georgian, morph.segment(model, georgian.gold_words)))
    figures.write_csv(results / "unsupervised_settling.csv", rows)


if __name__ == "__main__":
    main(figures.parser(__doc__).parse_args().results)
