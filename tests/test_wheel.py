import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import morph

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_is_whole_and_runs_outside_the_checkout(tiny, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "morph", source / "morph", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    files = {path.relative_to(source).as_posix() for path in source.glob("morph/**/*") if path.is_file()}
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert files <= set(wheel.namelist())
        wheel.extractall(tmp_path / "installed")
    command = [sys.executable, "-m", "morph", "segment", f"--workdir={tiny.workdir('tagger')}"]
    printed = subprocess.check_output(command, input="walked\n", text=True, cwd=tmp_path / "installed")
    assert printed == f"walked\t{' '.join(morph.segment(tiny.model('tagger'), ['walked'])[0].morphs)}\n"
