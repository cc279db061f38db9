"""From a model and a text to a folder that `tokenizers` and `transformers` open."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import tokenizers

from morph.api import segmenting
from morph.atomic import whole_file
from morph.config.tokenizer import TokenizerConfig
from morph.data.alphabet import fits
from morph.data.analysis import Corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model
from morph.output.styles import on_surface
from morph.tokenizing import pipeline, vocabulary

Data = Iterable[str] | Mapping[str, int] | Corpus

_MOST_WORDS = 100_000  # that the model is asked to cut, unless the vocabulary is larger
_OTHER_FORM = 0.05  # how often a listed word is taken to have a capital, or no space before it
_STRETCH = re.compile(r"\s*\S+|\s+")
_TRANSFORMERS = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "clean_up_tokenization_spaces": False,
    "model_input_names": ["input_ids", "attention_mask"],
    **pipeline.SPECIAL,
}

log = logging.getLogger(__name__)


def export_tokenizer(
    model: Model, data: Data, vocab_size: int, output: str | Path | None = None
) -> tokenizers.Tokenizer:
    """Makes a Hugging Face tokenizer that keeps common words whole, and cuts others as `model` does.

    Args:
        model: Any model. Morphemes that do not spell their word are aligned with its letters.
        data: Texts like those to be tokenized, which are read once; or words, perhaps with counts.
        vocab_size: The number of ids, special tokens included. There are fewer only if `data` is too small.
        output: A new or empty folder to write, for `transformers.AutoTokenizer.from_pretrained`.

    Returns:
        The tokenizer.
    """
    size = TokenizerConfig(vocab_size=vocab_size).vocab_size - len(pipeline.RESERVED)
    if output is not None:
        check_is_unused(Path(output))
    words = model.orthography.words
    counts = pipeline.count_chunks(words, _stretches(data, model.orthography))
    if not (forms := _forms(model, counts, max(_MOST_WORDS, size))):
        raise UserError("the data has no words; give a text or a word list.")
    log.info("Choosing the pieces, and fitting their scores.")
    tokenizer = pipeline.assemble(words, vocabulary.choose(words, counts, forms, size))
    if (found := tokenizer.get_vocab_size()) < vocab_size:
        log.warning("The data has pieces for only %d of the %d ids; give more text.", found, vocab_size)
    if output is not None:
        _write(tokenizer, Path(output))
    return tokenizer


def check_is_unused(folder: Path) -> None:
    """Refuses a `folder` that holds anything: a language model is lost with its tokenizer."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not a new or empty folder; choose another name.")


def _write(tokenizer: tokenizers.Tokenizer, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    texts = {
        "tokenizer.json": tokenizer.to_str(),
        "tokenizer_config.json": json.dumps(_TRANSFORMERS, indent=2),
    }
    for name, text in texts.items():
        with whole_file(folder / name, overwrite=False) as file:
            file.write(f"{text}\n".encode())


def _stretches(data: Data, orthography: Orthography) -> dict[str, float]:
    """Counts what stands between spaces, each with the space before it. A lone word is an entry of a list."""
    if isinstance(data, str | Path):
        raise TypeError(f"expected texts or words, not {data!r}; open the file, or use morph.read.")
    data = data.words if isinstance(data, Corpus) else data
    counts: dict[str, float] = defaultdict(float)
    for text, count in data.items() if isinstance(data, Mapping) else ((text, 1) for text in data):
        if count > 0 and len(text.split(maxsplit=1)) == 1:
            for form, share in _in_running_text(text.strip(), orthography):
                counts[form] += share * count
        elif count > 0:
            for stretch in _STRETCH.findall(text):
                counts[stretch] += count
    return counts


def _in_running_text(word: str, orthography: Orthography) -> list[tuple[str, float]]:
    """A list tells nothing of spaces and often nothing of capitals, so each such form gets a share."""
    capital = ("İ" if orthography.dotless and word[0] == "i" else word[0].title()) + word[1:]
    others = dict.fromkeys(form for form in (word, capital, f" {capital}") if form != f" {word}")
    return [(f" {word}", 1 - _OTHER_FORM * len(others)), *((form, _OTHER_FORM) for form in others)]


def _forms(model: Model, counts: Mapping[str, float], most: int) -> list[vocabulary.Form]:
    """Cuts the chunks of the `most` commonest words."""
    orthography = model.orthography
    typed = {chunk: chunk[:-1].lstrip(" ") for chunk in counts if chunk.endswith(pipeline.END)}
    plain = {chunk: orthography.plain(word) for chunk, word in typed.items()}
    totals: dict[str, float] = defaultdict(float)
    for chunk, word in plain.items():
        if fits(word) and any(map(str.isalpha, word)):
            totals[word] += counts[chunk]
    commonest = sorted(totals, key=lambda word: (-totals[word], word))[:most]
    log.info("Cutting %d distinct words.", len(commonest))
    cuts = {a.word: on_surface(orthography, a).morphs for a in segmenting.segment(model, commonest)}

    def form(chunk: str) -> vocabulary.Form:
        morphs = list(filter(None, orthography.cut_like(typed[chunk], cuts[plain[chunk]])))
        morphs[0] = " " * chunk.startswith(" ") + morphs[0]
        morphs[-1] += pipeline.END
        return vocabulary.Form(morphs, counts[chunk] / totals[plain[chunk]])

    return [form(chunk) for chunk in sorted(typed) if plain[chunk] in cuts]
