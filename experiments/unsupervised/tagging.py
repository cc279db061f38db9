"""Trains the tagger with a word list as `morph train` does, but by a prior that has not seen the language."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import morph
from experiments.unsupervised import prior, samples
from morph import Analysis
from morph.adaptor.tailoring import prior as shipped_prior
from morph.supervised.tagger import inducing


def trained(name: str, examples: Sequence[Analysis], word_list: Sequence[str], workdir: Path) -> morph.Model:
    """The tagger of `examples` and `word_list`, whose induction has the samples of the set `name`.

    Its networks and the samples are kept in `workdir`, since neither depends on the other.
    """
    language = name.split()[0]
    networks = workdir / "tagger" / f"{language}-{len(examples)}"
    plain, sampled = morph.train(examples, workdir=networks).orthography.plain, samples.sampled(name, workdir)
    # Ten examples may not show that capitals are letters of their own. The tagger then samples for itself.
    is_shared = all(plain(word) == word for word in sampled.words)
    with (
        mock.patch.object(shipped_prior, "shipped", return_value=prior.without(language, workdir)),
        mock.patch.object(inducing, "sample", return_value=sampled)
        if is_shared
        else contextlib.nullcontext(),
    ):
        return morph.train(examples, word_list=word_list, network_from=networks)
