"""Settings of a tokenizer for Hugging Face's libraries."""

from dataclasses import dataclass

from morph.config.fields import Settings, setting


@dataclass(frozen=True, kw_only=True)
class TokenizerConfig(Settings):
    vocab_size: int = setting(
        32_000,
        "The number of ids, with the special tokens and the 256 bytes.",
        minimum=261,
        maximum=1_000_000,
    )
