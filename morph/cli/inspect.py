"""Shows a model's settings, scores and commonest morphemes; given gold, its errors by kind.

    morph inspect --workdir=runs/a --gold=test.tsv --html=a.html

The flags from --format to --morph_marker describe the gold file.
"""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from morph.atomic import check_is_not_input, whole_text_file
from morph.cli.loading import ModelFlags
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import setting
from morph.formats.config import ReadConfig
from morph.formats.reading import read_analysed

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class InspectFlags(ModelFlags):
    html: str | None = setting(None, "Also write this page, with learning curves and longer lists.")
    top: int = setting(10, "Morphemes of each role to print.", minimum=0)
    gold: str | None = setting(None, "Analysed words to find the model's errors on.")
    gold_encoding: str | None = setting(None, "The encoding of --gold, if it is not Unicode.")


FLAGS = (InspectFlags, ReadConfig, Hardware)


def run(flags: InspectFlags, reading: ReadConfig, hardware: Hardware) -> None:
    """Prints a summary of the model that `flags` name; `reading` describes any gold file."""
    from morph import store
    from morph.output.page import page
    from morph.output.summary import as_text, summarise

    if flags.html and flags.gold:
        check_is_not_input(Path(flags.html), flags.gold)
    layout = replace(reading, encoding=flags.gold_encoding or reading.encoding)
    gold = read_analysed(flags.gold, layout, flag="gold_encoding") if flags.gold else None
    start_jax(hardware, quiet=True)
    summary = summarise(flags.source, flags.load(flags.html), gold)
    if flags.html:
        with whole_text_file(Path(flags.html)) as file:
            file.write(page(summary, store.read_metrics(Path(flags.source))))
        log.info("Wrote %s.", flags.html)
    print("\n".join(as_text(summary, flags.top)))
