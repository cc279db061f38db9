"""Aligns a word with its analysis, letter by letter."""

import itertools
from collections.abc import Sequence

from morph.data.alphabet import initial_marks, letters

BOUNDARY = " "


def align(word: Sequence[str], morphs: Sequence[Sequence[str]]) -> list[list[str]]:
    """What each letter becomes, after one entry for whatever precedes the first.

    Words and morphs are sequences of letters. The entries, joined, spell the morphs with BOUNDARY between.
    """
    spelled = [letter for morph in morphs for letter in morph]
    to_end = [len(morph) - place for morph in morphs for place in range(1, len(morph) + 1)]
    owners = range(1, len(word) + 1) if spelled == list(word) else _owners(word, spelled, to_end)
    entries: list[list[str]] = [[] for _ in range(len(word) + 1)]
    for place, (letter, owner) in enumerate(zip(spelled, owners, strict=True), 1):
        entries[owner].append(letter)
        if to_end[place - 1] == 0 and place < len(spelled):
            entries[owner].append(BOUNDARY)
    return entries


def _owners(word: Sequence[str], spelled: Sequence[str], to_end: Sequence[int]) -> list[int]:
    """For each letter of `spelled`, the number of the word's letters read when it is written.

    Least edit distance. Of equal alignments, the one whose edits lie nearest the ends of morphemes, so that
    `effusive` is `effus(ion) ive` like `massive`, and not `effusi(on i)ve`.
    """
    edit = 10_000
    write = [edit + distance + 100 * (before == 0) for before, distance in itertools.pairwise([0, *to_end])]
    skip = [edit, *write]
    cost = [list(itertools.accumulate(write, initial=0))]
    for letter in word:
        above, row = cost[-1], [cost[-1][0] + edit]
        for j, other in enumerate(spelled):
            replace = above[j] + (letter != other) * write[j]
            row.append(min(replace, row[j] + write[j], above[j + 1] + skip[j + 1]))
        cost.append(row)
    owners, i, j = [], len(word), len(spelled)
    while j:
        if i and cost[i][j] == cost[i - 1][j] + skip[j]:
            i -= 1
            continue
        owners.append(i)
        i -= cost[i][j] != cost[i][j - 1] + write[j - 1]
        j -= 1
    return owners[::-1]


def surface(word: str, morphs: Sequence[str]) -> tuple[str, ...]:
    """The piece of `word` that stands for each morph: `happi` for `happy`. A piece may be empty."""
    if "".join(morphs) == word:
        return tuple(morphs)
    free_marks = initial_marks(morphs)
    spelling = letters(word, free_marks)
    pieces, closed = [""], 0
    entries = align(spelling, [letters(morph, free_marks) for morph in morphs])
    for letter, entry in zip(["", *spelling], entries, strict=True):
        if entry:  # a deleted letter stays with the morph before it
            pieces += [""] * closed
            closed = 0
        pieces[-1] += letter
        closed += entry.count(BOUNDARY)
    return (*pieces, *[""] * (len(morphs) - len(pieces)))
