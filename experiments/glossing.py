"""Glosses and segmentation in context, on held-out texts.

python -m experiments.glossing --data=FOLDER --split=dev

FOLDER has glossing2023/ and sigmorphon2022/ from the two shared tasks, and formats/ with the Kakabe and
Vatlongos texts. Those two are cut in order: eight tenths to train on, a tenth for dev, and the last to test.
"""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import morph
from experiments import figures
from morph.data.analysis import Analysis, Corpus
from morph.data.document import Document, Sentence, without_analyses
from morph.data.words import identity

TASK_2023 = {"tsez": "ddo", "lezgi": "lez", "nyangbo": "nyb", "gitksan": "git"}
TASK_2022 = {"czech": "ces", "english": "eng"}
TEXTS = {"kakabe": "kakabe.txt", "vatlongos": "vatlongos.xml"}
_TENTHS = {"train": (0, 8), "dev": (8, 9), "test": (9, 10)}


def path_of(data: Path, language: str, split: str) -> Path:
    if language in TASK_2023:
        return data / "glossing2023" / f"{TASK_2023[language]}-{split}-track2-uncovered"
    if language in TASK_2022:
        name = f"{TASK_2022[language]}.sentence.{split.replace('test', 'test.gold')}.tsv"
        return data / "sigmorphon2022" / name
    return data / "formats" / TEXTS[language]


def texts(data: Path, language: str, split: str) -> tuple[Document, Corpus]:
    document = morph.read_document(path := path_of(data, language, split))
    if language not in TEXTS:
        return document, morph.read(path)
    analysed = [s for s in document.sentences if any(token.analysis for token in s.tokens)]
    start, end = (tenths * len(analysed) // 10 for tenths in _TENTHS[split])
    return Document(document.source, "", analysed[start:end]), corpus_of(analysed[start:end])


def corpus_of(sentences: Sequence[Sentence]) -> Corpus:
    analyses = (token.analysis for sentence in sentences for token in sentence.tokens if token.analysis)
    composed = [a._replace(word=identity(a.word), morphs=tuple(map(identity, a.morphs))) for a in analyses]
    return Corpus(composed, texts=sentences)


def guesses(model: morph.Model, document: Document, *, morphs: bool, context: bool = True) -> list[Analysis]:
    """For each analysed token; with `morphs`, given its own."""
    result = morph.gloss(model, without_analyses(document, keep_morphs=morphs), context=context)
    return [t.guess._replace(word=t.word) for s in result.sentences for t in s.tokens if t.guess]


def measured(model: morph.Model, train: Corpus, document: Document, gold: Corpus) -> figures.Row:
    from morph.api.glossing import InContext
    from morph.metrics.gloss import gloss_tallies

    def spelled(analysis: Analysis) -> tuple[str, ...]:
        return tuple(map(model.orthography.plain, analysis.morphs))

    def right(found: Sequence[Analysis]) -> np.ndarray:
        return np.array([spelled(own) == spelled(other) for own, other in zip(gold, found, strict=True)])

    bare = without_analyses(document, keep_morphs=False).sentences
    chosen = zip(bare, InContext(model, glosses=False).analyse(bare), strict=True)
    found = [a for s, own in chosen for token, a in zip(s.tokens, own, strict=True) if not token.locked]
    counts = Counter((model.orthography.plain(analysis.word), analysis) for analysis in map(_bare, train))
    commonest = {word: analysis for (word, analysis), _ in reversed(counts.most_common())}
    words = [model.orthography.plain(analysis.word) for analysis in gold]
    is_new = np.array([word not in commonest for word in words])
    row: figures.Row = {
        "tokens": len(gold),
        "look_up": right([commonest.get(word, Analysis(word, (word,))) for word in words]).mean(),
        "without_context": right(morph.segment(model, [analysis.word for analysis in gold])).mean(),
        "segmented": right(found).mean(),
        "expected": model.scores["expected_token_accuracy"],
        "new_tokens": is_new.sum(),
        "new_words": right(found)[is_new].mean(),
        "expected_new_words": model.scores["expected_new_word_accuracy"],
        "calibration_error": figures.calibration_error(found, right(found)),
    }
    if model.has_glosses:
        for name, morphs in (("from_text", False), ("from_morphs", True)):
            alone, found = (guesses(model, document, morphs=morphs, context=on) for on in (False, True))
            for key, each in ((f"{name}_without_context", alone), (name, found)):
                row[key] = morph.evaluate(gold, each, metrics=["gloss"])["gloss"]["accuracy"]
            glossed = [index for index, analysis in enumerate(gold) if analysis.glosses]
            some, own = ([each[index] for index in glossed] for each in (found, gold))
            hits = [bool(tally.right) for tally in gloss_tallies(Corpus(own), Corpus(some))]
            row[f"{name}_calibration_error"] = figures.calibration_error(some, np.array(hits))
    return row


def _bare(analysis: Analysis) -> Analysis:
    return Analysis(analysis.word, analysis.morphs)


def sentence_f(model: morph.Model, gold: Corpus, *, context: bool) -> float:
    """The task's morpheme F of what `segment --text` writes."""
    from morph.config.segment import SegmentConfig
    from morph.output.text import segment_text

    text = "".join(f"{sentence.word}\n" for sentence in gold.sentences)
    [marked] = segment_text(model, [text], SegmentConfig(text=True, marker=" @@", context=context))
    with tempfile.TemporaryDirectory() as folder:
        rows = map("\t".join, zip(text.split("\n")[:-1], marked.split("\n"), strict=False))
        (path := Path(folder, "predicted.tsv")).write_text("\n".join(rows), "utf-8")
        predicted = morph.read(path, need="predictions")
    return morph.evaluate(gold, predicted, metrics=["morpheme"])["morpheme"]["f"]


def trained(data: Path, language: str, workdir: Path) -> tuple[morph.Model, Corpus]:
    train = texts(data, language, "train")[1]
    return morph.train(train, workdir=workdir / language), train


def main() -> None:
    parser = figures.parser(__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--workdir", type=Path, default="runs/glossing")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--languages", default=",".join([*TASK_2023, *TEXTS, *TASK_2022]))
    flags, rows = parser.parse_args(), []
    for language in flags.languages.split(","):
        model, train = trained(flags.data, language, flags.workdir)
        document, gold = texts(flags.data, language, flags.split)
        row = {"language": language} | measured(model, train, document, gold)
        if language in TASK_2022:
            row["morpheme_f_without_context"] = sentence_f(model, gold, context=False)
            row["morpheme_f"] = sentence_f(model, gold, context=True)
        rows.append(row)
        figures.write_csv(flags.results / f"glossing_{flags.split}.csv", rows)


if __name__ == "__main__":
    main()
