"""Set up Stresslab's environment from pinned versions, then run it.

python packaging/run.py            open the app
python packaging/run.py demo       try it on a simulated vest (any command works here)
python packaging/run.py test       lint, type-check and test
python packaging/run.py deep       add PyTorch, which training a network needs
python packaging/run.py build      make the desktop app in build/, and test it
python packaging/run.py retrain    remake the shipped models from ../shared/data
python packaging/run.py benchmark NAME
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON_VERSION = (ROOT / ".python-version").read_text("utf-8").strip()
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The `deep` extra lies apart, so that the tests can run both with it and without.
DEEP = VENV / "deep"

# What Qt's and sounddevice's wheels expect of Debian and Ubuntu.
APP_PACKAGES = """fontconfig fonts-dejavu-core fonts-inter libdbus-1-3 libegl1 libgl1 libglib2.0-0
libportaudio2 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0"""
# The virtual screen, Bluetooth bus, sound server and browser that the tests run against.
TEST_PACKAGES = """chromium dbus iproute2 libasound2-plugins openbox pulseaudio pulseaudio-utils
x11-xserver-utils xdotool xvfb"""

LAUNCHER = """[Desktop Entry]
Type=Application
Name=Stresslab
Comment=Guided stress sessions for research
Categories=Science;
Exec="{app}/Stresslab"
Icon={app}/_internal/Stresslab.png
"""


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    if code := subprocess.call(command, cwd=cwd):
        sys.exit(code)


def switch_to_pinned_python() -> None:
    """The pinned libraries are built for it. ONNX Runtime has no build for a later one yet."""
    if "{}.{}".format(*sys.version_info) == PYTHON_VERSION:
        return
    program, *options = (
        ["py", f"-{PYTHON_VERSION}"] if os.name == "nt" else [f"python{PYTHON_VERSION}"]
    )
    if not shutil.which(program):
        sys.exit(f"Stresslab needs Python {PYTHON_VERSION}; install it from python.org.")
    sys.exit(subprocess.call([program, *options, __file__, *sys.argv[1:]]))


def missing_packages(wanted: Sequence[str]) -> list[str]:
    # Newer releases rename some libraries, and list the old name under Provides.
    listing = subprocess.check_output(
        ["dpkg-query", "--show", "--showformat=${db:Status-Abbrev} ${Package} ${Provides}\n"],
        text=True,
    )
    installed = (line for line in listing.splitlines() if line[1:2] == "i")
    present = {word.strip(",") for line in installed for word in line.split()}
    return [package for package in wanted if package not in present]


def install_system_packages(developing: bool) -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    wanted = APP_PACKAGES.split() + TEST_PACKAGES.split() * developing
    wanted.append("g++")  # VQF has no wheel for this Python, so pip compiles it
    if importlib.util.find_spec("ensurepip") is None:
        wanted += [f"python{PYTHON_VERSION}-venv", f"python{PYTHON_VERSION}-dev"]
    if not (missing := missing_packages(wanted)):
        return
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    install = ["install", "--yes", "--no-install-recommends", *missing]
    if os.geteuid() != 0:
        apt.insert(0, "sudo")
        print(f"Stresslab needs these system packages: {' '.join(missing)}", file=sys.stderr)
        if not sys.stdin.isatty() or input("Install them with sudo? [y/N] ").lower()[:1] != "y":
            sys.exit(f"Nothing was installed. To do it yourself: sudo apt-get {' '.join(install)}")
    subprocess.call([*apt, "update"], stdout=sys.stderr)  # a stale list may still do
    if subprocess.call([*apt, *install], stdout=sys.stderr):
        sys.exit("The system packages could not be installed; see the messages above.")


def make_environment(developing: bool) -> None:
    pins = ROOT / "packaging" / ("requirements-dev.txt" if developing else "requirements.txt")
    recipe = pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    digest, stamp = hashlib.sha256(recipe).hexdigest(), VENV / f"installed-{pins.name}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing Stresslab's libraries. This takes a minute or two, once.", file=sys.stderr)
    settings = VENV / "pyvenv.cfg"
    if not (settings.exists() and f"version = {PYTHON_VERSION}." in settings.read_text("utf-8")):
        run(sys.executable, "-m", "venv", "--clear", VENV)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--requirement", pins)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--editable", ROOT)
    stamp.write_text(digest)


def add_deep_extra() -> None:
    pins, stamp = ROOT / "packaging" / "requirements-deep.txt", DEEP / "installed"
    if stamp.exists() and stamp.read_bytes() == pins.read_bytes():
        return
    print("Installing PyTorch. This is a large download, once.", file=sys.stderr)
    shutil.rmtree(DEEP, ignore_errors=True)
    alike: list[str | Path] = [
        "--no-warn-conflicts",
        "--constraint",
        ROOT / "packaging" / "requirements.txt",
    ]
    run(PYTHON, "-m", "pip", "install", "--quiet", "--target", DEEP, "--requirement", pins, *alike)
    stamp.write_bytes(pins.read_bytes())


def test(pytest_arguments: Sequence[str]) -> None:
    with ThreadPoolExecutor() as pool:
        installing = pool.submit(add_deep_extra)
        run(PYTHON, "-m", "ruff", "check", ".")
        run(PYTHON, "-m", "ruff", "format", "--check", ".")
        run(PYTHON, "-m", "mypy")
        run(PYTHON.with_name("lint-imports"))
    installing.result()
    # More workers than cores: the slow tests are sessions that wait in real time.
    # They fill the cores, so the libraries' own threads and workers would only get in their way.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")
    together = pytest_arguments or ["-m", "not (thorough or alone)"]
    run(PYTHON, "-m", "pytest", "--numprocesses=4", "--dist=worksteal", *together)
    if not pytest_arguments:
        run(PYTHON, "-m", "pytest", "-m", "alone")


def build_desktop_app() -> None:
    pins, out = ROOT / "packaging" / "requirements-build.txt", ROOT / "build"
    run(PYTHON, "-m", "pip", "install", "--quiet", "--requirement", pins)
    folders: list[str | Path] = ["--distpath", out, "--workpath", out / "work"]
    recipe = ROOT / "packaging" / "desktop" / "stresslab.spec"
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *folders, recipe)
    app = out / ("Stresslab.app" if sys.platform == "darwin" else "Stresslab")
    if sys.platform == "linux":
        (app / "Stresslab.desktop").write_text(LAUNCHER.format(app=app), "utf-8")
    programs = app / "Contents" / "MacOS" if sys.platform == "darwin" else app
    for program in ("stresslab-cli", "Stresslab"):
        run(programs / program, "doctor", "--self-test", cwd=out)
    print(app)


def main() -> None:
    command, *arguments = sys.argv[1:] or [""]
    switch_to_pinned_python()
    developing = command in ("test", "retrain", "benchmark")
    install_system_packages(developing)
    make_environment(developing)
    if developing:  # or, with PYTHONDONTWRITEBYTECODE, each of hundreds of processes would
        run(PYTHON, "-m", "compileall", "-q", *(path.parent for path in ROOT.glob("*/__init__.py")))
    if command == "deep" or [command, *arguments] == ["benchmark", "wrist"]:
        add_deep_extra()
    if command not in ("test", "build") and DEEP.exists():
        os.environ["PYTHONPATH"] = os.fspath(DEEP)
    if command == "test":
        test(arguments)
    elif command == "build":
        build_desktop_app()
    elif command == "deep":
        print("Networks can now be trained.", file=sys.stderr)
    elif command == "retrain":
        data = Path(arguments[0]).resolve() if arguments else ROOT.parent / "shared" / "data"
        run(PYTHON, "-m", "workflows.retrain", data)
    elif command == "benchmark":
        names = sorted(path.stem for path in (ROOT / "benchmarks").glob("[!_]*.py"))
        if not arguments or arguments[0] not in names:
            sys.exit(f"Name a benchmark: {', '.join(names)}.")
        run(PYTHON, "-m", f"benchmarks.{arguments[0]}", *arguments[1:])
    else:
        run(PYTHON, ROOT / "main.py", *sys.argv[1:], cwd=Path.cwd())


if __name__ == "__main__":
    main()
