"""Settings of unsupervised induction."""

from dataclasses import dataclass

from morph.config import fields
from morph.config.fields import Settings
from morph.errors import UserError

CONSENSUS, AUTO = "consensus", "auto"
MAX_WORDS = 2_000_000


@dataclass(frozen=True, kw_only=True)
class InduceConfig(Settings):
    grammar: str = fields.setting(
        CONSENSUS,
        "consensus pools several grammars; auto selects one; or a name such as PrStSu+SM, or a rule file.",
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
    cascade_from: str = fields.setting("PrStSu2b+Co+SM", "The grammar of a cascade's first run.")
    cascade_sweeps: int = fields.setting(50, "Sweeps of that run.", minimum=1)
    cascade_affixes: int = fields.setting(40, "Affixes that it hands on.", minimum=1, maximum=1000)
    classifier: str = fields.setting("knn", "How auto selects.", choices=("knn", "bayes", "forest"))
    selector_table: str | None = fields.setting(None, "A table of languages for auto to learn from.")
    selector_table_encoding: str | None = fields.setting(None, "Its encoding, if it is not Unicode.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grammar.lower() in (CONSENSUS, AUTO):
            object.__setattr__(self, "grammar", self.grammar.lower())
            if self.readout:
                raise UserError(
                    f"--readout belongs to one grammar, not to {self.grammar}; name it with --grammar."
                )
        if self.sweeps is None:
            object.__setattr__(self, "sweeps", 50 if self.grammar == CONSENSUS else 100)
        if self.threshold is None:  # so that two of the four pooled grammars are enough
            object.__setattr__(self, "threshold", 0.45 if self.grammar == CONSENSUS else 0.5)
        if self.grammar == AUTO and self.setting:
            raise UserError("--grammar=auto selects the setting too; drop --setting, or name a grammar.")
