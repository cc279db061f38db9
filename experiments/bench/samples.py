"""The same analyses in each format that morph reads."""

import gzip
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from morph import Analysis

_ENTRY = "<entry><lexical-unit><form><text>{}</text></form></lexical-unit></entry>"
Writer = Callable[[Path, Sequence[Analysis]], Path]  # is given a folder, and gives what to read


def _lines(line: Callable[..., str], head: str = "", tail: str = "", words: int = 1) -> Writer:
    """`line` takes this many `words`."""

    def write(folder: Path, analyses: Sequence[Analysis]) -> Path:
        body = (f"{line(*analyses[start : start + words])}\n" for start in range(0, len(analyses), words))
        (folder / "sample").write_text(head + "".join(body) + tail, "utf-8")
        return folder / "sample"

    return write


def _tagged(tag: str, between: str = " ") -> Writer:
    return _lines(lambda a: f"{a.word}\t{between.join(morph + tag for morph in a.morphs)}")


def _tiers(sentence: Sequence[Analysis]) -> tuple[str, str]:
    return " ".join(a.word for a in sentence), " ".join("-".join(a.morphs) for a in sentence)


def _phrase(*sentence: Analysis) -> str:
    item = '<item type="txt">{}</item>'.format
    morphs = ["".join(f"<morph>{item(escape(morph))}</morph>" for morph in a.morphs) for a in sentence]
    pairs = zip(sentence, morphs, strict=True)
    words = "".join(f"<word>{item(escape(a.word))}<morphemes>{own}</morphemes></word>" for a, own in pairs)
    return f"<phrase><words>{words}</words></phrase>"


def _cldf(folder: Path, analyses: Sequence[Analysis]) -> Path:
    _lines(lambda *sentence: ",".join(_tiers(sentence)), "Primary_Text,Analyzed_Word\n", words=10)(
        folder, analyses
    )
    names = {"Primary_Text": "#primaryText", "Analyzed_Word": "#analyzedWord"}
    schema = {"columns": [{"name": name, "propertyUrl": url} for name, url in names.items()]}
    table = {"url": "sample", "dc:conformsTo": "#ExampleTable", "tableSchema": schema}
    (folder / "metadata.json").write_text(json.dumps({"tables": [table]}), "utf-8")
    return folder


def _conllu(*sentence: Analysis) -> str:
    return "".join(
        f"{n}\t{a.word}\t_\tX\t_\t_\t0\tdep\t_\tMSeg={'-'.join(a.morphs)}\n"
        for n, a in enumerate(sentence, 1)
    )


def _elan(folder: Path, analyses: Sequence[Analysis]) -> Path:
    import pympi

    eaf = pympi.Eaf()
    eaf.add_tier("tx")
    eaf.add_tier("mb", parent="tx")
    for start in range(0, len(analyses), 10):
        for tier, line in zip(("tx", "mb"), _tiers(analyses[start : start + 10]), strict=True):
            eaf.add_annotation(tier, start, start + 10, line)
    eaf.to_file(folder / "sample.eaf")
    return folder / "sample.eaf"


def _xlsx(folder: Path, analyses: Sequence[Analysis]) -> Path:
    import openpyxl

    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for analysis in analyses:
        sheet.append([analysis.word, " ".join(analysis.morphs)])
    book.save(folder / "sample.xlsx")
    return folder / "sample.xlsx"


def _gzip(folder: Path, analyses: Sequence[Analysis]) -> Path:
    path = _tagged("")(folder, analyses)
    path.write_bytes(gzip.compress(path.read_bytes()))
    return path


ANALYSED: dict[str, Writer] = {
    "table": _tagged(""),
    "gzip": _gzip,
    "csv": _lines(lambda a: f"{a.word},{'-'.join(a.morphs)}", "word,analysis\n"),
    "jsonl": _lines(lambda a: json.dumps({"word": a.word, "morphs": a.morphs})),
    "xlsx": _xlsx,
    "toolbox": _lines(lambda *sentence: "\\tx {}\n\\mb {}\n".format(*_tiers(sentence)), words=10),
    "flextext": _lines(_phrase, "<document>", "</document>", words=10),
    "cldf": _cldf,
    "conllu": _lines(_conllu, words=10),
    "elan": _elan,
    "labels": _lines(lambda a: f"{a.word}\t{a.morphs[0]}_N" + " +PL" * len(a.morphs[1:])),
    "morphochallenge": _tagged(":N"),
    "chipmunk": _tagged(":ROOT"),
    "ukwabelana": _tagged("<nr>", between=""),
    "farasa": _lines(lambda a: f"{'+'.join(a.morphs)}\tNOUN", "refTok(Farasa)\trefPOS(Farasa)\n"),
}
WRITERS = ANALYSED | {
    "words": _lines(lambda a: f"{len(a.word)} {a.word}"),
    "text": _lines(lambda *sentence: f"{_tiers(sentence)[0]}.", words=10),
    "lift": _lines(lambda a: _ENTRY.format(escape(a.word)), "<lift>", "</lift>"),
    "morphynet": _lines(lambda a: f"{a.word[:-1]}\t{a.word}\tN\tN\t{a.word[-1]}\tsuffix"),
    "hunspell": _lines(lambda a: f"{a.word}/AB", "1\n"),
}
