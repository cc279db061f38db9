"""Table 2 of Ruzsics and Samardžić (2017): types against tokens. Tsez stands in for Chintang.

python -m experiments.paper2017_table2
python -m experiments.paper2017_table2 --data=my.train --dev=my.dev --gold=my.test --output=mine.csv
"""

import math
import sys

import morph
from experiments import paper2017


def main() -> int:
    parser = paper2017.parser(__doc__, "table2", "system")
    for name in ("data", "dev", "gold"):
        parser.add_argument(f"--{name}", help="part of a glossed corpus; default: Tsez")
    paper = morph.TrainConfig(model="ced")
    parser.add_argument("--epochs", type=int, default=paper.epochs, help="default: %(default)s")
    flags, others = parser.parse_known_args()
    files = [flags.data, flags.dev, flags.gold]
    if any(files) and not all(files):
        parser.error("give --data, --dev and --gold together.")
    if any(flag.startswith(("--set=epochs", "--set=batch")) for flag in others):
        parser.error("the comparative setting follows --epochs, at the paper's batch; use that, not --set.")
    tsez = [f"glossing2023:ddo-{part}-track2-uncovered" for part in ("train", "dev", "test")]
    data, dev, gold = files if all(files) else tsez
    try:
        updates = flags.epochs * math.ceil(len(morph.read(data)) / paper.batch)
    except (morph.UserError, OSError) as error:
        parser.error(str(error))
    settings = {"data": data, "dev": dev, "gold": gold, "passes": flags.epochs, "token_updates": updates}
    fixed = [f"--set={name}={value}" for name, value in settings.items()]
    return paper2017.run(paper2017.HERE / "paper2017_table2.toml", flags, [*fixed, *others])


if __name__ == "__main__":
    sys.exit(main())
