import re
import shutil
from pathlib import Path

import pytest

from morph import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "BUILD_NOTES.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_python_examples_run(page, tiny, tmp_path, monkeypatch):
    shutil.copytree(tiny.workdir("tagger"), tmp_path / "runs/a")
    for name in ("train.tsv", "test.tsv"):
        shutil.copy(tiny.folder / name, tmp_path)
    (tmp_path / "words.txt").write_text("".join(f"{analysis.word}\n" for analysis in tiny.train))
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    assert len(names) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_flag_in_a_command_of_the_docs_exists(morph_command):
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    text = re.sub(r"--model=mine:.*", "", text)  # a user's method has flags of its own
    for verb in cli.VERBS:
        known = set(re.findall(r"^  --(?:\[no\])?(\w+)", morph_command(verb, "--help")[1], re.MULTILINE))
        commands = " ".join(re.findall(rf"morph {verb} ([^\n`|]*)", text))
        assert set(re.findall(r"--(\w+)", commands)) <= known | {"help", "flagfile"}, verb
