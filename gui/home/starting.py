"""The ways to begin. Each asks for its files first, so that cancelling changes nothing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QWidget

from gui.look.file_dialogs import ask_for_new_folder

if TYPE_CHECKING:
    from gui.home.screen import HomeScreen

Start = Callable[["HomeScreen"], object]


def new_study(parent: QWidget) -> Start | None:
    folder = ask_for_new_folder(parent, "Name the new study’s folder", "Create", "My study")
    return partial(opening, folder, create=True) if folder else None


def existing_study(parent: QWidget) -> Start | None:
    folder = QFileDialog.getExistingDirectory(parent, "Open a study", str(Path.home()))
    return partial(opening, Path(folder)) if folder else None


def pack(parent: QWidget) -> Start | None:
    title, kinds = "Open a pack of turns to rate", "Packs (*.pack)"
    name = QFileDialog.getOpenFileName(parent, title, str(Path.home()), kinds)[0]
    return (lambda home: home.annotate.emit(Path(name))) if name else None


def backup(parent: QWidget) -> Start | None:
    folder = QFileDialog.getExistingDirectory(parent, "Choose the backup folder")
    return (lambda home: home.ask_to_restore(Path(folder))) if folder else None


def opening(folder: Path, home: HomeScreen, *, create: bool = False) -> None:
    home.open_folder(folder, create=create)
