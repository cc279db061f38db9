import logging

import pytest

from morph.data import read, word_blocks


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, and gives the path."""

    def save(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def pairs(saved):
    """Reads text as a file, and gives each word with its morphs between spaces."""
    return lambda content, name="data.txt", **config: [
        (analysis.word, " ".join(analysis.morphs)) for analysis in read(saved(content, name), **config)
    ]


@pytest.fixture
def words_of():
    return lambda *arguments: [word for block in word_blocks(*arguments) for word in block]


@pytest.fixture
def said(caplog):
    caplog.set_level(logging.INFO, "morph")
    return caplog
