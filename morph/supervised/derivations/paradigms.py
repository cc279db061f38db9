"""Lemmas and their inflected forms, by analogy: as `carry` is to `carries`, so `marry` is to `marries`.

Only suffixes inflect here. In a surface segmentation, whose stems are no words, a lemma is a stem.
"""

import bisect
import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

from morph.data.analysis import Analysis
from morph.supervised.derivations.agreement import Proposal
from morph.supervised.training_data import Morphs

_CONTEXT = 3  # the fewest last letters that two lemmas must share, to inflect alike
_COMMONER = 20  # how many times as common as its lemma a form may be
_ROUNDS = 30  # the most lemmas whose forms one lemma copies


class Rule(NamedTuple):
    """Makes a form of a lemma: `Rule("y", "ies", ("s",))`."""

    strip: str
    add: str
    ending: Morphs

    @classmethod
    def between(cls, lemma: str, form: str, ending: Morphs) -> "Rule":
        shared = Prefix.similarity(lemma.lower(), form.lower())
        return cls(lemma[shared:], form[shared:], ending)

    def apply(self, lemma: str) -> str:
        return lemma.removesuffix(self.strip) + self.add

    def context(self, lemma: str) -> str:
        """What another lemma must end in, to follow this rule as `lemma` does."""
        return lemma[-max(_CONTEXT, len(self.strip) + 1) :]


class Lemma(NamedTuple):
    word: str
    morphs: Morphs
    forms: Sequence[Rule] = ()  # those that the gold has


def inflections(gold: Mapping[str, Morphs], derivations: Sequence[Analysis]) -> set[Morphs]:
    """The runs of last morphs that follow many different stems in `gold`, and have no derivational suffix.

    A suffix is derivational if `derivations` have it at least half as often as `gold` does, unless it mostly
    ends its word.
    """
    analyses = set(gold.values())
    prefixes = common_prefixes(derivations)
    stemmed = [unprefixed(morphs, prefixes) for morphs in analyses]
    heads = Counter(morphs[cut:] for morphs in stemmed for cut in range(1, len(morphs)))
    uses = Counter(head[-1] for head in {m[:cut] for m in analyses for cut in range(2, len(m) + 1)})
    inner = Counter(head[-1] for head in {m[:cut] for m in analyses for cut in range(2, len(m))})
    listed = Counter(morph for derivation in derivations for morph in derivation.morphs[1:])
    derivational = {
        morph for morph, count in uses.items() if count < 2 * listed[morph] and 4 * inner[morph] > count
    }
    least = max(3, len(analyses) // 3000)
    return {ending for ending, count in heads.items() if count >= least and derivational.isdisjoint(ending)}


def common_prefixes(derivations: Iterable[Analysis]) -> set[str]:
    """The first morphs that `derivations` call a prefix several times, and more often than anything else."""
    firsts = Counter((each.morphs[0], each.roles[:1] == ("prefix",)) for each in derivations)
    return {morph for morph, _ in firsts if firsts[morph, True] > max(2, firsts[morph, False])}


def unprefixed(morphs: Morphs, prefixes: Collection[str]) -> Morphs:
    """`morphs` from the first that is not among `prefixes`; the last is never one."""
    return morphs[next((at for at, morph in enumerate(morphs) if morph not in prefixes), -1) :]


def split(morphs: Morphs, endings: Collection[Morphs]) -> tuple[Morphs, Morphs]:
    """The lemma's morphs, and the longest of `endings` that follows them, if any."""
    cut = next((cut for cut in range(1, len(morphs)) if morphs[cut:] in endings), len(morphs))
    return morphs[:cut], morphs[cut:]


def lemmas_of(
    gold: Mapping[str, Morphs], endings: Collection[Morphs], words: Collection[str]
) -> tuple[dict[str, Morphs], list[Lemma]]:
    """Peels the affixes off the words of `gold`.

    Args:
        gold: Each word's analysis.
        endings: The inflections.
        words: Those that exist. A lemma need not be among them, but the base of a derivation must.

    Returns:
        The analyses of the words that are left at each step, and the lemmas of the inflected words.
    """
    rules: dict[tuple[Morphs, str], Counter[str]] = defaultdict(Counter)
    forms = defaultdict(list)
    for word, morphs in gold.items():
        strip, add, ending = Rule.between(morphs[0], word, morphs[1:])
        rules[ending, add][strip] += 1
        head, ending = split(morphs, endings)
        forms[head].append((word, ending))
    lemmas, implied = [], dict[str, Morphs]()
    for head, own in sorted(forms.items(), key=lambda item: -len(item[1])):
        inflected = [form for form in own if form[1]]
        plain = next((word for word, ending in own if not ending), "")
        if lemma := plain or _spelling(head, inflected, rules, words):
            lemmas.append(Lemma(lemma, head, [Rule.between(lemma, *form) for form in inflected]))
            if inflected:
                implied.setdefault(lemma, head)
    pending = [(lemma.word, lemma.morphs) for lemma in lemmas]
    for word, morphs in pending:  # it grows
        if len(morphs) > 1:
            unsuffixed = _spelling(morphs[:-1], [(word, morphs[-1:])], rules, words), morphs[:-1]
            bare = word.removeprefix(morphs[0]), morphs[1:]
            for base, parts in (unsuffixed, bare):
                if base in words and base != word and base not in implied and base[:2] == parts[0][:2]:
                    implied[base] = parts
                    pending.append((base, parts))
    return implied, lemmas


def _spelling(
    head: Morphs,
    forms: Sequence[tuple[str, Morphs]],
    rules: Mapping[tuple[Morphs, str], Mapping[str, int]],
    words: Collection[str],
) -> str:
    """How `head` is written as a word, or "": its `forms`, with the rules of one-morph lemmas undone."""
    if len(head) == 1:
        return head[0]
    votes = Counter(
        lemma
        for word, ending in forms[:4]
        for cut in range(1, len(word) + 1)
        for strip in rules.get((ending, word[cut:]), ())
        if (lemma := word[:cut] + strip).endswith(head[-1][-3:])
    )
    joined = "".join(head)
    return max(votes, key=lambda w: (w in words, votes[w], -Levenshtein.distance(w, joined)), default="")


def with_uninflected(
    lemmas: Sequence[Lemma], analyses: Mapping[str, Morphs], endings: Collection[Morphs]
) -> list[Lemma]:
    """`lemmas`, and then the other words of `analyses` that have none of `endings`."""
    have = {lemma.word for lemma in lemmas}
    others = (pair for pair in analyses.items() if pair[0] not in have and not split(pair[1], endings)[1])
    return [*lemmas, *(Lemma(*pair) for pair in others)]


def _proposal(lemma: Lemma, rule: Rule) -> Proposal:
    # A lemma has no forms just where the gold would not bear one out, so those are no test either.
    circular = lemma.forms in ((), [], [rule])
    return Proposal(rule.apply(lemma.word), lemma.morphs + rule.ending, ("form", rule.ending), circular)


def recognise(lemmas: Sequence[Lemma], words: Iterable[str], counts: Mapping[str, int]) -> list[Proposal]:
    """The likeliest reading of each of `words` that is a form of one of `lemmas`.

    A word far commoner in `counts` than a lemma only looks like its form, as `during` does beside `dure`.
    """
    least = min(counts.values(), default=1)
    by_word = {lemma.word: lemma for lemma in reversed(lemmas)}
    models: dict[tuple[str, str, str], Counter[Rule]] = defaultdict(Counter)
    strips: dict[str, dict[str, None]] = defaultdict(dict)
    for lemma in lemmas:
        for rule in lemma.forms:
            models[rule.strip, rule.add, rule.context(lemma.word)][rule] += 1
            strips[rule.add][rule.strip] = None

    def readings(word: str) -> Iterator[tuple[float, Lemma, Rule]]:
        for cut in range(2, len(word) + 1):
            for strip in strips.get(add := word[cut:], ()):
                lemma = by_word.get(word[:cut] + strip)
                if lemma and counts.get(word, 0) <= _COMMONER * (uses := counts.get(lemma.word, least)):
                    key = strip, add, Rule(strip, add, ()).context(lemma.word)
                    for rule, count in models.get(key, {}).items():
                        yield count * (1 + len(lemma.forms)) * math.sqrt(uses), lemma, rule

    best = (max(readings(word), key=lambda reading: reading[0], default=None) for word in words)
    return [_proposal(*reading[1:]) for reading in best if reading]


def inflect(lemmas: Sequence[Lemma], count: int, seed: int) -> list[Proposal]:
    """About `count` forms of `lemmas`, or as many as analogy gives.

    In each round a lemma copies the forms of another that ends like it and, if it has forms itself, shares
    one's ending. So verbs follow verbs, and each lemma gets forms in the proportions of the gold.
    """
    models: dict[Morphs, list[tuple[str, Lemma]]] = defaultdict(list)
    for backwards, lemma in sorted((lemma.word[::-1], lemma) for lemma in lemmas if lemma.forms):
        for ending in {(), *(rule.ending for rule in lemma.forms)}:
            models[ending].append((backwards, lemma))
    made: dict[str, Proposal] = {}
    chance = random.Random(seed)
    for reach in range(2, 2 + _ROUNDS * bool(models)):
        for lemma in lemmas:
            if len(made) >= count:
                return list(made.values())
            alike = models[chance.choice(lemma.forms).ending if lemma.forms else ()]
            place = bisect.bisect(alike, (lemma.word[::-1],)) + chance.randint(-reach, reach)
            model = alike[place % len(alike)][1]
            for rule in model.forms if model is not lemma else ():
                if (
                    lemma.word.endswith(rule.context(model.word))
                    and (form := rule.apply(lemma.word)) not in made
                ):
                    made[form] = _proposal(lemma, rule)
    return list(made.values())
