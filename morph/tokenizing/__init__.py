"""Tokenizers whose pieces are morphs: `export` makes one for Hugging Face, and this is morph's own.

The model is consulted once, when the tokenizer is made. What remains is plain Python, since JAX can hang in
a forked data-loader worker, and in a spawned one would claim the GPU.
"""

import dataclasses
import functools
import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex
from jaxtyping import Bool, Int

from morph.api import segmenting
from morph.atomic import whole_text_file
from morph.data import files
from morph.data.alphabet import MAX_LETTERS
from morph.data.analysis import Words, as_corpus
from morph.data.orthography import Orthography
from morph.errors import UserError
from morph.model import Model
from morph.output.cutter import Cutter
from morph.output.styles import on_surface

PAD = 0
_IGNORED = -100  # the label of a position that has no loss, in PyTorch and transformers
FIRST_PIECE = 257  # after the padding and the 256 bytes
_FORMAT = 2
_REMEMBERED = 2**18  # pieces of text between spaces, and as many words
_CHUNK = regex.compile(r"(?s) ?\S+|.")
# What is left between words is spelled in runs of letters and single characters.
_RUN = regex.compile(rf"(?s) ?\p{{L}}[\p{{L}}\p{{M}}'’\u200c\u200d]{{0,{MAX_LETTERS - 1}}}|.")


class Encoded(NamedTuple):
    ids: Int[np.ndarray, "*texts length"]
    mask: Bool[np.ndarray, "*texts length"]  # false where the id is PAD


@dataclasses.dataclass(frozen=True, repr=False)
class Tokenizer:
    pieces: Sequence[str]  # the id of each is its place here, plus FIRST_PIECE
    orthography: Orthography
    cutter: Cutter
    finds_words: bool = True  # by the model's definition; otherwise any run of letters is one

    @property
    def vocab_size(self) -> int:
        return FIRST_PIECE + len(self.pieces)

    def encode(self, texts: str | Sequence[str], length: int | None = None) -> Encoded:
        """A row for each text, padded to `length` or to the longest; of one string, just its row."""
        rows = list(map(self._ids, [texts] if isinstance(texts, str) else texts))
        longest = max(map(len, rows), default=0)
        if length is not None and longest > length:
            raise UserError(
                f"a text has {longest} tokens, over length={length}; omit it, and slice the result."
            )
        ids = np.full((len(rows), longest if length is None else length), PAD, np.int32)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(row)] = row
        ids = ids[0] if isinstance(texts, str) else ids
        return Encoded(ids, ids != PAD)

    def decode(self, ids: Encoded | Any) -> Any:
        """The text of a row of ids, or a list of the texts of several rows, which may differ in length.

        Padding, -100 and the ids from `vocab_size` up, which are the user's own, stand for no text.
        """
        ids = np.where(ids.mask, ids.ids, PAD) if isinstance(ids, Encoded) else ids
        ids = ids if isinstance(ids, list | tuple) else np.asarray(ids)
        if _has_rows(ids):
            return list(map(self.decode, ids))
        row = [index for index in np.ravel(ids).tolist() if index != _IGNORED and index < self.vocab_size]
        if min(row, default=PAD) < 0:
            raise UserError(f"{min(row)} is not an id: this tokenizer's ids go from 0, and -100 is skipped.")
        data = b"".join(map(self._bytes.__getitem__, row))
        try:
            return data.decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:  # a language model may stop within a character
            return data.decode("utf-8", "replace")

    def tokens(self, text: str) -> list[str]:
        """The pieces of `text`, to look at."""
        return [self._bytes[index].decode("utf-8", "backslashreplace") for index in self._ids(text)]

    def save(self, path: str | Path) -> None:
        with whole_text_file(Path(path)) as file:
            json.dump({"format": _FORMAT} | dataclasses.asdict(self), file)

    @classmethod
    def load(cls, path: str | Path) -> "Tokenizer":
        try:
            saved = json.loads("".join(files.lines(path)))
            if saved["format"] in (1, _FORMAT):
                orthography, cutter = Orthography.from_json(saved["orthography"]), Cutter(**saved["cutter"])
                return cls(saved["pieces"], orthography, cutter, saved.get("finds_words", False))
        except (json.JSONDecodeError, KeyError, TypeError):
            pass
        raise UserError(
            f"{path} is not a tokenizer that this morph can read; check the path, or upgrade morph."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.pieces, self.orthography, self.cutter, self.finds_words)  # without the caches

    def __repr__(self) -> str:
        return f"Tokenizer(vocab_size={self.vocab_size})"

    @functools.cached_property
    def _bytes(self) -> list[bytes]:
        return [b"", *(bytes([byte]) for byte in range(256)), *map(_utf8, self.pieces)]

    @functools.cached_property
    def _piece_ids(self) -> dict[str, int]:
        return {piece: index for index, piece in enumerate(self.pieces, FIRST_PIECE)}

    @functools.cached_property
    def _chunk_ids(self) -> Any:
        return functools.lru_cache(_REMEMBERED)(
            lambda chunk: [
                i for run in self.runs(chunk) for morph in self.morphs(run) for i in self._spell(morph)
            ]
        )

    @functools.cached_property
    def _cut(self) -> Any:
        """A word recurs in many chunks: with a capital, and before each mark of punctuation."""
        return functools.lru_cache(_REMEMBERED)(self.cutter.__call__)

    def runs(self, chunk: str) -> list[str]:
        """Divides a piece of text that has no space but at its start. A space goes with the word after it."""
        runs, end = [], 0
        for start, word in self.orthography.words.find(chunk) if self.finds_words else ():
            if len(word) <= MAX_LETTERS:
                first = 0 if start == 1 and chunk[0] == " " else start
                runs += [*_RUN.findall(chunk, end, first), chunk[first : start + len(word)]]
                end = start + len(word)
        return runs + _RUN.findall(chunk, end)

    def _ids(self, text: str) -> list[int]:
        return list(itertools.chain.from_iterable(map(self._chunk_ids, _CHUNK.findall(text))))

    def _spell(self, morph: str) -> Iterator[int]:
        """A morph with no id of its own is spelled with the longest pieces that fit, or else with bytes."""
        while morph:
            end = next((end for end in range(len(morph), 1, -1) if morph[:end] in self._piece_ids), 1)
            piece, morph = morph[:end], morph[end:]
            yield from [self._piece_ids[piece]] if piece in self._piece_ids else (b + 1 for b in _utf8(piece))

    def morphs(self, run: str) -> tuple[str, ...]:
        """The surface morphs of a word. A space before it goes with the first."""
        pieces = _spaced(run, self._cut(self.orthography.plain(run.lstrip(" "))))
        return tuple(filter(None, self.orthography.cut_like(run, pieces)))


def _has_rows(ids: Any) -> bool:
    if isinstance(ids, list | tuple):  # numpy would refuse rows of several lengths
        return bool(ids) and (isinstance(ids[0], list | tuple) or np.ndim(ids[0]) > 0)
    return ids.ndim > 1 or (ids.dtype == object and _has_rows(ids.tolist()))


def _spaced(run: str, morphs: Sequence[str]) -> list[str]:
    return [" " * run.startswith(" ") + morphs[0], *morphs[1:]]


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def tokenizer(model: Model, vocab_size: int, words: Words | None = None) -> Tokenizer:
    """A tokenizer of at most `vocab_size` ids that cuts `words` as `model` does, and others by analogy.

    `words`, such as `morph.read("corpus.txt")`, are those of the text to be tokenized: their counts choose
    the pieces. By default they are the model's own examples.
    """
    if vocab_size < FIRST_PIECE:
        raise UserError(f"vocab_size must be at least {FIRST_PIECE}, for the padding and the 256 bytes.")
    examples = Counter({word: 1 for morpheme in model.morphemes for word in morpheme.examples})
    counts = examples if words is None else as_corpus(words).words
    found = (span.word for word in examples + counts for span in model.orthography.words.find(word))
    plain = dict.fromkeys(model.orthography.plain(word) for word in found if len(word) <= MAX_LETTERS)
    cutter = Cutter.imitating(
        [on_surface(model.orthography, a).morphs for a in segmenting.segment(model, plain)]
    )
    pieceless = Tokenizer((), model.orthography, cutter)
    return dataclasses.replace(pieceless, pieces=_commonest(pieceless, counts, vocab_size - FIRST_PIECE))


def _commonest(pieceless: Tokenizer, counts: Mapping[str, int], size: int) -> list[str]:
    """Word lists tell nothing of spaces and often nothing of capitals, so those forms get a share."""
    uses: dict[str, float] = defaultdict(float)
    for word, count in counts.items():
        for run in itertools.chain.from_iterable(map(pieceless.runs, _CHUNK.findall(word))):
            first, *rest = pieceless.morphs(run.lstrip(" ") or run)
            capital = first[0].upper() + first[1:]
            shares = [(f" {first}", 1), (first, 0.05), (f" {capital}", 0.05), (capital, 0.05)]
            for piece, share in (
                *shares,
                *((morph, 1) for morph in rest),
                *((letter, 0.1) for letter in run),
            ):
                uses[piece] += share * count
    worthwhile = [piece for piece in uses if len(_utf8(piece)) > 1]
    return sorted(worthwhile, key=lambda piece: (-uses[piece], piece))[:size]
