"""Models made of rules, so that a test knows the right analysis without training."""

import pytest

import morph
from morph import Analysis, Model, TrainConfig
from morph.api import saving
from morph.data.orthography import Orthography
from morph.model import inventory

STEMS = ("walk", "talk", "slow", "kind", "happi", "home", "play", "café", "jump", "quick", "dark", "form")
WORDS = [
    prefix + stem + suffix
    for stem in STEMS
    for prefix in ("", "un", "re")
    for suffix in ("", "ed", "ing", "ings", "ly", "ness", "s")
]


class Rules:
    """Strips affixes. Its second analysis is the whole word, and it is less sure of longer words."""

    def __init__(self, canonical, roles):
        self.canonical, self.roles, self.asked = canonical, roles, []

    def analyse(self, words, nbest, beam):
        self.asked.append(list(words))
        return [self.analyses(word)[:nbest] for word in words]

    def analyses(self, word):
        prefixes = [word[:2]] if word[:2] in ("un", "re") and len(word) > 5 else []
        stem, suffixes = word[2 * len(prefixes) :], []
        for suffix in ("ness", "s", "ly", "ing", "ed"):
            if stem.endswith(suffix) and len(stem) > len(suffix) + 2:
                stem, suffixes = stem.removesuffix(suffix), [suffix, *suffixes]
        morphs = (*prefixes, stem.replace("happi", "happy") if self.canonical else stem, *suffixes)
        roles = ("prefix",) * len(prefixes) + ("stem",) + ("suffix",) * len(suffixes)
        best = Analysis(word, morphs, 0.5 + 1 / (len(word) + 1), roles * self.roles, scores={"rules": -1.5})
        return [best, Analysis(word, (word,), 0.01, ("stem",) * self.roles)][: min(len(morphs), 2)]

    def state(self):
        return {}


@pytest.fixture(scope="session")
def make_model():
    def make(canonical=False, roles=True, words=WORDS):
        rules = Rules(canonical, roles)
        morphemes = inventory(rules.analyses(word)[0] for word in words)
        return Model(TrainConfig(), "0" * 64, Orthography.of(words), rules, morphemes, {"dev_accuracy": 0.75})

    return make


@pytest.fixture
def workdir(make_model, tmp_path, monkeypatch):
    """A folder that the command loads a canonical model from. Files that a test names are beside it."""
    monkeypatch.chdir(tmp_path)
    model = make_model(canonical=True)
    morph.save(model, "run")
    monkeypatch.setattr(saving, "_from_stored", lambda *_: model)
    return "--workdir=run"
