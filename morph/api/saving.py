"""Between a model and its file or workdir."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morph import devices, locks, plugins, ready, store
from morph.api import probes
from morph.api.contract import is_users_own
from morph.atomic import remove_partials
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
        path: A model file, the folder of a finished run, or a name such as "en", which "morph models" lists.
            A path that exists wins over a name.
        trust: Modules that the model may import for its method or its scorers, such as ["mine"].

    Returns:
        The model. Its first use checks that it still computes what it did when it was saved.
    """
    trusted = [trust] if isinstance(trust, str) else list(trust)
    file, word_list = ready.locate(path)
    if word_list:
        log.warning(
            'The model "%s" is unsupervised: it is induced from %s, with no analyses.', path, word_list
        )
        return _cached(file) or _induce_into(file, word_list)
    if path in ready.names() and file.is_dir() and not (file / "run.json").exists():
        raise UserError(
            f"the folder {path} holds no model, but hides the ready one of that name; "
            f"rename it, or give {ready.named(str(path)).path}."
        )
    return _from_stored(store.read_model(file), file, trusted)


def _cached(file: Path) -> Model | None:
    with contextlib.suppress(FileNotFoundError, store.DamagedError):
        return _from_stored(model_file.read(file), file, ())
    return None


def _induce_into(file: Path, word_list: str) -> Model:
    """Of several processes, one induces the model, and the others wait for it."""
    from morph.api.inducing import induce
    from morph.formats.reading import read

    log.warning("This first use takes a minute or two. The model is then kept in %s.", file)
    file.parent.mkdir(parents=True, exist_ok=True)
    with locks.acquire(file.with_suffix(".lock"), wait=True):
        if model := _cached(file):
            return model
        remove_partials(file.parent, file.name)
        model = induce(read(word_list))
        model_file.write(file, _to_stored(model), overwrite=True)
        return model


def fit(
    config: Config,
    data_hash: str,
    workdir: str | Path | None,
    learn: Callable[[Checkpointer], Model],
    texts_hash: str = "",
    *,
    borrows: bool = False,
    needs_refit: Callable[[Model], bool] = lambda model: False,
) -> Model:
    """Returns what `learn` gives, for `config` on the data with `data_hash`.

    Given a `workdir`, the run resumes there and its model is saved there, unless it is there already. If
    only the sentences and glosses (`texts_hash`) have changed, it goes on from its finished networks,
    or from those that it `borrows`. It goes on from its checkpoints too if its model `needs_refit`.
    A model that is there is never replaced by one trained afresh.
    """
    if workdir is None:
        return learn(Checkpointer())
    if model := _finished(Path(workdir), config, data_hash):
        is_extended = _is_extended(model, config, data_hash) or needs_refit(model)
        if not is_extended and (model.context.data_hash if model.context else "") == texts_hash:
            log.info("%s: this run is already finished.", workdir)
            return model
        needs_checkpoints = is_extended or ("network_from" in config.method.inputs and not borrows)
        if needs_checkpoints and not store.can_lend(Path(workdir)):
            raise UserError(
                f"{workdir} holds a model but no checkpoints to go on from, and training afresh would "
                "replace it; choose another --workdir."
            )
    with store.open_workdir(Path(workdir), config, data_hash) as checkpointer:
        model = learn(checkpointer)
        checkpointer.save_model(_to_stored(model))
        return model


def _finished(workdir: Path, config: Config, data_hash: str) -> Model | None:
    """The model of this run, or of a shorter one that it extends. It is refused if the code has changed."""
    if not store.is_finished(workdir):
        return None
    runs.check_same_run(workdir, config, data_hash)
    try:
        stored = store.read_model(workdir)
    except store.DamagedError:
        log.warning("%s: the model is damaged. Rebuilding it.", workdir)
        return None
    model = _from_stored(stored, workdir, plugins.modules_named(vars(config)))
    probes.check(model)
    return model


def _is_extended(model: Model, config: Config, data_hash: str) -> bool:
    old, new = (_without_folders(dataclasses.asdict(each), each) for each in (model.config, config))
    return old != new or model.data_hash != data_hash


def _without_folders(settings: Mapping[str, Any], config: Config) -> dict[str, Any]:
    """`settings` with each path cut down to its file's name, since a model is given to others."""
    paths = [name for name, about in describe(config).items() if about.path and settings.get(name)]
    folders = {name: os.path.split(settings[name]) for name in paths}
    return {**settings, **{name: f"file:{file}" for name, (folder, file) in folders.items() if folder}}


def _to_stored(model: Model) -> schema.ModelFile:
    stored: Any = {
        "verb": model.config.method.verb,
        "settings": _without_folders(dataclasses.asdict(model.config), model.config),
        "data_hash": model.data_hash,
        "orthography": dataclasses.asdict(model.orthography),
        "morphemes": model_file.morpheme_table(model.morphemes),
        "scores": {name: x if type(x) is int else float(x) for name, x in model.scores.items()},
        "selected": _without_folders(model.selected, model.config),
        "probes": probes.record(model),
        "segmenter": model.segmenter.state(),
        "context": model.context and model.context.state(),
    }
    if is_users_own(model):
        _check_loads(stored, model.config)
    return stored


def _check_loads(stored: schema.ModelFile, config: Config) -> None:
    """A method's author should hear of a fault now, and not from whoever is given the model."""
    try:
        probes.check(_from_stored(model_file.as_read(stored), Path(), plugins.modules_named(vars(config))))
    except (UserError, SchemaError) as error:
        name, cause = vars(config)["model"], plugins.cause(error.__cause__ or error)
        raise UserError(
            f"--model={name} could never be loaded ({cause}); "
            "restore must need nothing but the state, and give a segmenter that analyses alike."
        ) from error


def _from_stored(stored: schema.ModelFile, path: Path, trust: Collection[str]) -> Model:
    config = _config(stored, path, trust)
    try:
        segmenter = config.method.restore(stored["segmenter"], config)
    except UserError:
        raise
    except SchemaError as error:
        raise store.DamagedError(f"{path} is damaged: {error}.") from error
    except Exception as error:  # whatever an edited method raises on the old state
        raise plugins.changed("this model", config, error) from error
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
