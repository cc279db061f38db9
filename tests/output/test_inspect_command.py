import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph import Analysis
from morph.data.orthography import Orthography
from morph.output.mistakes import by_kind
from morph.output.page import curves, page
from morph.output.summary import summarise


def test_prints_settings_scores_and_morphemes(morph_command, workdir):
    status, output, _ = morph_command("inspect", workdir, "--top=1")
    assert status == 0
    assert "seed=0" in output and "dev_accuracy  0.75" in output
    assert re.search(r"\n  un- +84  unwalk, unwalked, unwalking\n\nSuffixes", output)


def test_the_page_has_curves_affixes_and_errors_and_needs_nothing_else(morph_command, workdir):
    Path("gold.tsv").write_text("walked\twalk ed\nhundred\thundred\n")
    records = [{"stage": "network", "step": step, "loss": 1 / step} for step in (1, 2, 3)]
    Path("run/metrics.jsonl").write_text("\n".join(map(json.dumps, records)))
    status, output, _ = morph_command("inspect", workdir, "--gold=gold.tsv", "--html=a.html")
    html = Path("a.html").read_text("utf-8")
    assert status == 0 and 'hundred: "hundr ed" for "hundred"' in output
    assert all(
        part in html for part in ("<polyline", "network: loss", "-ness", "Too many", "hundr · ed", "0.5000")
    )
    assert not re.search(r"<script|src=|href=|url\(", html)


def test_the_page_never_replaces_the_gold(morph_command, workdir):
    Path("gold.tsv").write_text("walked\twalk ed\n")
    assert morph_command("inspect", workdir, "--gold=gold.tsv", "--html=gold.tsv")[0] == 2
    assert Path("gold.tsv").read_text() == "walked\twalk ed\n"


def test_users_text_stays_text(make_model):
    summary = summarise("<i>", make_model(words=["<i>walked"]), [Analysis("<i>walked", ("<i>", "walked"))])
    html = page(summary, [{"stage": "<i>", "step": step, '"<i>': 1.0} for step in (1, 2)])
    assert "<i>" not in html and "&lt;i&gt;walk" in html


@pytest.mark.parametrize(
    ("predicted", "kinds"),
    [
        ("un happy ness", []),
        ("unhappy ness", []),
        ("unhappiness", ["too few morphemes"]),
        ("un hap py ness", ["too many morphemes"]),
        ("un happin ess", ["misplaced cut"]),
        ("un happi ness", ["wrong spelling"]),
    ],
)
def test_kinds_of_error(predicted, kinds):
    gold = Analysis("unhappiness", ("un", "happy", "ness"), alternatives=(("unhappy", "ness"),))
    found = by_kind(Orthography(), [gold] * 2, [Analysis("unhappiness", tuple(predicted.split()))] * 2)
    assert [(kind.name, kind.tokens, len(kind.mistakes)) for kind in found] == [
        (name, 2, 1) for name in kinds
    ]


@given(st.lists(st.floats(-1e9, 1e9), min_size=2), st.integers(1, 500))
def test_a_curve_stays_in_its_chart(values, repeats):
    records = [
        {"stage": "s", "step": i, "m": value} for i, value in enumerate([*values * repeats, float("nan")])
    ]
    (curve,) = curves(records)
    assert all(-1e-6 <= z <= 1 + 1e-6 for point in curve.points for z in point)
    assert len(curve.points) <= 400 and 2 <= len(curve.values) <= 7
