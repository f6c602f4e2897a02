"""The authorities that HTTPS trusts: the system's, certifi's, and those of SSL_CERT_FILE."""

import atexit
import logging
import os
import re
import ssl
import sys
import tempfile
from functools import cache
from pathlib import Path

import certifi

from evidencekit.core.environment import AUTHORITY_VARIABLES, variable

log = logging.getLogger(__name__)

_PEM = re.compile(r"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")
UNTRUSTED = "its certificate is not trusted, or the secure connection failed; SSL_CERT_FILE can add an authority"


def is_untrusted(error: BaseException | None) -> bool:
    """Say whether a certificate is at the root of an error, which an SDK has wrapped in its own."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def authorities_file() -> str:
    """Return the path that the environment gives for further authorities, or ""."""
    given = next(filter(None, map(variable, AUTHORITY_VARIABLES)), "")
    expanded = os.path.expanduser(given)  # noqa: PTH111  (Path's raises where the user is unknown)
    return str(Path(expanded).absolute()) if given else ""


def read_authorities(path: str) -> str:
    """Return a file's certificates as PEM. Windows exports them as DER too. Raises `OSError` if there are none."""
    data = Path(path).read_bytes()
    found = _PEM.findall(data.replace(b"\0", b"").decode("latin-1")) or [ssl.DER_cert_to_PEM_cert(data)]
    text = "\n".join(found)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except ssl.SSLError:
        raise OSError("it holds no certificate in PEM or DER form") from None
    return text


@cache
def _own_authorities(path: str) -> str:
    try:
        return read_authorities(path) if path else ""
    except OSError as error:
        log.warning("SSL_CERT_FILE is not used: %s: %s", path, error.strerror or error)
        return ""


def tls_context() -> ssl.SSLContext:
    """Return what HTTPS trusts."""
    return _context(authorities_file())


@cache
def _context(path: str) -> ssl.SSLContext:
    context = _system_context()
    context.load_verify_locations(certifi.where())
    if own := _own_authorities(path):
        context.load_verify_locations(cadata=own)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13's default, which many company CAs fail
    return context


def _system_context() -> ssl.SSLContext:
    if sys.platform == "darwin":  # OpenSSL does not read the keychain
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context()


@cache
def public_context() -> ssl.SSLContext:
    """Return trust in the public authorities alone."""
    return ssl.create_default_context(cafile=certifi.where())


def bundle_path() -> str:
    """Return one file with certifi's authorities and the user's own, for libraries that take nothing but a path."""
    return _bundle(authorities_file())


@cache
def _bundle(path: str) -> str:
    own = _own_authorities(path)
    if not own:
        return certifi.where()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".pem", delete=False) as bundle:
        bundle.write(f"{certifi.contents()}\n{own}\n")
    atexit.register(Path(bundle.name).unlink, missing_ok=True)
    return bundle.name
