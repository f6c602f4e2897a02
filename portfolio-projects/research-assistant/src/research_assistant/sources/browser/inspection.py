"""HTTPS for a site whose authority only SSL_CERT_FILE names.

Chromium takes no file of authorities. So our proxy checks such a site's certificate itself, and shows Chromium
one of its own. Chromium accepts that one by its key, which is made anew in each process and never leaves it.
"""

import base64
import hashlib
import ssl
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class StandIn:
    """The proxy's own certificate."""

    context: ssl.SSLContext
    chromium_flag: str


@cache
def stand_in() -> StandIn:
    """Return this process's certificate."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=research-assistant")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=365))
    certificate = builder.sign(key, hashes.SHA256())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:  # ssl loads a key only from a file
        path = Path(folder, "stand-in.pem")
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        path.write_bytes(private + certificate.public_bytes(Encoding.PEM))
        context.load_cert_chain(path)

    public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    fingerprint = base64.b64encode(hashlib.sha256(public).digest()).decode()
    return StandIn(context, f"--ignore-certificate-errors-spki-list={fingerprint}")
