"""MorphyNet's derivations: a base, the derived word, their parts of speech, the affix and its side."""

from collections.abc import Iterator

from morph.data.analysis import Analysis
from morph.errors import UserError
from morph.formats.entries import Entry, File, LeftOut, Reading

_SIDES = ("prefix", "suffix")


def _cells(line: str) -> list[str]:
    """The six cells of a row, or none if it is not one."""
    cells = [cell.strip() for cell in line.split("\t")]
    return cells if len(cells) == 6 and cells[-1] in _SIDES else []


def recognise(file: File) -> bool:
    rows = list(filter(None, map(_cells, file.sample)))
    # Another table may end in a role too, but its second column is no single word with the affix in it.
    affixed = sum(affix.strip("-")[-1:] in word and " " not in word for _, word, _, _, affix, _ in rows)
    return 2 * affixed > len(file.sample)


def read(file: File) -> Reading:
    return Reading("morphynet", _entries(file))


def _entries(file: File) -> Iterator[Entry]:
    for number, line in enumerate(file.lines, 1):
        if not line.strip():
            continue
        if not (cells := _cells(line)):
            columns = 'a base, a derived word, two parts of speech, an affix, and "prefix" or "suffix"'
            raise UserError(f"{file.name}:{number}: expected {columns}, with tabs between.")
        base, word, _, _, affix, side = cells
        if not (base and word and (affix := affix.strip("-"))):
            yield LeftOut("derivations with an empty cell", number)
        elif side == "prefix":
            yield Analysis(word, (affix, base), roles=("prefix", "stem"))
        else:
            yield Analysis(word, (base, affix), roles=("stem", "suffix"))
