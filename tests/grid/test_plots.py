from pathlib import Path

import pytest
from matplotlib.figure import Figure

from morph.grid import plots, spec, summary
from morph.grid.plots import save
from morph.grid.summary import Row


@pytest.fixture
def drawn(lab, monkeypatch):
    """The panels of each plot of a report, by the name of its file."""
    panels = {}

    def keep(draw, stem):
        draw(figure := Figure())
        panels[stem.name] = figure.axes

    monkeypatch.setattr(plots, "save", keep)
    return panels


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_a_numeric_axis_gets_a_line_for_each_setting_of_the_others(lab, drawn):
    grid = (
        "[grid]\nmodel = ['ced', 'smt']\nbeam = [16, 1]\n[evaluate]\ngold = 'test.tsv'\nmetrics = 'accuracy'"
    )
    lab.write(grid).run()
    (axes,) = drawn["results-lines"]
    assert [bars[0].get_xydata().tolist() for bars in axes.containers] == [[[1, 0.05], [16, 0.8]]] * 2
    assert legend(axes) == ["model=ced", "model=smt"]
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_xscale()) == ("Beam", "Accuracy", "log")
    assert drawn["results-curves"] == []


def test_each_cell_has_a_learning_curve_in_the_colour_of_its_row_even_unscored(lab, drawn):
    lab.write("[grid]\nepochs = [2, 3]\nseed = [0, 1]").run()
    (axes,) = drawn["results-curves"]
    assert [(line.get_color(), list(line.get_ydata())) for line in axes.lines] == [
        ("C0", [6, 3]),
        ("C0", [7, 4]),
        ("C1", [6, 3, 2]),
        ("C1", [7, 4, 3]),
    ]
    assert legend(axes) == ["epochs=2", "epochs=3"]


@pytest.mark.parametrize(
    ("axes", "numeric"),
    [
        ("[grid]\nbeam = [1, 2]\nseed = [0, 1]\nhidden = [8]\n[report]\nover = []", {"beam": ["beam"]}),
        ("[grid]\nbeam = ['', 2]\nshuffle = [true, false]", {}),
        ("[[zip]]\nmodel = ['a', 'b']\nhidden = ['8', '16']", {"hidden": ["model", "hidden"]}),
    ],
)
def test_which_axes_are_numeric(lab, axes, numeric):
    lab.write(axes)
    assert summary.design(spec.read_grid(Path("grid.toml")), {}).numeric == numeric


def test_labels_stay_text_and_a_letter_that_the_font_lacks_gets_one_line(tmp_path, caplog):
    names = [r"$\nosuch$", "\U00013000"]
    rows = [Row({"name": name, "beam": "1"}, [], [], {"accuracy": [0.5, 0.6]}, False) for name in names]
    save(lambda figure: plots.lines(figure, rows, "accuracy", {"beam": ["beam"]}), tmp_path / "a")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.pdf", "a.png"]
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
    assert caplog.text.count("the font lacks") == 1
