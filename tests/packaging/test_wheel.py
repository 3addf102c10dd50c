import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = "acquisition", "cli", "docs", "gui", "processing", "protocol", "study", "workflows"


def test_the_wheel_holds_every_file_of_the_packages_and_the_command(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*.*")} | {"main.py"}
    for name in ("pyproject.toml", "README.md", "LICENSE", "main.py"):
        shutil.copy(ROOT / name, source)
    build = "import setuptools.build_meta as backend; backend.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == expected
        (entry_points,) = (name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert b"stresslab = main:main" in wheel.read(entry_points)
    assert "processing/models/heart.json" in expected
