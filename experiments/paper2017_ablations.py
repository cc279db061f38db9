"""Ablations of cED+LM. After Table 1 they train nothing, since its networks serve.

python -m experiments.paper2017_ablations
python -m experiments.paper2017_ablations --splits=0 --systems="full,no LM,beam 1"
"""

from experiments import paper2017

if __name__ == "__main__":
    parser = paper2017.parser(__doc__, "language", "split", "system")
    paper2017.run(
        "ablations", paper2017.HERE.parent / "launch" / "ablations.toml", *parser.parse_known_args()
    )
