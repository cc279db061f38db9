"""The project's goals for speed, each beside what was measured."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from experiments.bench.measuring import COLD, COMMAND_COLD, COMMAND_WARM, WARM
from experiments.bench.unsupervised import GRAMMAR

Rows = Sequence[Mapping[str, str]]  # as the CSV file has them
Figures = list[tuple[float, str]]  # each with what it is of

_PAPERS_GRAMMARS = ("sweep PrStSu", "sweep Morph", "sweep Simple")


def _column(rows: Rows, name: str, what: str, how: str) -> list[float]:
    """From the smallest input to the largest."""
    return [float(row[name]) for row in rows if (row["what"], row["how"]) == (what, how) and row.get(name)]


def _without_jax(rows: Rows) -> Figures:
    starts = [(float(row["seconds"]), row["what"]) for row in rows if row["part"] == "start"]
    return starts + [
        (seconds, "evaluate") for seconds in _column(rows, "seconds", "evaluate", COMMAND_WARM)[:2]
    ]


def _after_import(rows: Rows) -> Figures:
    ten = [row for row in rows if row["what"].startswith("segment") and row["how"] == COMMAND_WARM]
    return [
        (float(row["seconds"]) - float(importing["seconds"]), row["what"])
        for importing in rows
        if importing["what"] == "import jax"
        for row in ten
        if row["size"] == "10" and row.get("on") == importing.get("on")  # or they ran apart
    ]


def _times_peer(what: str, how: str = WARM) -> Callable[[Rows], Figures]:
    return lambda rows: [(ratio, "") for ratio in _column(rows, "times_peer", what, how)]


def _other_grammars(rows: Rows) -> Figures:
    return [
        (float(row["seconds"]) / seconds, row["what"])
        for seconds in _column(rows, "seconds", f"sweep {GRAMMAR}", WARM)
        for row in rows
        if row["what"].startswith(_PAPERS_GRAMMARS) and row["what"] != f"sweep {GRAMMAR}"
    ]


def _ready_over_tagger(rows: Rows) -> Figures:
    if len({row["on"] for row in rows if row["part"] in ("ready", "tagger")}) > 1:  # they ran apart
        return []
    ours, other = (_column(rows, "per_second", f"segment {name}", WARM) for name in ("ready", "tagger"))
    return [(ours[-1] / other[-1], "")] if ours and other else []


def _tenfold(name: str, least: float = 0) -> Callable[[Rows], Figures]:
    """A job that has warm times is judged by those: compilation would hide its growth, or add to it."""

    def ratios(rows: Rows) -> Figures:
        figures = {(row["what"], row["how"], int(row["size"])): float(row[name]) for row in rows}
        return [
            (large / small, what)
            for (what, how, size), small in figures.items()
            if size > 10 and small > least and (large := figures.get((what, how, 10 * size)))
            if (how, name) != (COLD, "seconds") or (what, WARM, size) not in figures
        ]

    return ratios


_GOALS: list[tuple[str, str, float, Callable[[Rows], Figures]]] = [
    ("--help, evaluate or a mistyped flag: seconds", "at most", 0.5, _without_jax),
    ("segment on 10 words, warm: seconds beyond importing JAX", "at most", 1, _after_import),
    ("cED training: times yoyodyne", "at least", 10, _times_peer("an epoch of ced_lm")),
    ("cED+LM, five members, beam 12: times yoyodyne's one", "at least", 15, _times_peer("segment ced_lm")),
    ("The tagger, beam 8: times yoyodyne's beam 12", "at least", 300, _times_peer("segment tagger")),
    (f"A sweep of {GRAMMAR}: times py-cfg", "at least", 50, _times_peer(f"sweep {GRAMMAR}")),
    ("A sweep of the paper's other grammars: times as long", "at most", 3, _other_grammars),
    ("The default induce: times Morfessor", "at least", 2, _times_peer("induce", COMMAND_COLD)),
    (
        "Its new words: times Morfessor",
        "at least",
        3,
        _times_peer("segment induced, less start-up", COMMAND_WARM),
    ),
    ("A ready model: times the tagger", "at least", 5, _ready_over_tagger),
    ("Ten times an input of over 0.1 s: times the time", "at most", 12, _tenfold("seconds", 0.1)),
    ("Ten times the input: times the memory", "at most", 10, _tenfold("peak_mib")),
]


def table(rows: Rows) -> Iterator[str]:
    """In Markdown. Where a goal covers several figures, the worst stands for them."""
    yield from ("| | Goal | Measured | Met |", "|---|---|---|---|")
    for name, bound, goal, measure in _GOALS:
        figures = sorted(measure(rows), reverse=bound == "at most")
        met = sum(figure <= goal if bound == "at most" else figure >= goal for figure, _ in figures)
        worst = [f"{figure:.3g}" + f" ({what})" * bool(what) for figure, what in figures[:1]]
        verdict = "yes" if met == len(figures) else f"{met} of {len(figures)}" if met else "no"
        yield f"| {name} | {bound} {goal} | " + (f"{worst[0]} | {verdict} |" if worst else "not measured | |")
