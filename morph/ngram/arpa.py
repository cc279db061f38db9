"""The ARPA text format, which KenLM and SRILM share. Its logarithms are to base 10."""

import math
import re

import numpy as np

from morph.errors import UserError
from morph.ngram.kneser_ney import FIRST_TOKEN, START, NgramModel
from morph.ngram.trie import MISSING

_SPECIAL = ("<unk>", "<s>", "</s>")
_NEVER = -99.0
_LN10 = math.log(10)


def dumps(model: NgramModel) -> str:
    if clashes := set(_SPECIAL) & set(model.vocabulary):
        raise UserError(f"ARPA cannot hold a token spelled {clashes.pop()}.")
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
    entries: dict[tuple[str, ...], tuple[float, float]] = {(): (0.0, 0.0)}
    entries |= {(spelling,): (_NEVER, 0.0) for spelling in _SPECIAL}
    order = 0
    for number, line in enumerate(text.splitlines(), 1):
        if heading := re.fullmatch(r"\\(\d+)-grams:", line.strip()):
            order = int(heading[1])
        elif order and line.strip() not in ("", "\\end\\"):
            log_prob, *fields = line.split()
            ngram = tuple(fields[:order])
            try:
                if (
                    len(ngram) < order
                    or ngram[:-1] not in entries
                    or (order > 1 and ngram[-1:] not in entries)
                ):
                    raise ValueError("it does not extend a shorter one")
                entries[ngram] = (float(log_prob), float([*fields, "0"][order]))
            except ValueError as error:
                raise UserError(f"line {number} is not a {order}-gram of an ARPA file: {error}.") from error
    if not order:
        raise UserError("this is not an ARPA file: it has no \\1-grams: section.")
    nodes = {ngram: node for node, ngram in enumerate(entries)}
    tokens = {ngram[0]: token for token, ngram in enumerate(n for n in entries if len(n) == 1)}
    edges = np.array([(nodes[n[:-1]], tokens[n[-1]]) if n else (MISSING, MISSING) for n in entries], np.int32)
    logs = (np.array(list(entries.values())) * _LN10).astype(np.float32)
    return NgramModel(order, list(tokens)[FIRST_TOKEN:], edges[:, 0], edges[:, 1], logs[:, 0], logs[:, 1])
