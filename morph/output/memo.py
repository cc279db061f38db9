"""Remembers how each word was written, so that a stream's repeated words cost a look-up."""

from collections.abc import Callable, Iterable, Sequence

_ENTRY_BYTES = 170  # two strings and a slot of a dict, before their characters


class Memo:
    """`work`, a function of many strings, that is given each only once.

    Past about `megabytes` it forgets everything: frequent words are soon known again.
    """

    def __init__(self, work: Callable[[list[str]], Iterable[str]], megabytes: float) -> None:
        self._work, self._budget = work, megabytes * 2**20
        self._known: dict[str, str] = {}
        self._size = 0

    def __call__(self, keys: Sequence[str]) -> list[str]:
        if self._size > self._budget:
            self._known, self._size = {}, 0
        known = self._known
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            results = list(self._work(new))
            known.update(zip(new, results, strict=True))
            self._size += _ENTRY_BYTES * len(new) + 2 * sum(map(len, new + results))
        return list(map(known.__getitem__, keys))
