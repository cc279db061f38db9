"""Learns from texts. Each stretch of them is judged by a lexicon of the others, as the next text will be."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import jax
import numpy as np
from jaxtyping import Bool, Float

from morph.context import features, scores
from morph.context.candidates import Candidate, Proposer
from morph.context.choosing import CLUES, Context, Segmentations, Task, best, indexed, seen_morphs
from morph.context.lattice import Line, Word
from morph.context.lexicon import UNKNOWN, Lexicon, Morphs, glosses_of, words_of
from morph.data.analysis import Analysis
from morph.data.document import Sentence

_STRETCHES = 8
_PARTS = 4  # of the stretches, each of which is tried on weights that have not seen it
_ENOUGH = 8000  # tokens tried, after which no further part is
_MOST_TAUGHT = 80_000  # tokens; more would cost memory and teach the weights little
_STEPS = 50
_NEGLIGIBLE = 0.01  # a weight


class _Token(NamedTuple):
    line: Line
    word: Word
    gold: Analysis | None
    proposed: frozenset[Morphs]  # the morphs that it would get without its gold
    part: int
    kind: str  # "seen", "new", "new morph"; or "familiar" if that morph is new here, but not to the segmenter
    looked_up: Morphs


def learn(
    sentences: Sequence[Sentence],
    others: Sequence[Analysis],
    held_out: Mapping[str, Segmentations],
    seed: int,
    data_hash: str,
) -> tuple[Context, dict[str, float]]:
    """A model of context, and what to expect of it on the next text.

    Args:
        sentences: The texts in order. Their tokens' analyses are in plain form, and so is each `Token.gloss`,
            which here holds the word.
        others: Analyses that are in no sentence.
        held_out: What the segmenter proposed for training words while it had not seen them.
        seed: Of the random choices.
        data_hash: Is kept, to tell whether a run has learned from these texts.
    """
    ends = np.cumsum([len(sentence.tokens) for sentence in sentences])
    stretch = (ends - 1) * _STRETCHES // ends[-1]
    stretches = [
        [s for s, own in zip(sentences, stretch, strict=True) if own == n] for n in range(_STRETCHES)
    ]
    whole = _lexicon(sentences, others)
    types = Counter(morph for _, morphs in {a[:2] for a in whole.analyses} for morph in set(morphs))
    tokens: list[_Token] = []
    parts, lexicons, sizes = [], [], []
    for number, own in enumerate(stretches):
        if own := own[:: int(ends[-1] // _MOST_TAUGHT) + 1]:
            lexicon = _lexicon(
                [s for each in stretches if each is not stretches[number] for s in each], others
            )
            lines, found = _judged(own, lexicon, held_out, types, number % _PARTS)
            parts.append(features.describe(lines, lexicon, features.TEMPLATES))
            tokens += found
            lexicons += [lexicon] * len(found)
            sizes.append((len(lines), len(found)))
    lines_in, tokens_in = zip(*sizes, strict=True)
    described = features.joined(parts, lines_in, tokens_in)
    keys = np.unique(np.concatenate([getattr(described, group).keys for group in features.TEMPLATES]))
    described = jax.device_put(indexed(described, keys))
    allowed, right = _masks(tokens)
    teaches = np.bincount(np.asarray(described.token), right, len(tokens)) > 0
    part = np.array([token.part for token in tokens])

    def fit(start: scores.Weights, wanted: Bool[np.ndarray, "tokens"], steps: int) -> scores.Weights:
        return scores.fit(
            jax.random.key(seed),
            start,
            described,
            allowed,
            right,
            1.0 * (teaches & wanted),
            steps,
            sum(lines_in),
        )

    trials: dict[Task, list[_Trial]] = {task: [] for task in get_args(Task)}
    weights = scores.Weights.prior(len(keys))
    for number in itertools.takewhile(lambda n: (part < n).sum() < _ENOUGH, range(_PARTS)):
        weights = fit(scores.Weights.prior(len(keys)), part != number, _STEPS)
        values = iter(np.asarray(jax.jit(scores.scores)(weights, described, 1.0, 1.0)).tolist())
        for token, lexicon in zip(tokens, lexicons, strict=True):
            own_values = dict(zip(token.word.candidates, values, strict=False))
            for task, trial in _tried(token, own_values, lexicon) if token.part == number else ():
                trials[task].append(trial)
    weights = fit(weights, part >= 0, _STEPS // 2)
    kept = np.abs(np.asarray(weights.indicators)[:-1]) > _NEGLIGIBLE
    weights = weights._replace(indicators=np.asarray(weights.indicators)[np.append(kept, True)])  # type: ignore[arg-type]
    calibration: dict[str, np.ndarray] = {task: _calibrated(own) for task, own in trials.items()}
    return Context(data_hash, whole, features.TEMPLATES, keys[kept], weights, calibration), _expected(
        trials, whole
    )


def _lexicon(sentences: Sequence[Sentence], others: Sequence[Analysis]) -> Lexicon:
    analyses = Counter(
        itertools.chain((t.analysis for s in sentences for t in s.tokens if t.analysis), others)
    )
    return Lexicon(
        analyses, Counter(words_of(" ".join(sentence.translation for sentence in sentences).lower()))
    )


def _judged(
    sentences: Sequence[Sentence],
    lexicon: Lexicon,
    held_out: Mapping[str, Segmentations],
    types: Mapping[str, int],
    part: int,
) -> tuple[list[Line], list[_Token]]:
    """Each token has the candidates of `lexicon` and the segmenter, and its own morphs in any case."""
    proposer, words, lines, tokens = Proposer(lexicon), dict[tuple[str, Morphs], Word](), [], []

    def proposed(plain: str) -> Segmentations:
        return seen_morphs(lexicon, plain) or held_out.get(plain, {})

    def word(plain: str, gold: Analysis | None) -> Word:
        missing = gold.morphs if gold and gold.morphs not in proposed(plain) else ()
        if (plain, missing) not in words:
            own = {**proposed(plain), **({missing: 0.0} if missing else {})} or {(plain,): 0.0}
            words[plain, missing] = Word(plain, proposer.of(plain, own))
        return words[plain, missing]

    for sentence in sentences:
        own = [word(token.gloss, token.analysis) for token in sentence.tokens]
        lines.append(line := Line.of(sentence, own, lexicon))
        for each, (_, gold, *_) in zip(own, sentence.tokens, strict=True):
            seen = lexicon.by_word.get(each.plain, {})
            new = [morph for morph in gold.morphs if morph not in lexicon.morphs] if gold else []
            kind = (
                "seen"
                if seen
                else "new"
                if not new
                else "new morph"
                if min(map(types.__getitem__, new)) < 2
                else "familiar"
            )
            looked_up = max(seen, key=seen.__getitem__).morphs if seen else (each.plain,)
            tokens.append(_Token(line, each, gold, frozenset(proposed(each.plain)), part, kind, looked_up))
    return lines, tokens


def _masks(tokens: Sequence[_Token]) -> tuple[Bool[np.ndarray, "choices"], Bool[np.ndarray, "choices"]]:
    """Which choices compete, and which are right. Morphs that the segmenter missed teach only glosses."""
    allowed, right = [], []
    for line, word, gold, proposed, _, kind, _ in tokens:
        given = gold and (gold.morphs not in proposed or kind == "familiar")
        own = [line.allows(c) and not (given and gold and c.morphs != gold.morphs) for c in word.candidates]
        allowed += own
        right += [
            bool(ok and gold and _is_right(line, c, gold)) for c, ok in zip(word.candidates, own, strict=True)
        ]
    return np.array(allowed), np.array(right)


def _is_right(line: Line, candidate: Candidate, gold: Analysis) -> bool:
    """Not knowing is right, if no word that could be borrowed is."""
    return candidate.morphs == gold.morphs and all(
        wanted in ("", found) or (found == UNKNOWN and wanted not in line.spare.values())
        for found, wanted in zip(line.glosses(candidate), glosses_of(gold), strict=True)
    )


class _Trial(NamedTuple):
    clues: Sequence[float]
    right: bool
    kind: str
    looked_up: bool  # whether the word's commonest analysis is right


def _tried(token: _Token, values: Mapping[Candidate, float], lexicon: Lexicon) -> list[tuple[Task, _Trial]]:
    line, word, gold, proposed, _, kind, looked_up = token
    if not gold:
        return []
    among: dict[Task, frozenset[Morphs]] = {"morphs": proposed}
    among |= (
        {"both": proposed, "glosses": frozenset([gold.morphs])}
        if all(glosses_of(gold)) or not lexicon.is_glossed
        else {}
    )
    trials = []
    for task, morphs in among.items():
        if own := {c: value for c, value in values.items() if c.morphs in morphs and line.allows(c)}:
            choice = best(line, word, own, task, lexicon)
            right = choice.candidate.morphs == gold.morphs and (
                task == "morphs" or choice.glosses == glosses_of(gold)
            )
            clues = [
                0.0 if task == "glosses" and index == 5 else clue for index, clue in enumerate(choice.clues)
            ]
            trials.append(
                (
                    task,
                    _Trial(
                        clues,
                        right,
                        "new" if task == "glosses" and kind != "seen" else kind,
                        looked_up == gold.morphs,
                    ),
                )
            )
    return trials


def _importance(trials: Sequence[_Trial]) -> Float[np.ndarray, "trials"]:
    """The segmenter had met a "familiar" morph, as it will not in the next text; truly new ones stand in."""
    kinds = Counter(trial.kind for trial in trials)
    weights = (
        {"familiar": 0.0, "new morph": 1 + kinds["familiar"] / kinds["new morph"]}
        if kinds["new morph"]
        else {}
    )
    return np.array([weights.get(trial.kind, 1.0) for trial in trials])


def _calibrated(trials: Sequence[_Trial]) -> Float[np.ndarray, "clues"]:
    """A logistic regression, by Newton's method, drawn towards trusting the model's own probability."""
    prior = np.array([0, 1, 0.5, 0, 0, 0.5, 0, -2])
    clues = np.array([trial.clues for trial in trials], float).reshape(-1, CLUES)
    right, importance, weights = np.array([trial.right for trial in trials]), _importance(trials), prior
    for _ in range(30):
        chance = 1 / (1 + np.exp(-np.clip(clues @ weights, -30, 30)))
        slope = clues.T @ (importance * (right - chance)) - (weights - prior)
        curvature = (clues.T * importance * chance * (1 - chance)) @ clues + np.eye(CLUES)
        weights = weights + 0.5 * np.linalg.solve(curvature, slope)
    return weights


def _expected(trials: Mapping[Task, Sequence[_Trial]], lexicon: Lexicon) -> dict[str, float]:
    def mean(some: Sequence[_Trial], field: str = "right") -> float:
        return float(np.average([getattr(trial, field) for trial in some], weights=_importance(some)))

    morphs, new = trials["morphs"], [trial for trial in trials["morphs"] if trial.kind != "seen"]
    if not new:  # the segmenter offers no held-out analyses
        return {}
    expected = {
        "token_accuracy": mean(morphs),
        "new_word_accuracy": mean(new),
        "look_up_accuracy": mean(morphs, "looked_up"),
    }
    if lexicon.is_glossed and trials["both"]:
        expected |= {
            "gloss_accuracy": mean(trials["both"]),
            "gloss_accuracy_given_morphs": mean(trials["glosses"]),
        }
    return {f"expected_{name}": value for name, value in expected.items()} | {"new_words_tried": len(new)}
