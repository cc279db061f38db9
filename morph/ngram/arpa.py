"""The ARPA text format, which KenLM and SRILM share. Its logarithms are to base 10."""

import math
import re

import numpy as np

from morph.errors import UserError
from morph.ngram.kneser_ney import FIRST_TOKEN, START, NgramModel
from morph.ngram.trie import MISSING

_SPECIAL = ("<unk>", "<s>", "</s>")
_FIELD = re.compile(r"[^ \t\r\n]+")  # any other space, such as a no-break one, is part of a word
_NEVER = -99.0
_LN10 = math.log(10)


def dumps(model: NgramModel) -> str:
    """The text of an ARPA file that holds `model`, whose tokens must be free of spaces, tabs and newlines."""
    for token in model.vocabulary:
        if token in _SPECIAL or not _FIELD.fullmatch(token):
            raise UserError(f"ARPA cannot hold a token spelled {token!r}.")
    spellings = [*_SPECIAL, *model.vocabulary]
    ngrams: list[tuple[str, ...]] = [()]
    sections: list[list[str]] = [[] for _ in range(model.order)]
    for node in range(1, len(model.parent)):
        ngrams.append(ngram := (*ngrams[model.parent[node]], spellings[model.token[node]]))
        log_prob = _NEVER if model.token[node] == START else model.log_prob[node] / _LN10
        backoff = f"\t{model.log_backoff[node] / _LN10:.7g}" if len(ngram) < model.order else ""
        sections[len(ngram) - 1].append(f"{log_prob:.7g}\t{' '.join(ngram)}{backoff}\n")
    header = "".join(f"ngram {n}={len(lines)}\n" for n, lines in enumerate(sections, 1))
    body = "".join(f"\n\\{n}-grams:\n{''.join(lines)}" for n, lines in enumerate(sections, 1))
    return f"\\data\\\n{header}{body}\n\\end\\\n"


def loads(text: str) -> NgramModel:
    """The model in `text`, the contents of an ARPA file. One that is cut short or malformed is refused."""
    sections = _sections(text)
    entries: dict[tuple[str, ...], tuple[float, float]] = {(): (0.0, 0.0)}
    entries |= {(spelling,): (_NEVER, 0.0) for spelling in _SPECIAL}
    for order, lines in sections.items():
        for number, (log_prob, *fields) in lines.items():
            ngram = tuple(fields[:order])
            try:
                if len(fields) not in (order, order + 1):
                    raise ValueError(f"expected a number, {order} word(s) and perhaps a back-off weight")
                if ngram[:-1] not in entries or (order > 1 and ngram[-1:] not in entries):
                    raise ValueError("it does not extend a shorter one")
                entries[ngram] = (float(log_prob), float([*fields, "0"][order]))
            except ValueError as error:
                raise UserError(f"line {number} is not a {order}-gram of an ARPA file: {error}.") from error
    nodes = {ngram: node for node, ngram in enumerate(entries)}
    tokens = {ngram[0]: token for token, ngram in enumerate(n for n in entries if len(n) == 1)}
    edges = np.array([(nodes[n[:-1]], tokens[n[-1]]) if n else (MISSING, MISSING) for n in entries], np.int32)
    logs = (np.array(list(entries.values())) * _LN10).astype(np.float32)
    return NgramModel(max(sections), list(tokens)[FIRST_TOKEN:], *edges.T, *logs.T)


def _sections(text: str) -> dict[int, dict[int, list[str]]]:
    """For each order, the fields of its lines by line number, checked against the header's counts."""
    declared: dict[int, int] = {}
    sections: dict[int, dict[int, list[str]]] = {}
    order, ended = 0, False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        fields = _FIELD.findall(line)
        if ended := fields == ["\\end\\"]:
            break
        if heading := re.fullmatch(r"\\([1-9]\d*)-grams:", line.strip()):
            sections.setdefault(order := int(heading[1]), {})
        elif order and fields:
            sections[order][number] = fields
        elif count := re.fullmatch(r"ngram\s+(\d+)\s*=\s*(\d+)", line.strip()):
            declared[int(count[1])] = int(count[2])
    if 1 not in sections:
        raise UserError("this is not an ARPA file: it has no \\1-grams: section.")
    if not ended:
        raise UserError("this ARPA file is cut short: it has no \\end\\ line. Copy or make it again.")
    for order, expected in declared.items():
        if (found := len(sections.get(order, ()))) != expected:
            raise UserError(f"this ARPA file has {found} {order}-gram(s), but its header says {expected}.")
    return sections
