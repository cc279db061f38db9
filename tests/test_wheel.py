import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_is_whole(tmp_path):
    """`make wheel` installs and runs it, which needs the network."""
    source = tmp_path / "source"
    shutil.copytree(ROOT / "morph", source / "morph", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    (source / "morph/ready/xx.safetensors").write_bytes(b"a model")
    files = {path.relative_to(source).as_posix() for path in source.glob("morph/**/*") if path.is_file()}
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert files <= set(wheel.namelist())
