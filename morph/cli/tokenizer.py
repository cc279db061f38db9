"""Makes a tokenizer whose pieces are morphs, as a folder that Hugging Face's libraries open.

morph tokenizer --model=en --data=corpus.txt --vocab_size=32000 --output=my-tokenizer
morph tokenizer --workdir=runs/fi --data=wordfreq:fi:100000 --output=fi-tokenizer
"""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from morph.cli.loading import ModelFlags
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import REQUIRED, setting
from morph.config.tokenizer import TokenizerConfig
from morph.formats.config import ReadConfig
from morph.formats.reading import read_in_context

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Paths(ModelFlags):
    data: tuple[str, ...] = setting(
        REQUIRED, "Text like that to be tokenized, a word list, or a name like wordfreq:fi.", repeated=True
    )
    output: str = setting(REQUIRED, "A new or empty folder.")


FLAGS = (Paths, TokenizerConfig, ReadConfig, Hardware)


def run(paths: Paths, config: TokenizerConfig, reading: ReadConfig, hardware: Hardware) -> None:
    """Writes a tokenizer for the model and the data in `paths`, which are read as `reading` says."""
    from morph.tokenizing.export import check_is_unused, export_tokenizer

    check_is_unused(Path(paths.output))
    texts: Counter[str] = Counter()
    for source in paths.data:
        corpus, lines = read_in_context(source, reading)
        if corpus.format == "table" and not corpus and reading == ReadConfig():
            log.warning("Only one column of %s is used; if it is running text, give --format=text.", source)
        texts.update(lines if corpus.format == "text" else corpus.words)
    start_jax(hardware, quiet=True)
    tokenizer = export_tokenizer(paths.load(), texts, config.vocab_size, paths.output)
    log.info("Wrote %s, with %d ids.", paths.output, tokenizer.get_vocab_size())
