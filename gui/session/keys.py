"""The supervisor has the top row of keys; the participant has digits, arrows and space."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

Key = Qt.Key

SUPERVISOR_KEYS = {
    "emergency": Key.Key_Escape,
    "right": Key.Key_F1,
    "wrong": Key.Key_F2,
    "other": Key.Key_F3,
    "mute": Key.Key_F4,
    "next": Key.Key_F5,
    "pause": Key.Key_F6,
    "skip": Key.Key_F7,
    "repeat": Key.Key_F8,
    "marker": Key.Key_F9,
    "note": Key.Key_F10,
    "consent": Key.Key_F11,
    "stop": Key.Key_F12,
}
COMMAND_OF = {key.value: command for command, key in SUPERVISOR_KEYS.items()}


def with_key(text: str, command: str) -> str:
    return f"{text}  ·  {QKeySequence(SUPERVISOR_KEYS[command]).toString()}"


class KeyRouter(QObject):
    """Sees a window's key presses before any of its widgets, whichever has the focus."""

    def __init__(self, on_key: Callable[[QKeyEvent], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._on_key = on_key

    def listen_to(self, window: QWidget) -> None:
        window.winId()  # makes the native window, which is what keys reach first
        window.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        return is_press and isinstance(event, QKeyEvent) and self._on_key(event)
