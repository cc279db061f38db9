"""Simulates a linguist who checks some rows of a review sheet for a Tsez text, and trains again.

python -m experiments.glossing_review --data=FOLDER

The model starts from the first 300 training sentences, and the text is the next 1,000. A checked row gets
its word's commonest analysis in the text.
"""

from collections import Counter
from pathlib import Path

import morph
from experiments import figures, glossing
from morph.data.analysis import Corpus
from morph.data.document import Document, without_analyses
from morph.output.review import rows_of_document


def main() -> None:
    parser = figures.parser(__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--workdir", type=Path, default="runs/glossing_review")
    parser.add_argument("--rows", type=int, default=300, help="how many are checked; default: %(default)s")
    flags = parser.parse_args()
    sentences = glossing.texts(flags.data, "tsez", "train")[0].sentences
    start, text = glossing.corpus_of(sentences[:300]), Document("", "", sentences[300:1300])
    gold, first = glossing.corpus_of(text.sentences), morph.train(start, workdir=flags.workdir / "start")
    plain = first.orthography.plain
    right = {plain(analysis.word): analysis for analysis, _ in reversed(Counter(gold).most_common())}
    sheet = rows_of_document(first, morph.gloss(first, without_analyses(text, keep_morphs=False)))
    in_order, known = list(dict.fromkeys(plain(a.word) for a in gold)), {plain(a.word) for a in start}
    orders = {
        "none": [],
        "text": in_order,
        "text, new words only": [word for word in in_order if word not in known],
        "sheet": [plain(row.word) for row in sheet],
    }
    rows: list[figures.Row] = []
    for index, (name, words) in enumerate(orders.items()):
        checked = Corpus([*start, *(right[word] for word in words[: flags.rows])], texts=start.texts)
        model = morph.train(checked, workdir=flags.workdir / f"{index}_{flags.rows}") if words else first
        found = zip(glossing.guesses(model, text, morphs=False), gold, strict=True)
        errors = sum(own.glosses != other.glosses for own, other in found)
        rows.append(
            {"order": name, "rows": min(flags.rows, len(words)), "tokens": len(gold), "errors": errors}
        )
    figures.write_csv(flags.results / "glossing_review.csv", rows)


if __name__ == "__main__":
    main()
