"""A stretch of text, tried with a lexicon that lacks it: what it teaches, and how it goes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.context import features
from morph.context.candidates import Proposer
from morph.context.choosing import Segmentations, seen_morphs
from morph.context.deciding import Choices, calibrated
from morph.context.lattice import TASKS, Line, Word
from morph.context.lexicon import Lexicon, Morphs, glosses_of
from morph.data.analysis import UNKNOWN, Analysis
from morph.data.document import Sentence

# Kinds of token. A "familiar" one has a morph that is new to the lexicon, but that the segmenter had met.
_SEEN, _NEW, _NEW_MORPH, _FAMILIAR = range(4)


class Trial(NamedTuple):
    """Of the tokens that one task was tried on."""

    clues: Float[np.ndarray, "tokens clues"]
    right: Bool[np.ndarray, "tokens"]
    kind: Int[np.ndarray, "tokens"]
    looked_up: Bool[np.ndarray, "tokens"]  # whether the word's commonest morphs are right


Trials = Mapping[str, Trial]  # by task


class Stretch(NamedTuple):
    described: features.Features
    choices: Choices
    proposed: Bool[np.ndarray, "choices"]  # its morphs would be a candidate without the gold
    has_morphs: Bool[np.ndarray, "choices"]  # those of the gold
    is_gold: Bool[np.ndarray, "choices"]
    teaches: Bool[np.ndarray, "choices"]  # it is the gold, or owns to not knowing what cannot be known
    kind: Int[np.ndarray, "tokens"]
    looked_up: Bool[np.ndarray, "tokens"]
    glossed: Bool[np.ndarray, "tokens"]

    @classmethod
    def of(
        cls,
        sentences: Sequence[Sentence],
        lexicon: Lexicon,
        held_out: Mapping[str, Segmentations],
        types: Mapping[str, int],
        templates: features.Templates,
    ) -> "Stretch":
        """Each token has the candidates of `lexicon` and the segmenter, and its own morphs in any case.

        `types` counts the words that have each morph, in all the texts.
        """
        proposer, words = Proposer(lexicon), dict[tuple[str, Morphs], Word]()
        lines, of_choices, of_tokens = [], list[tuple[bool, ...]](), []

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
            for each, (plain, gold) in zip(
                own, ((t.gloss, t.analysis) for t in sentence.tokens), strict=True
            ):
                of_choices += _marks(line, each, gold, proposed(plain))
                of_tokens.append(_facts(plain, gold, lexicon, types))
        described = features.describe(lines, lexicon, templates)
        kind, looked_up, glossed = np.array(of_tokens).T
        choices = Choices.of(lines, described, lexicon)
        return cls(described, choices, *np.array(of_choices).T, kind, looked_up > 0, glossed > 0)  # type: ignore[call-arg]

    @property
    def competes(self) -> Bool[np.ndarray, "choices"]:
        """Morphs that the segmenter missed, or could not have missed, teach only their glosses."""
        given = ~self._any(self.proposed & self.has_morphs) | (self.kind == _FAMILIAR)
        return self.choices.allowed & (self.has_morphs | ~given[self.choices.token])

    def tried(self, values: Float[np.ndarray, "choices"]) -> Trials:
        """How each task goes if the choices have these `values`."""
        found: dict[str, Trial] = {}
        for number, task in enumerate(TASKS):
            among = self.choices.allowed & (self.has_morphs if task == "glosses" else self.proposed)
            chosen, clues = self.choices.best(values[: len(among)], among, number)
            right = (self.has_morphs if task == "morphs" else self.is_gold)[chosen]
            kind = np.minimum(self.kind, _NEW) if task == "glosses" else self.kind
            wanted = self._any(among) & self._any(self.has_morphs) & (self.glossed | (task == "morphs"))
            found[task] = Trial(clues[wanted], right[wanted], kind[wanted], self.looked_up[wanted])
        return found

    def _any(self, mask: Bool[np.ndarray, "choices"]) -> Bool[np.ndarray, "tokens"]:
        return np.bincount(self.choices.token, mask) > 0


def _marks(line: Line, word: Word, gold: Analysis | None, proposed: Segmentations) -> list[tuple[bool, ...]]:
    """For each candidate, the four masks of a stretch."""
    morphs, wanted = (gold.morphs, glosses_of(gold)) if gold else ((), ())
    marks: list[tuple[bool, ...]] = []
    for candidate in word.candidates:
        is_gold = teaches = has_morphs = candidate.morphs == morphs
        if has_morphs and not (is_gold := (found := line.glosses(candidate)) == wanted):
            teaches = all(
                own in ("", gloss) or (gloss == UNKNOWN and own not in line.spare.values())
                for gloss, own in zip(found, wanted, strict=True)
            )
        marks.append((candidate.morphs in proposed, has_morphs, is_gold, teaches))
    return marks


def _facts(
    plain: str, gold: Analysis | None, lexicon: Lexicon, types: Mapping[str, int]
) -> tuple[int, bool, bool]:
    """A token's kind, whether looking it up gives its morphs, and whether its glosses can be judged."""
    if not gold:
        return _SEEN, False, False
    glossed = all(glosses_of(gold)) or not lexicon.is_glossed
    if seen := lexicon.by_word.get(plain):
        return _SEEN, max(seen, key=seen.__getitem__).morphs == gold.morphs, glossed
    new = [types[morph] for morph in gold.morphs if morph not in lexicon.morphs]
    return _NEW if not new else _NEW_MORPH if min(new) < 2 else _FAMILIAR, gold.morphs == (plain,), glossed


def concluded(tried: Sequence[Trials], lexicon: Lexicon) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """Each task's calibration, and the scores to expect of the next text."""
    trials: Trials = {
        task: Trial(*map(np.concatenate, zip(*(each[task] for each in tried), strict=True))) for task in TASKS
    }
    weights = {task: _importance(trial.kind) for task, trial in trials.items()}
    calibration = {task: calibrated(t.clues, t.right, weights[task]) for task, t in trials.items()}
    morphs, new = trials["morphs"], trials["morphs"].kind != _SEEN
    if not len(new):
        return calibration, {}
    shares = {
        "token_accuracy": (morphs.right, weights["morphs"]),
        "look_up_accuracy": (morphs.looked_up, weights["morphs"]),
    }
    if new.any():
        shares["new_word_accuracy"] = morphs.right, weights["morphs"] * new
    if lexicon.is_glossed and len(trials["both"].right):
        shares["gloss_accuracy"] = trials["both"].right, weights["both"]
        shares["gloss_accuracy_given_morphs"] = trials["glosses"].right, weights["glosses"]
    expected = {f"expected_{name}": float(np.average(x, weights=w)) for name, (x, w) in shares.items()}
    return calibration, expected | {"new_words_tried": int(new.sum())}


def _importance(kind: Int[np.ndarray, "tokens"]) -> Float[np.ndarray, "tokens"]:
    """The next text will have no familiar tokens, so those with truly new morphs stand in for them."""
    new, familiar = (kind == _NEW_MORPH).sum(), (kind == _FAMILIAR).sum()
    return np.array([1, 1, 1 + familiar / new, 0] if new else [1.0] * 4)[kind]
