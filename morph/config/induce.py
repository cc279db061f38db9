"""Settings of unsupervised induction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from morph import methods
from morph.config import fields
from morph.config.fields import MethodSettings

CONSENSUS, AUTO = "consensus", "auto"
MAX_WORDS = 2_000_000
_DEFAULTS = {
    "sweeps": 100,
    "threshold": 0.5,
    "cascade_from": "PrStSu2b+Co+SM",
    "cascade_sweeps": 50,
    "cascade_affixes": 40,
    "classifier": "knn",
}
_POOLED_DEFAULTS = _DEFAULTS | {"sweeps": 50, "threshold": 0.45}


@dataclass(frozen=True, kw_only=True)
class InduceConfig(MethodSettings):
    """A setting left at None takes its default, and one that the grammar does not use is refused."""

    method = methods.METHODS["adaptor"]

    grammar: str = fields.setting(
        CONSENSUS,
        "consensus pools several grammars; auto selects one; or a name such as PrStSu+SM, or a rule file.",
        path=True,
    )
    readout: tuple[str, ...] = fields.setting(
        (), "The nonterminals that are morphs, if not the grammar's own."
    )
    setting: str | None = fields.setting(
        None,
        "Where seed affixes come from: nowhere, --affixes, or a first run.",
        choices=("standard", "scholar", "cascaded"),
    )
    sweeps: int | None = fields.setting(
        None, "Passes of the sampler over the words: 50 for consensus, otherwise 100.", minimum=1, grows=True
    )
    chains: int = fields.setting(1, "Independent chains of each grammar.", minimum=1, maximum=64)
    seed: int = fields.setting(0, "Seed of every random choice.", minimum=0, maximum=2**31 - 1)
    threshold: float | None = fields.setting(
        None,
        "Cut where a boundary is likelier than this; lower cuts more: 0.45 for consensus, otherwise 0.5.",
        minimum=0.01,
        maximum=0.99,
    )
    block: int | None = fields.setting(
        None, "Words resampled at once. By default it follows the corpus.", minimum=1, maximum=4096
    )
    min_count: int = fields.setting(1, "Leave out words that are rarer than this.", minimum=1)
    max_words: int | None = fields.setting(
        None, "Keep only this many of the most frequent words.", minimum=1, maximum=MAX_WORDS
    )
    cascade_from: str = fields.setting(
        None, "The grammar of a cascade's first run: PrStSu2b+Co+SM.", path=True
    )
    cascade_sweeps: int = fields.setting(None, "Sweeps of that run: 50.", minimum=1)
    cascade_affixes: int = fields.setting(None, "Affixes that it hands on: 40.", minimum=1, maximum=1000)
    classifier: str = fields.setting(None, "How auto selects: knn.", choices=("knn", "bayes", "forest"))
    selector_table: str | None = fields.setting(
        None, "A table of languages for auto to learn from.", path=True
    )
    selector_table_encoding: str | None = fields.setting(None, "Its encoding, if it is not Unicode.")

    def __post_init__(self, original: Any) -> None:  # type: ignore[override]
        if self.grammar.lower() in (CONSENSUS, AUTO):
            object.__setattr__(self, "grammar", self.grammar.lower())
        super().__post_init__(original)

    def _defaults(self) -> Mapping[str, Any]:
        return _POOLED_DEFAULTS if self.grammar == CONSENSUS else _DEFAULTS

    @classmethod
    def unused(cls, given: Mapping[str, Any]) -> dict[str, str]:
        """The flags that the `given` grammar and setting have no use for, each with its refusal."""
        grammar, messages = (given.get("grammar") or CONSENSUS).lower(), super().unused(given)
        if grammar in (CONSENSUS, AUTO):
            messages["readout"] = (
                f"--readout belongs to one grammar, not to {grammar}; name it with --grammar."
            )
        if grammar == AUTO:
            messages["setting"] = "--grammar=auto selects the setting too; drop --setting, or name a grammar."
            return messages
        needs = dict.fromkeys(("classifier", "selector_table", "selector_table_encoding"), "--grammar=auto")
        if given.get("setting") != "cascaded":
            needs |= dict.fromkeys(
                ("cascade_from", "cascade_sweeps", "cascade_affixes"), "--setting=cascaded"
            )
        return messages | {
            name: f"--{name} does nothing without {other}; drop it, or add that."
            for name, other in needs.items()
        }

    def with_choice(self, grammar: str, setting: str) -> "InduceConfig":
        """What `--grammar=auto` comes to, once the selector has chosen `grammar` and `setting`."""
        return replace(self, grammar=grammar, setting=setting)
