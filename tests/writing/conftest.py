import dataclasses

import pytest

import morph


def _guess(token, text):
    morphs, glosses, tags = (tuple(part.split()) for part in [*text.split("/"), "", ""][:3])
    roles = ("stem", *["suffix"] * (len(morphs) - 1))
    return morph.Analysis(token.word, morphs, 0.75, roles, glosses=glosses, tags=tags)


@pytest.fixture
def guessed():
    """Gives the words of a document the guesses in a mapping, each as "morphs / glosses / tags"."""

    def guess(document, guesses):
        def one(token):
            return token._replace(guess=_guess(token, guesses[token.word]) if token.word in guesses else None)

        sentences = [s._replace(tokens=list(map(one, s.tokens))) for s in document.sentences]
        return dataclasses.replace(document, sentences=sentences)

    return guess


@pytest.fixture
def glossed(saved, guessed, tmp_path):
    """Reads text as a file, writes it with guesses, and gives what was written."""

    def gloss(content, guesses, name="out.txt", **config):
        morph.write_document(guessed(morph.read_document(saved(content), **config), guesses), tmp_path / name)
        data = (tmp_path / name).read_bytes()
        return data if isinstance(content, bytes) else data.decode()

    return gloss


@pytest.fixture
def tokens_of(saved):
    return lambda content: [t for s in morph.read_document(saved(content)).sentences for t in s.tokens]


@pytest.fixture
def learned(saved):
    """What a model would learn from a file: the morphs and glosses of each analysed word."""
    return lambda content, **config: {
        a.word: (" ".join(a.morphs), a.glosses) for a in morph.read(saved(content), **config)
    }
