import ast
import subprocess
import sys
from pathlib import Path

import pytest

import morph
from morph import cli
from morph.methods import METHODS

# A module may import from its own line's packages and from the lines below.
LAYERS = [
    "__main__ cli grid",
    "tokenizing output",
    "api",
    "supervised adaptor store",
    "model context search ngram metrics devices programs",
    "formats ready",
    "data",
    "config methods plugins checkpointer atomic locks extras errors",
]
LAYER = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
PACKAGE = Path(morph.__file__).parent


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def modules():
    paths = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
    return [(path.relative_to(PACKAGE).parts[0].removesuffix(".py"), path) for path in paths]


def test_imports_point_one_way():
    upward = [
        (path, name)
        for own, path in modules()
        for name in imported(path)
        if name[0] == "morph" and name[1:] and LAYER.get(name[1], len(LAYERS)) < LAYER[own]
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("library", "home"), [("orbax", "store"), ("safetensors", "store"), ("absl", "cli"), ("submitit", "grid")]
)
def test_a_library_is_known_in_one_place(library, home):
    assert {own for own, path in modules() for name in imported(path) if name[0] == library} <= {home}


def test_only_the_table_and_the_migration_name_a_method():
    def names_one(path):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        compared = [part for node in nodes if isinstance(node, ast.Compare) for part in ast.walk(node)]
        return any(isinstance(part, ast.Constant) and part.value in METHODS for part in compared)

    assert [path.name for _, path in modules() if names_one(path)] == ["format1.py"]


def test_help_mistakes_and_scoring_need_no_jax(tiny):
    gold = tiny.folder / "test.tsv"
    program = f"""
import sys
from morph import cli
statuses = [cli.main([verb, "--help"]) for verb in cli.VERBS]
statuses += [cli.main(["models"])]
statuses += [cli.main(["train", "--oops"]), cli.main(["evaluate", r"--gold={gold}", r"--predictions={gold}"])]
print(statuses, "jax" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines()[-1] == f"{[0] * (len(cli.VERBS) + 1) + [2, 0]} False"


def test_importing_every_name_changes_no_setting_and_touches_no_device():
    program = """
import jax, jax._src.xla_bridge
before = dict(jax.config.values)
import morph
[getattr(morph, name) for name in morph.__all__]
import morph.supervised.tagger.learning, morph.supervised.ced.learning, morph.supervised.smt.learning
changed = [name for name, value in before.items() if jax.config.values[name] != value]
print(changed, jax._src.xla_bridge.backends_are_initialized())
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True, stderr=subprocess.STDOUT)
        == "[] False\n"
    )
