"""Where the link listens. This is kept on the computer, so no copy of a study can turn it on."""

import errno
import socket
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel, Field

from study.documents import read_document, write_document
from study.errors import StresslabError
from study.folder import Study
from study.live import local_folder
from workflows.field.link.certificates import fingerprint, host_name, self_signed, server_context

USUAL_PORT = 8443


class LinkSettings(BaseModel):
    format_version: Literal[1] = 1
    address: str = ""
    port: int = Field(default=USUAL_PORT, ge=1, le=65535)
    certificate: Path | None = None  # the lab's own, with its key
    key: Path | None = None
    on_for: str = ""  # the team; for any other, the link is off

    def key_pair(self) -> tuple[Path, Path]:
        if self.certificate:
            return self.certificate, self.key or self.certificate
        return self_signed(self.address)

    def origin(self) -> str:
        return f"https://{host_name(self.key_pair()[0]) or self.address}:{self.port}"

    def invitation(self, code: str, token: str) -> str:
        """A browser never sends the part after the #; a relay checks the certificate by it."""
        pin = urlsafe_b64encode(fingerprint(self.key_pair()[0])).decode().rstrip("=")
        return f"{self.origin()}/w/{code}?token={token}#sha256={pin}"

    def check(self) -> None:
        """All but the port. It listens only ever on one address that this computer has."""
        if self.address not in (known := interfaces()):
            raise StresslabError(
                f'This computer has no address "{self.address}"; connect it to the phones’ network,'
                f" and choose one of {', '.join(known)}."
            )
        server_context(*self.key_pair())

    def listen(self) -> socket.socket:
        self.check()
        try:
            return socket.create_server((self.address, self.port))
        except OSError as error:
            why = "is in use" if error.errno == errno.EADDRINUSE else "is not allowed"
            raise StresslabError(f"Port {self.port} {why}; choose another.") from error


def interfaces() -> dict[str, str]:
    """The name of each network, by this computer's address on it."""
    states = psutil.net_if_stats()
    return {
        address.address: name
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and name in states and states[name].isup
    }


def field_folder(study: Study) -> Path:
    return local_folder(study) / "field"


def read_link_settings(study: Study) -> LinkSettings:
    with suppress(StresslabError):  # with none that can be read, it is off
        return read_document(field_folder(study) / "link.json", LinkSettings)
    return LinkSettings()


def save_link_settings(study: Study, settings: LinkSettings) -> None:
    write_document(field_folder(study) / "link.json", settings)
