"""The link's certificate: one made on this computer, or the lab's own."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from study.copying import replacing
from study.errors import StresslabError
from study.preferences import data_folder

_LIFE = timedelta(days=390)  # phones refuse one that lasts much longer
_PEM = serialization.Encoding.PEM


def self_signed(address: str) -> tuple[Path, Path]:
    """The certificate and its key. They are kept, so that a phone is warned only once."""
    folder = data_folder() / "certificates"
    certificate, key = folder / f"{address}.pem", folder / f"{address}.key"
    soon = datetime.now(UTC) + timedelta(days=7)
    if not (key.exists() and certificate.exists()) or _read(certificate).not_valid_after_utc < soon:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path, content in zip((key, certificate), _made_for(address), strict=True):
            with replacing(path) as draft:
                draft.touch(0o600)
                draft.write_bytes(content)
    return certificate, key


def server_context(certificate: Path, key: Path) -> ssl.SSLContext:
    if (until := _read(certificate).not_valid_after_utc) < datetime.now(UTC):
        raise StresslabError(f"{certificate} ran out on {until:%d %B %Y}; get a new one.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise StresslabError(
            f"{key} is not the key of {certificate.name}, or has a passphrase; give its key as a"
            " plain PEM file."
        ) from error
    return context


def fingerprint(certificate: Path) -> bytes:
    return _read(certificate).fingerprint(hashes.SHA256())


def host_name(certificate: Path) -> str | None:
    """The first name that it is made out to, if it has one and not only an address."""
    extensions = (extension.value for extension in _read(certificate).extensions)
    listed = (value for value in extensions if isinstance(value, x509.SubjectAlternativeName))
    names = (name for value in listed for name in value.get_values_for_type(x509.DNSName))
    return next((name for name in names if "*" not in name), None)


def _read(certificate: Path) -> x509.Certificate:
    try:
        with certificate.open("rb") as file:
            return x509.load_pem_x509_certificate(file.read(100_000))
    except (OSError, ValueError) as error:
        raise StresslabError(f"{certificate} is not a certificate; give a PEM file.") from error


def _made_for(address: str) -> tuple[bytes, bytes]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Stresslab at {address}")])
    valid = now - timedelta(days=1), now + _LIFE
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), *valid
    )
    for extension in (
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]),
        x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
        x509.BasicConstraints(ca=False, path_length=None),
    ):
        builder = builder.add_extension(extension, critical=False)
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(_PEM, *plain), builder.sign(key, hashes.SHA256()).public_bytes(_PEM)
