"""A wearer's QR code."""

import numpy as np
import segno
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from gui.look.dialog import Dialog
from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, row
from workflows.field.link.tokens import revoke_token
from workflows.field.watch import Watch
from workflows.field.wearer import Wearer

_STEPS = (
    "1. Put their phone on this computer’s network.\n\n2. Scan this with its camera.\n\n3. If it"
    " warns about the certificate, choose to go on.\n\nWhoever has this code can send as this"
    " wearer, so show it to them alone."
)


class InvitationDialog(Dialog):
    def __init__(self, watch: Watch, wearer: Wearer, parent: QWidget) -> None:
        """Raises StresslabError if they cannot be invited."""
        self.link = watch.invitation(wearer)
        super().__init__(f"QR code for {wearer.code}", parent, 48)
        self._watch, self._wearer = watch, wearer
        self.picture = QLabel()
        self.picture.setAccessibleName("The QR code")
        self._copy = button("Copy the link", self._copy_link)
        self._revoke = button("Revoke it", self._revoke_link)
        self._renew = button("Make a new one", self._renew_link)
        close = button("Done", self.accept, "primary")
        close.setDefault(True)
        words = column(label(f"Join as {wearer.code}", "title"), label(_STEPS, wrap=True), 1)
        actions = row(self._copy, self._revoke, self._renew, 1, close)
        fill(self, column(row(self.picture, (words, 1), gap=20), self.tasks, actions), 20)
        self._show_link()

    def _show_link(self) -> None:
        self._copy.setEnabled(bool(self.link))
        self._revoke.setVisible(bool(self.link))
        self._renew.setVisible(not self.link)
        if self.link:
            self.picture.setPixmap(_picture_of(self.link, px(22), self.devicePixelRatioF()))
            self.picture.setFixedSize(self.picture.sizeHint())
        else:
            self.picture.clear()

    def _copy_link(self) -> None:
        QGuiApplication.clipboard().setText(self.link)
        self.tasks.tell("Copied. A relay takes it as --link.")

    def _revoke_link(self) -> None:
        revoke_token(self._wearer.recording.live)
        self.link = ""
        self._show_link()
        self.tasks.tell("Revoked: nothing more is taken from whoever has it.", "caution")

    def _renew_link(self) -> None:
        with self.tasks.catching():
            self.link = self._watch.invitation(self._wearer, anew=True)
            self._show_link()


def _picture_of(link: str, size_px: int, ratio: float) -> QPixmap:
    """Black on white in either theme, and in whole pixels, or cameras struggle."""
    modules = np.array(list(segno.make_qr(link, error="m").matrix_iter(border=4)), bool)
    levels, side = np.where(modules, 0, 255).astype(np.uint8), len(modules)
    image = QImage(levels.data, side, side, side, QImage.Format.Format_Grayscale8)
    width = side * int(size_px * ratio / side)
    picture = QPixmap.fromImage(
        image.scaledToWidth(width, Qt.TransformationMode.FastTransformation)
    )
    picture.setDevicePixelRatio(ratio)
    return picture
