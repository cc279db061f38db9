"""Table 1 of Ruzsics and Samardžić (2017): cED+LM, cED and cSMT on three languages and five splits.

python -m experiments.paper2017_table1
python -m experiments.paper2017_table1 --languages=indonesian --splits=0,1 --systems=cED+LM,cED
"""

from experiments import paper2017

if __name__ == "__main__":
    parser = paper2017.parser(__doc__, "language", "split", "system")
    paper2017.run("table1", paper2017.HERE / "paper2017_table1.toml", *parser.parse_known_args())
