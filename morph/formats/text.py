"""Running text."""

import re

import regex

from morph.errors import UserError
from morph.formats.entries import File, Reading, Text

_TOKEN = re.compile(r"[^\s\u200b,;，。、፡]+")
# Too long for a word, in a script that has no spaces; or ended like a sentence.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}]{6}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{18}"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Khmer}\p{Myanmar}]{5}[。！？.!?។။]"
)


def recognise(file: File) -> bool:
    """Whether its lines hold more than a word and a half on average."""
    tokens = (token for line in file.sample for token in _TOKEN.findall(line[:1000]))
    return sum(not token[0].isdigit() for token in tokens) > 1.5 * len(file.sample)


def read(file: File) -> Reading:
    check_is_spaced(file)
    return Reading("text", map(Text, file.lines))


def check_is_spaced(file: File) -> None:
    """Refuses sentences that would be taken for words, unless the user has named the format."""
    chunks = " ".join(line[:1000] for line in file.sample).replace("\u200b", " ").split()
    unspaced = sum(len(chunk) for chunk in chunks if _UNSPACED.search(chunk))
    if file.config.format == "auto" and 3 * unspaced > 2 * sum(map(len, chunks)):
        raise UserError(
            f"{file.name}: its lines are sentences with no spaces between the words. Divide them with a word "
            "segmenter first, or give a word list; if each line is one word, give --format=words."
        )
