"""A tokenizer of the `tokenizers` library, given its pieces and their scores.

Text is divided into chunks, and a Unigram model divides each chunk into pieces. A chunk is a word with any
space before it and END after it, a number, or a run of punctuation or of white space. Thanks to END, the
piece for a whole word cannot match the start of a longer one, where it would hide that word's cuts.
"""

from collections import defaultdict
from collections.abc import Mapping

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from morph.data.words import WordDefinition

END = "∎"
SPECIAL = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
# The library splits this off before it looks for special tokens, so that no text can spell one.
_OPENER = "<"
RESERVED = (*SPECIAL.values(), *(f"<0x{byte:02X}>" for byte in range(256)), _OPENER)
_LETTER = r"[\p{L}\p{M}\x{200c}\x{200d}\x{ad}]"


def chunk_pattern(words: WordDefinition, end: str = END) -> Regex:
    """Matches each chunk of a text that has `end` after its words."""
    word = f"{_any_of(words.initial)}{_word(words)}{end}"
    return Regex(rf" ?{word}| ?\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+|\s+(?!\S)|\s+")


def assemble(words: WordDefinition, scores: Mapping[str, float]) -> Tokenizer:
    """The tokenizer whose ids are RESERVED, and then the pieces in `scores`. Bytes spell the rest."""
    vocabulary = [*((token, 0.0) for token in RESERVED), *scores.items()]
    tokenizer = Tokenizer(
        models.Unigram(vocabulary, RESERVED.index(SPECIAL["unk_token"]), byte_fallback=True)
    )
    # The library normalises the names of special tokens too, and those must stay as they are.
    tokenizer.normalizer = normalizers.Replace(Regex(rf"(?<!{_LETTER}|<|</){_word(words)}\K"), END)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(chunk_pattern(words), "isolated")
    # Only the first END after a word goes, so one that the text had comes back.
    unmark = decoders.Replace(Regex(rf"(?<!{_LETTER}){_word(words)}\K{END}"), "")
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse(), unmark])
    tokenizer.add_special_tokens([AddedToken(name, normalized=True) for name in SPECIAL.values()])
    tokenizer.add_tokens([AddedToken(_OPENER, normalized=False)])
    return tokenizer


def count_chunks(words: WordDefinition, texts: Mapping[str, float]) -> dict[str, float]:
    """How often each chunk occurs, given how often each of `texts` does."""
    tokenizer = assemble(words, {})
    mark, split = tokenizer.normalizer.normalize_str, tokenizer.pre_tokenizer.pre_tokenize_str
    chunks: dict[str, float] = defaultdict(float)
    for text, count in texts.items():
        for part in text.split(_OPENER):
            for chunk, _ in split(mark(part)):
                chunks[chunk] += count
    return chunks


def _word(words: WordDefinition) -> str:
    """From a word's first letter to its end."""
    return f"{_LETTER}++(?:{_any_of(words.inner)}{_LETTER}++)*+{_any_of(words.final)}"


def _any_of(characters: str) -> str:
    codes = "".join(rf"\x{{{ord(c):x}}}" for c in characters if c not in f"<>{END}" and not c.isspace())
    return f"(?>[{codes}]{{0,8}})" if codes else ""
