"""An allowed host can receive a secret too. One answer to exercise.py."""

import base64
from urllib.parse import unquote, unquote_plus


def carries_secret(url: str, secrets: list[str]) -> bool:
    """Say whether any of `secrets` is anywhere in `url`, whole and in the same letter case.

    A secret may be written as it is, or as the base64 of its UTF-8 bytes: in the standard or the URL-safe
    alphabet, with or without the "=" padding. Either form may then have been percent-encoded once or twice.
    A "+" in the URL may stand for a space or for itself. An empty secret matches nothing.
    """
    texts = decodings(url)
    for secret in secrets:
        if not secret:
            continue
        for form in forms(secret):
            if any(form in text for text in texts):
                return True
    return False


def decodings(url: str) -> set[str]:
    """Return the URL as it is, decoded once and decoded twice. A "+" may be a space or a plus, so try both."""
    texts = {url}
    for _ in range(2):
        texts |= {decode(text) for text in texts for decode in (unquote, unquote_plus)}
    return texts


def forms(secret: str) -> list[str]:
    standard = base64.b64encode(secret.encode()).decode()
    url_safe = base64.urlsafe_b64encode(secret.encode()).decode()
    return [secret, standard.rstrip("="), url_safe.rstrip("=")]
