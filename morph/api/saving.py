"""Between a model and its file or workdir."""

import dataclasses
import logging
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from morph import devices, plugins, store
from morph.api import probes
from morph.checkpointer import Checkpointer
from morph.config.fields import describe
from morph.config.induce import InduceConfig
from morph.config.train import TrainConfig
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Config, Model, Morpheme
from morph.store import model_file, runs, schema
from morph.store.validation import SchemaError

if TYPE_CHECKING:
    from morph.context.choosing import Context

_CONFIGS = {"train": TrainConfig, "induce": InduceConfig}

log = logging.getLogger(__name__)


def save(model: Model, path: str | Path) -> None:
    """Saves a model. It never replaces another.

    Args:
        model: What `train`, `induce`, `load` or `with_params` gave.
        path: A new file, if the name ends in .safetensors; otherwise a new or empty folder.
    """
    probes.check(model)  # or new probes would vouch for a model that has changed
    path, stored = Path(path), _to_stored(model)
    if devices.host_index():  # every host computes the probes, and the first writes
        return
    if path.is_file() or store.is_finished(path):
        held = "already exists" if path.is_file() else "already holds a model"
        raise UserError(f"{path} {held}; choose a new name.")
    if path.suffix.lower() == model_file.SUFFIX:
        path.parent.mkdir(parents=True, exist_ok=True)
        model_file.write(path, stored, overwrite=False)
        return
    with store.open_workdir(path, model.config, model.data_hash) as checkpointer:
        checkpointer.save_model(stored)


def load(path: str | Path, *, trust: Iterable[str] = ()) -> Model:
    """Opens a saved model. No code is run but morph's own, and that of the modules in `trust`.

    Args:
        path: A model file, or the folder of a finished run.
        trust: Modules that the model may import for its method or its scorers, such as ["mine"].

    Returns:
        The model. Its first use checks that it still computes what it did when it was saved.
    """
    trusted = [trust] if isinstance(trust, str) else list(trust)
    return _from_stored(store.read_model(Path(path)), Path(path), trusted)


def fit(
    config: Config,
    data_hash: str,
    workdir: str | Path | None,
    learn: Callable[[Checkpointer], Model],
    texts_hash: str = "",
) -> Model:
    """Returns what `learn` gives, for `config` on the data with `data_hash`.

    Given a `workdir`, the run resumes there and its model is saved there, unless it is there already. If
    only the sentences and glosses (`texts_hash`) have changed, it goes on from its finished networks.
    """
    if workdir is None:
        return learn(Checkpointer())
    model = _finished(Path(workdir), config, data_hash)
    if model and (model.context.data_hash if model.context else "") == texts_hash:
        log.info("%s: this run is already finished.", workdir)
        return model
    with store.open_workdir(Path(workdir), config, data_hash) as checkpointer:
        model = learn(checkpointer)
        checkpointer.save_model(_to_stored(model))
        return model


def _finished(workdir: Path, config: Config, data_hash: str) -> Model | None:
    """The model of this very run, and not of a shorter one that it extends."""
    if not store.is_finished(workdir):
        return None
    runs.check_same_run(workdir, config, data_hash)
    try:
        stored = store.read_model(workdir)
    except store.DamagedError:
        log.warning("%s: the model is damaged. Rebuilding it.", workdir)
        return None
    settings = (_without_folders(each, config) for each in (stored["settings"], dataclasses.asdict(config)))
    if runs.differences(*settings) or stored["data_hash"] != data_hash:
        return None
    return _from_stored(stored, workdir, plugins.modules_named(vars(config)))


def _without_folders(settings: Mapping[str, Any], config: Config) -> dict[str, Any]:
    """`settings` with each path cut down to its file's name, since a model is given to others."""
    paths = [name for name, about in describe(config).items() if about.path and settings.get(name)]
    folders = {name: os.path.split(settings[name]) for name in paths}
    return {**settings, **{name: f"file:{file}" for name, (folder, file) in folders.items() if folder}}


def _to_stored(model: Model) -> schema.ModelFile:
    morphs, roles, types, examples = ([row[column] for row in model.morphemes] for column in range(4))
    stored: Any = {
        "verb": model.config.method.verb,
        "settings": _without_folders(dataclasses.asdict(model.config), model.config),
        "data_hash": model.data_hash,
        "orthography": dataclasses.asdict(model.orthography),
        "morphemes": {"morphs": morphs, "roles": roles, "types": np.array(types, int), "examples": examples},
        "scores": {name: x if isinstance(x, int) else float(x) for name, x in model.scores.items()},
        "selected": _without_folders(model.selected, model.config),
        "probes": probes.record(model),
        "segmenter": model.segmenter.state(),
        "context": model.context and model.context.state(),
    }
    return stored


def _from_stored(stored: schema.ModelFile, path: Path, trust: Collection[str]) -> Model:
    config = _config(stored, path, trust)
    try:
        segmenter = config.method.restore(stored["segmenter"], config)
    except UserError:
        raise
    except SchemaError as error:
        raise store.DamagedError(f"{path} is damaged: {error}.") from error
    except Exception as error:  # whatever an edited method raises on the old state
        raise probes.changed(config, error) from error
    table = stored["morphemes"]
    morphemes = list(
        map(Morpheme, table["morphs"], table["roles"], table["types"].tolist(), table["examples"])
    )
    orthography = Orthography.from_json(stored["orthography"])
    model = Model(
        config,
        stored["data_hash"],
        orthography,
        segmenter,
        morphemes,
        stored["scores"],
        stored["selected"],
        _context(stored),
    )
    model.unchecked.extend(stored["probes"])
    return model


def _context(stored: schema.ModelFile) -> "Context | None":
    if not stored["context"]:
        return None
    from morph.context.choosing import Context

    return Context.from_state(stored["context"])


def _config(stored: schema.ModelFile, path: Path, trust: Collection[str]) -> Config:
    """Making a config imports its method, so this is where trust is asked for."""
    try:
        if untrusted := [name for name in plugins.modules_named(stored["settings"]) if name not in trust]:
            flags = " ".join(f"--trust={name}" for name in untrusted)
            raise UserError(
                f"{path} needs the code in {', '.join(untrusted)}, and importing that would run it; "
                f"if you trust it, give {flags}, or in Python trust={untrusted}."
            )
        return _CONFIGS[stored["verb"]](**stored["settings"])
    except (TypeError, AttributeError) as error:
        raise UserError(f"{path} has settings that this code does not know ({error}).") from error
