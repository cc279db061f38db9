"""Every grammar and setting on Georgian, beside the outputs of py-cfg that MorphAGram publishes.

Then Standard PrStSu+SM, for 50 sweeps, in each language.

python -m experiments.unsupervised.accuracy --sweeps=100 --cascade_sweeps=50
"""

import re

from experiments import figures
from experiments.unsupervised import runs
from experiments.unsupervised.languages import LANGUAGES, language
from morph.adaptor.grammar.rule_files import SHIPPED
from morph.adaptor.inference import selector

# MorphAGram's run with elk.txt starts each seed with "1 1", which leaves the affixes unadapted.
UNADAPTED = "PrStSu+SM, affixes unadapted"
# Boundary F after 500 sweeps, by grammar, setting and affix list.
PY_CFG = {
    ("PrStSu+SM", "standard", ""): 0.751,
    ("PrStSu+SM", "cascaded", ""): 0.773,
    ("PrStSu+SM", "scholar", "lk.txt"): 0.750,
    ("PrStSu+SM", "scholar", "elk.txt"): None,
    (UNADAPTED, "scholar", "elk.txt"): 0.835,
    ("PrStSu2a+SM", "standard", ""): 0.736,
    ("PrStSu2a+SM", "cascaded", ""): 0.716,
    ("Morph+SM", "standard", ""): 0.652,
    ("Simple", "standard", ""): 0.687,
    ("Simple+SM", "standard", ""): 0.704,
    ("PrStSu", "standard", ""): 0.682,
    ("PrStSu+Co+SM", "standard", ""): 0.627,
    ("PrStSu2b+SM", "standard", ""): 0.698,
    ("PrStSu2b+Co+SM", "standard", ""): 0.226,
}


def georgian(grid: runs.Grid) -> None:
    gold, words = language("georgian"), grid.words("georgian")
    rules = re.sub(r"(?m)^(?=(Prefix|Suffix)Morph -->)", "1 1 ", SHIPPED["PrStSu+SM"].read_text("utf-8"))
    files = {UNADAPTED: grid.file("unadapted.txt", rules.splitlines())}
    cells = {
        (grammar, setting, affixes): {**words, **grid.named(files.get(grammar, grammar), setting)}
        | {"affixes": affixes and f"morphagram:georgian/{affixes}"}
        for grammar, setting, affixes in PY_CFG
    }
    rows: list[figures.Row] = [
        dict(zip(("grammar", "setting", "affixes"), system, strict=True))
        | {"sweeps": cells[system]["sweeps"], "cascade_sweeps": cells[system].get("cascade_sweeps")}
        | runs.scores(gold, runs.predictions(workdir, gold))
        | {"py_cfg_boundary_f": PY_CFG[system]}
        for system, workdir in grid.run(cells).items()
    ]
    rows += [{"grammar": name} | runs.scores(gold, found) for name, found in runs.controls(gold).items()]
    grid.write("unsupervised_georgian", rows)


def others(grid: runs.Grid) -> None:
    """These are the selector's probes too."""
    names, probe = grid.flags.languages, {"grammar": selector.PROBE, "sweeps": selector.SWEEPS}
    rows: list[figures.Row] = [
        {"language": name, **probe, **runs.scores(language(name), runs.predictions(workdir, language(name)))}
        for name, workdir in grid.run({name: {**grid.words(name), **probe} for name in names}).items()
    ]
    grid.write("unsupervised_languages", rows)


if __name__ == "__main__":
    grid = runs.Grid(*runs.parser(__doc__, LANGUAGES).parse_known_args())
    georgian(grid)
    others(grid)
