"""Compares `morph tokenizer` with the BPE and Unigram of the `tokenizers` library.

    python -m experiments.tokenizer --czech=cs --turkish=tr --english=en

All three learn from one text: wordfreq's commonest words, each as often as it has them in five million.
"""

import itertools
import random
import time
import timeit
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import morph
from experiments import figures
from morph import Analysis
from morph.cli.runs import Hardware, start_jax
from morph.data import named
from morph.data.orthography import Orthography
from morph.output.styles import on_surface
from morph.tokenizing import pipeline

_TOKENS, _TYPES = 5_000_000, 100_000
_TIMED = 200_000  # words
_TURKISH = str.maketrans("CGIOSU", "çğıöşü")  # the gold writes those letters as capitals


class Language(NamedTuple):
    counts: dict[str, int]  # of the text to learn from
    gold: list[Analysis]
    other_text: Counter[str]  # the words of a text from another source


def czech(dev: bool) -> Language:
    words, sentences = ("dev", "train") if dev else ("test.gold", "test.gold")
    gold = morph.read(f"sigmorphon2022:ces.word.{words}.tsv")
    rows = Path(named.fetch(f"sigmorphon2022:ces.sentence.{sentences}.tsv")).read_text("utf-8").splitlines()
    text = (word.lower() for row in rows for word in row.partition("\t")[0].split() if word.isalpha())
    lower = [Analysis(a.word.lower(), tuple(map(str.lower, a.morphs))) for a in gold]
    return Language(_counts("cs"), lower, Counter(text))


def turkish(dev: bool) -> Language:
    def spelled(morphs: Sequence[str]) -> tuple[str, ...]:
        return tuple(each.translate(_TURKISH) for each in morphs)

    gold = [
        Analysis(
            a.word.translate(_TURKISH), spelled(a.morphs), alternatives=tuple(map(spelled, a.alternatives))
        )
        for a in morph.read(f"chipmunk:tur/{'trn' if dev else 'tst'}")
    ]
    return Language(_counts("tr"), gold, _subtitles("tr"))


def english(dev: bool) -> Language:
    canonical = morph.read(f"cotterell2016:english/{'dev' if dev else 'test'}0")
    gold = [on_surface(Orthography(), a) for a in canonical if a.word.isalpha() and a.word.islower()]
    return Language(_counts("en"), gold, _subtitles("en"))


def _subtitles(code: str) -> Counter[str]:
    counts = morph.read(f"frequencywords:{code}_50k.txt").words
    return Counter({word: count for word, count in counts.items() if word.isalpha() and word.islower()})


def _counts(code: str) -> dict[str, int]:
    in_billion = named.frequent_words(f"wordfreq:{code}:{_TYPES}")
    return {word: max(1, round(n * _TOKENS / 1e9)) for word, n in in_billion.items() if word.isalpha()}


def _texts(counts: Mapping[str, int]) -> Iterator[str]:
    """A line of one word would be taken for an entry of a list, so each ends in a full stop."""
    return (f" {word}" * count + " ." for word, count in counts.items())


def peer(kind: str, model: morph.Model, counts: Mapping[str, int], vocab_size: int) -> Tokenizer:
    """It divides text into the same chunks as morph's, and has as many ids for pieces."""
    options = {"vocab_size": vocab_size - len(pipeline.RESERVED) + 1, "show_progress": False}
    if kind == "BPE":
        tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
        trainer = trainers.BpeTrainer(special_tokens=["<unk>"], **options)
    else:
        tokenizer = Tokenizer(models.Unigram())
        trainer = trainers.UnigramTrainer(special_tokens=["<unk>"], unk_token="<unk>", **options)
    chunk = pipeline.chunk_pattern(model.orthography.words, end="")
    tokenizer.pre_tokenizer = pre_tokenizers.Split(chunk, "isolated")
    tokenizer.train_from_iterator(_texts(counts), trainer)
    return tokenizer


def cut(tokenizer: Tokenizer, words: Sequence[str]) -> list[Analysis]:
    """Each word as it is cut after a space. A token that is only a space or a mark makes no cut."""
    encodings = tokenizer.encode_batch([f" {word}" for word in words])
    cuts = (sorted({0, *(end - 1 for _, end in encoding.offsets)}) for encoding in encodings)
    return [
        Analysis(word, tuple(word[start:end] for start, end in itertools.pairwise(own)))
        for word, own in zip(words, cuts, strict=True)
    ]


def boundary_f(gold: Sequence[Analysis], found: Sequence[Analysis]) -> float:
    return morph.evaluate(gold, found, metrics="boundary")["boundary"]["f"]


def agreement(found: Sequence[Analysis], by_model: Sequence[Analysis], language: Language) -> figures.Row:
    """`found` and `by_model` are analyses of the gold words."""

    def unseen(analyses: Sequence[Analysis]) -> list[Analysis]:
        return [analysis for analysis in analyses if analysis.word not in language.counts]

    return {
        "unseen_words": len(unseen(found)),
        "f_model_unseen": boundary_f(unseen(by_model), unseen(found)),
        "f_gold_unseen": boundary_f(unseen(language.gold), unseen(found)),
        "f_gold_all": boundary_f(language.gold, found),
    }


def cost(tokenizer: Tokenizer, text: Counter[str]) -> figures.Row:
    """Speed is by the processor's time, so it is that of one core."""
    encodings = tokenizer.encode_batch([f" {word}" for word in text])
    tokens = sum(len(encoding) * count for encoding, count in zip(encodings, text.values(), strict=True))
    words = random.Random(0).choices(list(text), list(text.values()), k=_TIMED)
    lines = [" ".join(words[start : start + 20]) for start in range(0, _TIMED, 20)]
    seconds = min(
        timeit.repeat(lambda: tokenizer.encode_batch_fast(lines), timer=time.process_time, repeat=3, number=1)
    )
    return {
        "ids": tokenizer.get_vocab_size(),
        "tokens_per_word": tokens / text.total(),
        "words_per_second": round(_TIMED / seconds),
    }


def compare(model: morph.Model, language: Language, vocab_size: int) -> Iterator[figures.Row]:
    words = list(dict.fromkeys(analysis.word for analysis in language.gold))
    by_model = [on_surface(model.orthography, analysis) for analysis in morph.segment(model, words)]
    yield {"tokenizer": "the model itself"} | agreement(by_model, by_model, language)
    for kind in ("morph", "BPE", "Unigram"):
        if kind == "morph":
            tokenizer = morph.export_tokenizer(model, _texts(language.counts), vocab_size)
        else:
            tokenizer = peer(kind, model, language.counts, vocab_size)
        row = agreement(cut(tokenizer, words), by_model, language) | cost(tokenizer, language.other_text)
        yield {"tokenizer": kind} | row


def main() -> None:
    parser = figures.parser(__doc__)
    parser.add_argument("--czech", default="cs", help="the model's name or path; default: %(default)s")
    parser.add_argument("--turkish", default="tr", help="likewise; default: %(default)s")
    parser.add_argument("--english", default="en", help="likewise; default: %(default)s")
    parser.add_argument("--vocab_size", type=int, default=32_000)
    parser.add_argument("--dev", action="store_true", help="score the words that settings are chosen on")
    flags = parser.parse_args()
    start_jax(Hardware())
    rows = [
        {"language": name} | row
        for name, read in (("czech", czech), ("turkish", turkish), ("english", english))
        for row in compare(morph.load(getattr(flags, name)), read(flags.dev), flags.vocab_size)
    ]
    figures.write_csv(flags.results / f"tokenizer{'_dev' * flags.dev}.csv", rows)


if __name__ == "__main__":
    main()
