"""Brings what format 1 stored to format 2, in memory. Nothing else knows that it existed.

Its model was a checkpoint in model/N/, whose records were lists without names. Other checkpoints are as now.
"""

import dataclasses
import functools
import itertools
import shutil
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from morph.checkpointer import Tree
from morph.data.words import WordDefinition
from morph.store import checkpoints, model_file

_AUTOMATON = (
    "between target rules own_rules opens tags cuts joins around hides_cuts parent pseudo_count discount "
    "concentration toll"
)


def upgrade_run(run: Tree) -> Tree:
    """The contents of a run.json as format 2 has them, if they are of format 1."""
    if run["format"] != 1:
        return run
    verb = {"TrainConfig": "train", "InduceConfig": "induce"}[run["kind"]]
    return run | {"format": 2, "verb": verb, "settings": _settings(verb, run["settings"])}


def has_model(workdir: Path) -> bool:
    """Whether `workdir` holds a finished model of format 1."""
    return bool(checkpoints.numbered(workdir / "model"))


def remove_leftovers(workdir: Path) -> None:
    """Removes from `workdir` any such model, which a later one has replaced, and what killed writers left."""
    for partial in [*workdir.glob("checkpoints/*/[0-9]*.partial"), *workdir.glob("model/[0-9]*.partial")]:
        shutil.rmtree(partial)
    if has_model(workdir):
        shutil.rmtree(workdir / "model")


def read_model(workdir: Path) -> Tree:
    """The model in `workdir`, as a `schema.ModelFile`."""
    old = checkpoints.read(checkpoints.numbered(workdir / "model")[-1])
    verb = "train" if old["supervised"] else "induce"
    morphemes = model_file.morpheme_table(old["morphemes"])
    return {
        "verb": verb,
        "settings": _settings(verb, old["config"]),
        "data_hash": old["data_hash"],
        "orthography": old["orthography"]
        | {"casefolded": False, "words": _words(old, morphemes["examples"])},
        "morphemes": morphemes,
        "scores": old["scores"],
        "selected": old.get("selected", {}),
        "probes": [],
        "context": None,
        "segmenter": (_supervised if old["supervised"] else _adaptor)(old["segmenter"]),
    }


@functools.cache
def _constants() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _settings(verb: str, old: Tree) -> Tree:
    if verb == "train":
        unused = _constants()["unused"][old["model"]] + ["epochs"] * bool(old["updates"])
        implied = {"folds": 4, "encoder": "gru"} if old["model"] == "tagger" else {}
        return old | dict.fromkeys([*unused, "folds", "encoder", "ngram_rows", "keep_words"]) | implied
    unused = ["classifier", "selector_table", "selector_table_encoding"]
    unused += ["cascade_from", "cascade_sweeps", "cascade_affixes"] * (old["setting"] != "cascaded")
    if old["grammar"] == "auto":
        unused = [] if old["selector_table"] else ["selector_table_encoding"]
    return old | dict.fromkeys(unused)


def _words(old: Tree, examples: list[list[str]]) -> Tree:
    """What a word is, by as many of the training words as the model kept."""
    kept = old["segmenter"].get("words") or old["segmenter"]["memory"][0]
    definition = WordDefinition.of_words({*kept, *itertools.chain(*examples)})
    return dataclasses.asdict(definition) | {"exceptions": list(definition.exceptions)}


def _named(names: str, values: list[Any]) -> Tree:
    return dict(zip(names.split(), values, strict=False))


def _supervised(old: Tree) -> Tree:
    proposer = old["proposer"]
    upgrade = _tagger if "reranker" in proposer else _ced if "ngrams" in proposer else _smt
    return {
        "proposer": upgrade(proposer),
        "weights": old["weights"],
        "calibration": _named("sharpness none none_by_log_prob none_by_entropy", [*old["calibration"], 0.0]),
        "seen": _named("counts model_weight", old["memory"]),
        "roles": _named("follows spells of_word", old["roles"]),
        "marks": {"counts": {}, "of_word": {}},
        "screen": None,
    }


def _tagger(old: Tree) -> Tree:
    features = _constants()["reranker"]
    measures, hashed = np.split(old["reranker"], [len(features["measures"])])
    slots = np.flatnonzero(hashed).astype(np.int32)
    return {name: old[name] for name in ("script", "labels", "members", "analyses")} | {
        "word_list": {"words": old["words"], "ranks": old["standings"]},
        "induced": None,
        "reranker": _named(
            "groups measure_weights slots slot_weights", [{"all": features}, measures, slots, hashed[slots]]
        ),
    }


def _ced(old: Tree) -> Tree:
    return old | {"ngrams": _named("order vocabulary parent token log_prob log_backoff", old["ngrams"])}


def _smt(old: Tree) -> Tree:
    options, tokens, [phrases], scores, ([ngrams], *lm) = old["tables"]
    names = "options tokens phrase_edges phrase_scores lm_edges lm_log_prob lm_log_backoff lm_start"
    tables = _named(names, [options, tokens, phrases, scores, ngrams, *lm])
    return {"script": old["script"], "written": old["written"], **tables}


def _adaptor(old: Tree) -> Tree:
    members = [_named("automaton log_edge entry weight first evidence", each) for each in old["members"]]
    for member in members:
        automaton = member["automaton"] = _named(_AUTOMATON, member["automaton"])
        automaton["toll"] = np.zeros_like(automaton["pseudo_count"]) + automaton.get("toll", 0)
    later: Tree = {"tailored": None, "sharpness": 1.0, "examples": 0, "questions": [], "tailored_to": ""}
    return {"surprisal": None} | later | old | {"trie": _named("keys radix", old["trie"]), "members": members}
