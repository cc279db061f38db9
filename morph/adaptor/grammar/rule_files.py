"""Reads grammars in py-cfg's syntax."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from morph.adaptor.grammar.rules import AFFIXES, Adaptor, Grammar, Rule, check
from morph.data import files
from morph.errors import UserError

SHIPPED = {path.stem: path for path in sorted((Path(__file__).parents[1] / "grammars").glob("*.txt"))}

_DECLARATION = re.compile(r"#\s*(read-?out|prefix|stem|suffix|prefix seeds|suffix seeds|tolls)\s*:(.*)", re.I)
_MAX_TOLL = 10  # nats; the chart has a floor on weights


def shipped_name(name: str) -> str | None:
    """The shipped grammar's name that is `name` in any letter case, or None."""
    return next((known for known in SHIPPED if known.lower() == name.lower()), None)


def load_grammar(name: str, readout: Sequence[str] = ()) -> Grammar:
    """The shipped grammar or the rule file called `name`. `readout` overrides the one that it declares."""
    if shipped := shipped_name(name):
        return parse_grammar(files.lines(SHIPPED[shipped]), shipped, readout)
    if not Path(name).exists():
        raise UserError(f"--grammar={name} is no file; choose consensus, auto, {', '.join(SHIPPED)}.")
    return parse_grammar(files.lines(name), name, readout)


def parse_grammar(lines: Iterable[str], name: str = "grammar", readout: Sequence[str] = ()) -> Grammar:
    """The grammar in `lines`, which errors call `name`. `readout` overrides the one that it declares.

    Rules are `[weight [discount [concentration]]] Parent --> Child ...`; a discount of 1 is unadapted.
    """
    rules: dict[tuple[str, tuple[str, ...]], Rule] = {}
    adaptors: dict[str, Adaptor] = {}
    declared: dict[str, tuple[str, list[str]]] = {}
    for number, line in enumerate(lines, 1):
        line = unicodedata.normalize("NFC", line).strip()
        if match := _DECLARATION.match(line):
            symbols = match[2].replace(",", " ").split()
            declared[match[1].lower().replace("-", "")] = (f"{name}:{number}", symbols)
        elif line and not line.startswith("#"):
            rule, numbers = _parse_rule(re.sub(r"\s#.*", "", line), name, number)
            earlier = rules.setdefault(rule[:2], rule._replace(weight=0.0))
            rules[rule[:2]] = earlier._replace(weight=earlier.weight + rule.weight)
            adaptor = adaptors.get(rule.parent, Adaptor())
            if adaptor.discount < 1:
                adaptors[rule.parent] = Adaptor(*numbers, *adaptor[len(numbers) :])
    if readout:
        declared["readout"] = (f"--readout for {name}", list(readout))
    return _assemble(name, tuple(rules.values()), adaptors, declared)


def _parse_rule(line: str, name: str, number: int) -> tuple[Rule, list[float]]:
    left, _, right = (side.split() for side in line.partition("-->"))
    if not (right and 1 <= len(left) <= 4 and all(map(_is_number, left[:-1]))):
        form = "[weight [discount [concentration]]] Parent --> Child ..."
        raise UserError(f'{name}:{number}: this is not a rule; write "{form}", with at least one child.')
    weight, *numbers = [float(text) for text in left[:-1]] or [1.0]
    discount, concentration = Adaptor(*numbers)
    if discount > 1 or (discount < 1 and concentration == 0):
        raise UserError(f"{name}:{number}: a discount is at most 1, and a concentration is above 0.")
    return Rule(left[-1], tuple(right), weight or 1.0, number), numbers  # py-cfg reads weight 0 as 1


def _parse_tolls(place: str, parts: list[str]) -> dict[str, float]:
    symbols, amounts = parts[::2], parts[1::2]
    if len(symbols) > len(amounts) or not all(_is_number(x) and float(x) <= _MAX_TOLL for x in amounts):
        form = f'a nonterminal and a number from 0 to {_MAX_TOLL}, as in "# tolls: Prefix 1, Suffix 0.5"'
        raise UserError(f"{place}: each toll is {form}.")
    return dict(zip(symbols, map(float, amounts), strict=True))


def _is_number(text: str) -> bool:
    try:
        return 0 <= float(text) < math.inf
    except ValueError:
        return False


def _assemble(
    name: str,
    rules: tuple[Rule, ...],
    adaptors: dict[str, Adaptor],
    declared: dict[str, tuple[str, list[str]]],
) -> Grammar:
    if not rules:
        raise UserError(f'{name}: no rules; write one a line, as "Parent --> Child Child".')
    tolls: dict[str, float] = {}
    if "tolls" in declared:
        tolls = _parse_tolls(*declared["tolls"])
        declared["tolls"] = declared["tolls"][0], list(tolls)
    named = {key: symbols for key, (_, symbols) in declared.items() if symbols}
    grammar = Grammar(
        name,
        rules,
        {parent: adaptor for parent, adaptor in adaptors.items() if adaptor.discount < 1},
        tuple(named.get("readout", ())),
        {symbol: role for role in ("stem", *AFFIXES) for symbol in named.get(role, ())},
        {side: named[f"{side} seeds"][0] for side in AFFIXES if f"{side} seeds" in named},
        tolls,
    )
    check(grammar)
    for place, symbols in declared.values():
        if unknown := [symbol for symbol in symbols if symbol not in adaptors]:
            raise UserError(f"{place}: {unknown[0]} has no rule; choose from {', '.join(adaptors)}.")
    if not grammar.readout:
        raise UserError(f'{name}: which nonterminals are morphs? Pass --readout=A,B or add "# readout: A B".')
    return grammar
