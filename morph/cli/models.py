"""Lists the ready models, with their accuracy, source and licence.

morph models
morph models --model=en
"""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from morph import ready
from morph.config.fields import Settings, setting

_WIDTH, _MARGIN = 100, 13


@dataclass(frozen=True, kw_only=True)
class ModelsFlags(Settings):
    model: str = setting("", "Show the whole card of the model with this name.")


FLAGS = (ModelsFlags,)


def run(flags: ModelsFlags) -> None:
    """Prints the card that `flags` name, or else the list."""
    print("\n".join(_card(flags.model) if flags.model else _listing()))


def _listing() -> Iterator[str]:
    for name in ready.names():
        card = ready.card(name)
        yield from _field(name, [f"{card.language}. {_figures(card)[0]}", f"{card.credit} ({card.licence})"])
    others = f"Unsupervised, and induced on first use: {' '.join(ready.induced_names())}"
    yield from _field("others", [others])
    yield '\n"morph models --model=NAME" shows a whole card, and "morph segment --model=NAME" uses the model.'


def _card(name: str) -> Iterator[str]:
    location = ready.named(name)
    if location.induced_from:
        yield from _field("Data", [f"{location.induced_from}, a word list with no analyses"])
        yield from _field("Accuracy", ["Not measured. The model is unsupervised, and induced on first use."])
    else:
        card = ready.card(name)
        yield from _field("Language", [card.language])
        yield from _field("Data", card.data)
        yield from _field("Corrections", filter(None, [card.corrections]))
        yield from _field("Credit", [card.credit])
        yield from _field("Licence", [card.licence])
        yield from _field("Accuracy", _figures(card))
        yield from _field("Faults", card.faults)
    yield f"{'File':<{_MARGIN}}{location.path}"


def _figures(card: ready.Card) -> list[str]:
    return [f"{measure}: {figure}" for measure, figure in card.accuracy.items()]


def _field(title: str, items: Iterable[str]) -> Iterator[str]:
    """Each of `items` on lines of its own, with `title` in the margin of the first."""
    for index, item in enumerate(items):
        margin = ("" if index else title).ljust(_MARGIN)
        yield textwrap.fill(item, _WIDTH, initial_indent=margin, subsequent_indent=" " * (_MARGIN + 2))
