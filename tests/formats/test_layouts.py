"""Random analyses in random layouts and notations: each is read right, or else refused."""

import csv
import io
import json
import random
import string

import pytest

from morph.data.sample import generated_sample
from morph.errors import UserError
from morph.formats.reading import read_analysed

SCRIPTS = ["aeiou ptkmnslr", "аеиоу птклмнсрвд", "აეიოუ ბგდვზთკლმნ", "aeɛɔu ŋɲkɓdsmt", "αεηιο πτκλμνσρ"]
MARKS = [*string.punctuation, *"·•–—‐§¦→、"]
TAGS = ["ROOT", "SUFF", "N", "V", "Pl", "aff", "X1"]


def invented(rng, size):
    """Words of a language with a few affixes, and at times a change of spelling where morphs meet."""
    vowels, consonants = rng.choice(SCRIPTS).split()
    canonical = rng.random() < 0.5

    def morph(syllables):
        return "".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(syllables))

    prefixes, suffixes, found = [morph(1) for _ in range(3)], [morph(1) for _ in range(6)], {}
    while len(found) < size:
        before, stem = rng.sample(prefixes, rng.random() < 0.3), morph(rng.randint(2, 3))
        after = rng.sample(suffixes, rng.choice([0, 1, 1, 2]) if found else 1)
        written = stem[:-1] if canonical and after and rng.random() < 0.3 else stem
        found["".join([*before, written, *after])] = (*before, stem, *after)
    return list(found.items())


def notation(rng):
    mark, tag = rng.choice(MARKS), lambda: rng.choice(TAGS)
    brackets, between = rng.choice(["[]", "<>", "()", "{}"]), rng.choice([" ", "+", "-"])
    joiner = rng.choice(":/_")
    return rng.choice(
        [
            *[rng.choice([mark, mark, f" {mark} ", f"{mark} ", f" {mark}"]).join] * 8,
            *(" ".join, " @@".join, "@@ ".join, " ##".join),
            *(lambda m: str(list(m)), lambda m: str(tuple(m)), json.dumps),
            lambda m: str([(each, tag()) for each in m]),
            lambda m: "".join(f"{each}{brackets[0]}{tag()}{brackets[1]}" for each in m),
            lambda m: between.join(f"{each}{joiner}{tag()}" for each in m),
            lambda m: "".join(f"({each})" for each in m),
        ]
    )


def table(rng, analyses):
    """Its name and its text."""
    write, spread = notation(rng), rng.random() < 0.12
    columns = {
        "word": lambda i, word, morphs: word,
        "segmentation": lambda i, word, morphs: write(morphs),
        "id": lambda i, word, morphs: f"lx{i:03}",
        "n": lambda i, word, morphs: str(rng.randint(1, 999)),
        "pos": lambda i, word, morphs: rng.choice(["NOUN", "VERB", "ADJ"]),
        "meaning": lambda i, word, morphs: rng.choice(["by-PL", "high up", "fox", "chew-PST"]),
        "lemma": lambda i, word, morphs: max(morphs, key=len),
    }
    names = [
        "word",
        *rng.sample(list(columns)[2:], rng.choice([0, 0, 1, 2])),
        *["segmentation"] * (not spread),
    ]
    if rng.random() < 0.4:
        rng.shuffle(names)
    rows = [[columns[name](i, *a) for name in names] + [*a[1]] * spread for i, a in enumerate(analyses)]
    if rng.random() < 0.5:
        extra = [f"morph {n + 1}" for n in range(max(map(len, rows)) - len(names))]
        rows.insert(0, [rng.choice([str.lower, str.upper, str.title])(name) for name in names + extra])
        rows[:0] = rng.choice([[], [], [["Field notes of March"], []]])
    separator, end = rng.choice("\t\t,;"), rng.choice(["\n", "\r\n"])
    if separator == "\t":
        return "a.tsv", "".join("\t".join(row) + end for row in rows)
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(rows)
    return "a.csv", text.getvalue()


def outcomes(saved, seeds):
    english = [analysis[:2] for analysis in generated_sample(2000)]
    for seed in seeds:
        rng = random.Random(seed)
        size = rng.choice([6, 12, 30, 150])
        analyses = rng.sample(english, size) if rng.random() < 0.3 else invented(rng, size)
        name, text = table(rng, analyses)
        try:
            yield [a[:2] for a in read_analysed(saved(text, name))] == analyses, seed, text[:300]
        except UserError as error:
            yield None, seed, f"{error}\n{text[:200]}"


def test_no_layout_is_misread_and_few_are_refused(saved):
    results = list(outcomes(saved, range(400)))
    assert [each for each in results if each[0] is False] == []
    assert sum(each[0] is None for each in results) <= 0.05 * len(results)


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("form", ["{}", " {} "])
def test_any_mark_divides(pairs, mark, form):
    text = "walked\twalk ed\nunhappiness\tun happy ness\nstories\tstory s\ndog\tdog"
    assert pairs(text.replace(" ", form.format(mark))) == pairs(text)


def test_a_file_that_changes_its_layout_is_refused(pairs):
    lines = [(a.word, "-".join(a.morphs)) for a in generated_sample(900)]
    for late in (lambda w, m: (m, w), lambda w, m: (w, "NOUN"), lambda w, m: (w, m.split("-")[0])):
        text = "".join("\t".join(late(*pair) if i > 780 else pair) + "\n" for i, pair in enumerate(lines))
        with pytest.raises(UserError, match=r":8\d\d: the analyses just above"):
            pairs(text)
    assert len(pairs(text, analysis_column="2")) == 900


def test_a_rare_last_morph_has_a_column_of_its_own(pairs):
    text = "walked,walk,ed\n" * 2000 + "rewalked,re,walk,ed\n" + "dogs,dog,s\n" * 2000
    assert pairs(text, "a.csv")[2000] == ("rewalked", "re walk ed")


def test_columns_may_name_roles(saved):
    corpus = read_analysed(
        saved("Word,Prefix,Root,Suffix\nredo,re,do,\ndogs,,dog,s\nunkindly,un,kind,ly\n", "a.csv")
    )
    assert [a.roles for a in corpus] == [("prefix", "stem"), ("stem", "suffix"), ("prefix", "stem", "suffix")]


def test_the_tier_chooses_among_columns(pairs):
    text = "stories | stori-es | stori[N|X]es[Pl] | story[N]s[Pl]\n"
    text += "hoping | hop-ing | hop[V]ing[G] | hope[V]ing[G]\n"
    assert pairs(text) == [("stories", "stori es"), ("hoping", "hop ing")]
    assert pairs(text, tier="canonical") == [("stories", "story s"), ("hoping", "hope ing")]


@pytest.mark.parametrize(
    "cells", [("walk+V+PST", "story+N+PL"), ("ed walk", "ies stor"), ("walk(ed*", "stori)es!")]
)
def test_what_is_not_understood_is_refused_with_its_flag(saved, cells):
    with pytest.raises(UserError, match="--analysis_column=2"):
        read_analysed(saved("walked\t{}\nstories\t{}\n".format(*cells)))


FIVE = [
    ("walked", "walk ed"),
    ("unkindly", "un kind ly"),
    ("cat", "cat"),
    ("books", "book s"),
    ("redo", "re do"),
]


@pytest.mark.parametrize(
    ("head", "row"),
    [
        *((head, "{w},{a}") for head in ("0,1", "mot,morphèmes", "单词,切分", "शब्द,विभाजन", "input,output")),
        ("word,analysis", "{n},{w},{a}"),  # as R writes it
        ("word,split,analysis", "{w},{a},V PST"),
        ("word,m1,m2,m3,pos", "{w},{padded},NOUN"),
        ("| word | morphs |\n|---|---|", "| {w} | {a} |"),
    ],
)
def test_tables_as_programs_write_them(pairs, head, row):
    padded = [",".join([*a.split(), "NA", "NA"][:3]) for _, a in FIVE]
    rows = (row.format(n=n + 1, w=w, a=a, padded=padded[n]) for n, (w, a) in enumerate(FIVE))
    assert pairs("\n".join([head, *rows]), "a.md" if "|" in head else "a.csv") == FIVE


@pytest.mark.parametrize(
    "text",
    [
        "walk\twalk-ed\nbook\tbook-s\nsing\tsing-ing",
        "walked\twalk+ed+V\nbooks\tbook+s+N\nunkindly\tun+kind+ly+A",
        "word\troot\tprefix\tsuffix\nunkindness\tkind\tun\tness\nwalked\twalk\t\ted\nbooks\tbook\t\ts",
        "walked\twalk ed\nbooks\tbook s\nplayed\tTODO",
    ],
)
def test_what_would_lose_or_add_a_morph_is_refused(pairs, text):
    with pytest.raises(UserError):
        pairs(text)


def test_a_few_rows_that_have_slipped_are_found(pairs):
    words, cells = zip(*((a.word, " ".join(a.morphs)) for a in generated_sample(500)), strict=True)
    cells = [*cells[:200], *cells[201:215], cells[200], *cells[215:]]
    with pytest.raises(UserError, match=":240: the analyses just above"):
        pairs("".join(map("{}\t{}\n".format, words, cells)))
