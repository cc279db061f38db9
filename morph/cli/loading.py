"""The flags by which a verb is given a model."""

from dataclasses import dataclass
from pathlib import Path

import morph
from morph.atomic import check_is_not_input
from morph.config.fields import Settings, setting
from morph.errors import UserError


@dataclass(frozen=True, kw_only=True)
class ModelFlags(Settings):
    model: str = setting("", "A model file, such as runs/a/model.safetensors.")
    workdir: str = setting("", "In place of --model: the folder of a finished run.")
    trust: tuple[str, ...] = setting((), "A module that the model may import and run.", repeated=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.model) == bool(self.workdir):
            raise UserError("give the model with one of --model=FILE and --workdir=DIR.")

    @property
    def source(self) -> str:
        """Where the model is."""
        return self.model or self.workdir

    def load(self, output: str | None = None) -> "morph.Model":
        """The model. `output` is a file that the verb will write, which must not be the model's own."""
        from morph.store.workdir import MODEL

        for file in (self.source, Path(self.source, MODEL)) if output else ():
            check_is_not_input(Path(str(output)), file)
        return morph.load(self.source, trust=[name for given in self.trust for name in given.split(",")])
