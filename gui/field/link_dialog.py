"""Turning the link on, on one network, or off."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from gui.look.dialog import Dialog
from gui.look.file_dialogs import ask_where_to_save
from gui.look.widgets import button, captioned, card, choices, choose, column, fill, label, row
from study.copying import copy_verified
from study.documents import cannot_write
from study.errors import StresslabError
from workflows.field.link.settings import LinkSettings, interfaces
from workflows.field.watch import Watch

_ABOUT = (
    "Phones and relays on the network that you choose can then send to this computer, encrypted."
    " Each needs its wearer’s QR code, and none can read signals or scores. The link goes off when"
    " the watch ends."
)


class LinkDialog(Dialog):
    def __init__(self, watch: Watch, parent: QWidget) -> None:
        super().__init__("The link", parent, 42)
        self._watch, link = watch, watch.link
        networks = sorted(interfaces().items(), key=lambda pair: pair[0].startswith("127."))
        self.network = choices([("Choose one", ""), *((_named(*n), n[0]) for n in networks)])
        choose(self.network, link.address)
        self.port = QLineEdit(str(link.port), maxLength=5)
        self._own = link.certificate, link.key
        self._certificate = label(wrap=True)
        self._forget = button("Use Stresslab’s", lambda: self._show_own(None, None), "link")
        actions = [button("Use the lab’s own…", self._choose_own, "link"), self._forget]
        actions += [button("Save a copy…", self._save_certificate, "link")] * watch.link_is_on
        turn_on = button(
            "Change it" if watch.link_is_on else "Turn it on", self._turn_on, "primary"
        )
        turn_on.setDefault(True)
        turn_off = [button("Turn it off", self._turn_off)] * watch.link_is_on
        where = row((captioned("Network", self.network), 3), (captioned("Port", self.port), 1))
        content = column(
            label(f"The link is {'on' if watch.link_is_on else 'off'}", "title"),
            label(_ABOUT, wrap=True),
            card(column(where, self._certificate, row(*actions, 1, gap=18))),
            self.tasks,
            row(*turn_off, 1, button("Cancel", self.reject), turn_on),
        )
        fill(self, content, 20)
        self._show_own(*self._own)

    def _show_own(self, certificate: Path | None, key: Path | None) -> None:
        self._own = certificate, key
        self._forget.setVisible(certificate is not None)
        self._certificate.setText(
            f"The certificate is {certificate.name}."
            if certificate
            else "The certificate is made on this computer, so each phone warns about it once."
        )

    def _choose_own(self) -> None:
        certificate = QFileDialog.getOpenFileName(self, "Choose the certificate, as PEM")[0]
        folder = str(Path(certificate).parent)
        if certificate and (key := QFileDialog.getOpenFileName(self, "Choose its key", folder)[0]):
            self._show_own(Path(certificate), Path(key))

    def _save_certificate(self) -> None:
        if out := ask_where_to_save(self, "Save the certificate", Path.home() / "stresslab.pem"):
            with self.tasks.catching():
                try:
                    copy_verified(self._watch.link.key_pair()[0], out)
                except OSError as error:
                    raise cannot_write(out.parent, error) from error
                self.tasks.tell(f"Saved as {out.name}.")

    def _turn_on(self) -> None:
        with self.tasks.catching():
            if not (address := self.network.currentData()):
                raise StresslabError("Choose the network that the phones are on.")
            if not ((port := self.port.text().strip()).isdecimal() and 0 < int(port) < 2**16):
                raise StresslabError("The port is a number from 1 to 65535, such as 8443.")
            certificate, key = self._own
            self._watch.turn_link_on(
                LinkSettings(address=address, port=int(port), certificate=certificate, key=key)
            )
            self.accept()

    def _turn_off(self) -> None:
        self._watch.turn_link_off()
        self.accept()


def _named(address: str, interface: str) -> str:
    return f"{'This computer only' if address.startswith('127.') else interface}  ·  {address}"
