"""The first line of every screen: the way back, its title, and its own actions."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QPushButton, QSizePolicy

from gui.look.widgets import Part, button, label, row

_LONGEST_NAME = 24


def back_link(to: str, leave: Callable[[], object]) -> QPushButton:
    name = to if len(to) <= _LONGEST_NAME else f"{to[: _LONGEST_NAME - 1]}…"
    link = button(f"‹ {name}", leave, "link")
    link.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return link


def top_bar(back: QPushButton, title: str | Part, *rest: Part) -> QBoxLayout:
    """For a screen with a margin of 12, so that the link is always in one place."""
    bar = row(back, label(title, "title") if isinstance(title, str) else title, *rest)
    bar.insertSpacing(1, 10)
    return bar
