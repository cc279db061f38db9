"""The flags by which a verb is given a model."""

from dataclasses import dataclass
from pathlib import Path

import morph
from morph import ready
from morph.atomic import check_is_not_input
from morph.config.fields import Settings, setting
from morph.errors import UserError


@dataclass(frozen=True, kw_only=True)
class ModelFlags(Settings):
    model: str = setting("", 'A name that "morph models" lists, such as en; or a model file.')
    workdir: str = setting("", "In place of --model: the folder of a finished run.")
    trust: tuple[str, ...] = setting((), "A module that the model may import and run.", repeated=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.model) == bool(self.workdir):
            raise UserError(
                "give the model with one of --model=NAME, such as en, --model=FILE and --workdir=DIR."
            )

    @property
    def source(self) -> str:
        """What the user calls the model."""
        return self.model or self.workdir

    def load(self, output: str | None = None) -> "morph.Model":
        """The model. `output` is a file that the verb will write, which must not be the model's own."""
        from morph.store.workdir import MODEL

        source = self.model or Path(self.workdir)
        path = ready.locate(source).path
        for file in (path, path / MODEL) if output else ():
            check_is_not_input(Path(str(output)), file)
        return morph.load(source, trust=[name for given in self.trust for name in given.split(",")])
