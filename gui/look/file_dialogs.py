"""Asking where something new should go, showing a file, and taking what is dropped."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_where_to_save(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    """The file always gets the suggestion's ending, so it cannot replace one of another kind."""
    suffix = suggestion.suffix
    dialog = QFileDialog(parent, title, str(suggestion), f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    return Path(dialog.selectedFiles()[0].removesuffix(suffix) + suffix) if dialog.exec() else None


def ask_for_new_folder(parent: QWidget, title: str, verb: str, name: str) -> Path | None:
    """One that need not exist yet."""
    dialog = QFileDialog(parent, title, str(Path.home()))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setLabelText(QFileDialog.DialogLabel.Accept, verb)
    dialog.selectFile(name)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def open_outside(path: Path) -> None:
    """In the program that the desktop has for it."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
