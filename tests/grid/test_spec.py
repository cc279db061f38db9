from pathlib import Path

import pytest

LAUNCH = Path(__file__).parents[2] / "launch"


def listed(lab, *flags):
    status, out, err = lab.run("--dry_run", *flags)
    assert status == 0, err
    assert not Path("out").exists()
    return [line.split("\t")[1] for line in out.splitlines()]


def test_axes_are_crossed_and_zipped(lab):
    lab.write('[grid]\nseed = [0, 1]\n[[zip]]\nlanguage = ["en", "de"]\ndata = ["a", "b"]', flags="")
    assert listed(lab) == [
        f"language={name} seed={seed}" for name in ("en data=a", "de data=b") for seed in (0, 1)
    ]


def test_zip_takes_a_table_for_each_step(lab):
    lab.write('[[zip]]\nsystem = "full"\n[[zip]]\nsystem = "no LM"\nlm_order = 0\nshuffle = false')
    assert listed(lab) == ["system=full", "system=no LM lm_order=0 shuffle=false"]


def test_flag_file_fills_placeholders_repeats_lists_and_omits_empty_values(lab):
    lab.write('[grid]\npart = ["train"]\nscorer = [""]', flags='data = ["{part}.tsv", "test.tsv"]').run()
    (folder,) = Path("out/cells").absolute().iterdir()
    assert (folder / "flags.txt").read_text().splitlines() == [
        f"--data={Path('train.tsv').absolute()}",
        f"--data={Path('test.tsv').absolute()}",
        f"--workdir={folder / 'run'}",
    ]


def test_small_form_and_flags_cut_a_grid_down(lab):
    lab.write("[grid]\nseed = [0, 1, 2]\nbeam = [1, 2]\n[small.only]\nseed = 0\n[small.flags]\nepochs = 1")
    assert listed(lab, "--small") == ["seed=0 beam=1", "seed=0 beam=2"]
    assert listed(lab, "--only=seed=1,2", "--only=beam=2") == ["seed=1 beam=2", "seed=2 beam=2"]
    lab.run("--small", "--only=beam=1", "--set=hidden=8")
    assert [(call["epochs"], call["hidden"]) for call in lab.calls()] == [("1", "8")]


def test_a_flag_goes_to_the_cells_that_use_it(lab):
    lab.write('word_list = "test.tsv"\n[grid]\nmodel = ["tagger", "ced", "smt"]\nhidden = [8, 16]').run()
    calls = sorted((call["model"], call.get("hidden", ""), "word_list" in call) for call in lab.calls())
    assert calls == [
        ("ced", "16", False),
        ("ced", "8", False),
        ("smt", "", False),
        ("tagger", "16", True),
        ("tagger", "8", True),
    ]
    assert [row["hidden"] for row in lab.rows()] == ["8", "16", "8", "16", "", ""]
    assert lab.run("--only=model=smt")[0] == 0


@pytest.mark.parametrize(
    ("grid", "folder"),
    [
        ('verb = "train"\nflags = {data = "a:b", model = "ced_lm", lm_order = 2}', "cell_f8cf03ba24"),
        ('verb = "induce"\nflags = {data = "a:b", setting = "cascaded"}', "cell_7a4065efce"),
    ],
)
def test_a_cell_keeps_the_folder_that_earlier_releases_gave_it(lab, grid, folder):
    Path("grid.toml").write_text(grid)
    assert folder in lab.run("--dry_run")[1]


def test_grid_file_saved_by_notepad(lab):
    lab.write("[grid]\nseed = [3]")
    Path("grid.toml").write_bytes(Path("grid.toml").read_text().replace("\n", "\r\n").encode("utf-16"))
    assert listed(lab) == ["seed=3"]


@pytest.mark.parametrize(
    ("toml", "flag", "message"),
    [
        ("[grid]\nepoch = [1]", "", 'did you mean "epochs"?'),
        ("[[zip]]\nseed = [1]\nbeem = [1]", "", 'did you mean "beam"?'),
        ('[grid]\nlanguage = ["en", "de"]', "", '"language" is not a flag'),
        ('workdir = "x"', "", '"workdir" is not a flag'),
        ("[grid]\nbeam = [1, 0]", "", "--beam=0 is out of range"),
        ('[grid]\nmodel = ["ced", "smt"]\nlength_term = ["word"]', "", "no cell uses length_term"),
        ('model = "smt"', "--set=epochs=2", "no cell uses epochs"),
        ('[grid]\nmodel = ["tagger", "nowhere:Method"]', "", "nowhere.py"),
        ("[grid]\nbeam = []", "", "empty list"),
        ("epochs = [1, 2]", "", "belongs under [grid]"),
        ('dev = "a\\n--seed=1"', "", "one line"),
        ('dev = "{langauge}.tsv"\n[grid]\nlanguage = ["en"]', "", "language"),
        ("[[zip]]\nseed = [1, 2]\nbeam = [1]", "", "seed has 2, beam has 1"),
        ("[grid]\nseed = [1]\n[[zip]]\nseed = [2]", "", "seed is on 2 axes"),
        ("[gird]\nseed = [1]", "", 'did you mean "grid"?'),
        ("[grid\n", "", "line 4"),
        ('[evaluate]\nmetrics = ["emma"]', "", "--gold is needed"),
        ('[evaluate]\ngold = "g"\nmetrics = ["bleu"]', "", "bleu is not known"),
        ('[slurm]\ntime = "soon"', "", "HH:MM:SS"),
        ('[slurm]\npartiton = "gpu"', "", 'did you mean "partition"?'),
        ("[grid]\nbeam = [1, 2]", "--baseline=beam=3", '"3" is not a value of beam'),
        ("[grid]\nbeam = [1, 2]", "--only=beam=3", '"3" is not a value of beam'),
        ("[grid]\nbeam = [1, 2]", "--set=beam=3", "beam is an axis"),
        ("", "--small", "no small form"),
        (f"[grid]\nseed = {list(range(999))}\nepochs = {list(range(1, 999))}", "", "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_stops_the_grid_before_it_starts(lab, toml, flag, message):
    status, out, err = lab.write(toml).run(*filter(None, [flag]))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "grid.toml" in err
    assert message in err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "path", sorted(set(LAUNCH.glob("*.toml")) - {LAUNCH / "slurm.toml"}), ids=lambda p: p.name
)
def test_ready_grids_are_valid_and_have_a_small_form(lab, path):
    flags = (f"--grid={path}", f"--slurm={LAUNCH / 'slurm.toml'}")
    assert 1 < len(listed(lab, *flags, "--small")) < len(listed(lab, *flags))


def test_an_induce_cell_follows_its_files_and_not_a_folder_named_like_its_grammar(lab):
    Path("grid.toml").write_text(
        'verb = "induce"\nflags = {data = "train.tsv", selector_table = "table.csv"}\ngrid.grammar = ["auto"]'
    )
    Path("table.csv").write_text("first")
    before = lab.run("--dry_run")
    Path("auto").mkdir()
    assert lab.run("--dry_run") == before
    Path("table.csv").write_text("edited")
    assert lab.run("--dry_run") != before
