import random
from types import SimpleNamespace

import pytest

import morph

NOUNS = {"kala": "fish", "tomi": "dog", "pesu": "bird", "rino": "tree", "dagu": "stone", "befa": "child"}
VERBS = {"mur": "see", "sol": "eat", "gan": "find", "tik": "take", "lop": "want"}


def sentence(rng):
    """Words as (morphs, glosses), and a translation.

    The word before tells how "molan" divides, and only the translation tells what "banku" means.
    """
    noun, verb, bank = rng.choice(list(NOUNS)), rng.choice(list(VERBS)), rng.choice(["shore", "bench"])
    plural, past = rng.random() < 0.5, rng.random() < 0.5
    words = [
        (noun + "-ri" * plural, NOUNS[noun] + "-PL" * plural),
        (verb + "-et" * past, VERBS[verb] + "-PST" * past),
        *rng.choice([[("ya", "the"), ("mola-n", "house-LOC")], [("ke", "NEG"), ("mol-an", "sleep-INF")]]),
        ("banku", bank),
    ]
    return words, f"The {NOUNS[noun]} {VERBS[verb]} by the {bank}."


def written(sentences, tiers="mg"):
    records = []
    for words, translation in sentences:
        morphs, glosses = (" ".join(each) for each in zip(*words, strict=True))
        lines = {"t": morphs.replace("-", "").capitalize() + " .", "m": f"{morphs} .", "g": f"{glosses} ."}
        kept = [f"\\{name} {line}" for name, line in lines.items() if name in "t" + tiers]
        records.append("\n".join([*kept, *["\\g"] * ("g" not in tiers), f"\\l {translation}\n"]))
    return "\n".join(records)


@pytest.fixture(scope="session")
def story(tiny, tmp_path_factory):
    """A model of a made-up language, with new sentences of it: glossed, segmented, and bare."""
    folder, rng = tmp_path_factory.mktemp("story"), random.Random(0)
    train, test = ([sentence(rng) for _ in range(size)] for size in (160, 20))
    files = {"train": (train, "mg"), "gold": (test, "mg"), "segmented": (test, "m"), "bare": (test, "")}
    for name, parts in files.items():
        (folder / f"{name}.txt").write_text(written(*parts), "utf-8")
    model = morph.train(morph.read(folder / "train.txt"), tiny.config(), workdir=folder / "run")
    paths = {name: folder / f"{name}.txt" for name in files}
    return SimpleNamespace(model=model, workdir=folder / "run", flag=f"--workdir={folder / 'run'}", **paths)
