"""Small builders, so that screens read as what they show."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

# A widget or layout; one paired with its share of the spare room; or a bare number, for empty room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int


class Pane(QWidget):
    """Takes just its share of a layout, so that nothing jumps when the words in it change."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        content.setParent(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.resize(self.size())


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Always plain text, so that nothing a user typed is ever read as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def banner() -> QLabel:
    """Hidden until `show_text` gives it words."""
    widget = label(role="banner", wrap=True)
    widget.hide()
    return widget


def button(text: str, on_click: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("role", role)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def mouse_button(
    text: str, on_click: Callable[[], object] | None = None, role: str = ""
) -> QPushButton:
    """Never has the focus, so that a participant's space bar cannot press it."""
    widget = button(text, on_click, role)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


def with_menu(widget: QPushButton) -> QMenu:
    """For a button that was made with no `on_click`."""
    widget.setMenu(menu := QMenu(widget))
    return menu


def moving_bar() -> QProgressBar:
    """It only moves, until it is given a maximum."""
    return QProgressBar(textVisible=False, maximum=0)


def tick_box(text: str, ticked: bool) -> QCheckBox:
    box = QCheckBox(text.replace("&", "&&"))
    box.setChecked(ticked)
    return box


def restyle(widget: QWidget, **properties: str) -> None:
    if any(widget.property(name) != value for name, value in properties.items()):
        for name, value in properties.items():
            widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def show_text(widget: QLabel, text: str, tone: str = "") -> None:
    """Set the text and its colour, and hide the label while there is none."""
    widget.setText(text)
    restyle(widget, tone=tone)
    if not text or widget.parent():  # with no parent yet, it would open as a window
        widget.setVisible(bool(text))


def row(*parts: Part, gap: int = 10) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, gap)


def column(*parts: Part, gap: int = 10) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap)


def card(content: QLayout, margin: int = 16) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    return fill(frame, content, margin)


def empty_card(title: str, advice: str, *actions: QWidget) -> QFrame:
    """What a page shows until there is something to show."""
    lines = label(title, "title"), label(advice, "muted", wrap=True)
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return card(column(1, *lines, row(1, *actions, 1), 1))


def fill[Widget: QWidget](widget: Widget, content: QLayout, margin: int = 0) -> Widget:
    content.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(content)
    return widget


def scrolling(content: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(fill(QWidget(), content))
    return area


def captioned(caption: str, field: QWidget) -> QBoxLayout:
    field.setAccessibleName(caption)
    return column(label(caption, "small"), field, gap=3)


def choices(options: Iterable[tuple[str, object]]) -> QComboBox:
    box = QComboBox(minimumContentsLength=6)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setItemDelegate(QStyledItemDelegate(box))  # its own ignores the style sheet
    for text, value in options:
        box.addItem(text, value)
    return box


def choose(box: QComboBox, value: object) -> None:
    values = [box.itemData(index) for index in range(box.count())]
    box.setCurrentIndex(values.index(value) if value in values else 0)


def table(
    headings: Sequence[str], *, stretching: int = 0, header: bool = True, compact: bool = False
) -> QTreeWidget:
    tree = QTreeWidget()
    tree.setProperty("compact", compact)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setHeaderHidden(not header)
    tree.setHeaderLabels(list(headings))
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    tree.header().setSectionResizeMode(stretching, QHeaderView.ResizeMode.Stretch)
    return tree


def typed_number(field: QLineEdit, lowest: float, highest: float) -> float | None:
    """None if the field is empty. Raises ValueError for anything else that is not in range."""
    if not (text := field.text().strip().replace(",", ".")):
        return None
    if not lowest <= (number := float(text)) <= highest:
        raise ValueError(text)
    return number


def is_restyling(event: QEvent) -> bool:
    return event.type() == QEvent.Type.StyleChange


def _filled(layout: QBoxLayout, parts: Iterable[Part], gap: int) -> QBoxLayout:
    layout.setSpacing(gap)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if isinstance(item, int):
            layout.addStretch(item)
        elif isinstance(item, QWidget):
            layout.addWidget(item, share)
        else:
            layout.addLayout(item, share)
    return layout
