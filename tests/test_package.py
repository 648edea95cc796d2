import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so that one must be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_the_package_and_nothing_else(wheel):
    source = ROOT / "src"
    files = (p for p in source.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert shipped == {path.relative_to(source).as_posix() for path in files}


def test_a_fresh_core_install_is_small_and_answers(wheel, fast, tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    call(tmp_path / "env/bin/pip", "install", wheel)
    quoth, outside = tmp_path / "env/bin/quoth", {"cwd": tmp_path}
    outside["env"] = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    answer = call(quoth, "ask", "Who travels free?", ROOT / "examples/ferry.txt", **outside)
    assert answer.startswith("children under five")
    assert "bidaf-cpu" in call(quoth, "recipes", **outside)
    for extra, *arguments in (["serve", "serve"], ["tables", "ask", "Who?", "--out", "a.xlsx"]):
        refusal = subprocess.run([quoth, *arguments], capture_output=True, text=True, **outside)
        assert refusal.stderr.startswith("error:") and f"'{extra}' extra" in refusal.stderr
    files = [path for path in (tmp_path / "env").rglob("*") if not path.is_symlink()]
    assert not any(path.match("site-packages/torch") for path in files)
    assert sum(path.stat().st_size for path in files) < 400e6
