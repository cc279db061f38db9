import pytest

from morph.formats.reading import read, word_blocks


@pytest.fixture
def pairs(saved):
    """Reads text as a file, and gives each word with its morphs between spaces."""
    return lambda content, name="data.txt", **config: [
        (analysis.word, " ".join(analysis.morphs)) for analysis in read(saved(content, name), **config)
    ]


@pytest.fixture
def words_of():
    return lambda *arguments: [word for block in word_blocks(*arguments) for word in block]
