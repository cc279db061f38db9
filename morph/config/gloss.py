"""Settings of what is guessed in a document, and from what."""

from dataclasses import dataclass

from morph.config.fields import Settings, setting


@dataclass(frozen=True, kw_only=True)
class GlossConfig(Settings):
    context: bool = setting(True, "Let a word's neighbours and its sentence's translation count.")
    redo: str = setting(
        "nothing",
        "To test a model on an analysed text: guess its glosses anew, or all of its analyses.",
        choices=("nothing", "glosses", "all"),
    )
