"""One recording's columns as they were understood, for the user to correct."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QScrollArea, QWidget

from gui.look.widgets import choices, choose, column, fill, label, scrolling, typed_number
from gui.plots.lanes import TITLES
from study.formats.source import (
    CHANNEL_CHOICES,
    HIGHEST_RATE_HZ,
    IGNORED,
    LOWEST_RATE_HZ,
    OTHER,
    Column,
    Override,
)

_WORDS = TITLES | {OTHER: "Something else", IGNORED: "Leave it out"}


class ColumnsEditor(QWidget):
    changed = Signal(dict)  # all of the overrides
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._room, self._overrides = column(), dict[str, Override]()
        self._area: QScrollArea | None = None
        self.fields: dict[str, tuple[QComboBox, QLineEdit, QLineEdit]] = {}
        fill(self, self._room)

    def show_columns(self, columns: Sequence[Column], overrides: dict[str, Override]) -> None:
        self._overrides, grid = overrides, QGridLayout()
        grid.setVerticalSpacing(4)
        self.fields = {one.key: self._fields_for(one) for one in columns}
        for place, (heading, share) in enumerate(
            {"Column": 3, "Is": 4, "Unit": 2, "Samples a second": 3}.items()
        ):
            grid.addWidget(label(heading * bool(columns), "small"), 0, place)
            grid.setColumnStretch(place, share)
        for line, (key, fields) in enumerate(self.fields.items(), start=1):
            for place, widget in enumerate([label(key[:40], wrap=True), *fields]):
                grid.addWidget(widget, line, place)
        if self._area:
            self._area.hide()
            self._area.deleteLater()
        self._area = scrolling(column(grid, 1))
        self._room.addWidget(self._area)

    def _fields_for(self, one: Column) -> tuple[QComboBox, QLineEdit, QLineEdit]:
        names = dict.fromkeys([*CHANNEL_CHOICES, one.channel])
        channel = choices((_in_words(name), name) for name in names)
        choose(channel, one.channel)
        channel.activated.connect(lambda: self._change(one.key, channel=channel.currentData()))
        unit = QLineEdit(one.unit, maxLength=20, placeholderText="Unknown")
        unit.editingFinished.connect(partial(self._take_unit, one, unit))
        rate = QLineEdit(f"{one.rate_hz:g}" if one.rate_hz else "")
        rate.setPlaceholderText("One for each beat" if one.channel == "rr" else "Not stated")
        rate.setEnabled(one.channel != "rr")
        rate.editingFinished.connect(partial(self._take_rate, one, rate))
        return channel, unit, rate

    def _take_unit(self, one: Column, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self._change(one.key, unit=field.text().strip())

    def _take_rate(self, one: Column, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            try:
                rate_hz = typed_number(field, LOWEST_RATE_HZ, HIGHEST_RATE_HZ)
            except ValueError:
                self.refused.emit(f'"{field.text()}" is not a rate; write it like 250.')
                return
            if one.rate_hz is None and "" not in self._overrides:  # its rows all share it
                self._change("", rate_hz=rate_hz)
            else:
                self._change(one.key, rate_hz=rate_hz)

    def _change(self, key: str, **change: Any) -> None:
        before = self._overrides.get(key, Override())
        self._overrides = self._overrides | {key: replace(before, **change)}
        self.changed.emit(self._overrides)


def _in_words(name: str) -> str:
    channel, _, axis = name.partition("_")
    return f"{_WORDS.get(channel, channel)} {axis}".strip()
