import functools
import logging
import os
import shutil
import subprocess
import sys
from importlib import metadata

import pytest
import submitit  # noqa: F401  Its import closes logging handlers; later, absl's would hold pytest's stream.
from hypothesis import settings

import morph
from morph import cli, methods, ready
from morph.data.sample import generated_sample

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# Tests compile much and run little.
os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
if metadata.version("jaxlib").startswith("0.10."):  # later versions refuse this flag
    os.environ["XLA_FLAGS"] += " --xla_cpu_use_fusion_emitters=false"

TINY = {"ensemble": 2, "epochs": 12, "embedding": 12, "hidden": 16, "batch": 8, "beam": 4}
QUICK = {"optimizer": "adamw", "learning_rate": 0.02}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, worker_id):
    """Keeps compiled programs and downloads out of the user's own cache, and shares them among tests."""
    import jax

    base = tmp_path_factory.getbasetemp()
    cache = (base if worker_id == "master" else base.parent) / "cache"
    jax.config.update("jax_compilation_cache_dir", str(cache / "morph" / "jax"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        yield


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, and gives the path."""

    def save(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def said(caplog):
    caplog.set_level(logging.INFO, "morph")
    return caplog


@pytest.fixture
def morph_command(capsys):
    """Runs the command in this process, and gives its status, standard output and standard error."""

    def run(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def start_morph():
    """Starts the command in a process of its own."""

    def start(*arguments, **environment):
        command = [sys.executable, "-m", "morph", *map(str, arguments)]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment)

    return start


class Tiny:
    """A small corpus and small models of it. Tests that keep to these sizes share their compilations."""

    def __init__(self, folder):
        words = [analysis for analysis in generated_sample(400) if len(analysis.word) < 12]
        self.folder, self.train, self.test = folder, words[:200], words[200:260]
        for name, part in (("train", self.train), ("test", self.test)):
            (folder / f"{name}.tsv").write_text("".join(f"{a.word}\t{' '.join(a.morphs)}\n" for a in part))
        self.words = [analysis.word for analysis in self.test]
        self.model = functools.cache(self._model)

    def settings(self, model, changes):
        used = methods.find(model).defaults
        return (
            {name: value for name, value in (TINY | QUICK).items() if name in used}
            | changes
            | {"model": model}
        )

    def config(self, model="tagger", **changes):
        return morph.TrainConfig(**self.settings(model, changes))

    def flags(self, model="tagger", **changes):
        given = self.settings(model, changes) | {"data": self.folder / "train.tsv"}
        return [f"--{name}={value}" for name, value in given.items()]

    def _model(self, model):
        return morph.train(self.train, self.config(model), workdir=self.folder / model)

    def workdir(self, model):
        self.model(model)
        return self.folder / model


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("tiny"))


CARD = """
language = "Toy English"
data = ["200 generated words", "a second source"]
credit = "The tests"
licence = "CC0"
faults = ["It knows few stems."]
[accuracy]
"Morpheme F, test words" = 0.9125
"Accuracy by token" = 0.75
"""


@pytest.fixture
def ready_folder(tiny, tmp_path, monkeypatch):
    """Makes a tiny model the only ready one, as "en"."""
    folder = tmp_path / "ready"
    folder.mkdir()
    shutil.copy(tiny.workdir("tagger") / "model.safetensors", folder / "en.safetensors")
    (folder / "en.toml").write_text(CARD)
    monkeypatch.setattr(ready, "FOLDER", folder)
    return folder
