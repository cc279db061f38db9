"""Each archive holds a small model of every kind as a format version stored it, and what it then gave."""

import json
import shutil
from pathlib import Path

import pytest

import morph


@pytest.mark.parametrize("kind", ["tagger", "ced_lm", "smt", "induced"])
@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).parent.glob("format*.zip")), ids=lambda path: path.stem
)
def test_a_stored_model_opens_and_analyses_as_it_did(archive, kind, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    words, morphs, confidences = zip(*json.loads((tmp_path / f"{kind}.json").read_text("utf-8")), strict=True)
    found = morph.segment(morph.load(tmp_path / kind), words)
    assert [list(analysis.morphs) for analysis in found] == list(morphs)
    assert [analysis.confidence for analysis in found] == pytest.approx(confidences, abs=1e-3)
