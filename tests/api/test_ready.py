import dataclasses
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import morph
from morph import ready
from morph.api import inducing
from morph.data import named


@pytest.fixture
def here(ready_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture
def inductions(here, tiny, monkeypatch):
    """The source of each induction. A model that is at hand stands for its result."""
    sources, model = [], tiny.model("tagger")

    def induce(words):
        sources.append(words.source)
        time.sleep(0.1)  # for another thread to come meanwhile
        return model

    monkeypatch.setattr(inducing, "induce", induce)
    monkeypatch.setattr(named, "frequent_words", lambda _: {"evler": 2, "ev": 1})
    return sources


def test_every_shipped_model_has_a_whole_card_and_is_small():
    assert ready.names() == sorted(path.stem for path in ready.FOLDER.glob("*.safetensors"))
    for name in ready.names():
        assert all(ready.card(name)._replace(corrections="optional"))
        assert ready.named(name).path.stat().st_size <= 5e6


@pytest.mark.parametrize("verb", ["segment", "gloss", "inspect"])
def test_a_name_serves_as_its_file_does(here, morph_command, saved, verb):
    given = [f"--input={saved('She walked home.')}", "--format=text"] * (verb != "inspect")
    status, out, _ = morph_command(verb, "--model=en", *given)
    by_file = morph_command(verb, "--model=ready/en.safetensors", *given)[1]
    assert (status, out) == (0, by_file.replace("ready/en.safetensors", "en")) and "ed" in out


def test_a_path_that_exists_wins_over_a_name(here, tiny):
    morph.save(dataclasses.replace(tiny.model("tagger"), scores={"mine": 1}), here / "en")
    assert morph.load("en").scores == {"mine": 1}
    shutil.rmtree("en")
    assert morph.load("en").scores == tiny.model("tagger").scores
    with pytest.raises(morph.UserError, match="holds no model"):
        morph.load(Path("en"))
    Path("en").mkdir()
    with pytest.raises(morph.UserError, match="hides the ready one"):
        morph.load("en")


def test_a_ready_model_is_not_written_over(here, morph_command):
    status, _, err = morph_command("inspect", "--model=en", "--html=ready/en.safetensors")
    assert status == 2 and "would destroy" in err


@pytest.mark.parametrize("verb", ["inspect", "models"])
def test_an_unknown_name_gets_the_list(here, morph_command, verb):
    status, _, err = morph_command(verb, "--model=english")
    assert status == 2 and "Ready: en." in err and " tr," in err and " en," not in err


def test_the_list_has_the_headline_and_the_card_has_all(here, morph_command):
    listing, card = morph_command("models")[1], morph_command("models", "--model=en")[1]
    for fact in ("Toy English", "Morpheme F, test words: 0.9125", "The tests", "CC0"):
        assert fact in listing and fact in card
    for fact in ("a second source", "by token: 0.75", "few stems"):
        assert fact not in listing and fact in card
    assert " tr " in listing and "Corrections" not in card
    assert "unsupervised" in morph_command("models", "--model=tr")[1]


def test_another_language_is_induced_once_and_says_so_each_time(inductions, morph_command):
    for _ in range(2):
        status, out, err = morph_command("inspect", "--model=tr")
        assert status == 0 and "unsupervised" in err and "unsupervised" not in out
    assert inductions == ["wordfreq:tr"]


def test_of_two_first_uses_at_once_one_induces(inductions):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(morph.load, ["tr", "tr"])
    assert first.data_hash == second.data_hash and len(inductions) == 1


def test_what_a_killed_or_damaged_first_use_left_is_replaced(inductions):
    file = ready.named("tr").path
    file.parent.mkdir(parents=True)
    for left in (file, file.with_suffix(".lock"), file.with_name(f".{file.name}.0a0a.partial")):
        left.write_bytes(b"half")
    assert morph.load("tr").data_hash == morph.load(file).data_hash
    assert not list(file.parent.glob("*.partial"))
