# PyInstaller's recipe for the desktop app. `python packaging/run.py build` runs it.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)
from PySide6.QtGui import QGuiApplication, QIcon

HERE = Path(CONF["specpath"])
ROOT = HERE.parents[1]
PACKAGES = "acquisition", "cli", "docs", "gui", "processing", "protocol", "study", "workflows"
# They load their native halves, and their settings, by path.
NATIVE = "audresample", "opensmile", "pylsl", "xgboost"
# They choose their modules as they run.
DYNAMIC = "bleak.backends", "joblib.externals.loky", "serial", "wakepy", "winrt"
UNWANTED = "IPython huggingface_hub hypothesis mypy pkg_resources pytest tkinter torch"
PERMISSIONS = {
    "NSBluetoothAlwaysUsageDescription": "Stresslab records body sensors over Bluetooth.",
    "NSLocalNetworkUsageDescription": "Stresslab takes signals from phones and from Lab Streaming"
    " Layer, once you turn that on.",
    "NSMicrophoneUsageDescription": "Stresslab records the participant’s voice in spoken tasks.",
}


def drawn_icon():
    """PyInstaller turns it into each system's own format."""
    app = QGuiApplication(["", "-platform", "offscreen"])
    file = Path(CONF["workpath"], "Stresslab.png")
    QIcon(str(ROOT / "gui/look/icon.svg")).pixmap(1024).save(str(file))
    app.shutdown()
    return str(file)


def as_python_has_it(name, source, kind):
    """Where Qt and Python each need a library, the system's copy may be too old for Python."""
    own = Path(sys.base_prefix, "lib", name)
    return name, str(own) if kind == "BINARY" and own.is_file() else source, kind


icon = drawn_icon()
own = [path.relative_to(ROOT) for name in PACKAGES for path in (ROOT / name).rglob("*.*")]
modules = [".".join(path.with_suffix("").parts) for path in own if path.suffix == ".py"]
found = Analysis(
    [HERE / "entry.py"],
    pathex=[ROOT],
    hiddenimports=[
        *(name.removesuffix(".__init__") for name in modules if ".deep." not in name),
        *(module for name in DYNAMIC for module in collect_submodules(name)),
    ],
    binaries=[file for name in NATIVE for file in collect_dynamic_libs(name)],
    datas=[
        *((ROOT / path, path.parent) for path in own if path.suffix not in (".py", ".pyc")),
        *(file for name in (*NATIVE, "iso639") for file in collect_data_files(name)),
        *copy_metadata("stresslab", recursive=True),  # with every library's licence
        (icon, "."),
    ],
    excludes=[*UNWANTED.split(), "processing.deep"],
)
# ALSA finds the desktop's sound server only through the system's own copy.
binaries = [as_python_has_it(*file) for file in found.binaries if file[0] != "libasound.so.2"]
# That file says where on the builder's disk the source lay.
datas = [file for file in found.datas if Path(file[0]).name != "direct_url.json"]

code = PYZ(found.pure)
programs = [
    EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("Stresslab", False), ("stresslab-cli", True))
]
folder = COLLECT(*programs, binaries, datas, name="Stresslab")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Stresslab.app",
        icon=icon,
        bundle_identifier="stresslab",
        version=version("stresslab"),
        info_plist=PERMISSIONS | {"CFBundleExecutable": "Stresslab", "LSBackgroundOnly": False},
    )
